"""Marks each tab and accordion panel with its label, and replaces icons in tables by their names."""

import re

from lxml.html import HtmlElement

from provenance.ingest.readers.inline import one_line

LABEL = "data-counterfoil-label"
_TABS = ".//*[@role='tab' or @data-toggle='tab' or @data-bs-toggle='tab']"


def label_widgets(root: HtmlElement) -> None:
    by_id = {each.get("id"): each for each in root.xpath(".//*[@id]")}
    _label_tabs(root, by_id)
    _label_radio_tabs(root)
    for button in root.xpath(".//*[@aria-expanded][@aria-controls][not(@aria-haspopup)][not(@role='tab')]"):
        panel = by_id.get(button.get("aria-controls"))
        if panel is not None and panel not in button.iterancestors():
            _label(panel, button)
    for fold in root.xpath(".//div[contains(@class, 'expand-container')][div[2]]"):  # Confluence's
        _label(fold.findall("div")[1], fold.findall("div")[0])
    for icon in root.xpath(".//td//svg | .//td//*[@role='img' or self::i][@aria-label or @title]"):
        words = icon.get("aria-label") or icon.get("title") or icon.findtext("title")
        if words and icon.get("aria-hidden") != "true":
            icon.clear(keep_tail=True)
            icon.tag, icon.text = "span", f" {words} "


def _label(panel: HtmlElement, control: HtmlElement) -> None:
    if (
        LABEL in panel.attrib
        or control.getparent() is None
        or not (words := one_line(control.text_content()))
    ):
        return
    panel.set(LABEL, words)
    for hiding in ("hidden", "style"):
        panel.attrib.pop(hiding, None)
    control.drop_tree()


def _label_tabs(root: HtmlElement, by_id: dict[str, HtmlElement]) -> None:
    groups: dict[HtmlElement, list[HtmlElement]] = {}
    for tab in root.xpath(_TABS):
        bar = next(iter(tab.xpath("ancestor::*[@role='tablist' or self::ul][1]")), tab.getparent())
        groups.setdefault(bar, []).append(tab)
    for bar, tabs in reversed(groups.items()):  # inner groups claim their panels first
        panels = [
            by_id.get(tab.get("aria-controls") or tab.get("href", "").removeprefix("#")) for tab in tabs
        ]
        if all(panel is None or LABEL in panel.attrib for panel in panels):
            panels = list(_panels_after(bar))
            if len(panels) < len(tabs):  # only the open tab is in the page
                tabs = [tab for tab in tabs if tab.get("aria-selected") == "true"]
        for tab, panel in zip(tabs, panels, strict=False):
            if panel is not None:
                _label(panel, tab)
        for tab in groups[bar]:
            if tab.getparent() is not None:
                tab.drop_tree()


def _panels_after(bar: HtmlElement) -> list[HtmlElement]:
    for place in (bar, *list(bar.iterancestors())[:2]):
        panels = []
        for sibling in place.itersiblings():
            if sibling.xpath("descendant-or-self::*[@role='tablist'][not(ancestor::*[@role='tabpanel'])]"):
                break
            panels += sibling.xpath(f"descendant-or-self::*[@role='tabpanel'][not(@{LABEL})]")
        if panels:
            return panels
    return []


def _label_radio_tabs(root: HtmlElement) -> None:
    """Tabs that need no script: MkDocs Material, VitePress, Sphinx's extensions and Hugo's themes."""
    for group in dict.fromkeys(radio.getparent() for radio in root.xpath(".//input[@type='radio']")):
        if not re.search(r"\btab|-tab", group.get("class", "")):
            continue
        labels = group.findall("label") or group.xpath("div[label][1]/label")
        panels = [label.getnext() for label in labels]
        if any(panel is None or panel.tag != "div" for panel in panels):
            holders = group.xpath("div[not(label)][1]") or group.xpath("following-sibling::div[1]")
            panels = holders[0].findall("div") if holders else []
        for label, panel in zip(labels, panels, strict=False):
            _label(panel, label)
