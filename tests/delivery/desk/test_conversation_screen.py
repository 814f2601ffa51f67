"""Working through a conversation: which questions a reply closes, and who has it."""

import pytest

from provenance.runtime.jobs import drain
from receipts.models import Purpose
from tests.delivery.chatting import GROUP_SIZE, ask, give_to_the_ai, kinds, last, withdraw_handoff
from tests.delivery.desk.staff import Form, act, asked, found_sources, inbox, member, page_of, select, words

PASTA = "Do you sell pasta as well?"


def statuses(chat):
    return list(chat.messages.filter(kind="user").values_list("status", flat=True))


def test_one_moment_settles_nothing_and_keeps_the_draft(agent, draft):
    chat = draft.conversation
    act(agent, chat, "reply", text="One moment")
    draft.refresh_from_db()
    assert (statuses(chat), draft.state, len(inbox(agent))) == (["stopped"], "held", 1)


@pytest.mark.parametrize("end", [{"do": "dismiss"}, {"closes": 0}, {"answer": ""}])
def test_one_moment_does_not_settle_a_bare_request_for_a_person(agent, pages, end):
    chat = asked("talk to a human")
    told = act(agent, chat, "reply", text="One moment")
    assert "still waiting" in words(told, "//li")
    assert "wants a person" in words(told, "//*[@id='open-questions']")
    assert len(inbox(agent)) == 1
    act(agent, chat, **{"do": "reply", "text": "I have reset it.", **end})
    assert (inbox(agent), len(inbox(agent, "staff"))) == ([], 1)


def test_one_press_answers_a_lone_question_and_keeps_the_conversation(agent, waiting):
    act(agent, waiting, "reply", text="Basil.", answer="")
    assert (statuses(waiting), waiting.lock().state) == (["answered"], "staff")


@pytest.mark.parametrize(("reply", "waits"), [("Basil.", False), ("Basil. Shall I order one? Say so.", True)])
def test_thanks_for_a_reply_calls_nobody_back_unless_staff_asked_something(agent, waiting, reply, waits):
    act(agent, waiting, "reply", text=reply, answer="")
    ask(waiting, "ok thanks")
    assert bool(inbox(agent)) == waits


def test_a_reply_closes_what_is_ticked_and_the_ai_gets_the_other_question(agent, waiting):
    pizza = waiting.messages.first()
    ask(waiting, GROUP_SIZE)
    assert "Several questions are open" in words(act(agent, waiting, "reply", text="Basil.", finish=""))
    act(agent, waiting, "reply", text="Basil.", closes=pizza.pk)
    assert statuses(waiting) == ["answered", "open"]
    act(agent, waiting, "hand_back")
    drain()
    assert "200 members" in last(waiting).text


def test_an_edited_draft_with_a_source_closes_only_its_own_question(approver, draft):
    chat = draft.conversation
    ask(chat, PASTA)
    act(approver, chat, "edit", text="Yes.", source=found_sources(approver, chat, "export history")[0])
    assert statuses(chat) == ["answered", "open"]


def test_only_the_ticked_are_dismissed(agent, waiting):
    act(agent, waiting, "dismiss", closes=ask(waiting, PASTA).pk)
    assert statuses(waiting) == ["stopped", "dismissed"]


def test_a_tick_cannot_close_a_question_of_another_conversation(agent, waiting):
    other = asked(PASTA)
    act(agent, waiting, "reply", text="No.", closes=[other.messages.first().pk, "9" * 30, "x"])
    assert statuses(other) == ["stopped"]


def test_what_was_answered_without_a_tick_never_goes_to_the_ai_and_one_press_closes_it(agent, pages):
    chat = asked("talk to a human")
    ask(chat, PASTA)
    act(agent, chat, "reply", text="We do not.")
    assert "stays in the inbox" in words(act(agent, chat, "hand_back"), "//li")
    drain()
    assert (statuses(chat)[-1], chat.lock().state) == ("left", "ai")

    twice = Form(agent, chat, "mark_answered")
    twice.send()
    assert (chat.messages.get(status="answered").answer.text, inbox(agent)) == ("We do not.", [])
    assert twice.send().status_code == 409


@pytest.mark.parametrize(
    "said",
    [
        "My group holds far too few members",
        "You shrank my group. How many members can it hold?",
        "Great, thanks a lot for nothing",
    ],
)
def test_what_is_more_than_a_question_stays_with_staff_after_a_hand_back(agent, pages, said):
    chat = asked("talk to a human")
    ask(chat, said)
    act(agent, chat, "hand_back")
    drain()
    assert (statuses(chat)[-1], len(inbox(agent)), "ai" in kinds(chat)) == ("left", 1, False)


def test_a_complaint_worded_as_a_question_does_not_end_at_suggestions(agent, pages):
    Purpose.objects.update(min_relevance=1)
    chat = asked("talk to a human")
    complaint = ask(chat, "Why does my group hold so few members?")
    act(agent, chat, "hand_back")
    drain()
    complaint.refresh_from_db()
    assert complaint.receipt.suggestions
    assert (complaint.status, len(inbox(agent))) == ("stopped", 1)


@pytest.mark.parametrize("way", ["ask the AI this", "withdraw"])
def test_a_detail_for_staff_is_not_searched_with_the_next_question(waiting, way):
    detail, question = ask(waiting, "My order number is 4471"), ask(waiting, GROUP_SIZE)
    if way == "withdraw":
        withdraw_handoff(waiting)
    else:
        give_to_the_ai(question)
    drain()
    detail.refresh_from_db()
    assert (last(waiting).attempt.receipt.question, detail.status) == (GROUP_SIZE, "left")


def test_a_reply_in_the_channel_closes_nothing_until_the_ticket_is_resolved(agent, chatwoot):
    chatwoot.ask("Which pizza topping is best?")
    chatwoot.tell(chatwoot.staff_writes("One moment"))
    chat = chatwoot.conversation()
    assert [url for url, _ in inbox(agent)] == [page_of(chat)]
    chatwoot.deliver(chatwoot.service.resolve())
    assert (statuses(chat), inbox(agent)) == (["answered"], [])


@pytest.mark.parametrize(("more", "after"), [([], ["left"]), ([PASTA], ["left", "left"])])
def test_an_answer_in_the_channel_stays_in_the_inbox_and_loses_no_question(agent, chatwoot, more, after):
    for question in ["Which pizza topping is best?", *more]:
        chatwoot.ask(question)
    chatwoot.tell(chatwoot.staff_writes("Basil is best."))
    chat = chatwoot.conversation()
    act(agent, chat, "claim")
    assert ([url for url, _ in inbox(agent)], inbox(agent, "staff")) == ([page_of(chat)], [])
    for _ in range(2):
        agent.post(page_of(chat), {"do": "claim"})
        act(agent, chat, "hand_back")
        assert statuses(chat) == after


def test_whoever_writes_after_an_answer_in_the_channel_waits_again(agent, chatwoot):
    chatwoot.ask("Which pizza topping is best?")
    chatwoot.tell(chatwoot.staff_writes("Basil is best."))
    chatwoot.ask(PASTA)
    assert len(inbox(agent)) == 1


def test_the_askers_other_conversations_are_listed_and_a_strangers_are_not(agent, pages):
    known = asked(GROUP_SIZE, asker_id="u1")
    by_address = asked(PASTA, contact_email="Aoi@example.com")
    stranger = asked(PASTA)
    now = asked(PASTA, asker_id="u1", contact_email="aoi@example.com")
    page = agent.get(page_of(now))
    assert select(page, "//*[@id='earlier']//@href") == [page_of(by_address), page_of(known)]
    assert words(page, "//*[@id='earlier']").count("not verified") == 1
    assert PASTA not in words(page, "//*[@id='earlier']")
    assert not select(agent.get(page_of(stranger)), "//*[@id='earlier']")


def test_only_staff_who_may_reply_are_assigned_and_never_behind_a_colleagues_back(agent, approver, waiting):
    def assign(client, colleague, **seen):
        return words(act(client, waiting, "assign", to=colleague.pk, **seen), "//body")

    assert "cannot reply" in assign(agent, member("Auditor"))
    assign(agent, approver.user)
    assert waiting.handoffs.get().owner == approver.user
    assert "approver has already taken" in assign(agent, agent.user, owner="")
    assign(approver, agent.user)
    assert waiting.handoffs.get().owner == agent.user
