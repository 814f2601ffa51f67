"""Finding a page's main content, and removing what is only there for getting around."""

import re

from lxml.html import HtmlElement

_NEVER_CONTENT = frozenset(
    """
    script style noscript template svg canvas iframe object video audio head nav footer dialog select
    textarea rt rp del s strike annotation title
    """.split()  # noqa: SIM905
)
_ROLES = frozenset({"navigation", "banner", "contentinfo", "search", "complementary", "dialog", "menu"})
_NAMES = re.compile(
    r"(?:(?:site|page|main|top|global|side|docs?|md)[-_]?)?"
    r"(?:nav|navbar|navigation|nav(?:header|footer|box|links)|menu|menubar|sidebar|footer|toc|breadcrumbs?)"
    r"|(?:site|page|global)[-_]?header|masthead|table-of-contents|pagination|pager|sphinxsidebar|quickview"
    r"|cookie[-_]?(?:banner|consent|notice|bar)|skip[-_]?(?:link|nav|to-content)|(?:top|bottom)lang|noprint"
    r"|headerlink|header-anchor|hash-link|permalink|id_link|edit[-_](?:this[-_]page|link)|linenos?"
    r"|toctree-wrapper|list-of-(?:tables|figures|examples)|(?:gen|mod)?index(?:table|-jumpbox)|indexdiv|viewcode-link"
    r"|toc-macro|page-metadata|docinfo|copy[-_]?(?:button|code)|line-numbers-wrapper|linenodiv|fn-bracket"
    r"|mw-editsection|mw-jump-link|catlinks|printfooter|sr-only|visually-?hidden|screen-reader-text",
    re.I,
)
# Remarks by readers would otherwise count as the publisher's own words.
_COMMENTS = re.compile(r"comments|comments?[-_](?:area|list|section|thread)|disqus_thread", re.I)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_LISTINGS = (
    "(.//ul | .//ol)[count(.//li) > 1][li//a[starts-with(@href, '#')]]"
    " | .//p[count(a[starts-with(@href, '#')]) > 3]"
)
_MAIN = (
    ".//main | .//*[@role='main']",
    ".//*[@id='main-content' or @id='page-content' or @id='content' or @id='main']",
    ".//article",
)


def main_content(page: HtmlElement) -> HtmlElement:
    body = page.find("body")
    root = page if body is None else body
    for path in _MAIN:
        found = root.xpath(path)
        outermost = [each for each in found[:50] if not any(above in found for above in each.iterancestors())]
        if len(outermost) == 1 and outermost[0].text_content().strip():
            strip_boilerplate(outermost[0])
            return outermost[0]
    for banner in root.xpath("./header | ./*/header[not(.//h1)] | .//*[@id='header'][not(.//h1)]"):
        if banner.find(".//h1") is None or len(root.findall(".//h1")) > 1:
            banner.drop_tree()
    strip_boilerplate(root)
    # With nothing to mark the content, a list made only of links is taken for a menu.
    for menu in root.xpath(".//ul[count(li) > 2] | .//ol[count(li) > 2]"):
        if _length(menu) and sum(map(_length, menu.iterfind(".//a[@href]"))) >= 0.95 * _length(menu):
            menu.drop_tree()
    return root


def strip_boilerplate(root: HtmlElement) -> None:
    waiting = list(root)
    while waiting:
        element = waiting.pop()
        if _is_boilerplate(element):
            element.drop_tree()
        else:
            waiting.extend(element)
    for listing in root.xpath(_LISTINGS):
        if sum(map(_length, listing.xpath(".//a[starts-with(@href, '#')]"))) >= 0.9 * _letters(listing):
            listing.drop_tree()  # the page's own table of contents


def _is_boilerplate(element: HtmlElement) -> bool:
    if element.tag in _NEVER_CONTENT:
        return True
    attributes = element.attrib
    if element.tag == "button":  # one that unfolds an answer holds the question
        return "aria-expanded" not in attributes and not element.getparent().tag.startswith("h")
    if element.tag == "aside" and not re.search(
        "note|tip|warn|caution|callout|admonition|footnote", attributes.get("class", "")
    ):
        return True
    if element.tag == "a" and attributes.get("role") in ("doc-noteref", "doc-backlink"):
        return True
    if element.tag == "a" and (element.text or "").strip() in ("#", "¶", "§", "🔗"):
        return True
    if not attributes:
        return False
    if attributes.get("class") == "lang" and element.xpath("following-sibling::*[1][self::pre]"):
        return True
    role = attributes.get("role")
    if "hidden" in attributes or _HIDDEN.search(attributes.get("style", "")):
        return role not in ("tabpanel", "region") and attributes.get("hidden") != "until-found"
    if role in _ROLES:
        return True
    names = attributes.get("class", "").split()
    # A heading's id is made from its words, and "Navigation" or "Pagination" is a fine thing to write about.
    if element.tag in ("div", "ul", "table", "p") and "section" not in names and "id" in attributes:
        names += [] if attributes["id"].isupper() else [attributes["id"]]
    named = any(_NAMES.fullmatch(name) or _COMMENTS.fullmatch(name) for name in names)
    return named and not (element.find(".//h1") is not None and element.find(".//p") is not None)


def _letters(element: HtmlElement) -> int:
    return sum(map(str.isalnum, element.text_content()))


def _length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))
