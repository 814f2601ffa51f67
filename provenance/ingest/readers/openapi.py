"""OpenAPI and Swagger descriptions: a section for each operation."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml
from django.utils.translation import gettext as _

from provenance.errors import Refused
from provenance.ingest.readers.context import ReadingContext
from provenance.ingest.readers.document import Document, LeftOut
from provenance.ingest.readers.inline import inline_code, one_line, paragraph
from provenance.ingest.readers.markdown import markdown_nodes
from provenance.ingest.readers.tree import Heading, Labelled, Node, Table

MAX_FIELDS = 200  # of one body
MAX_STEPS = 2_000_000  # references can make a small file stand for an endless one
_DEPTH = 4
_SIGN = re.compile(r"""["']?(?:openapi|swagger)["']?\s*:\s*["']?\d""")
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")
_LIMITS = ("default", "minimum", "maximum", "minLength", "maxLength", "maxItems", "pattern")
_COLUMNS = ["Name", "In", "Type", "Required", "Description"]


def read_openapi(text: str, context: ReadingContext) -> Document:
    spec = _parsed(text) if _SIGN.search(text) else None
    if not isinstance(spec, dict) or not {"openapi", "swagger"} & set(spec):
        raise LeftOut(_("Of JSON and YAML files, only OpenAPI descriptions and JSON Lines are read."))
    description = _Description(spec, context)
    title = one_line(_words(description.at(spec.get("info")).get("title")))
    return Document(text, [Heading(1, title), *description.nodes()], "openapi", title=title)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, yaml.BaseLoader)
    except json.JSONDecodeError as error:
        line = error.lineno
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
    raise Refused(_("It is not well-formed JSON or YAML, at line %d.") % line)


def _words(value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return "" if value is None or isinstance(value, list | dict) else str(value)


def _is_true(value: Any) -> bool:
    return _words(value).lower() == "true"


class _Description:
    def __init__(self, spec: dict[str, Any], context: ReadingContext) -> None:
        self.spec, self.context, self.steps = spec, context, 0

    def at(self, value: Any, hops: int = 0) -> dict[str, Any]:
        """The mapping itself, or the one in this file that it refers to."""
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise Refused(_("Its references expand to too much text."))
        if not isinstance(value, dict) or hops > 20:
            return {}
        if not isinstance(reference := value.get("$ref"), str):
            return value
        target: Any = self.spec if reference.startswith("#/") else None
        for key in reference[2:].split("/"):
            target = (
                target.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
            )
        if target is None:
            self.context.report(f"$ref: {reference}")
        return self.at(target, hops + 1) | {key: each for key, each in value.items() if key != "$ref"}

    def nodes(self) -> Iterator[Node]:
        yield Labelled("", self._prose(self.at(self.spec.get("info"))))
        for server in self.spec.get("servers") or ():
            yield from paragraph(
                f"Base URL: {inline_code(_words(server.get('url')))} {_words(server.get('description'))}"
            )
        components = self.at(self.spec.get("components"))
        schemes = components.get("securitySchemes") or self.spec.get("securityDefinitions")
        for name, given in self.at(schemes).items():
            scheme = self.at(given)
            keys = [key for key in ("type", "scheme", "in", "name") if key in scheme]
            facts = ", ".join(f"{key}: {_words(scheme[key])}" for key in keys)
            yield Labelled(f"Authentication: {name}", paragraph(facts) + self._prose(scheme))
        base_path = _words(self.spec.get("basePath")).rstrip("/")
        for path, item in (self.at(self.spec.get("paths")) | self.at(self.spec.get("webhooks"))).items():
            item = self.at(item)
            for method in _METHODS:
                operation = self.at(item.get(method))
                is_hidden = _is_true(operation.get("x-internal")) or _is_true(operation.get("x-hidden"))
                if operation and not is_hidden:
                    request = inline_code(f"{method.upper()} {base_path}{path}")
                    label = f"{_words(operation.get('summary'))} {request}"
                    nodes = list(self._operation(request, operation, item.get("parameters") or []))
                    yield Labelled(label, nodes, _words(operation.get("operationId")))

    def _operation(self, request: str, operation: dict[str, Any], shared: list[Any]) -> Iterator[Node]:
        deprecated = " (deprecated)" if _is_true(operation.get("deprecated")) else ""
        yield from paragraph(f"{request}{deprecated} {_words(operation.get('summary'))}")
        yield from self._prose(operation)
        parameters = map(self.at, [*shared, *(operation.get("parameters") or [])])
        rows = self._body(self.at(operation.get("requestBody")), "body")
        by_name = {(_words(each.get("name")), _words(each.get("in"))): each for each in parameters if each}
        for (name, place), each in reversed(by_name.items()):
            own = [self._row(name, place, self.at(each.get("schema")) | each, _is_true(each.get("required")))]
            rows[:0] = self._body(each, place) if place == "body" else own
        if rows:
            yield Table(_COLUMNS, rows)
        responses = {status: self.at(each) for status, each in self.at(operation.get("responses")).items()}
        if responses:
            yield Table(
                ["Status", "Response"],
                [[status, _words(each.get("description"))] for status, each in responses.items()],
            )
        success = next((each for status, each in responses.items() if status.startswith("2")), {})
        if rows := self._body(success, "response"):
            yield Table(_COLUMNS, rows)

    def _prose(self, holder: dict[str, Any]) -> list[Node]:
        return markdown_nodes(_words(holder.get("description")), self.context)

    def _body(self, holder: dict[str, Any], place: str) -> list[list[str]]:
        media = self.at(next(iter(self.at(holder.get("content")).values()), holder))
        return list(islice(self._fields(self.at(media.get("schema")), place, "", _DEPTH), MAX_FIELDS))

    def _fields(self, schema: dict[str, Any], place: str, prefix: str, depth: int) -> Iterator[list[str]]:
        if not depth:
            return
        parts = [each for key in ("allOf", "oneOf", "anyOf") for each in schema.get(key) or ()]
        for part in filter(None, [*parts, schema.get("items")]):
            yield from self._fields(self.at(part), place, prefix, depth - 1)
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        for name, value in self.at(schema.get("properties")).items():
            yield self._row(prefix + name, place, self.at(value), name in required)
            yield from self._fields(self.at(value), place, f"{prefix}{name}.", max(depth - 2, 0))

    def _row(self, name: str, place: str, schema: dict[str, Any], is_required: bool) -> list[str]:
        facts = [
            f"{key[0].upper()}{key[1:]}: {_words(schema[key])}." for key in _LIMITS if _words(schema.get(key))
        ]
        if isinstance(choices := schema.get("enum"), list):
            facts.append(f"One of: {', '.join(map(_words, choices[:100]))}.")
        kind = schema.get("type")
        kind = " or ".join(map(_words, kind)) if isinstance(kind, list) else _words(kind)
        description = " ".join([_words(schema.get("description")), *facts])
        return [inline_code(name), place, kind, "yes" if is_required else "no", description]
