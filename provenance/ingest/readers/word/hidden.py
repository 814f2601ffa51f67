"""Text that Word does not show: marked as hidden, struck out twice, tiny, or coloured like its background."""

from collections.abc import Iterator

import lxml.etree

from provenance.ingest.readers.colours import WHITE, Colour, blends_in, from_hex
from provenance.ingest.readers.office import Element
from provenance.ingest.readers.word.styles import Styles, attribute, child, style_of, text_of

_SMALLEST = 4  # half points
_HIGHLIGHTS = {"white": WHITE, "black": (0, 0, 0)}


def remove_hidden_text(root: Element, styles: Styles) -> Iterator[str]:
    """Yields the text that it removed from each paragraph."""
    lxml.etree.strip_elements(root, "{*}moveFrom", with_tail=False)
    for row in root.xpath("//*[local-name()='trPr']/*[local-name()='del']/../.."):
        row.getparent().remove(row)
    page = from_hex(attribute(child(root, "background"), "color")) or WHITE
    for paragraph in list(root.iter("{*}p")):
        style, taken = style_of(paragraph), ""
        for run in list(paragraph.iter("{*}r")):
            if next(run.iterancestors("{*}p")) is paragraph and _is_hidden(
                run, paragraph, style, styles, page
            ):
                taken += text_of(run)
                run.getparent().remove(run)
        if taken.strip():
            yield taken


def _is_hidden(run: Element, paragraph: Element, style: str, styles: Styles, page: Colour) -> bool:
    for name in ("vanish", "dstrike"):
        switch = styles.of_run(run, style, f"rPr/{name}")
        if switch is not None and attribute(switch) not in ("0", "false", "off"):
            return True
    if child(run, "t") is None:  # it may hold a text box, which has its own formatting
        return False
    size = attribute(styles.of_run(run, style, "rPr/sz"))
    if size.isdecimal() and int(size) < _SMALLEST:
        return True
    colour = from_hex(attribute(styles.of_run(run, style, "rPr/color")))
    return colour is not None and blends_in(colour, _background(run, paragraph, styles, page))


def _background(run: Element, paragraph: Element, styles: Styles, page: Colour) -> Colour | None:
    style = style_of(paragraph)
    if (highlight := attribute(styles.of_run(run, style, "rPr/highlight"))) not in ("", "none"):
        return _HIGHLIGHTS.get(highlight)
    for shading in (styles.of_run(run, style, "rPr/shd"), styles.of_paragraph(paragraph, "pPr/shd")):
        if fill := _fill(shading):
            return fill
    for around in paragraph.iterancestors("{*}tc", "{*}tbl", "{*}txbxContent"):
        if around.tag.endswith("txbxContent"):
            return None
        if fill := _fill(child(around, "tcPr/shd")) or _fill(child(around, "tblPr/shd")):
            return fill
        table_style = attribute(child(around, "tblPr/tblStyle"))
        if any(
            styles.of_style(table_style, path) is not None for path in ("tblStylePr/tcPr/shd", "tcPr/shd")
        ):
            return None  # it depends on the row and column
    return page


def _fill(shading: Element | None) -> Colour | None:
    return from_hex(attribute(shading, "color" if attribute(shading) == "solid" else "fill"))
