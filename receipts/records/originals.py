"""Whether a stored excerpt is still what its source says, and what stands in its place if it is not."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from provenance.kinds import Audience, Kind
from provenance.models import Capture, Source
from provenance.passages import last_heading
from provenance.runtime.sql import exists
from provenance.text.sentences import FENCED_CODE, sentences
from provenance.tombstones import opened
from receipts.checks.citations import addresses_in
from receipts.checks.own_words import SECTION_NUMBER
from receipts.excerpts import excerpt_for
from receipts.models import EvidenceRecord, Receipt
from receipts.statements.prose import plain

Status = EvidenceRecord.Status

_BORDER = "\n.!?。！？"
# Fences, rules, anchors and escapes
_LAYOUT = re.compile(r"(?m)^[ \t]*(?:(?:```|~~~).*|[-=|:* ]{3,})$|\{ ?#[\w-]+ ?\}|\\(?=[^\w\s])")
_SPACE_IN_JAPANESE = re.compile(r"(?<=[^\0-~]) | (?=[^\0-~])")
_MOST_PLACES = 50
_HEADING = re.compile(r"(#{1,6}) (.*)")


class Place(NamedTuple):
    """Where an excerpt stands on its page."""

    headings: tuple[str, ...]  # outermost first
    lines: range
    section: range  # the lines between the headings around it


def status_now(record: EvidenceRecord) -> str:
    """Re-reads the original. An edit further off on the page, or of formatting alone, leaves it current."""
    capture = record.capture
    if capture is None:
        return record.status
    source = capture.source
    if source.erased_at:
        return Status.ERASED
    if source.withdrawn_at or _lost_standing(source, record):
        return Status.WITHDRAWN
    current = capture if source.current_id == capture.pk else source.current
    holds = current and still_says(current, capture, record.excerpt, record.heading)
    is_moved = current and current.sha256 != capture.sha256 and _lost_an_address(record, current.readable)
    return Status.CURRENT if holds and not is_moved else Status.CHANGED


def addresses_given(record: EvidenceRecord) -> frozenset[str]:
    """The excerpt's addresses that the answer passed on. With no draft, as when staff wrote it, all."""
    addresses = addresses_in(record.excerpt, record.url)
    if addresses and record.receipt_id and (draft := getattr(record.receipt, "draft", None)):
        return addresses & addresses_in("\n".join([draft.text, *draft.limitations]), record.url)
    return addresses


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
    return record.status == Status.CURRENT and exists(
        "receipts_recall", "evidence_id = %s AND new_text = ''", record.pk
    )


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


def in_its_setting(record: EvidenceRecord, old: str, new: str) -> tuple[str, str]:
    """Its headings if they have changed, and the text in its place with what has been added beside it."""
    text = in_its_place(record.excerpt, old, new)
    were = _places(record.excerpt, old, record.heading)
    others = {each.headings for each in _places(record.excerpt, old)} - {each.headings for each in were}
    are = [each for each in _places(text, new) if each.headings not in others]
    changes = _changes_around(were, old, are, new)
    heading, grown = min(changes, key=lambda change: (bool(change[0]), len(change[1])), default=("", ""))
    return heading, grown or text


def reads_the_same(one: str, other: str, record: EvidenceRecord) -> bool:
    """For the answer that cited `record`. Links count only once an address that it gave is missing."""
    ones, others = (addresses_in(text, record.url) for text in (one, other))
    leads_the_same = ones == others or addresses_given(record) <= ones & others
    return leads_the_same and _wording(one).split() == _wording(other).split()


def _lost_an_address(record: EvidenceRecord, page: str) -> bool:
    if not (given := addresses_given(record)):
        return False
    lines = page.split("\n")
    passage = [lines[at] for place in _places(record.excerpt, page, record.heading) for at in place.lines]
    return not given <= addresses_in("\n".join(passage or lines), record.url)


def _lost_standing(source: Source, record: EvidenceRecord) -> bool:
    """Whether the source's kind or audience has changed so that it could not be cited as it was."""
    if source.role == Source.Role.FAQ and hasattr(source, "faq"):
        return source.faq.audience != Audience.CUSTOMER and source.faq.audience != record.receipt.audience
    return source.role == Source.Role.DOCUMENT and source.kind not in (record.kind, Kind.OFFICIAL)


def still_says(current: Capture, cited: Capture, excerpt: str, heading: str = "") -> bool:
    if not current.is_intact:
        return False
    if current.pk == cited.pk:
        return excerpt in current.readable
    digest, _sketch = opened(cited.sha256, cited.sketch)
    if current.sha256 == digest or _holds(excerpt, heading, cited.readable, current.readable):
        return True
    # A better reader may have read the same original in between. That reading is what to compare.
    readings = cited.source.captures.filter(sha256=digest, number__gt=cited.number, erased_at=None)
    reread = readings.order_by("number").last()
    again = in_its_place(excerpt, cited.readable, reread.readable) if reread else ""
    return bool(reread and again and _holds(again, heading, reread.readable, current.readable))


def _holds(excerpt: str, heading: str, old: str, new: str) -> bool:
    if not (_stands(excerpt, old, new) or _stands(*map(_wording, (excerpt, old, new)))):
        return False
    changes = _changes_around(_places(excerpt, old, heading), old, _places(excerpt, new), new)
    return not changes or ("", "") in changes


def _changes_around(were: list[Place], old: str, are: list[Place], new: str) -> list[tuple[str, str]]:
    """For each pair of places: the headings if they differ (a dash for none), and the text if it grew."""
    changes, lines = [], new.split("\n")
    for was in were:
        known = _unspaced(*_wording(old).split("\n")[was.section.start : was.section.stop])
        for now in are:
            is_renamed = _names(was.headings) != _names(now.headings)
            grown = "\n".join(lines[_with_additions(now, _wording(new).split("\n"), known)]).strip()
            changes.append(((" > ".join(now.headings) or "-") if is_renamed else "", grown))
    return changes


def _with_additions(place: Place, lines: list[str], known: str) -> slice:
    """Its lines and the unbroken run of new ones on each side. Empty if all their sentences are `known`."""

    def is_new(at: int) -> bool:
        return any(_unspaced(each) not in known for each in sentences(lines[at]))

    first, last = place.lines[0], place.lines[-1]
    added = list(filter(is_new, place.lines))
    for side in (range(first - 1, place.section.start - 1, -1), range(last + 1, place.section.stop)):
        added += takewhile(is_new, (at for at in side if lines[at]))
    return slice(min(first, *added), max(last, *added) + 1) if added else slice(0)


def _places(excerpt: str, page: str, heading: str = "") -> list[Place]:
    """If it stands in several places, those under `heading`."""
    text = _wording(page)
    lines = FENCED_CODE.sub(lambda code: "\n" * code[0].count("\n"), page).split("\n")
    marks = {at: mark for at, line in enumerate(lines) if (mark := _HEADING.fullmatch(line))}
    places = []
    for found in islice(_matches(text, _wording(excerpt)), _MOST_PLACES):
        first, last = (text.count("\n", 0, edge) for edge in found.span())
        above: dict[int, str] = {}
        for mark in (mark for at, mark in marks.items() if at <= first):
            above = {level: name for level, name in above.items() if level < len(mark[1])}
            above[len(mark[1])] = mark[2]
        start = max((min(at + 1, first) for at in marks if at <= first), default=0)
        end = min((at for at in marks if at > last), default=len(lines))
        places.append(Place(tuple(above.values()), range(first, last + 1), range(start, end)))
    return [each for each in places if last_heading(heading) in each.headings[-1:]] or places


def _names(headings: tuple[str, ...]) -> list[str]:
    """Without their numbers, which move when another section is added."""
    return [_unspaced(SECTION_NUMBER.sub("", _wording(each))) for each in headings]


def _unspaced(*texts: str) -> str:
    return "".join("".join(texts).split())


@lru_cache(maxsize=16)  # A page is read once for all of its excerpts.
def _wording(text: str) -> str:
    """Line for line, without what only lays it out. Struck-out text says something else, so that stays."""
    lines = _LAYOUT.sub("", text).replace("~~", " struck ").split("\n")
    return "\n".join(_SPACE_IN_JAPANESE.sub("", plain(line.replace("|", " "))) for line in lines)


def _stands(excerpt: str, old: str, new: str) -> bool:
    # "Limit: 20" is also found inside "Limit: 200", so the excerpt must still start and end where it did.
    opened, closed = next(iter(_borders(old, excerpt)), (True, True))
    return any(opens >= opened and closes >= closed for opens, closes in _borders(new, excerpt))


def _matches(text: str, excerpt: str) -> Iterable[re.Match[str]]:
    return re.finditer(r"\s+".join(map(re.escape, excerpt.split())), text) if excerpt.strip() else ()


def _borders(text: str, excerpt: str) -> list[tuple[bool, bool]]:
    """For each place where the excerpt stands: does a sentence start there, and does one end?"""
    return [
        (
            text[max(0, place.start() - 8) : place.start()].rstrip(" ")[-1:] in _BORDER,
            text[place.end() : place.end() + 1] in "\n"
            or (
                place[0][-1:] in _BORDER and not (text[place.end()].isascii() and text[place.end()].isalnum())
            ),
        )
        for place in _matches(text, excerpt)
    ]
