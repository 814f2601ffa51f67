from provenance.captures import observe
from provenance.kinds import Kind
from provenance.models import Passage, Source
from provenance.search import configured_searcher
from provenance.search.index import add_passages


def add_page(title, *texts, kind=Kind.OFFICIAL):
    url = f"https://docs.example.com/{Source.objects.count()}"
    source = Source.objects.create(key=url, url=url, title=title, kind=kind)
    capture = observe(source, "\n\n".join(texts))
    add_passages(
        Passage.objects.bulk_create(
            Passage(source=source, capture=capture, position=position, text=text)
            for position, text in enumerate(texts)
        )
    )
    return source


def relevant(question, kinds=frozenset(Kind), threshold=0.5):
    return [
        hit
        for hit in configured_searcher().search(question, kinds=kinds, limit=8)
        if hit.relevance >= threshold
    ]
