from delivery.chat.asker_messages import receive
from delivery.chat.transcript import published
from delivery.erasure import requests
from provenance.erasure_queue import erase
from provenance.runtime.jobs import drain

GROUP_SIZE = "How many members can a group hold?"
REFUND = "Is an annual plan refunded?"


def ask(chat, text, purpose="product_spec", ai_consent=True):
    message, _ = receive(chat, text, purpose=purpose, ai_consent=ai_consent)
    drain()
    return message


def erase_message(message, *, actor):
    erase(requests.message(message.pk), actor=actor)


def kinds(chat):
    return [message.kind for message in published(chat)]


def last(chat):
    return published(chat).last()
