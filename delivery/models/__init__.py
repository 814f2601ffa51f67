from delivery.models.accounts import Account
from delivery.models.attempts import Attempt, Transition
from delivery.models.conversations import Conversation, Handoff, Message, Note
from delivery.models.notifications import Notification
from delivery.models.suggestions import SuggestedQuestion

__all__ = [
    "Account",
    "Attempt",
    "Conversation",
    "Handoff",
    "Message",
    "Note",
    "Notification",
    "SuggestedQuestion",
    "Transition",
]
