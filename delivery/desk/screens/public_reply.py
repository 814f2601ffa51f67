"""Starting a reply to a public article or post."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from delivery.accounts import channel_traits
from delivery.desk import roles
from delivery.desk.screens.base import Screen, action
from delivery.ledger.states import Overtaken
from delivery.models import Account, Attempt
from delivery.public.replies import start_reply
from receipts.models import Purpose


class PublicReplyScreen(Screen):
    permission_required = roles.START_REPLY
    template = "desk/public_reply.html"

    holder: Attempt | None = None

    def context(self) -> dict[str, Any]:
        public = [channel for channel, traits in channel_traits().items() if traits.public]
        return {
            "title": _("New public reply"),
            "accounts": Account.objects.filter(channel__in=public),
            "purposes": Purpose.objects.filter(is_active=True),
            "holder": self.holder,
        }

    @action(roles.START_REPLY, gettext_noop("Started a public reply."))
    def do_start(self) -> Attempt:
        attempt, is_new = start_reply(
            get_object_or_404(Account, pk=self.number("account")),
            self.field("url").strip(),
            actor=self.user.get_username(),
            purpose=self.field("purpose"),
            text=self.field("text").strip() or None,
            by=self.user,
        )
        if not is_new:
            self.holder = attempt
            raise Overtaken(_("This account already has a reply to that post, so no second one was started."))
        self.next_url = reverse("admin:delivery_attempt_change", args=[attempt.pk])
        return attempt
