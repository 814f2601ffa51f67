import os
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from delivery.channels.options import HANDOFF_EMAIL, WHEN_UNSURE
from delivery.channels.protocol import Channel, ChannelConfig, ChannelError, Option, Traits
from provenance.credentials import unseal
from provenance.errors import Refused
from provenance.kinds import Audience
from receipts.models import Purpose


class Account(models.Model):
    """Our identity and settings on one channel."""

    class Mode(models.TextChoices):
        REVIEW = "review", _("A person approves every answer")
        AUTO = "auto", _("Checked answers are sent at once")

    name = models.SlugField(_("name"), max_length=100, unique=True)
    # Webhook addresses, the ledger's keys and stored messages hold the name, so staff rename the label.
    label = models.CharField(_("shown as"), max_length=100, blank=True)
    channel = models.CharField(_("channel"), max_length=50)
    base_url = models.TextField(_("base URL"), blank=True)
    options = models.JSONField(default=dict, blank=True)  # its credentials are sealed: read it with `option`
    mode = models.CharField(_("mode"), max_length=16, choices=Mode, default=Mode.AUTO)
    audience = models.CharField(_("audience"), max_length=16, choices=Audience, default=Audience.CUSTOMER)
    purpose = models.ForeignKey(
        Purpose, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("fixed purpose")
    )
    greeting = models.TextField(
        _("greeting"), max_length=500, blank=True, help_text=_("Opens the chat, and answers “hello”.")
    )
    greeting_ja = models.TextField(_("greeting in Japanese"), max_length=500, blank=True)
    is_stopped = models.BooleanField(_("stop sending"), default=False)
    daily_cap = models.PositiveIntegerField(_("most posts in 24 hours"), null=True, blank=True)
    user_id = models.TextField(_("our id on the service"), blank=True)
    handle = models.TextField(_("our name on the service"), blank=True)

    # The chat page and the widget
    chat_name = models.CharField(_("name at the top of the chat"), max_length=60, blank=True)
    colour = models.CharField(_("colour"), max_length=7, blank=True)
    sites = models.TextField(_("sites that may show it"), max_length=10_000, blank=True)  # an origin a line

    # What the last check found wrong. Traffic that gets through does not disprove it; only a check does.
    setup_problem = models.TextField(blank=True)

    # Polling
    cursor = models.JSONField(default=dict, blank=True)
    due_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(_("last error"), blank=True)
    contact_at = models.DateTimeField(null=True, blank=True)  # the last check, poll or webhook

    class Meta:
        ordering = ["name"]
        verbose_name = _("account")
        verbose_name_plural = _("accounts")

    def __str__(self) -> str:
        return self.label or self.name

    def clean(self) -> None:
        if (
            self.channel in settings.COUNTERFOIL_CHANNELS
            and self.traits.is_open_to_anyone
            and self.is_internal
        ):
            raise ValidationError(_("A public account cannot have an internal audience."))

    @property
    def is_internal(self) -> bool:
        return self.audience == Audience.INTERNAL

    def greeting_in(self, language: str) -> str:
        """Empty where staff wrote none, so that nobody is greeted in the wrong language."""
        return self.greeting_ja if language == "ja" else self.greeting

    @classmethod
    def web(cls) -> "Account":
        return cls.objects.get_or_create(name="web", defaults={"channel": "web"})[0]

    @classmethod
    def with_adapter(cls, protocol: type) -> "models.QuerySet[Account]":
        """The accounts whose adapter has this protocol. Only adapters that are in use are imported."""
        installed = cls.objects.filter(channel__in=settings.COUNTERFOIL_CHANNELS)
        return installed.filter(pk__in=[each.pk for each in installed if each.has_adapter(protocol)])

    def has_adapter(self, protocol: type) -> bool:
        return self.channel in settings.COUNTERFOIL_CHANNELS and issubclass(self.adapter_class, protocol)

    @property
    def adapter_class(self) -> type[Channel]:
        return import_string(settings.COUNTERFOIL_CHANNELS[self.channel])

    @property
    def traits(self) -> Traits:
        return self.adapter_class.traits

    @property
    def known_options(self) -> tuple[Option, ...]:
        """The adapter's options, and those that every chat account has."""
        return self.traits.fields if self.traits.public else (*self.traits.fields, WHEN_UNSURE, HANDOFF_EMAIL)

    @property
    def help_desk(self) -> str:
        """The address that gets its handoffs. Without a mail server, no asker is promised an email."""
        return self.option(HANDOFF_EMAIL.name) if settings.COUNTERFOIL_EMAIL_URL else ""

    @property
    def suggests(self) -> bool:
        return self.option(WHEN_UNSURE.name).lower() != "handoff"

    @property
    def missing_options(self) -> list[str]:
        return [key for key in self.traits.required_names if not self.options.get(key)]

    def option(self, key: str) -> str:
        """The option as it was entered, or empty if its encryption key is lost, so it is asked again."""
        with suppress(Refused):
            return unseal(self.options.get(key, ""))
        return ""

    @property
    def key_problem(self) -> str:
        try:
            for value in self.options.values():
                unseal(value)
        except Refused as refusal:
            return str(refusal)
        return ""

    def open_channel(self) -> Channel:
        """Raises `ChannelError` when an option is missing or unreadable, or names an unset variable."""
        if self.missing_options:
            raise ChannelError(f"Missing options: {', '.join(self.missing_options)}")
        if problem := self.key_problem:
            raise ChannelError(problem)
        options = {key: _resolved(self.option(key)) for key in self.options}
        if missing := [self.options[key] for key, value in options.items() if self._is_unset(key, value)]:
            raise ChannelError(f"Not set in the environment: {', '.join(missing)}")
        present = {key: value for key, value in options.items() if value is not None}
        return self.adapter_class(
            ChannelConfig(present, self.base_url, settings.COUNTERFOIL_SEND_TIMEOUT, self.user_id)
        )

    def _is_unset(self, key: str, value: str | None) -> bool:
        """A blank required option counts as unset, because an empty signing secret would let anyone sign."""
        return value is None or (key in self.traits.required_names and not value.strip())

    def without_secrets(self, text: str) -> str:
        """Services sometimes echo a credential in an error."""
        for key in self.traits.secret_names:
            if secret := (_resolved(self.option(key)) or "").strip():
                text = text.replace(secret, "[secret]")
        return text


def _resolved(value: str) -> str | None:
    return os.environ.get(value.removeprefix("env:")) if value.startswith("env:") else value
