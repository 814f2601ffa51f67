"""Values that a site generator fills in, and the script that MDX carries. Nothing is evaluated."""

import re
from pathlib import Path

from provenance.ingest.readers.context import ReadingContext

_SHORTCODE_VALUE = re.compile(r"\{\{[<%] *param +\"?([\w.-]+)\"? *[>%]\}\}")
_SHORTCODE_LINK = re.compile(r"\{\{[<%] *(?:rel)?ref +\"?([^\"\s{}]+)\"? *[>%]\}\}")
_DOUBLE = re.compile(
    r"(?<![$=\\])\{\{(?![<%])-?([^{}\n]{1,200}?)-?\}\}|<code class=\"expression\">([^<]{1,200})</code>"
)
_SINGLE = re.compile(
    r"(?<![\\^_$={}A-Za-z0-9])\{ *([A-Za-z_\"'\d](?:[^{}\n]|\{[^{}\n]{0,200}\}){0,300}?) *\}(?!\})"
)
_STATEMENT = re.compile(
    r"^(?:import\s+(?:[\w{}*,\s]{1,1000}?\sfrom\s+)?[\"'][^\"'\n]+[\"'];? *$"
    r"|export +(?:const|let|function|default)\b.*(?:\n+[ \t})\]].*)*)",
    re.M,
)
_CONSTANT = re.compile(r"(?m)^export +const +(\w+) *= *(?:([\"'])(.*?)\2|([\d._]+)) *;? *$")
_IMPORTED = re.compile(r"(?m)^import +\{[^{}]+\} +from +[\"']([^\"'\n]+\.mdx?)[\"']")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|\{/\*(?! ?#[\w-]+ ?\*/).{0,5000}?\*/\}|\{# .{0,5000}?#\}", re.S)


def with_known_values(text: str, context: ReadingContext) -> str:
    """Fills in Hugo's and MkDocs' variables, which those tools replace inside code too."""

    def value(found: re.Match[str]) -> str:
        known = context.variable((found[1] or found[2]).strip())
        return found[0] if known is None else known

    text = _SHORTCODE_LINK.sub(
        r"\1", _SHORTCODE_VALUE.sub(lambda found: context.variable(found[1]) or found[0], text)
    )
    return text if context.tool != "mkdocs" else _DOUBLE.sub(value, text)


def without_script(prose: str, context: ReadingContext, chain: tuple[Path, ...]) -> str:
    """Removes imports, exports and comments, and keeps exported or imported constants as variables."""
    for text in (*(context.include(name, chain)[0] for name in _IMPORTED.findall(prose)), prose):
        for name, _quote, words, number in _CONSTANT.findall(text):
            context.variables[name] = words or number.replace("_", "")
    return _COMMENT.sub("", _STATEMENT.sub("", prose))


def with_values(prose: str, context: ReadingContext) -> str:
    is_mdx = context.file.suffix.lower() == ".mdx" or context.tool in ("docusaurus", "mintlify")

    def double(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if (value := context.variable(name.strip())) is not None:
            return value
        # A help article may be telling its reader to type {{name}}.
        is_template = context.project and (context.tool or name != name.strip() or found[2])
        return context.gap(found[0]) if is_template else found[0]

    def single(found: re.Match[str]) -> str:
        if literal := re.fullmatch(r"([\"'])(.*)\1|([\d.]+)", found[1]):
            return literal[3] or literal[2] if is_mdx else found[0]
        if is_mdx or found[1].isupper():
            return context.variable(found[1]) or (context.gap(found[0]) if is_mdx else found[0])
        return found[0]

    return _SINGLE.sub(single, _DOUBLE.sub(double, prose))
