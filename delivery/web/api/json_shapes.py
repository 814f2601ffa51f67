"""What the chat API gives."""

from typing import Annotated
from uuid import UUID

from delivery.models import Conversation, Message
from receipts.exchange.json_shapes import Moment, ReceiptJson, RelatedJson, Shape, one_of
from receipts.models import Translation


class StartedJson(Shape):
    id: UUID
    token: str


class OfferedJson(Shape):
    reply: str
    """Its number. Sent as the next message, it presses it."""
    pick: str
    """Presses it at any time."""
    label: str
    opening: str
    """Its first words. Empty where they could not go out unreviewed."""
    url: str


class SectionJson(Shape):
    evidence_id: str
    html: str


class MessageJson(Shape):
    id: int
    kind: Annotated[str, one_of(Message.Kind)]
    text: str
    """Empty once erased."""
    language: str
    created_at: Moment
    receipt: ReceiptJson | None

    status: Annotated[str, one_of(Message.Status)] | None = None
    """What became of a question."""
    purpose: str | None = None
    ai_consent: bool | None = None
    pick: str | None = None
    """The suggestion that this message pressed."""

    html: str | None = None
    """A reply, sanitised. Each marker is `<cite>ID</cite>`."""
    author: str = ""
    """Of a staff reply: its writer's first name, if they have set one."""
    quoted: bool = False
    """The answer only quotes its sources."""
    approved: bool = False
    """An AI draft that staff approved."""
    limitations: list[str] = []
    helpful: bool | None = None
    notice: str | None = None
    """What a notice is about, such as `handoff`."""
    offers_person: bool = False
    """Show a way to ask for a person with it."""
    corrects: int | None = None
    """The id of the answer that this one corrects."""
    choices: list[str] = []
    """Likely replies to a clarifying question."""
    related: list[RelatedJson] = []
    """Pages on the subject. They are not an answer."""
    suggestions: list[OfferedJson] = []
    """`related`, to be pressed. `text` lists them too, and `html` does not."""
    none_of_these: str | None = None
    """The `pick` that hands the question to a person."""
    sections: list[SectionJson] = []
    """The cited excerpts of which a quoted answer left something out, each whole."""


class StatusJson(Shape):
    state: Annotated[str, one_of(Conversation.State)]
    drafting: bool
    """An answer is on its way, so poll quickly."""
    can_withdraw: bool
    in_queue: bool
    """Nobody has taken the handoff, and staff have not decided that it needs no reply."""
    staff_name: str
    """The first name of whoever has taken the conversation, if they have set one."""
    staff_back_at: Moment | None
    """Set outside business hours, in a handoff or while a question is left with staff."""
    contact_email: str


class TranscriptJson(Shape):
    results: list[MessageJson]
    status: StatusJson
    receipt_ready: bool
    """The question being drafted for has its receipt. Read it again to show its sources early."""


class SummaryJson(Shape):
    title: str
    """The start of the first question that is not erased."""
    updated_at: Moment
    last_reply_id: int
    """Of the last message that is not the visitor's, or 0."""
    last_correction_id: int


class TranslationJson(Shape):
    state: Annotated[str, one_of(Translation.State)]
    language: str
    text: str = ""
    html: str
    limitations: list[str] = []
    explanations: list[str] = []
    """The receipt's blockers, in order."""


class PurposeJson(Shape):
    code: str
    label: str


class SuggestionJson(Shape):
    text: str
    caption: str
    purpose: str


class ChatJson(Shape):
    name: str
    colour: str
    """As `#rrggbb`, or empty for the chat's own."""
    language: str
    greeting: str
    purpose: str | None
    """The one to preselect."""
    purposes: list[PurposeJson]
    max_characters: int
    """In one message."""
    suggestions: list[SuggestionJson]
    can_translate: bool
    replies_by_email: bool
    """Handoffs go to a help desk, once the visitor has left an address."""
    text: dict[str, str]
    """The bundled chat's wording. Its keys may change."""
