"""reStructuredText, parsed by docutils. It reads no file and no configuration by itself."""

import re
from html import escape
from textwrap import dedent
from typing import Any

from django.utils.translation import gettext as _
from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers import rst
from docutils.parsers.rst import directives, roles
from docutils.statemachine import StringList, string2lines
from docutils.transforms import Transform
from docutils.utils import unescape

from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.directives import Directive, expand_directive, role_html
from provenance.ingest.readers.document import Document, first_heading
from provenance.ingest.readers.html import html_nodes

MAX_LINE = 100_000
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:+.-]+?) ?::(?=\s|$)")
_ROLE = re.compile(r":([\w.+-]+(?::[\w.+-]+){0,3}):(?=`)")
_LEFT_TO_DOCUTILS = ("list-table", "csv-table", "table", "replace", "unicode", "line-block", "sectnum")
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "doctitle_xform": False,
    "initial_header_level": 1,
    "syntax_highlight": "none",
    "stylesheet_path": [],
    "strip_comments": True,
    "line_length_limit": MAX_LINE,
}


def read_restructured(text: str, context: ReadingContext) -> Document:
    shared = context.project.variables if context.project else {}
    source = f"{text}\n\n{shared.get('rst_prolog', '')}\n\n{shared.get('rst_epilog', '')}"
    tree = html_nodes(restructured_html(source, context), context)
    context.drawn_on += filter(None, [source[len(text) :].strip()])
    return Document(text, tree, "restructuredtext", title=first_heading(tree))


def restructured_html(text: str, context: ReadingContext) -> str:
    for number, line in enumerate(string2lines(text, convert_whitespace=True), start=1):
        if len(line) > MAX_LINE:  # docutils would read nothing at all
            reason = _("Line %(line)d is longer than %(most)d characters.")
            raise Refused(reason % {"line": number, "most": MAX_LINE})
    _register_names_in(text)
    settings = _SETTINGS | {"context": context, "include_chain": ()}
    return publish_parts(text, parser=_Parser(), writer="html5", settings_overrides=settings)["body"]


def _register_names_in(text: str) -> None:
    """Registers each directive and role in the text, as docutils has no hook for Sphinx's names."""
    for name in {name.lower() for name in _DIRECTIVE.findall(text)}.difference(_LEFT_TO_DOCUTILS):
        directives.register_directive(name, _AnyDirective)
    for name in set(_ROLE.findall(text)):
        roles.register_local_role(name, _any_role)


def _raw(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")


def _any_role(name: str, source: str, text: str, line: int, inliner: Any, *rest: Any) -> tuple[list, list]:
    return [_raw(role_html(name, unescape(text), inliner.document.settings.context))], []


class _AnyDirective(rst.Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        settings = self.state.document.settings
        first, _newline, rest = self.block_text.partition("\n")
        argument, lines = first.partition("::")[2], dedent(rest).split("\n")
        while argument.strip() and lines and lines[0].strip() and not re.match(r"\s*:[\w-]+:(?!`)", lines[0]):
            argument += "\n" + lines.pop(0).strip()
        directive = Directive.parse(self.name, argument, "\n".join(lines))
        directive.body = dedent(directive.body)
        if isinstance(self.state, rst.states.SubstitutionDef):
            if directive.name in ("image", "raw"):
                return [nodes.Text(directive.options.get("alt", " "))]
            return [nodes.Text(settings.context.gap(first))]  # only running it would give its text
        outer = settings.include_chain
        expansion = expand_directive(directive, settings.context, outer)
        _register_names_in(expansion.text if directive.name == "include" else "")
        inner = nodes.container()
        settings.include_chain = expansion.chain
        content = StringList(string2lines(expansion.text, convert_whitespace=True))
        self.state.nested_parse(content, 0, inner, match_titles=True)
        settings.include_chain = outer
        return [_raw(expansion.wrapping[0]), *inner.children, _raw(expansion.wrapping[1])]


class _Substitutions(Transform):
    """Fills in Sphinx's own, such as |release|, before docutils would show the unknown ones as they stand."""

    default_priority = 210

    def apply(self, **options: Any) -> None:
        context = self.document.settings.context
        for reference in list(self.document.findall(nodes.substitution_reference)):
            name = reference["refname"]
            if name.lower() not in self.document.substitution_names:
                reference.replace_self(nodes.Text(context.variable(name) or context.gap(f"|{name}|")))


class _Tidying(Transform):
    """Markup that docutils could not read is reported, and a link to nowhere keeps its words."""

    default_priority = 860

    def apply(self, **options: Any) -> None:
        context = self.document.settings.context
        for problem in list(self.document.findall(nodes.problematic)):
            words = re.fullmatch(r"`?([^`<]+?)\s*(?:<[^<>]*>)?`?__?", problem.astext())
            problem.parent.replace(problem, nodes.Text(words[1] if words else problem.astext()))
        for literal in list(self.document.findall(nodes.literal)):  # which the writer would make a plain span
            literal.parent.replace(literal, _raw(f"<code>{escape(literal.astext())}</code>"))
        for message in self.document.parse_messages:
            if message["level"] >= 3 and len(message) > 1:
                context.report(message.astext().partition(") ")[2])


class _Parser(rst.Parser):
    def get_transforms(self) -> list[type[Transform]]:
        return [*super().get_transforms(), _Substitutions, _Tidying]
