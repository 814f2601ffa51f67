"""In an email inbox, a message's content is the whole mail."""

import pytest

from delivery.models import Message
from tests.delivery.chat.inbound.places import EXPORT, GROUP_SIZE

QUOTED = "On Fri, 1 Jan 2027 at 09:00, Support <help@example.com> wrote:\n> May an AI read your question?"


@pytest.fixture
def reply(chatwoot):
    chatwoot.tell(chatwoot.service.mail(GROUP_SIZE))
    return lambda text, **how: chatwoot.tell(chatwoot.service.mail(text, QUOTED, **how))


def questions():
    return [each.text for each in Message.objects.filter(kind="user")]


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("Hi,\n\n1\n\nThank you very much!\nAoi", "text_content"),
        ("1\r\n\r\nAoi Tanaka\r\nAcme Inc.", "html_content"),
        ("1\n\n田中 葵\n株式会社アクメ", ""),
    ],
)
def test_a_choice_is_heard_above_a_name_and_a_quotation(chatwoot, reply, text, part):
    reply(text, part=part)
    assert (chatwoot.kinds, "200" in chatwoot.last_text) == (["system", "ai"], True)


@pytest.mark.parametrize("rest", [EXPORT, "please close my account"])
def test_a_refusal_is_heard_once_and_what_follows_it_is_kept(chatwoot, reply, model, rest):
    chatwoot.tell(reply(f"No AI\n\n{rest}"))
    assert (chatwoot.service.status[7], chatwoot.conversation().ai_consent) == ("open", False)
    assert (questions(), model.requests) == ([GROUP_SIZE, rest], [])


def test_our_own_words_do_not_come_back_as_the_question(chatwoot, reply):
    reply("1")
    reply(EXPORT)
    assert (questions(), "as CSV" in chatwoot.last_text) == ([GROUP_SIZE, EXPORT], True)


def test_an_out_of_office_mail_is_no_question(chatwoot, reply):
    reply("I am away until Monday.", auto_reply=True)
    assert (chatwoot.kinds, questions()) == (["system"], [GROUP_SIZE])
