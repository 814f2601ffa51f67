"""What the chat needs to draw itself, in the active language."""

from typing import Any

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from delivery.models import Account, SuggestedQuestion
from delivery.web.api.json_shapes import ChatJson, PurposeJson, SuggestionJson
from delivery.web.script_strings import chat_wording
from receipts.models import Purpose
from receipts.records.translation import can_translate
from receipts.validation import MAX_QUESTION


def default_name() -> str:
    return settings.COUNTERFOIL_CHAT_NAME or _("Support")


def chat_configuration() -> dict[str, Any]:
    language, account = get_language() or "en", Account.web()
    purposes = list(Purpose.objects.filter(is_active=True))
    preselected = [each for each in purposes if each.pk == account.purpose_id] or purposes
    suggestions = SuggestedQuestion.objects.filter(language=language, purpose__is_active=True)
    return ChatJson(
        name=account.chat_name or default_name(),
        colour=account.colour,
        language=language,
        greeting=account.greeting_in(language),
        purpose=preselected[0].code if preselected else None,
        purposes=[PurposeJson(code=purpose.code, label=str(purpose)) for purpose in purposes],
        max_characters=MAX_QUESTION,
        suggestions=[
            SuggestionJson.of(each, purpose=each.purpose.code)
            for each in suggestions.select_related("purpose")
        ],
        can_translate=can_translate(),
        replies_by_email=bool(account.help_desk),
        text=chat_wording(),
    ).as_json()
