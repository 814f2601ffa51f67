"""What the chat API takes."""

from django.core.validators import RegexValidator
from rest_framework import serializers as s

from receipts.api.fields import Flag, Text, Whole
from receipts.validation import MAX_QUESTION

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
    pick = Text(
        max_length=100,
        required=False,
        help_text="Presses a suggestion of any earlier notice, whatever `text` is.",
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
