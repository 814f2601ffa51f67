"""Whether a stored excerpt is still what its source says, and what stands in its place if it is not."""

import re
from difflib import SequenceMatcher, get_close_matches

from provenance.kinds import Audience, Kind
from provenance.models import Capture, Source
from receipts.excerpts import excerpt_for
from receipts.models import EvidenceRecord, Receipt
from receipts.statements.prose import plain

Status = EvidenceRecord.Status

_BORDER = "\n.!?。！？"
# Fences, rules, anchors and escapes
_LAYOUT = re.compile(r"(?m)^[ \t]*(?:(?:```|~~~).*|[-=|:* ]{3,})$|\{ ?#[\w-]+ ?\}|\\(?=[^\w\s])")
_SPACE_IN_JAPANESE = re.compile(r"(?<=[^\0-~]) | (?=[^\0-~])")


def status_now(record: EvidenceRecord) -> str:
    """Re-reads the original. An edit elsewhere on the page, or of formatting alone, leaves it current."""
    capture = record.capture
    if capture is None:
        return record.status
    source = capture.source
    if source.erased_at:
        return Status.ERASED
    if source.withdrawn_at or _lost_standing(source, record):
        return Status.WITHDRAWN
    current = capture if source.current_id == capture.pk else source.current
    return Status.CURRENT if current and still_says(current, capture, record.excerpt) else Status.CHANGED


def outdated_ids(receipt: Receipt, ids: list[str] | None = None) -> list[str]:
    """Those of `ids`, by default the cited ones, that have changed, gone, been overruled or tampered with."""
    return [
        record.ref
        for record in receipt.evidence_with_originals()
        if (record.cited if ids is None else record.ref in ids)
        and (status_now(record) != Status.CURRENT or is_overruled_since(record))
    ]


def is_overruled_since(record: EvidenceRecord) -> bool:
    """Whether a ruling recalled it: its page is unchanged, and nothing has taken its place."""
    return record.status == Status.CURRENT and hasattr(record, "recall") and not record.recall.new_text


def in_its_place(excerpt: str, old: str, new: str) -> str:
    """The lines of the new text that stand where the excerpt's lines stood, or else that resemble them."""
    if excerpt not in old:
        return excerpt_for(excerpt, new)
    first = old.count("\n", 0, old.index(excerpt))
    last = first + excerpt.count("\n") + 1
    lines = new.split("\n")
    steps = SequenceMatcher(None, _wording(old).split("\n"), _wording(new).split("\n")).get_opcodes()
    kept = []
    for change, old_from, old_to, new_from, new_to in steps:
        if old_from < last and old_to > first:
            if change == "equal":
                new_from, new_to = new_from + max(first - old_from, 0), new_to - max(old_to - last, 0)
            kept += lines[new_from:new_to]
    found = "\n".join(kept).strip() or "".join(get_close_matches(excerpt[:500], lines, n=1, cutoff=0.75))
    return excerpt_for(excerpt, found)


def reads_the_same(one: str, other: str) -> bool:
    return _wording(one).split() == _wording(other).split()


def _lost_standing(source: Source, record: EvidenceRecord) -> bool:
    """Whether the source's kind or audience has changed so that it could not be cited as it was."""
    if source.role == Source.Role.FAQ and hasattr(source, "faq"):
        return source.faq.audience != Audience.CUSTOMER and source.faq.audience != record.receipt.audience
    return source.role == Source.Role.DOCUMENT and source.kind not in (record.kind, Kind.OFFICIAL)


def still_says(current: Capture, cited: Capture, excerpt: str) -> bool:
    if not current.is_intact:
        return False
    if current.pk == cited.pk:
        return excerpt in current.readable
    if current.sha256 == cited.sha256 or _stands(excerpt, cited.readable, current.readable):
        return True
    if _stands(*map(_wording, (excerpt, cited.readable, current.readable))):
        return True
    # A better reader may have read the same original in between. That reading is what to compare.
    readings = cited.source.captures.filter(sha256=cited.sha256, number__gt=cited.number, erased_at=None)
    reread = readings.order_by("number").last()
    again = in_its_place(excerpt, cited.readable, reread.readable) if reread else ""
    return bool(reread and again and _stands(*map(_wording, (again, reread.readable, current.readable))))


def _wording(text: str) -> str:
    """Line for line, without what only lays it out. Struck-out text says something else, so that stays."""
    lines = _LAYOUT.sub("", text).replace("~~", " struck ").split("\n")
    return "\n".join(_SPACE_IN_JAPANESE.sub("", plain(line.replace("|", " "))) for line in lines)


def _stands(excerpt: str, old: str, new: str) -> bool:
    # "Limit: 20" is also found inside "Limit: 200", so the excerpt must still start and end where it did.
    opened, closed = next(iter(_borders(old, excerpt)), (True, True))
    return any(opens >= opened and closes >= closed for opens, closes in _borders(new, excerpt))


def _borders(text: str, excerpt: str) -> list[tuple[bool, bool]]:
    """For each place where the excerpt stands: does a sentence start there, and does one end?"""
    found = re.finditer(r"\s+".join(map(re.escape, excerpt.split())), text) if excerpt.strip() else ()
    return [
        (
            text[max(0, place.start() - 8) : place.start()].rstrip(" ")[-1:] in _BORDER,
            text[place.end() : place.end() + 1] in "\n"
            or (
                place[0][-1:] in _BORDER and not (text[place.end()].isascii() and text[place.end()].isalnum())
            ),
        )
        for place in found
    ]
