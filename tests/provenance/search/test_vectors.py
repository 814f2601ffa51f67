from provenance.kinds import Kind
from provenance.models import Passage
from provenance.scope import Selection
from provenance.search.encoders import encoder
from provenance.search.vectors import nearest


def test_a_paraphrase_is_nearest(pages, meaning):
    assert meaning() == Passage.objects.count()
    found = nearest(encoder().queries(["How many people fit in one room?"])[0], Selection(frozenset(Kind)), 1)
    assert "200 members" in Passage.objects.get(pk__in=found).text
