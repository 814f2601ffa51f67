"""What staff and commands did. It names records and never quotes them, so erasure finds nothing in it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from django.apps import apps
from django.contrib.admin.models import ADDITION, CHANGE, LogEntry
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.db.models import Model, Q
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop

from delivery.ledger.listing import COMMAND_LINE
from provenance.management.base import command_acted, command_changed
from provenance.text.characters import fold

# Configuration that staff wrote themselves. Any other record's text may be someone's words.
SAFE_TO_QUOTE = {
    *("account", "apikey", "group", "moderationrule", "place", "purpose", "purposerule"),
    *("suggestedquestion", "synonyms", "trustrule", "user"),
}
NOT_KEPT = gettext_noop("(not kept in the log)")
NEW_PASSWORD = gettext_noop("Set a new password.")
LIFTED_ANY_LOCKOUT = gettext_noop("Lifted the lockout, if there was one.")


@dataclass(frozen=True)
class Value:
    """One field of a record at one time, in English."""

    label: str
    shown: tuple[str, ...]
    is_phrase: bool  # one of our fixed phrases, so it is translated when shown
    digest: str  # differs when the value does, even where it is not shown
    refers_to: str = ""  # a model's label, if `shown` holds ids because the names may not be logged

    @classmethod
    def of(cls, label: str, text: str, *, is_private: bool = False) -> "Value":
        shown = NOT_KEPT if is_private else text
        return cls(label, (shown,) if text else (), is_private, _digest(text))


@dataclass(frozen=True)
class FieldChange:
    label: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    is_phrase: bool
    refers_to: str = ""

    def translated(self) -> tuple[str, str, str]:
        return capfirst(gettext(self.label)), self._in_words(self.before), self._in_words(self.after)

    def _in_words(self, side: tuple[str, ...]) -> str:
        if self.refers_to:
            ids = {each.rpartition(" ")[2]: each for each in side}
            side = tuple((ids | _names(apps.get_model(self.refers_to), ids)).values())
        return ", ".join(map(gettext, side) if self.is_phrase else side) or "—"


Snapshot = Mapping[str, Value]


def snapshot(subject: Model, names: Iterable[str]) -> dict[str, Value]:
    wanted = set(names) - {"password"}
    fields = [*subject._meta.concrete_fields, *subject._meta.many_to_many]
    with translation.override(None):
        return {field.name: _value(subject, field) for field in fields if field.name in wanted}


def version_of(values: Snapshot) -> str:
    return _digest(repr(sorted((name, value.digest) for name, value in values.items())))


def change_message(before: Snapshot, after: Snapshot) -> list[dict[str, Any]]:
    """The differences, in the shape that the admin's History page reads, with the values added."""
    changes = []
    for name, value in {**before, **after}.items():
        old, new = (side.get(name, Value.of(value.label, "")) for side in (before, after))
        if old.digest != new.digest and (old.shown or new.shown):
            is_phrase = old.is_phrase or new.is_phrase
            changes.append(FieldChange(value.label, old.shown, new.shown, is_phrase, value.refers_to))
    fields = [capfirst(change.label) for change in changes]
    return [{"changed": {"fields": fields}, "values": [asdict(each) for each in changes]}] if changes else []


def changes_in(entry: LogEntry) -> list[FieldChange]:
    parts = json.loads(entry.change_message) if entry.change_message.startswith("[") else []
    return [FieldChange(**change) for part in parts for change in part.get("values", [])]


def action_of(entry: LogEntry) -> str:
    if changes_in(entry) or not entry.change_message:
        return entry.get_action_flag_display()
    return gettext(entry.get_change_message())


def record(request: HttpRequest, subject: Model, action: Any, flag: int = CHANGE) -> LogEntry:
    """`action` is a fixed phrase, or from `change_message`. Never pass what someone typed."""
    return record_for(request.user.pk, subject, action, flag)


def record_for(user_id: Any, subject: Model, action: Any, flag: int = CHANGE, name: str = "") -> LogEntry:
    return LogEntry.objects.create(
        user_id=user_id,
        content_type=ContentType.objects.get_for_model(subject, for_concrete_model=False),
        object_id=str(subject.pk),
        object_repr=(name or _name(subject))[:200],
        action_flag=flag,
        change_message=json.dumps(action) if isinstance(action, list) else str(action),
    )


@receiver(command_acted)
def record_command(action: Any, subject: Model | None, flag: int, **signal: Any) -> None:
    """An entry needs a user. This one cannot sign in, and the space keeps its name from any person."""
    if action:
        user = User.objects.get_or_create(username=COMMAND_LINE, defaults={"is_active": False})[0]
        record_for(user.pk, subject or user, action, flag)


@receiver(command_changed)
def record_command_change(before: Model | None, after: Model, fields: list[str], **signal: Any) -> None:
    changes = change_message(snapshot(before, fields) if before else {}, snapshot(after, fields))
    record_command(changes, after, CHANGE if before else ADDITION)


def history_of(subject: Model) -> models.QuerySet[LogEntry]:
    kind = ContentType.objects.get_for_model(subject, for_concrete_model=False)
    return LogEntry.objects.filter(content_type=kind, object_id=str(subject.pk)).order_by("id")


def names_today(records: Iterable[tuple[Any, Any]]) -> dict[tuple[Any, Any], str]:
    """What records are called, by content type and id. It is read afresh, so erasure holds."""
    ids = defaultdict(set)
    for kind_id, record_id in records:
        ids[kind_id].add(record_id)
    kinds = [ContentType.objects.get_for_id(kind_id) for kind_id in ids if kind_id]
    return {
        (kind.pk, record_id): name
        for kind in kinds
        if kind.model not in SAFE_TO_QUOTE and (model := kind.model_class())
        for record_id, name in _names(model, ids[kind.pk]).items()
    }


def search(entries: models.QuerySet[LogEntry], words: Iterable[str]) -> models.QuerySet[LogEntry]:
    """Matches what the log's page shows. Entries store no titles, so today's names are compared here."""
    unordered = entries.order_by()
    names = names_today(unordered.values_list("content_type", "object_id").distinct())
    phrases = unordered.exclude(change_message__startswith="[").values_list("change_message", flat=True)
    actions = {phrase: f"{phrase} {gettext(phrase)}" for phrase in phrases.distinct() if phrase}
    for word in words:
        matches = Q(object_repr__icontains=word) | Q(user__username__icontains=word)
        matches |= Q(
            change_message__in=[key for key, action in actions.items() if fold(word) in fold(action)]
        )
        named = defaultdict(list)
        for (kind_id, record_id), name in names.items():
            if fold(word) in fold(name):
                named[kind_id].append(record_id)
        for kind_id, record_ids in named.items():
            matches |= Q(content_type=kind_id, object_id__in=record_ids)
        entries = entries.filter(matches)
    return entries


def _names(model: type[Model], ids: Iterable[str]) -> dict[str, str]:
    stored = [each for each in ids if each != str(None)]  # a record that was logged after its deletion
    return {str(pk): str(row) for pk, row in model._default_manager.in_bulk(stored).items()}


def _name(subject: Model) -> str:
    kind = subject._meta.model_name
    return str(subject) if kind in SAFE_TO_QUOTE else f"{kind} {subject.pk}"


def _value(subject: Model, field: Any) -> Value:
    label, value = str(field.verbose_name), getattr(subject, field.name)
    if field.is_relation:
        rows = list(value.order_by("pk")) if field.many_to_many else [value] if value else []
        is_role = field.related_model is Group
        ids = _digest(repr([row.pk for row in rows]))
        related = field.related_model._meta
        refers_to = "" if related.model_name in SAFE_TO_QUOTE else related.label
        return Value("Roles" if is_role else label, tuple(map(_name, rows)), is_role, ids, refers_to)
    text = "" if value is None else str(value)
    if isinstance(value, bool):
        return Value(label, ("Yes" if value else "No",), True, _digest(text))
    if field.choices and text:
        return Value(label, (str(dict(field.flatchoices).get(value, value)),), True, _digest(text))
    is_prose = isinstance(field, models.TextField) and subject._meta.model_name not in SAFE_TO_QUOTE
    return Value.of(label, text.replace("\r\n", "\n"), is_private=is_prose)


def _digest(text: str) -> str:
    return salted_hmac("desk.audit", text, algorithm="sha256").hexdigest()
