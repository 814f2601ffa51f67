"""What of a document holds today: it may be held back, have run out, or have been replaced."""

import re
from datetime import datetime

from django.utils import timezone

from provenance.ingest.readers.document import Document, LeftOut
from provenance.ingest.readers.publication import end_in, expiry_note, moments_in, start_in, why_withheld
from provenance.ingest.readers.sections import Section
from provenance.text.characters import language_of
from provenance.text.deprecation import label_for
from provenance.text.links import without_links
from provenance.text.terms import terms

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
_RETIRED = (
    r"deprecated|obsolete|superseded|retired|discontinued|replaced by|out of date|outdated"
    r"|no longer (?:actively )?(?:maintained|supported|updated)"
)
_THIS_PAGE = rf"(?:this |these |この|こちらの|本|当)(?:version of the )?(?:{_PAGE}|docs|書)s?"
# A label speaks of the page unless it goes on to another subject.
_WARNING_LABEL = re.compile(
    r"(?:[\w ]{1,20}: )?\W*(?:deprecated|deprecation (?:notice|warning)|obsolete|superseded|非推奨|廃止)"
    r"(?: (?:since|in favou?r|by) [^:]*)?"
    rf"(?:\W*$|[:：.。!]\s*(?:(?:please )?(?:use|see) |代わりに|(?:what )?{_THIS_PAGE}))",
    re.I,
)
_SUBJECT_IS_RETIRED = re.compile(
    rf"(?:^|[.:!] )([^.:!]{{1,100}}?),? (?:which )?(?:is|are|has been|have been)(?: now)? (?:{_RETIRED})"
    r"|(?:^|[。:：、] ?)([^。:：、]{1,40}?)は[^。は]{0,30}"
    r"(?:非推奨(?:です|とな|にな)|廃止(?:されました|予定|とな))",
    re.I,
)
# Both patterns are slow, and few pages need them.
_MAY_END, _MAY_WARN = re.compile(r"\d{4}"), re.compile(rf"{_RETIRED}|deprecation|非推奨|廃止")
_POINTS_HERE = re.compile(
    rf"(?:what |the \w+ described [io]n )?{_THIS_PAGE}(?: describes[^,]*|の内容)?", re.I
)


def as_of_today(document: Document) -> None:
    """Marks what runs out and what is deprecated. It raises `LeftOut` if none of it is for everyone today."""
    if reason := why_withheld(document.settings):
        raise LeftOut(reason)
    sections = [section for section in document.sections if section.blocks]
    lead = sections[0] if sections and _opens_the_page(sections[0], document) else None
    _note_ends(document, sections, lead)
    if warning := _warning(document, lead):
        document.deprecation = warning
        _mark(sections, warning)
    vars(document).pop("_written", None)  # it is written afresh from its sections


def _opens_the_page(section: Section, document: Document) -> bool:
    """It stands under no heading, or under one that all the page is under."""
    tops = {each.headings[0] for each in document.sections if each.headings}
    is_entry = document.method in ("csv", "excel") and not document.title  # a table's only row
    return not section.headings or (len(section.headings) == len(tops) == 1 and not is_entry)


def _opening(section: Section, blocks: int, sign: re.Pattern[str]) -> list[str]:
    starts = (block[:_OPENING_CHARACTERS] for block in section.blocks[:blocks] if "```" not in block)
    return [start for start in starts if sign.search(start.lower())]


def _own_ends(section: Section, title: str) -> list[re.Match[str] | None]:
    """After other words, "this offer" may be one that a lasting page mentions. Its heading tells."""
    if _NAMES_AN_OFFER.search(" ".join((title, *section.headings[-1:]))):
        return [_OWN_END.search(block) for block in _opening(section, _OPENING_BLOCKS, _MAY_END)]
    return [_OWN_END.match(block) for block in _opening(section, 1, _MAY_END)]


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


def _warning(document: Document, lead: Section | None) -> str:
    opening = _opening(lead, _OPENING_BLOCKS, _MAY_WARN) if lead else []
    said = (block for block in opening if _warns(without_links(block), document.title))
    if warning := next(said, ""):
        return " ".join(warning.split())
    settings = {str(name).lower(): str(value).strip() for name, value in document.settings.items() if value}
    is_flagged = settings.get("deprecated", "false").lower() not in ("false", "no", "0")
    if is_flagged or re.fullmatch(_RETIRED, settings.get("status", ""), re.I):
        # In the page's language, whoever imports it.
        return (
            "このページは非推奨です。"
            if language_of(document.readable) == "ja"
            else "This page is deprecated."
        )
    return ""


def _warns(block: str, title: str) -> bool:
    """Of the page itself, or of what its title names. One option that is deprecated leaves the page sound."""
    subjects = (found[1] or found[2] for found in _SUBJECT_IS_RETIRED.finditer(block))
    return bool(_WARNING_LABEL.match(block)) or any(
        _POINTS_HERE.fullmatch(subject) or set() < set(terms(subject)) <= set(terms(title))
        for subject in subjects
    )


def _mark(sections: list[Section], warning: str) -> None:
    """Any block may be quoted alone. So each is labelled, and a section's first has the whole warning."""
    label = f"{label_for(warning)}:"
    whole = warning if warning.startswith(label) else f"{label} {warning}"
    for section in sections:
        unmarked = [not " ".join(block.split()).startswith((label, warning)) for block in section.blocks]
        for place, block in enumerate(section.blocks):
            if unmarked[place]:
                mark = whole if place == 0 and all(unmarked) else label
                gap = " " if mark == label and "\n" not in block else "\n"
                section.blocks[place] = mark + gap + block
