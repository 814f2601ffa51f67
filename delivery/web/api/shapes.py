"""What the chat API takes, and, for the OpenAPI schema, what it gives."""

from django.core.validators import RegexValidator
from rest_framework import serializers as s

from delivery.models import Conversation, Message
from receipts.api.fields import Flag, Text, Whole
from receipts.api.shapes import ReceiptSerializer, RelatedSerializer
from receipts.models import Translation
from receipts.requests import MAX_QUESTION

LANGUAGE_TAG = r"^[A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8}){0,3}$"


class IdentitySerializer(s.Serializer):
    id = Text(max_length=200, trim_whitespace=False)
    name = Text(max_length=200, trim_whitespace=False, allow_blank=True, default="")
    expires = Whole(min_value=0, help_text="Unix seconds.")
    signature = Text(max_length=64, help_text="HMAC-SHA256, in hex, of id, name and expires joined by \\n.")


class StartSerializer(s.Serializer):
    identity = IdentitySerializer(required=False)


class ChatScopeSerializer(s.Serializer):
    product = Text(max_length=100, allow_blank=True, default="")
    version = Text(max_length=50, allow_blank=True, default="")


class ChoicesSerializer(s.Serializer):
    purpose = Text()
    ai_consent = Flag()


class QuestionSerializer(ChoicesSerializer):
    text = Text(max_length=MAX_QUESTION, trim_whitespace=False)
    ask_consent = Flag(
        required=False,
        help_text="With `ai_consent` false: the visitor has not chosen yet, and is to be asked.",
    )
    scope = ChatScopeSerializer(
        required=False, help_text="Holds for the conversation, until another is sent."
    )


class FeedbackSerializer(s.Serializer):
    helpful = Flag()


class ContactSerializer(s.Serializer):
    email = s.EmailField(max_length=254, allow_blank=True, help_text="Empty removes the address.")


class TranslateSerializer(s.Serializer):
    language = Text(
        validators=[RegexValidator(LANGUAGE_TAG)],
        trim_whitespace=False,
        help_text="A tag such as `fr` or `pt-BR`.",
    )
    ai_consent = Flag(help_text="Must be true.")


class StartedSerializer(s.Serializer):
    id = s.UUIDField()
    token = s.CharField()


class MessageSerializer(s.Serializer):
    id = s.IntegerField()
    kind = s.ChoiceField(Message.Kind.values)
    text = s.CharField(allow_blank=True, help_text="Empty once erased.")
    receipt = ReceiptSerializer(allow_null=True)
    html = s.CharField(allow_null=True, help_text="A reply, sanitised. Each marker is `<cite>ID</cite>`.")
    language = s.CharField()
    created_at = s.DateTimeField()
    purpose = s.CharField(allow_null=True)
    ai_consent = s.BooleanField(allow_null=True)
    quoted = s.BooleanField(help_text="The answer only quotes its sources.")
    approved = s.BooleanField(help_text="An AI draft that staff approved.")
    limitations = s.ListField(child=s.CharField())
    helpful = s.BooleanField(allow_null=True)
    status = s.ChoiceField(Message.Status.values, allow_null=True, help_text="Of a question.")
    notice = s.CharField(allow_null=True, help_text="What a notice is about, such as `handoff`.")
    offers_person = s.BooleanField(help_text="Show a way to ask for a person with it.")
    corrects = s.IntegerField(allow_null=True, help_text="The id of the answer that this one corrects.")
    choices = s.ListField(child=s.CharField(), help_text="Likely replies to a clarifying question.")
    related = RelatedSerializer(many=True, help_text="Pages on the subject. They are not an answer.")


class SummarySerializer(s.Serializer):
    title = s.CharField(allow_blank=True, help_text="The start of the first question that is not erased.")
    updated_at = s.DateTimeField()
    last_reply_id = s.IntegerField(help_text="Of the last message that is not the visitor's, or 0.")
    last_correction_id = s.IntegerField()


class StatusSerializer(s.Serializer):
    state = s.ChoiceField(Conversation.State.values)
    drafting = s.BooleanField(help_text="An answer is on its way, so poll quickly.")
    can_withdraw = s.BooleanField()
    staff_back_at = s.DateTimeField(allow_null=True, help_text="Set in a handoff outside business hours.")
    contact_email = s.CharField(allow_blank=True)


class TranscriptSerializer(s.Serializer):
    results = MessageSerializer(many=True)
    status = StatusSerializer()


class TranslationSerializer(s.Serializer):
    state = s.ChoiceField(Translation.State.values)
    language = s.CharField()
    text = s.CharField(allow_blank=True)
    html = s.CharField(allow_blank=True)
    limitations = s.ListField(child=s.CharField())
    explanations = s.ListField(child=s.CharField(), help_text="The receipt's blockers, in order.")


class ChatSerializer(s.Serializer):
    name = s.CharField()
    language = s.CharField()
    greeting = s.CharField(allow_blank=True)
    purpose = s.CharField(allow_null=True, help_text="The one to preselect.")
    max_characters = s.IntegerField(help_text="In one message.")
    purposes = s.ListField(child=s.DictField(child=s.CharField()), help_text="Each has `code` and `label`.")
    suggestions = s.ListField(
        child=s.DictField(child=s.CharField()), help_text="Each has `text`, `caption` and `purpose`."
    )
    can_translate = s.BooleanField()
    text = s.DictField(child=s.CharField(), help_text="The bundled chat's wording. Its keys may change.")
