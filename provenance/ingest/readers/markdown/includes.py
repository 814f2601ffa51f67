"""Putting included files in their place, in each tool's spelling."""

import re
from functools import partial
from pathlib import Path, PurePosixPath
from textwrap import dedent, indent

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.front_matter import split_front_matter
from provenance.ingest.readers.markdown.masking import outside_code
from provenance.ingest.readers.snippets import between_marks, fenced, numbered_lines

_NAME = r"(?P<name>[^\s\"'{}<>]{1,300}?)"
_QUOTED = r"[\"'](?P<name>[^\"'\n]{1,300}?)"
# These also work inside a code block: MkDocs' snippets, markdown-include and mdBook.
_ANYWHERE = (
    rf"(?<!;)-+8<-+ +{_QUOTED}(?::(?P<lines>[\d:,]+)|:(?P<region>[\w-]+))?[\"']",
    rf"\{{!>? *{_NAME}(?: *!lines=(?P<lines>[\d, -]+)|\[ln:(?P<lines2>[\d,-]+)\])? *!?\}}",
    rf"\{{\{{#(?:rustdoc_)?include +{_NAME}(?::(?P<lines>[\d:]+)|:(?P<region>[\w-]+))? *\}}\}}",
)
# These show the file as code: FastAPI's and VitePress's.
_AS_CODE = (
    rf"\{{\* +{_NAME}(?: +(?:ln\[(?P<lines>[\d:,]+)\]|\w+\[[^\]\n]*\]))* *\*\}}",
    rf"(?m)<<< +{_NAME}(?:#(?P<region>[\w-]+))?(?: *\{{[^}}\n]*\}})?(?: +\[(?P<label>.*)\])? *$",
)
# These put its text in the page: VitePress's, Jinja's and Liquid's, Hugo's and Mintlify's.
_AS_TEXT = (
    rf"<!-- *@include: *{_NAME}(?:#(?P<region>[\w-]+))?(?:\{{(?P<span>\d*,\d*)\}})? *-->",
    rf"\{{%-?\s*include(?:-markdown|_relative)?\s+[\"']?{_NAME}[\"']?(?P<options>\s[^%]{{0,500}})?-?%\}}",
    rf"\{{\{{[<%] *(?:include|readfile|readFile) +(?:\w+=)?{_QUOTED}[\"'][^{{}}]*\}}\}}",
    rf"<Snippet +file={_QUOTED}[\"'] */>",
)
_SNIPPET_LIST = re.compile(r"(?m)^( *)-+8<-+ *\n((?:(?! *-+8<).*\n){1,100}) *-+8<-+ *$")
_PARTIAL = re.compile(r"(?m)^import +(\w+) +from +[\"']([^\"'\n]+\.mdx?)[\"'];? *$")
_REGION_MARK = re.compile(r"(?m)^.*(?:-+8<-+ \[(?:start|end):[\w-]+\]|ANCHOR(?:_END)?: ).*\n?")


def with_includes(text: str, context: ReadingContext, chain: tuple[Path, ...] = ()) -> str:
    text = _SNIPPET_LIST.sub(
        lambda found: "\n\n".join(f'{found[1]}--8<-- "{name}"' for name in found[2].split()), text
    )
    for pattern in (*_ANYWHERE, *_AS_CODE, *_AS_TEXT):
        if re.search(pattern, text):
            expand = partial(re.sub, pattern, partial(_text_for, context=context, chain=chain))
            text = expand(text) if pattern in _ANYWHERE else outside_code(text, expand)
    return outside_code(text, lambda prose: _with_partials(prose, context, chain))


def _with_partials(text: str, context: ReadingContext, chain: tuple[Path, ...]) -> str:
    """MDX imports a page, and uses it as a tag whose attributes are its variables."""

    def content_of(tag: re.Match[str]) -> str:
        content, inner = context.include(partials[tag[1]], chain)
        content = with_includes(split_front_matter(content)[1], context, inner)
        for name, quoted, number in re.findall(r"(\w+)=(?:\"([^\"]*)\"|\{([\d.]+)\})", tag[2]):
            value = quoted or number
            content = content.replace(f"{{props.{name}}}", value).replace(f"{{{name}}}", value)
        return _in_place_of(tag, content)

    partials = dict(_PARTIAL.findall(text))
    return re.sub(rf"<({'|'.join(partials)})\b([^<>]*)/>", content_of, text) if partials else text


def _text_for(found: re.Match[str], context: ReadingContext, chain: tuple[Path, ...]) -> str:
    before = _line_before(found)
    if found.re.pattern in _ANYWHERE and before.count("`") % 2 and "```" not in before:  # an example of it
        return found[0]
    given = found.groupdict("")
    text, chain = context.include(given["name"], chain)
    part = _chosen_part(text, given) if text else ""
    if part is None:
        context.report(found[0])
        return ""
    part, suffix = _REGION_MARK.sub("", part), PurePosixPath(given["name"]).suffix[1:]
    if found.re.pattern in _AS_CODE:
        part = fenced(part, f"{suffix} [{given['label']}]" if given.get("label") else suffix)
    elif suffix in ("md", "mdx", "markdown", "txt", ""):
        part = with_includes(split_front_matter(part)[1], context, chain)
    return _in_place_of(found, dedent(part))


def _chosen_part(text: str, given: dict[str, str]) -> str | None:
    if name := re.escape(given.get("region", "")):
        return between_marks(
            text,
            rf"(?:\[start:|#region |ANCHOR: ){name}(?![\w-])",
            rf"(?:\[end:|#endregion |ANCHOR_END: ){name}(?![\w-])|#endregion *$",
        )
    if marks := dict(re.findall(r"(start|end)=[\"']([^\"']+)", given.get("options", ""))):
        return between_marks(
            "\n" + text, re.escape(marks.get("start", "")), re.escape(marks.get("end", "\x00"))
        )
    lines = given.get("lines") or given.get("lines2") or given.get("span", "").replace(",", ":")
    return numbered_lines(text, lines) if lines else text


def _line_before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]


def _in_place_of(found: re.Match[str], text: str) -> str:
    """Every line is indented as the include is, so that it stays inside its tab or list item."""
    before = _line_before(found)
    margin = before if before.isspace() else ""
    return indent(text.strip("\n"), margin).removeprefix(margin)
