"""What the chat needs to draw itself, in the active language."""

from typing import Any

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from delivery.models import SuggestedQuestion
from delivery.web.script_strings import chat_wording
from receipts.models import Purpose
from receipts.records.translation import can_translate


def chat_configuration() -> dict[str, Any]:
    language = get_language()
    suggestions = SuggestedQuestion.objects.filter(language=language, purpose__is_active=True)
    return {
        "name": settings.COUNTERFOIL_CHAT_NAME or _("Support"),
        "language": language,
        "purposes": [
            {"code": purpose.code, "label": str(purpose)}
            for purpose in Purpose.objects.filter(is_active=True)
        ],
        "suggestions": [
            {"text": each.text, "caption": each.caption, "purpose": each.purpose.code}
            for each in suggestions.select_related("purpose")
        ],
        "can_translate": can_translate(),
        "text": chat_wording(),
    }
