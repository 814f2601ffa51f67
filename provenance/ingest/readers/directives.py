"""Sphinx's directives and roles, which reStructuredText and MyST share. None of them runs anything."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from textwrap import dedent

from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.snippets import (
    NOTE_BOXES,
    NOTE_KINDS,
    PLAIN,
    Wrapping,
    code_html,
    labelled,
    note,
    numbered_lines,
)

_OPTION = re.compile(r":([\w-]+):(?: +(.*))?")
_CODE = """
    code code-block sourcecode code-cell doctest testcode testoutput ipython math parsed-literal
    productionlist prompt jupyter-execute
""".split()  # noqa: SIM905
_UNSEEN = """
    toctree contents index highlight module currentmodule meta image todo sectionauthor moduleauthor
    codeauthor tabularcolumns testsetup testcleanup default-domain program namespace raw mermaid
    graphviz rst-class cssclass
""".split()  # noqa: SIM905
_LABELLED = """
    tab tab-item group-tab dropdown collapse toggle card grid-item-card topic sidebar
""".split()  # noqa: SIM905
_FRAMES = """
    tabs tab-set tab-set-code grid grid-item container div glossary hlist figure epigraph only margin
    table compound
""".split()  # noqa: SIM905
_CHANGES = {"versionadded": "New in version", "versionchanged": "Changed in version"}
_CHANGES |= {"deprecated": "Deprecated since version", "deprecated-removed": "Deprecated since version"}
_CHANGES |= {"versionremoved": "Removed in version"}
_OBJECTS = re.compile(
    r"(?:coroutine|abstract|awaitable|class|static|decorator|pdb)?(?:function|method|command)|class|exception"
    r"|attribute|data|property|decorator|option|cmdoption|envvar|confval|describe|object|opcode|setting"
    r"|macro|member|type|var|struct|enum|get|post|put|patch|delete|directive|role|event"
)
_PROSE_ROLES = """
    term abbr dfn guilabel menuselection emphasis strong sub sup index program download subscript
    superscript title-reference
""".split()  # noqa: SIM905
_NUMBERED_ROLES = {"pep": "PEP ", "rfc": "RFC ", "issue": "#", "pr": "#", "gh": "#"}


@dataclass
class Directive:
    name: str
    argument: str
    options: dict[str, str]
    body: str

    @classmethod
    def parse(cls, name: str, argument: str, block: str) -> "Directive":
        """Options stand at the top of the block, as `:name: value` or between lines of `---`."""
        options = {}
        if yaml := re.match(r"---\n(.*?)\n---$", block, re.S | re.M):
            options, block = dict(re.findall(r"(?m)^([\w-]+): *(.*)", yaml[1])), block[yaml.end() :]
        lines = block.split("\n")
        while lines and (option := _OPTION.fullmatch(lines[0].strip())):
            options[option[1]] = option[2] or ""
            del lines[0]
        return cls(name.lower().rpartition(":")[2], argument.strip(), options, "\n".join(lines))


@dataclass
class Expansion:
    """What a directive becomes: HTML around `text`, which is still to be parsed as the page is."""

    wrapping: Wrapping = ("", "")
    text: str = ""
    chain: tuple[Path, ...] = ()


def expand_directive(directive: Directive, context: ReadingContext, chain: tuple[Path, ...]) -> Expansion:
    name, argument, body = directive.name, directive.argument, directive.body
    if name in _UNSEEN or (name == "only" and not re.search(r"(?<!not )html|not (?!html)", argument)):
        return Expansion()
    if name in ("include", "literalinclude"):
        return _included(directive, context, chain)
    if name in _CODE:
        caption = f"<p>{escape(directive.options.get('caption', ''))}</p>"
        return Expansion((caption + code_html(body or argument, argument if body else ""), ""))
    if name == "code-tab":
        language, _space, label = argument.partition(" ")
        opening, closing = labelled(label or language)
        return Expansion((opening + code_html(body, language), closing))
    if name in NOTE_KINDS:
        return Expansion(note(name), f"{argument}\n{body}", chain)
    if name in NOTE_BOXES:
        return Expansion(note(directive.options.get("class", ""), _bare(argument)), body, chain)
    if name in _CHANGES:
        version, rest = re.split(r"\s|$", argument, maxsplit=1)
        if name == "deprecated-removed":
            removal, rest = re.split(r"\s|$", rest, maxsplit=1)
            version = f"{version}, to be removed in {removal}"
        text = f"{rest}\n{body}".strip()
        label = f"{_CHANGES[name]} {version}"
        return Expansion(note("", label), text, chain) if text else Expansion(PLAIN, f"{label}.", chain)
    if name in _LABELLED:
        return Expansion(labelled(_bare(argument)), body, chain)
    if name in _FRAMES:
        return Expansion(PLAIN, body, chain)
    if name in ("rubric", "centered", "availability", "impl-detail"):
        lead = "Availability: " if name == "availability" else ""
        return Expansion(PLAIN, f"{lead}{argument}\n{body}", chain)
    if _OBJECTS.fullmatch(name):
        return _definition(directive, chain)
    # Any other belongs to an extension, such as autodoc, and is reported. Its handwritten body is kept.
    context.report(f"{name}:: {argument}")
    if body.strip() and name.startswith("auto") and name != "autosummary":
        return Expansion(labelled(argument), body, chain)
    return Expansion()


def role_html(name: str, text: str, context: ReadingContext) -> str:
    name = name.lower().rpartition(":")[2]
    titled = re.fullmatch(r"(.+?)\s*<([^<>]+)>", text, re.S)
    words, target = (titled[1], titled[2]) if titled else (text, text)
    if name in ("ref", "doc", "numref", "any"):
        project, label = context.project, f"doc:{target}" if name == "doc" else target
        found = project.title_of(label, context.file) if project else None
        if not titled:
            words = _bare(found[0]) if found and found[0] else re.sub(r"[-_]", " ", target.rpartition("/")[2])
        return f'<a href="{escape(found[1] if found else "")}">{escape(words)}</a>'
    if name in _NUMBERED_ROLES:
        return escape(words if titled else _NUMBERED_ROLES[name] + text.partition("#")[0])
    if name.startswith(("octicon", "material-", "fa")):
        return ""
    if name in _PROSE_ROLES or name.startswith("bdg"):
        return escape(words.replace("-->", "→"))
    short = words.rpartition(".")[2] if words.startswith("~") else words
    return f"<code>{escape(short.lstrip('!~'))}</code>"


def _bare(title: str) -> str:
    return (
        re.sub(r"\{octicon\}`[^`]*`|:[\w:-]+:(?=`)|\{[\w:-]+\}(?=`)|\*\*", "", title)
        .replace("``", "`")
        .strip()
    )


def _definition(directive: Directive, chain: tuple[Path, ...]) -> Expansion:
    signatures = directive.argument.replace("\\\n", "").split("\n")
    name = signatures[0].partition("(")[0].strip()
    if directive.name in ("get", "post", "put", "patch", "delete"):
        name = f"{directive.name.upper()} {signatures[0]}"
    facts = [f"<code>{escape(each)}</code>" for each in signatures]
    facts += [
        f"{key.title()}: {escape(_bare(directive.options[key]))}"
        for key in ("type", "default", "value")
        if key in directive.options
    ]
    opening, closing = labelled(f"`{name}`")
    return Expansion((f"{opening}<p>{'<br>'.join(facts)}</p>", closing), directive.body, chain)


def _included(directive: Directive, context: ReadingContext, chain: tuple[Path, ...]) -> Expansion:
    if directive.argument.startswith("<"):  # docutils' own lists of characters
        return Expansion()
    text, chain = context.include(directive.argument, chain)
    part = _chosen_part(text, directive.options) if text else ""
    if part is None:
        context.report(f"{directive.name}:: {directive.argument} {directive.options}")
        return Expansion()
    if directive.name == "literalinclude" or {"literal", "code"} & set(directive.options):
        return Expansion((code_html(dedent(part), directive.options.get("language", "")), ""))
    return Expansion(text=part, chain=chain)


def _chosen_part(text: str, options: dict[str, str]) -> str | None:
    if name := options.get("pyobject", "").rpartition(".")[2]:
        found = re.search(
            rf"(?m)^( *)(?:async def|def|class) {re.escape(name)}\b.*\n(?:(?:\1[ )].*)?\n)*", text + "\n"
        )
        if not found:
            return None
        text = found[0]
    first, last = (options.get(each, "") for each in ("start-line", "end-line"))
    text = "\n".join(
        text.split("\n")[int(first) if first.isdecimal() else 0 : int(last) if last.isdecimal() else None]
    )
    for option in ("start-after", "start-at", "end-before", "end-at"):
        if mark := options.get(option, "").strip("\"'"):
            if (place := text.find(mark)) < 0:
                return None
            is_after = option in ("start-after", "end-at")
            place = (
                (text + "\n").find("\n", place + len(mark)) if is_after else text.rfind("\n", 0, place) + 1
            )
            text = text[place:] if option.startswith("start") else text[:place]
    return numbered_lines(text, options["lines"]) if "lines" in options else text
