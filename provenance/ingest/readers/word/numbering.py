"""Automatic numbers, such as "Rule 3" or "2.1 (a)". Word works them out as it shows a page."""

import re

import lxml.etree

from provenance.ingest.readers.office import Element
from provenance.ingest.readers.word.styles import Styles, attribute, child, named, new_run, style_of, text_of

STEP = re.compile("\ufdd2(\\d+)\ufdd3")  # carries a list item's number through mammoth
_LEVELS = 9
_LONGEST_LABEL = 100
_KANJI = "〇一二三四五六七八九"
_SERIES = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホ",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラム",
}
_ROMAN = {1000: "M", 900: "CM", 500: "D", 400: "CD", 100: "C", 90: "XC", 50: "L", 40: "XL"}
_ROMAN |= {10: "X", 9: "IX", 5: "V", 4: "IV", 1: "I"}


class _List:
    """One `w:num`. Lists that share a definition share its counters, unless they say where they start."""

    def __init__(self, num: Element, definition: Element, counters: dict[int, int]) -> None:
        self.counters = counters
        levels = (*definition.iterfind("{*}lvl"), *num.iterfind("{*}lvlOverride/{*}lvl"))
        self.levels = {_number(attribute(level, "ilvl")): level for level in levels}
        self.restarts = {
            _number(attribute(start.getparent(), "ilvl")): _number(attribute(start))
            for start in num.iterfind("{*}lvlOverride/{*}startOverride")
        }

    def setting(self, depth: int, name: str) -> str:
        return attribute(child(self.levels[depth], name)) if depth in self.levels else ""

    def advance(self, depth: int) -> None:
        first = _number(self.setting(depth, "start"))
        self.counters[depth] = self.restarts.pop(depth, self.counters.get(depth, first - 1) + 1)
        for deeper in range(depth + 1, _LEVELS):
            if self.setting(deeper, "lvlRestart") != "0":
                self.counters.pop(deeper, None)

    def label(self, depth: int) -> str:
        is_legal = child(self.levels[depth], "isLgl") is not None

        def written(place: re.Match[str]) -> str:
            level = int(place[1]) - 1
            count = self.counters.setdefault(level, _number(self.setting(level, "start")))
            return _written(count, "decimal" if is_legal else self.setting(level, "numFmt"))

        return re.sub(r"%([1-9])", written, self.setting(depth, "lvlText")[:_LONGEST_LABEL])


def write_numbers(body: Element, numbering: Element, styles: Styles) -> None:
    lists = _lists(numbering)
    for paragraph in list(body.iter("{*}p")):
        name = attribute(styles.of_paragraph(paragraph, "pPr/numPr/numId"))
        if name not in lists or child(paragraph, "pPr/rPr/del") is not None:
            continue
        own, style = lists[name], style_of(paragraph)
        linked = (depth for depth in own.levels if style and own.setting(depth, "pStyle") == style)
        stated = attribute(styles.of_paragraph(paragraph, "pPr/numPr/ilvl"))
        depth = _number(stated) if stated else next(linked, 0)
        is_shown = bool(text_of(paragraph).strip())
        if depth not in own.levels or (not is_shown and child(paragraph, "pPr/rPr/vanish") is not None):
            continue
        own.advance(depth)
        if own.setting(depth, "numFmt") == "bullet" or not is_shown:
            continue
        label = own.label(depth)
        # Only "1." can be a list's own marker. Any other label becomes part of the text.
        if re.fullmatch(r"[0-9]+\.", label) and not styles.is_heading(paragraph):
            _prepend_label(paragraph, f"\ufdd2{label[:-1]}\ufdd3", name, depth)
        else:
            _prepend_label(paragraph, f"{label} ", "0", 0)


def _lists(numbering: Element) -> dict[str, _List]:
    definitions = {attribute(each, "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
    owners = {attribute(child(each, "styleLink")): each for each in definitions.values()}
    counters: dict[Element, dict[int, int]] = {}
    lists = {}
    for num in numbering.iterfind("{*}num"):
        if (definition := definitions.get(attribute(child(num, "abstractNumId")))) is not None:
            if list_style := attribute(child(definition, "numStyleLink")):
                definition = owners.get(list_style, definition)
            lists[attribute(num, "numId")] = _List(num, definition, counters.setdefault(definition, {}))
    return lists


def _prepend_label(paragraph: Element, text: str, list_name: str, depth: int) -> None:
    """Puts the text first, and tells mammoth which list the paragraph is in. List 0 is none."""
    properties = paragraph.find("{*}pPr")  # it has one, which names its list or its style
    properties.addnext(new_run(paragraph, text))
    lxml.etree.strip_elements(properties, "{*}numPr")
    place = lxml.etree.SubElement(properties, named(properties, "numPr"))
    for name, value in (("numId", list_name), ("ilvl", str(depth))):
        lxml.etree.SubElement(place, named(properties, name), {named(properties, "val"): value})


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 6 else 0


def _written(count: int, form: str) -> str:
    if form.endswith("Roman") and 0 < count < 4000:
        letters = ""
        for value, letter in _ROMAN.items():
            times, count = divmod(count, value)
            letters += letter * times
        return letters.lower() if form == "lowerRoman" else letters
    if form in _SERIES and count > 0:
        rounds, place = divmod(count - 1, len(_SERIES[form]))
        if not rounds or (form.endswith("Letter") and rounds < 10):
            return _SERIES[form][place] * (rounds + 1)
    if form == "japaneseCounting" and 0 < count < 100:
        tens, ones = divmod(count, 10)
        return _KANJI[tens] * (tens > 1) + "十" * (tens > 0) + _KANJI[ones] * (ones > 0)
    return "" if form in ("none", "bullet") else str(count).zfill(2 if form == "decimalZero" else 1)
