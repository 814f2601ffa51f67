from itertools import accumulate

from provenance.captures import observe
from provenance.kinds import Kind
from provenance.models import Passage, Source
from provenance.search.index import add_passages, entry_text
from provenance.search.searcher import IndexSearcher


def add_page(title, *texts, kind=Kind.OFFICIAL):
    url = f"https://docs.example.com/{Source.objects.count()}"
    source = Source.objects.create(key=url, url=url, title=title, kind=kind)
    capture = observe(source, "\n\n".join(texts))
    starts = accumulate((len(text) + 2 for text in texts), initial=0)
    passages = Passage.objects.bulk_create(
        Passage(
            source=source,
            capture=capture,
            position=position,
            text=text,
            start=start,
            section_start=start,
            section_end=start + len(text),
        )
        for position, (start, text) in enumerate(zip(starts, texts, strict=False))
    )
    add_passages([(each, entry_text(title, "", each.text)) for each in passages])
    return source


def relevant(question, kinds=frozenset(Kind), threshold=0.5):
    return [
        hit for hit in IndexSearcher().search(question, kinds=kinds, limit=8) if hit.relevance >= threshold
    ]
