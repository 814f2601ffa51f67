"""What a documentation tool's tag means: a note, a tab, a step, a parameter or only a frame."""

import re
from dataclasses import dataclass, field
from html import escape

from provenance.ingest.readers.snippets import NOTE_BOXES, NOTE_KINDS, PLAIN, Wrapping, labelled, note

CODE_GROUP = '<div class="code-group">'
_ATTRIBUTE = re.compile(
    r"""(?:([\w:@-]+)\s*=\s*)?(?:\{?\s*"([^"]*)"\s*\}?|\{?\s*'([^']*)'\s*\}?|\{([^{}]*)\}|([^\s"'{}]+))"""
)
_TITLES = ("label", "title", "header", "tabname", "summary", "name", "heading", "caption")
_TABS = ("tab", "tabitem", "tabsitem", "tabs.tab", "codegroupitem", "tabpanel")
_FOLDS = ("details", "accordion", "expandable", "expand", "collapse", "update")
_FIELDS = ("paramfield", "responsefield")
# Attributes that say how a component looks or where it leads, and those that are read in another way
_NOT_FACTS = re.compile(
    r"class(?:name)?|style|id|key|ref|slot|type|variant|theme|colou?r|size|width|height|cols|columns|gap|align"
    r"|icon\w*|img|image|src|alt|href|url|to|link|target|rel|codelang|markdown|text|title|label|.*[:@-].*"
)
_LITERAL = re.compile(r"(?!true$|false$|.*\.[a-z]{2,4}$|\.*/|\w+://).{1,200}")
_PICTURES = """
    icon image img figure br toc tocinline doccardlist youtube video children
""".split()  # noqa: SIM905


@dataclass
class Component:
    name: str
    source: str = ""  # its attributes, as written
    values: dict[str, str] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)  # attributes without a name
    scripted: set[str] = field(default_factory=set)  # attributes whose value only the tool could work out
    children: int = 0

    @classmethod
    def parse(cls, name: str, source: str) -> "Component":
        component = cls(name.lower().replace("-", ""), source)
        for key, *spellings in _ATTRIBUTE.findall(source):
            if key:
                component.values.setdefault(key.lower(), "".join(spellings))
                if "".join(spellings[2:]).startswith("{") or re.search(r"[^\d. ]", spellings[2]):
                    component.scripted.add(key.lower())
            else:
                component.words.append("".join(spellings))
        return component

    def first(self, *names: str) -> str:
        return next(filter(None, map(self.values.get, names)), "")

    @property
    def facts(self) -> str:
        """What its other attributes say, such as the plan that a section is for."""
        return "; ".join(
            f"{(self.name if key in ('name', 'value') else key).capitalize()}: {value}"
            for key, value in self.values.items()
            if key not in self.scripted and not _NOT_FACTS.fullmatch(key) and _LITERAL.fullmatch(value)
        )

    @property
    def has_unread_attributes(self) -> bool:
        is_known = self.name in (*_TABS, *_FIELDS) or "tabs" in self.name
        return not is_known and any(
            not _NOT_FACTS.fullmatch(key) and self.values[key] not in ("true", "false")
            for key in self.scripted
        )

    @property
    def code_language(self) -> str | None:
        """The language of the code that it encloses, or None if it does not enclose code."""
        return "".join(self.words[:1]) if self.name == "highlight" else self.values.get("codelang")

    def wrapping(self, parent: "Component") -> Wrapping:
        name, title = self.name, self.first(*_TITLES)
        if name in NOTE_KINDS or name in NOTE_BOXES:
            kinds = (self.first("type", "style", "color", "variant"), *self.words, name)
            opening, closing = note(
                next((kind.lower() for kind in kinds if kind.lower() in NOTE_KINDS), ""), title
            )
            return f"{opening}<p>{escape(self.facts)}</p>", closing
        if name in _TABS:
            parent.children += 1
            return labelled(title or self._label_from(parent))
        if name == "step":
            parent.children += 1
            return f'<ol start="{parent.children}"><li><p>{escape(title)}</p>', "</li></ol>"
        if name in _FIELDS:
            opening, closing = labelled(f"`{self.first('name', 'path', 'query', 'body', 'header')}`")
            facts = [
                f"{key.title()}: {self.values[key]}." for key in ("type", "default") if key in self.values
            ]
            return (
                f"{opening}<p>{escape(' '.join(facts + ['Required.'] * ('required' in self.words)))}</p>",
                closing,
            )
        if name == "codegroup":
            return CODE_GROUP, "</div><!--code-group-->"
        if name in _FOLDS:
            return labelled(title or "".join(self.words[:1]))
        if (
            "tabs" not in name
            and self.code_language is None
            and (lead := self.as_text() or escape(self.facts))
        ):
            return f"<div><p>{lead}</p>", "</div>"
        return PLAIN

    def as_text(self) -> str | None:
        """What it shows by itself, as HTML, or None if only its tool could say."""
        words, address = self.first("text", "title", "label"), self.first("href", "url", "to", "link")
        if self.name == "icon" and (mark := re.search("check|xmark|times|close", self.source)):
            return "✓" if mark[0] == "check" else "✗"
        if self.name in (*_PICTURES, "contentref"):
            return ""
        if self.name.endswith(("icon", "image")):
            return escape(self.facts)
        words = f"{words} ({self.facts})" if words and self.facts else words
        if address and (words or "//" in address):
            return f'<a href="{escape(address)}">{escape(words or address)}</a>'
        return escape(words) if words else None

    def _label_from(self, group: "Component") -> str:
        value = self.first("value") or "".join(self.words[:1])
        for entry in re.findall(r"\{([^{}]*)\}", group.source):
            pairs = dict(re.findall(r"(label|value)\W+?[\"']([^\"']*)", entry))
            if pairs.get("value") == value and "label" in pairs:
                return pairs["label"]
        items = group.first("items").strip("[]").split(",")
        return value or "".join(items[group.children - 1 : group.children]).strip(" \n\"'")
