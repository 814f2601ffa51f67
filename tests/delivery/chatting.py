"""An asker in a conversation that a test has made, through the chat API."""

from hashlib import sha256

from django.test import Client

from delivery.models import Conversation
from provenance.runtime.jobs import drain
from tests.support import run

GROUP_SIZE = "How many members can a group hold?"
REFUND = "Is an annual plan refunded?"


def call(chat, method, path, body="", **headers):
    """Gives the conversation a token that the test knows, and uses it."""
    token = f"{chat.pk.hex}.test"
    Conversation.objects.filter(pk=chat.pk).update(token_hash=sha256(token.encode()).hexdigest())
    send = getattr(Client(headers={"Authorization": f"Bearer {token}", **headers}), method)
    path = path if path.startswith("/") else f"/api/v1/conversations/{chat.pk}/{path}"
    response = send(path, body, content_type="application/json")
    chat.refresh_from_db()
    return response


def send(chat, text, purpose="product_spec", ai_consent=True, **headers):
    """Leaves the answer to a later `drain`. With `ai_consent` None, the asker has not chosen yet."""
    choices = {"purpose": purpose, "ai_consent": bool(ai_consent), "ask_consent": ai_consent is None}
    response = call(chat, "post", "messages/", {"text": text, **choices}, **headers)
    assert response.status_code in (200, 201), response.content
    return chat.messages.get(pk=response.json()["id"])


def ask(chat, text, purpose="product_spec", ai_consent=True):
    message = send(chat, text, purpose, ai_consent)
    drain()
    return message


def press(chat, pick, ai_consent=True):
    choices = {"purpose": "product_spec", "ai_consent": bool(ai_consent), "ask_consent": ai_consent is None}
    return call(chat, "post", "messages/", {"text": "x", "pick": pick, **choices})


def ask_for_person(chat):
    assert call(chat, "post", "handoff/").status_code == 200


def withdraw_handoff(chat):
    assert call(chat, "delete", "handoff/").status_code == 200


def give_to_the_ai(question, purpose="product_spec"):
    choices = {"purpose": purpose, "ai_consent": True}
    assert call(question.conversation, "post", f"messages/{question.pk}/choices/", choices).status_code == 200


def transcript(chat):
    return call(chat, "get", "messages/", None).json()


def erase_message(message):
    run("erase", "--message", message.pk)


def kinds(chat):
    return [message.kind for message in chat.messages.all()]


def last(chat):
    return chat.messages.last()
