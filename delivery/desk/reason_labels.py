from django.utils.translation import gettext as _

from delivery.ledger.corrections import NO_CORRECTION_NEEDED
from delivery.ledger.reasons import Reason, explain


def why(reason: str) -> str:
    """A reason as staff read it."""
    own: dict[str, str] = {
        Reason.PERSON_REQUESTED: _("The asker wants a person."),
        NO_CORRECTION_NEEDED: _("Decided that the answer still holds."),
    }
    return own.get(reason) or explain(reason)
