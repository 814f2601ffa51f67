"""A paragraph's or a run's formatting, which may be its own or come from a chain of styles."""

from functools import cache

import lxml.etree

from provenance.ingest.readers.office import Element

_LONGEST_CHAIN = 20


def named(element: Element, name: str) -> str:
    """In the element's own namespace, as strict and transitional files have different ones."""
    return element.tag[: element.tag.find("}") + 1] + name


def attribute(element: Element | None, name: str = "val") -> str:
    return "" if element is None else element.get(named(element, name), "")


def child(element: Element, path: str) -> Element | None:
    return element.find("{*}" + path.replace("/", "/{*}"))


def text_of(element: Element) -> str:
    return "".join(
        (each.text or "") if each.tag.endswith("}t") else "-" if each.tag.endswith("Hyphen") else " "
        for each in element.iter("{*}t", "{*}br", "{*}tab", "{*}noBreakHyphen")
    )


def new_run(beside: Element, text: str) -> Element:
    run = beside.makeelement(named(beside, "r"))
    lxml.etree.SubElement(run, named(beside, "t")).text = text
    return run


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self.of_style = cache(self._of_style)

    def of_paragraph(self, paragraph: Element, path: str) -> Element | None:
        own = child(paragraph, path)
        return self.of_style(style_of(paragraph), path) if own is None else own

    def of_run(self, run: Element, paragraph_style: str, path: str) -> Element | None:
        found = child(run, path)
        for style in (attribute(child(run, "rPr/rStyle")), paragraph_style):
            found = self.of_style(style, path) if found is None else found
        return found

    def is_heading(self, paragraph: Element) -> bool:
        style = style_of(paragraph)
        return (attribute(self.of_style(style, "name")) or style).lower().startswith(("heading", "title"))

    def _of_style(self, name: str, path: str) -> Element | None:
        for _step in range(_LONGEST_CHAIN):
            if (style := self._by_id.get(name)) is None:
                break
            if (found := child(style, path)) is not None:
                return found
            name = attribute(child(style, "basedOn"))
        return None


def style_of(paragraph: Element) -> str:
    return attribute(child(paragraph, "pPr/pStyle"))
