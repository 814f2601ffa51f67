from itertools import cycle

from django.test import override_settings

from provenance.kinds import Kind
from provenance.models import Source
from provenance.search.searcher import IndexSearcher
from tests.delivery.at_the_desk import desk
from tests.delivery.desk.staff import words
from tests.importing import file_of, import_rows


def add_pages(title, texts, kind=Kind.OFFICIAL):
    """A page for each text. None is embedded yet."""
    host, first = "docs.example.com" if kind == Kind.OFFICIAL else "other.example.net", Source.objects.count()
    rows = [
        {"url": f"https://{host}/{n}", "title": title, "text": text} for n, text in enumerate(texts, first)
    ]
    with override_settings(COUNTERFOIL_EMBEDDINGS=False):
        import_rows(file_of(rows[0]["url"]), rows, kind=kind)


def add_page(title, first, *others, kind=Kind.OFFICIAL):
    """Each text is a passage. Headings without words keep them apart."""
    sections = [f"## {mark}\n\n{text}" for mark, text in zip(cycle("§¶"), others)]
    add_pages(title, ["\n\n".join([first, *sections])], kind)
    source = Source.objects.latest("pk")
    assert source.passages.count() > len(others)
    return source


def relevant(question, kinds=frozenset(Kind), threshold=0.5):
    return [
        hit for hit in IndexSearcher().search(question, kinds=kinds, limit=8) if hit.relevance >= threshold
    ]


def notice():
    """The warning about search above the desk's list of sources."""
    return words(desk().get("/admin/provenance/source/"), "//*[contains(@class, 'messagelist')]/*")
