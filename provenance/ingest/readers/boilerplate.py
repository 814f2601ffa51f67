"""Finding a page's main content, and removing what is hidden or only there for getting around.

Words that go from the main content are reported, unless they are links or controls.
"""

import re

from django.utils.translation import gettext as _
from lxml.html import HtmlElement

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.visibility import Visibility

_NEVER_CONTENT = frozenset(
    """
    script style noscript template svg canvas iframe object video audio head nav select textarea rt rp
    annotation title
    """.split()  # noqa: SIM905
)
_NAVIGATION_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "complementary", "dialog", "menu"}
)
_NAVIGATION_NAMES = re.compile(
    r"(?:(?:site|page|main|top|global|side|docs?|md)[-_]?)?"
    r"(?:nav|navbar|navigation|nav(?:header|footer|box|links)|menu|menubar|sidebar|footer|toc|breadcrumbs?)"
    r"|(?:site|page|global)[-_]?header|masthead|table-of-contents|pagination|pager|sphinxsidebar|quickview"
    r"|cookie[-_]?(?:banner|consent|notice|bar)|skip[-_]?(?:link|nav|to-content)|(?:top|bottom)lang|noprint"
    r"|headerlink|header-anchor|hash-link|permalink|id_link|edit[-_](?:this[-_]page|link)|linenos?"
    r"|toctree-wrapper|list-of-(?:tables|figures|examples)|(?:gen|mod)?index(?:table|-jumpbox)|indexdiv|viewcode-link"
    r"|toc-macro|page-metadata|docinfo|copy[-_]?(?:button|code)|line-numbers-wrapper|linenodiv|fn-bracket"
    r"|mw-editsection|mw-jump-link|catlinks|printfooter",
    re.I,
)
# Remarks by readers would otherwise count as the publisher's own words.
_COMMENTS = re.compile(r"comments|comments?[-_](?:area|list|section|thread)|disqus_thread", re.I)
_CALLOUT = re.compile("note|tip|warn|caution|callout|admonition")
_SENTENCE = re.compile(r"\w\s+[^\W\d]{2,}[.!](?:\s|$)|。")
_LISTINGS = (
    "(.//ul | .//ol)[count(.//li) > 1][li//a[starts-with(@href, '#')]]"
    " | .//p[count(a[starts-with(@href, '#')]) > 3]"
)
_MAIN = (
    ".//main | .//*[@role='main']",
    ".//*[@id='main-content' or @id='page-content' or @id='content' or @id='main']",
    ".//article",
)


def main_content(page: HtmlElement, context: ReadingContext) -> HtmlElement:
    body = page.find("body")
    root = page if body is None else body
    visibility = Visibility(page, context)
    for path in _MAIN:
        found = [
            each
            for each in root.xpath(path)[:50]
            if not any(map(visibility.hides, each.xpath("ancestor-or-self::*[ancestor::body]")))
        ]
        outermost = [each for each in found if not any(above in found for above in each.iterancestors())]
        if len(outermost) == 1 and outermost[0].text_content().strip():
            strip_boilerplate(outermost[0], visibility, context)
            return outermost[0]
    for banner in root.xpath("./header | ./*/header[not(.//h1)] | .//*[@id='header'][not(.//h1)]"):
        if banner.find(".//h1") is None or len(root.findall(".//h1")) > 1:
            banner.drop_tree()
    strip_boilerplate(root, visibility, context, is_main=False)
    # With nothing to mark the content, a list made only of links is taken for a menu.
    for menu in root.xpath(".//ul[count(li) > 2] | .//ol[count(li) > 2]"):
        if _length(menu) and sum(map(_length, menu.iterfind(".//a[@href]"))) >= 0.95 * _length(menu):
            menu.drop_tree()
    return root


def strip_boilerplate(
    root: HtmlElement, visibility: Visibility, context: ReadingContext, *, is_main: bool = True
) -> None:
    """With `is_main`, the page marks `root` as content, so prose in it stays whatever its class."""
    waiting = root[::-1]
    while waiting:
        element = waiting.pop()
        if _is_control(element):
            element.drop_tree()
        elif (reason := _why_dropped(element, visibility, is_main)) is None:
            waiting += element[::-1]
        else:
            if reason and _words_outside_links(element):
                context.report(reason % " ".join(_texts(element, links=True)))
            element.drop_tree()
    for listing in root.xpath(_LISTINGS):
        if sum(map(_length, listing.xpath(".//a[starts-with(@href, '#')]"))) >= 0.9 * _letters(listing):
            listing.drop_tree()  # the page's own table of contents


def _is_control(element: HtmlElement) -> bool:
    attributes = element.attrib
    if element.tag == "button":  # one that unfolds an answer holds the question
        return "aria-expanded" not in attributes and not element.getparent().tag.startswith("h")
    if element.tag == "a":
        is_mark = (element.text or "").strip() in ("#", "¶", "§", "🔗")
        return is_mark or attributes.get("role") in ("doc-noteref", "doc-backlink")
    if attributes.get("class") == "lang":
        return bool(element.xpath("following-sibling::*[1][self::pre]"))
    return element.tag in _NEVER_CONTENT


def _why_dropped(element: HtmlElement, visibility: Visibility, is_main: bool) -> str | None:
    """None if the element stays. Otherwise the message to report, or "" to drop it silently."""
    if element.tag in ("del", "s", "strike"):
        return _("Struck-out text: %s")
    if visibility.hides(element):
        return _("Hidden text: %s")
    names = _classes_and_id(element)
    if any(map(_COMMENTS.fullmatch, names)):
        return _("Readers' comments: %s")
    if element.tag == "aside" and _CALLOUT.search(element.get("class", "")):
        return None
    is_named = element.get("role") in _NAVIGATION_ROLES or any(map(_NAVIGATION_NAMES.fullmatch, names))
    if not is_named and element.tag not in ("aside", "footer", "dialog"):
        return None
    if is_main and element.tag != "dialog" and element.get("role") != "dialog":
        words = _words_outside_links(element)
        if _SENTENCE.search(words) or (words and element.tag == "aside" and not is_named):
            return None
    return _("Taken for navigation: %s") if is_main or element.tag == "aside" else ""


def _classes_and_id(element: HtmlElement) -> list[str]:
    names, own = element.get("class", "").split(), element.get("id", "")
    # A section's id comes from its heading, which may well be "Navigation" or "Comments".
    if own and element.tag in ("div", "ul", "table", "p") and not own.isupper() and "section" not in names:
        names += [] if _is_one_of_the_sections(element) else [own]
    return [] if names and element.find(".//h1") is not None and element.find(".//p") is not None else names


def _is_one_of_the_sections(element: HtmlElement) -> bool:
    def structure(section: HtmlElement | None) -> tuple[str, str, str] | None:
        if (
            section is None
            or not section.get("id")
            or not len(section)
            or section[0].tag not in ("h2", "h3", "h4")
        ):
            return None
        return section.tag, section.get("class", ""), section[0].tag

    own = structure(element)
    return own is not None and own in (structure(element.getprevious()), structure(element.getnext()))


def _words_outside_links(element: HtmlElement) -> str:
    """Its text outside links and controls, or nothing if it is mostly links."""
    own, whole = (" ".join(_texts(element, links=links)) for links in (False, True))
    in_link = next(element.iterancestors("a"), None) is not None
    return own if 2 * len(own) > len(whole) and any(map(str.isalpha, own)) and not in_link else ""


def _texts(element: HtmlElement, *, links: bool) -> list[str]:
    if (
        element.tag in _NEVER_CONTENT
        or element.tag in ("button", "label")
        or (element.tag == "a" and not links)
    ):
        return []
    words = (element.text or "").split()
    for child in element:
        words += _texts(child, links=links) + (child.tail or "").split()
    return words


def _letters(element: HtmlElement) -> int:
    return sum(map(str.isalnum, element.text_content()))


def _length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))
