"""A page that is streamed sends its slow parts last, hidden, with a script that moves each into its place."""

import re

from lxml.html import HtmlElement

# React's: $RC and $RR name the place and then the content, and $RS names them the other way round.
_MOVE = re.compile(r"""\$R([CRS])\(["']([^"']+)["'], *["']([^"']+)["']""")
_OPENS, _CLOSES = ("$", "$?", "$!", "$~"), "/$"  # the comments around what is shown meanwhile


def move_streamed_parts(page: HtmlElement) -> None:
    moves = [move for script in page.iter("script") for move in _MOVE.findall(script.text or "")]
    by_id = {each.get("id"): each for each in page.xpath(".//*[@id]")} if moves else {}
    for call, *names in moves:
        place, content = (by_id.pop(name, None) for name in (names[::-1] if call == "S" else names))
        if place is None or content is None or place.getparent() is None or content in place.iterancestors():
            continue
        if call != "S":
            _remove_placeholder(place)
        place.text = content.text
        place.extend(content)
        place.drop_tag()
        content.text = None
    for shadow in page.xpath(".//template[@shadowrootmode]"):  # which a browser shows as it arrives
        shadow.drop_tag()


def _remove_placeholder(place: HtmlElement) -> None:
    passed: list[HtmlElement] = []
    depth = 1
    for sibling in place.itersiblings():
        if not isinstance(sibling.tag, str):
            depth += (sibling.text in _OPENS) - (sibling.text == _CLOSES)
        if not depth:
            place.tail = None
            for each in passed:
                place.getparent().remove(each)
            return
        passed.append(sibling)
