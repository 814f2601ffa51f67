"""Whether a page says that all of it is deprecated. One option that is deprecated leaves the page sound."""

import re
from collections.abc import Iterator

from provenance.ingest.readers.document import Document, first_heading
from provenance.ingest.readers.front_matter import split_front_matter
from provenance.ingest.readers.publication import plain_name
from provenance.ingest.readers.sections import Section
from provenance.text.characters import language_of
from provenance.text.deprecation import label_for
from provenance.text.links import without_links
from provenance.text.terms import terms

_OPENING_BLOCKS, _OPENING_CHARACTERS = 4, 600
_MARK = r"deprecated|obsolete|superseded|retired|discontinued|非推奨|廃止(?:予定|済み)?|提供終了"
_RETIRED = (
    r"deprecated|obsolete|superseded|retired|discontinued|replaced by|out of date|outdated|unmaintained"
    r"|no longer (?:actively |being )?(?:maintained|supported|updated)"
)
_MAY_WARN = re.compile(rf"{_RETIRED}|deprecation|非推奨|廃止|提供終了")  # the others are slow
_BADGE_FIELD = re.compile(r"status|state|stability|lifecycle|tags?|badge|sidebar(?:classname|customprops)?")
_MARKED_TITLE = re.compile(
    rf"[(\[（【](?:{_MARK})\b[^)\]）】]*[)\]）】]|^\W*(?:{_MARK})(?:[:：]| [-–—] )"
    rf"|^(?!.*\b(?:is|are|as|be|been|was|were|or|and|not|an?|your)\b).*\S (?:{_MARK})$",
    re.I,
)
# A line that is only a component, a shortcode or a picture, of which a reader makes no text
_BADGE = re.compile(r"(?mi)^(?=.*\bdeprecated)(?:<[^<>]*/>|\{\{.*\}\}|\[?!\[.*\)|!!! +deprecated\b.*) *$")
_NOTICE = re.compile(
    r"\W*(?:notes?|notice|warning|caution|important|status|ご?注意|重要|警告|お知らせ)\W*", re.I
)
_LABEL = re.compile(
    rf"(?:[\w ]{{1,20}}: )?[\W\d]*(?:{_MARK}|deprecation (?:notice|warning))"
    r"(?: (?:since|as of|in|by|-) [^:]*)?(?:\W*$|[:：.。!]\s*(?:the (?=`))?(?P<name>`[^`]+`)?)",
    re.I,
)
_STATUS = re.compile(rf"(?mi)^\W*(?:status|ステータス)\W+(?:{_MARK})\W*$")  # a row in a box of facts
_IS_RETIRED = re.compile(
    rf"(?:^|[.:!] )((?:[^.:!]|\.(?! )){{1,100}}?),? (?:which )?(?:is|are|was|has been|have been)"
    rf"(?: now| being| considered)? (?:{_RETIRED})"
    r"|(?:^|[。:：、）] ?)([^。:：、）]{1,60}?)は[^。は]{0,30}"
    r"(?:非推奨(?:です|であ|とな|にな|。)|廃止(?:されました|予定|とな))",
    re.I,
)
_POINTS_HERE = re.compile(
    r"(?:what |the \w+ described [io]n )?(?:this |these (?=doc|page)|この|こちらの|[本当](?!番))"
    r"(?!option|parameter|argument|オプション)(?:version of the |\w+ )?\w+"
    r"(?: describes[^,]*|で(?:紹介|説明).*)?",
    re.I,
)


def mark_if_deprecated(document: Document, sections: list[Section], lead: Section | None) -> None:
    """Labels every block, since any may be quoted alone. A section's first gets the whole warning."""
    if not (warning := _written_warning(document, sections, lead) or _warning_for_a_badge(document)):
        return
    document.deprecation, label = warning, f"{label_for(warning)}:"
    whole = warning if warning.startswith(label) else f"{label} {warning}"
    for section in sections:
        unmarked = [not " ".join(block.split()).startswith((label, warning)) for block in section.blocks]
        for place, block in enumerate(section.blocks):
            if unmarked[place]:
                mark = whole if place == 0 and all(unmarked) else label
                gap = " " if mark == label and "\n" not in block else "\n"
                section.blocks[place] = mark + gap + block


def _written_warning(document: Document, sections: list[Section], lead: Section | None) -> str:
    notices = [each for each in sections[:2] if each.headings and _is_notice(each.headings[-1])]
    for section in filter(None, [lead, *notices]):
        for block in section.blocks[:_OPENING_BLOCKS]:
            start = block[:_OPENING_CHARACTERS]
            may_warn = "```" not in block and _MAY_WARN.search(start.lower())
            if may_warn and _warns(without_links(start), document.title):
                return " ".join(start.split())
    return ""


def _is_notice(heading: str) -> bool:
    return bool(_NOTICE.fullmatch(heading) or _LABEL.fullmatch(heading))


def _warns(block: str, title: str) -> bool:
    """Whether the block says that this page is deprecated, and not something that it mentions."""
    subjects = [found[1] or found[2] for found in _IS_RETIRED.finditer(block) if found[1] != "It"]
    if (label := _LABEL.match(block)) and not (subjects := subjects or list(filter(None, [label["name"]]))):
        return True
    # In "the `cgi` module", the name is what counts.
    named = (set(terms(" ".join(re.findall("`(.+?)`", subject)) or subject)) for subject in subjects)
    return (
        bool(_STATUS.search(block))
        or any(map(_POINTS_HERE.fullmatch, subjects))
        or any(set() < each <= set(terms(title)) for each in named)
    )


def _warning_for_a_badge(document: Document) -> str:
    fields = {plain_name(name): value for name, value in document.settings.items() if value}
    badges = (
        text for name, value in fields.items() if _BADGE_FIELD.fullmatch(name) for text in _texts(value)
    )
    body = split_front_matter(document.original)[1] if document.method == "markdown" else ""
    top = re.split("\n##|```", body[:_OPENING_CHARACTERS])[0]
    if not (
        next(_texts(fields.get("deprecated", "no")), "").lower() not in ("false", "no", "0")
        or any(re.fullmatch(f"{_MARK}|{_RETIRED}", each, re.I) for each in badges)
        or any(map(_MARKED_TITLE.search, (document.title, first_heading(document.nodes[:1]))))
        or _BADGE.search(top)
    ):
        return ""
    # In the page's language, whoever imports it.
    return (
        "このページは非推奨です。" if language_of(document.readable) == "ja" else "This page is deprecated."
    )


def _texts(value: object, depth: int = 2) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield str(value).strip()
    elif depth:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each, depth - 1)
