"""What waits for an agent at a handoff: likely sections, and a draft that only a person can send."""

import pytest
from django.urls import reverse

from delivery.models import Attempt, Message
from provenance.runtime.jobs import CHORES, JOBS, drain
from receipts.models import ConflictRecord, Purpose, Receipt
from tests.delivery import at_the_desk
from tests.delivery.chatting import (
    GROUP_SIZE,
    REFUND,
    ask,
    ask_for_person,
    erase_message,
    give_to_the_ai,
    kinds,
    last,
    press,
    withdraw_handoff,
)
from tests.delivery.desk.staff import Form, act, asked, page_of, select, words
from tests.delivery.factories import ConversationFactory
from tests.fakes.llm import chosen, drafted
from tests.importing import import_page


def handed_off(question=GROUP_SIZE, ai_consent=True):
    conversation = ConversationFactory()
    ask_for_person(conversation)
    ask(conversation, question, ai_consent=ai_consent)
    return conversation


def likely(client, conversation):
    return client.get(reverse("admin:likely_sections", args=[conversation.pk]))


def drafts(conversation):
    CHORES["find_questions_to_draft_for"]()
    drain()
    return list(conversation.attempts.filter(state="held"))


def rule_for(client, conflict, value):
    side = "first" if value in conflict.first_claim["value"] else "second"
    return act(client, conflict, "rule", upheld=side)


def test_a_likely_section_can_be_attached_to_the_reply(agent, pages):
    conversation = handed_off()
    panel = likely(agent, conversation)
    assert words(panel, "//blockquote") == "A group holds up to 200 members."

    source, closes = select(panel, "//input/@value"), select(panel, "//@data-answers")
    act(agent, conversation, "reply", text="Up to 200.", source=source, closes=closes)
    assert last(conversation).attempt.receipt.evidence.get().title == "Limits"
    assert not select(likely(agent, conversation), "//article")


def test_an_asker_who_only_called_a_person_is_helped_with_their_last_question(agent, pages):
    conversation = asked(GROUP_SIZE)
    ask(conversation, "I want to talk to a human")
    assert "200 members" in select(agent.get(page_of(conversation)), "//*[@data-answers]/@value")[0]


def test_a_section_among_the_evidence_is_not_shown_again(agent, draft):
    page = agent.get(page_of(draft.conversation))
    assert select(page, "//@data-answers") == [str(draft.questions.get().pk)]
    assert words(page, "//blockquote") not in words(likely(agent, draft.conversation), "//blockquote")


def test_likely_sections_hold_nothing_internal_and_no_secret(agent, trusted):
    import_page(
        url="https://wiki.example.com/groups", title="Groups", text="A group holds up to 900 members."
    )
    text = "A group holds up to 200 members. The password: hunter22xyz"
    import_page(url="https://docs.example.com/limits", title="Limits", text=text)
    shown = words(likely(agent, handed_off()), "//blockquote")
    assert ("200" in shown, "900" in shown, "hunter22" in shown) == (True, False, False)


@pytest.mark.parametrize("consent", [False, None, "withdrawn"])
def test_without_consent_nothing_is_searched_or_drafted(agent, pages, model, consent):
    conversation = handed_off(ai_consent=bool(consent) or consent)
    if consent:
        ask(conversation, "Keep the AI out of this.", ai_consent=False)
    assert not select(likely(agent, conversation), "//article")
    assert (drafts(conversation), model.requests) == ([], [])


def test_with_a_model_a_checked_draft_waits_for_a_person(approver, pages, model):
    conversation = handed_off()
    before = kinds(conversation)
    [draft] = drafts(conversation)

    assert "check" in model.jobs
    assert (kinds(conversation), drafts(conversation)) == (before, [draft])
    assert not Receipt.objects.asked().exists()
    assert "The asker wants a person." in words(approver.get(page_of(conversation)), "//aside")
    act(approver, conversation, "approve")
    assert "200 members" in last(conversation).text
    assert conversation.messages.get(kind="user").status == "answered"


def test_a_backlog_is_drafted_for_a_few_at_a_time(pages, model):
    conversations = [handed_off() for _ in range(3)]
    CHORES["find_questions_to_draft_for"]()
    assert len(JOBS["draft_for_staff"].due()) == 2
    assert all(map(drafts, conversations))


def test_without_a_model_there_is_no_draft(pages):
    assert drafts(handed_off()) == []


def test_a_question_that_found_no_sure_source_is_drafted_from_the_likely_ones(pages, model):
    model.choose = chosen()
    conversation = asked(GROUP_SIZE)
    ask_for_person(conversation)
    [draft] = drafts(conversation)
    assert "200 members" in draft.text


def test_a_draft_that_fails_its_check_is_not_offered(pages, model):
    model.reply = drafted("A group holds up to 999 members. [E1]")
    assert drafts(handed_off()) == []


def test_a_rejected_draft_is_not_written_again(approver, pages, model):
    for conversation in (handed_off(), asked(REFUND, "billing")):
        assert len(drafts(conversation)) == 1
        act(approver, conversation, "reject", why="No.")
        assert drafts(conversation) == []


@pytest.mark.parametrize(
    "end",
    [
        withdraw_handoff,
        lambda chat: at_the_desk.do(chat, "hand_back"),
        lambda chat: give_to_the_ai(chat.messages.get(kind="user")),
    ],
)
def test_a_draft_does_not_keep_the_question_from_the_ai(pages, model, end):
    conversation = handed_off()
    assert drafts(conversation)
    end(conversation)
    assert (drafts(conversation), kinds(conversation).count("ai")) == ([], 1)


def test_a_draft_is_erased_with_its_question(pages, model):
    conversation = handed_off()
    [draft] = drafts(conversation)
    erase_message(conversation.messages.get(kind="user"))
    assert Attempt.objects.values_list("state", "text").get(pk=draft.pk) == ("cancelled", "")


def test_after_a_ruling_each_visitor_whom_it_stopped_has_a_draft(approver, conflict):
    first, second = conflict.receipt.questions.get().conversation, asked(GROUP_SIZE)
    at_the_desk.do(second, "hand_back")
    before = [kinds(first), kinds(second)]
    assert drafts(first) == []

    assert "drafted for: 2" in words(rule_for(approver, conflict, "500"))
    drain()

    assert [kinds(first), kinds(second)] == before
    assert not second.handoffs.filter(closed_at=None).exists()
    assert "200" not in words(likely(approver, first), "//blockquote")
    for conversation in (first, second):
        act(approver, conversation, "approve")
        assert "500 members" in last(conversation).text
    assert not Message.objects.filter(kind="user").exclude(status="answered").exists()


def test_a_ruling_on_a_conflict_behind_a_pressed_suggestion_brings_a_draft(approver, pages):
    Purpose.objects.update(min_relevance=1)
    conversation = asked(GROUP_SIZE)
    offer = last(conversation).attempt
    import_page(
        url="https://docs.example.com/groups", title="Groups", text="A group holds up to 500 members."
    )
    assert press(conversation, f"{offer.key}:1").status_code == 201
    drain()

    assert "drafted for: 1" in words(rule_for(approver, ConflictRecord.objects.get(), "500"))
    [draft] = drafts(conversation)
    assert "500 members" in draft.text
    act(approver, conversation, "approve")
    assert not any(each.is_open for each in conversation.messages.all())


def test_a_second_ruling_replaces_the_draft(approver, conflict):
    conversation = conflict.receipt.questions.get().conversation
    rule_for(approver, conflict, "500")
    drain()
    stale = Form(approver, conversation, "approve")
    rule_for(approver, conflict, "200")

    [draft] = drafts(conversation)
    assert "200 members" in draft.text
    assert stale.send().status_code == 409


def test_with_a_model_a_conflict_is_drafted_for_only_after_the_ruling(approver, conflict, model):
    conversation = conflict.receipt.questions.get().conversation
    assert (drafts(conversation), model.requests) == ([], [])
    rule_for(approver, conflict, "500")
    [draft] = drafts(conversation)
    assert "500 members" in draft.text


def test_a_visitor_who_has_had_a_reply_gets_no_draft(approver, conflict):
    conversation = conflict.receipt.questions.get().conversation
    act(approver, conversation, "reply", text="It is 500.", finish="")
    rule_for(approver, conflict, "500")
    assert drafts(conversation) == []
