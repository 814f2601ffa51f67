"""Leaving out what is unpublished or has expired, and marking what is deprecated."""

import re
from datetime import datetime

from django.utils import timezone

from provenance.ingest.deprecation import mark_if_deprecated
from provenance.ingest.readers.document import Document, LeftOut
from provenance.ingest.readers.publication import end_in, expiry_note, moments_in, start_in, why_withheld
from provenance.ingest.readers.sections import Section

_OPENING_BLOCKS = 3
_OPENING_CHARACTERS = 600
_DAY = (
    r"\d{4} ?[年/.-] ?\d\d? ?[月/.-] ?\d\d?日?"
    r"|\d\d?(?:st|nd|rd|th)? \w+,? \d{4}|\w+ \d\d?(?:st|nd|rd|th)?, \d{4}"
)
_PAGE = r"page|guide|article|document(?:ation)?|tutorial|ページ|ガイド|記事|ドキュメント|マニュアル|手順書?"
_OFFER = (
    r"offer|promotion|campaign|sale|discount|coupon|deal|notice"
    r"|キャンペーン|セール|特典|割引|クーポン|お知らせ"
)
_NAMES_AN_OFFER = re.compile(rf"(?<![a-z])(?:{_OFFER})(?![a-z])", re.I)
_START = r"(?:^(?!example|例)(?:\w+[:：]\s?)?|[.!] |。)"  # of a sentence, after a label such as "Note:"
# A live page must not be lost. So the whole sentence has to say that the page or its offer ends, and no more.
_OWN_END = re.compile(
    rf"{_START}(?:this (?:[\w-]+ ){{0,2}}(?:{_PAGE}|{_OFFER}) (?:(?:end|expire)(?:s|e?d)(?: on)?"
    r"|(?:(?:is|was) (?:only )?(?:valid|available)|runs|applies) (?:until|through))"
    rf"|^valid (?:until|through):?) (?:\w+day,? )?({_DAY})(?:,? at [\w: ]{{1,15}})?(?:[.!]|$)"
    rf"|{_START}(?:この|本|当)\w{{0,10}}(?:{_PAGE}|{_OFFER})は、?(?:[\d年月日]+から)?({_DAY})(?:[(（].[)）])?"
    r"(?:まで(?:有効)?(?:です)?|(?:に|で|をもって)終了(?:です|(?:いた)?しま(?:す|した)))(?:。|$)",
    re.I,
)
_MAY_END = re.compile(r"\d{4}")  # the pattern above is slow, and few pages need it


def as_of_today(document: Document) -> None:
    """Marks what runs out and what is deprecated. It raises `LeftOut` if none of it is for everyone today."""
    if reason := why_withheld(document.settings):
        raise LeftOut(reason)
    sections = [section for section in document.sections if section.blocks]
    lead = sections[0] if sections and _opens_the_page(sections[0], document) else None
    _note_ends(document, sections, lead)
    mark_if_deprecated(document, sections, lead)
    vars(document).pop("_written", None)  # it is written afresh from its sections


def _opens_the_page(section: Section, document: Document) -> bool:
    """Whether the section stands under no heading, or under the page's only top heading."""
    tops = {each.headings[0] for each in document.sections if each.headings}
    is_entry = document.method in ("csv", "excel") and not document.title  # a table's only row
    return not section.headings or (len(section.headings) == len(tops) == 1 and not is_entry)


def _opening(section: Section, blocks: int) -> list[str]:
    starts = (block[:_OPENING_CHARACTERS] for block in section.blocks[:blocks] if "```" not in block)
    return [start for start in starts if _MAY_END.search(start)]


def _own_ends(section: Section, title: str) -> list[re.Match[str] | None]:
    """Sentences that give the section an end date. Only a section about an offer is read past its first."""
    if _NAMES_AN_OFFER.search(" ".join((title, *section.headings[-1:]))):
        return [_OWN_END.search(block) for block in _opening(section, _OPENING_BLOCKS)]
    return [_OWN_END.match(block) for block in _opening(section, 1)]


def _note_ends(document: Document, sections: list[Section], lead: Section | None) -> None:
    stated: list[tuple[str, datetime | None]] = [("", end_in(document.settings))]
    for section in sections:
        if section is lead or section.headings:
            found = filter(None, _own_ends(section, document.title if section is lead else ""))
            ends = [end for each in found for end in moments_in(each[1] or each[2], whole_day=True)]
            stated.append(("" if section is lead else section.headings[-1], max(ends, default=None)))
    for heading, end in stated:
        if end:
            document.ends[heading] = min(end, document.ends.get(heading, end))
    document.is_dated |= bool(document.ends or start_in(document.settings))
    for heading, end in document.ends.items():
        if end <= timezone.now():
            if not heading:
                raise LeftOut(expiry_note(end))
            document.left_out.append(f"{heading}: {expiry_note(end)}")
            document.sections[:] = [each for each in document.sections if heading not in each.headings]
