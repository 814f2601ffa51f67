"""The operator's own documentation, in place of the sample."""

from provenance.addresses import parse_url
from provenance.errors import Refused
from provenance.ingest import ImportChoices, Summary, ingest_showing_progress
from provenance.kinds import Kind
from provenance.trust import set_rule


def load_own_docs(target: str, base_url: str) -> Summary:
    published_at = target if target.lower().startswith(("http://", "https://")) else base_url
    if published_at:
        set_rule(_pattern_for(published_at), Kind.OFFICIAL)
    summary = ingest_showing_progress(target, ImportChoices(Kind.OFFICIAL, base_url=base_url))
    if not summary.stored:
        causes = [f"{where}: {why}" for where, why in summary.failures + summary.skips]
        raise Refused(" ".join(["Nothing was imported.", *causes[:1]]))
    return summary


def _pattern_for(address: str) -> str:
    """The folder and no more: the rest of a shared host, such as github.com, is not the operator's."""
    url = parse_url(address)
    folder, _slash, name = url.pathname.rpartition("/")
    is_file = name.lower().endswith((".html", ".htm", ".xml", ".gz", ".md", ".txt", ".pdf", ".php"))
    return url.host + (f"{folder}/" if is_file else url.pathname)
