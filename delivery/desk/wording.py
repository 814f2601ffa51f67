from django.utils.translation import gettext as _

from delivery.ledger.reasons import Reason, explain


def why(reason: str) -> str:
    """A reason as staff read it. One of them is otherwise addressed to the asker."""
    return _("The asker wants a person.") if reason == Reason.PERSON_REQUESTED else explain(reason)
