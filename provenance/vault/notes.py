"""A capture as a note, and where it goes."""

import posixpath
import re
from typing import Any

import yaml
from django.utils.text import slugify

from provenance.captures import message_key
from provenance.models import Capture, Source
from provenance.text.characters import sha256

_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,47}")


def safe_name(name: str) -> str:
    """Valid on Windows and macOS, and different for different names even where case is ignored."""
    if _PLAIN.fullmatch(name):
        return name
    readable = slugify(re.sub(r"^\w+://|[/\\.:]", " ", name))[-48:].strip("-_")
    return f"{readable or 'source'}~{sha256(name)[:12]}"


def note_path(source: Source, number: int) -> str:
    """Made from ids and addresses only, so that no erased text can live on in a name."""
    if source.role == Source.Role.CONVERSATION:
        folder = "/".join(
            ["conversations", *map(safe_name, (source.channel, source.account, source.native_id))]
        )
    else:
        folder = f"sources/{safe_name(source.key)}"
    return f"{folder}/capture-{number:03}.md"


def capture_note(capture: Capture) -> tuple[str, str]:
    source = capture.source
    path = note_path(source, capture.number)
    facts: dict[str, Any] = {
        "origin": capture.origin or source.url or source.key,
        "author": capture.author or capture.author_id or None,
        "observed_at": capture.observed_at.isoformat(),
    }
    optional = {
        "sha256": "" if capture.erased_at else capture.sha256,
        "title": capture.title,
        "author_id": capture.author_id,
        "channel": source.channel,
        "account": source.account,
        "native_id": source.native_id,
        "parent_id": source.parent_native_id,
        "method": capture.method,
        "confirmation": capture.confirmation,
        "our_reply": capture.is_ours,
        "truncated": capture.truncated,
        "erased_at": capture.erased_at and capture.erased_at.isoformat(),
    }
    facts |= {name: value for name, value in optional.items() if value}
    links = [
        f"- [{label}]({posixpath.relpath(target, posixpath.dirname(path))})"
        for label, target in _related(capture)
    ]
    # Fenced, so that nobody's text becomes a link, an embed or a script in the reader's Obsidian.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", capture.text))])
    body = "This text was erased." if capture.erased_at else f"{fence}text\n{capture.text}\n{fence}"
    front_matter = yaml.safe_dump(facts, allow_unicode=True, sort_keys=False, width=10_000)
    return path, "\n\n".join(filter(None, [f"---\n{front_matter}---", "\n".join(links), body])) + "\n"


def _related(capture: Capture) -> list[tuple[str, str]]:
    source = capture.source
    related = []
    if source.parent_native_id:
        parents = Capture.objects.filter(
            source__key=message_key(source.channel, source.account, source.parent_native_id)
        ).order_by("number")
        if parent := parents.filter(observed_at__lte=capture.observed_at).last() or parents.first():
            related.append(("Parent", note_path(parent.source, parent.number)))
    if capture.number > 1:
        related.append(("Earlier capture", note_path(source, capture.number - 1)))
    return related
