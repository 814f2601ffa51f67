import re

import pytest
from django.contrib.admin.models import LogEntry

from delivery.models import Account, Attempt, Note
from provenance.runtime.jobs import drain
from receipts.models import Ruling
from tests.delivery.accounts import change_account
from tests.delivery.at_the_desk import withdraw
from tests.delivery.chatting import GROUP_SIZE, kinds, last, send, transcript
from tests.delivery.desk.staff import (
    Form,
    act,
    asked,
    found_sources,
    inbox,
    page_of,
    select,
    signed_in,
    words,
)
from tests.importing import import_page


def state_of(record):
    record.refresh_from_db()
    return record.state


def test_one_screen_shows_the_question_the_reason_the_draft_and_its_supporting_span(approver, draft):
    page = approver.get(page_of(draft.conversation))
    assert "Is an annual plan refunded?" in words(page, "//*[@id='timeline']")
    assert "A person approves this kind of answer" in words(page, "//aside")
    assert "Supported · E1" in words(page)
    assert words(page, "//mark") == "An annual plan is refunded within 30 days of purchase."


@pytest.mark.parametrize(
    ("action", "label", "text"),
    [("approve", "AI answer, approved by staff", "200 members"), ("edit", "Staff reply", "Up to 200.")],
)
def test_approved_and_edited_drafts_are_labelled_differently(approver, chatwoot, action, label, text):
    change_account(chatwoot.account, "--mode", "review")
    chatwoot.ask(GROUP_SIZE)
    act(approver, chatwoot.conversation(), action, text="Up to 200.")
    drain()
    assert (label in chatwoot.last_text, text in chatwoot.last_text) == (True, True)
    assert ("AI answer" in chatwoot.last_text) == (action == "approve")


def test_an_approval_is_bound_to_the_text_that_was_on_screen(approver, draft):
    form = Form(approver, draft.conversation, "approve")
    Attempt.objects.filter(pk=draft.pk).update(text="Everything is refunded.")
    assert form.send().status_code == 409
    assert state_of(draft) == "held"


def test_approving_a_draft_whose_source_has_gone_says_that_nothing_was_sent(approver, draft, pages):
    withdraw(pages["https://docs.example.com/refunds"])
    page = act(approver, draft.conversation, "approve", finish="")
    assert "Not sent: A cited source has changed" in words(page)
    assert "ai" not in kinds(draft.conversation)
    assert state_of(draft.conversation) == "staff"


def test_two_people_send_one_reply_and_the_second_keeps_their_text(agent, approver, waiting):
    first, second = Form(agent, waiting, "reply"), Form(approver, waiting, "reply")
    first.send(text="Margherita.")
    refused = second.send(text="Pepperoni <b>always</b>.")

    assert kinds(waiting).count("staff") == 1
    assert "Someone else replied first" in words(refused)
    assert words(refused, "//textarea[@id='reply-text']") == "Pepperoni <b>always</b>."
    assert LogEntry.objects.get(user__is_staff=True).user == agent.user


def test_an_edit_survives_even_when_its_draft_has_gone(agent, approver, draft):
    editing = Form(approver, draft.conversation, "edit")
    act(agent, draft.conversation, "reply", text="Yes.", closes=draft.questions.get().pk)
    refused = editing.send(text="My careful edit.")
    assert words(refused, "//*[contains(@class, 'left-over')]/p") == "My careful edit."


@pytest.mark.parametrize(
    ("text", "cause"), [("  ", "empty"), ("a\0b", "NUL"), ("a" * 50_000, "too long")], ids=len
)
@pytest.mark.parametrize("do", ["reply", "note"])
def test_bad_text_is_refused_with_its_cause(agent, waiting, do, text, cause):
    refused = act(agent, waiting, do, text=text)
    assert refused.status_code == 400
    assert cause in words(refused, "//li[@class='error']")
    assert "staff" not in kinds(waiting)
    assert not Note.objects.exists()


@pytest.mark.parametrize("form", [{}, {"do": "nothing"}, {"do": "approve", "attempt": "x"}, {"do": "reply"}])
def test_a_malformed_form_is_a_bad_request(approver, waiting, form):
    assert approver.post(page_of(waiting), form).status_code == 400


def test_rejecting_needs_a_reason_and_leaves_the_asker_in_the_inbox(approver, draft):
    assert act(approver, draft.conversation, "reject", why=" ").status_code == 400
    page = act(approver, draft.conversation, "reject", why="The policy changed today.")
    assert state_of(draft) == "cancelled"
    assert "The policy changed today." in words(page, "//*[@id='timeline']")
    assert [url for url, _ in inbox(approver, "conversation")] == [page_of(draft.conversation)]


def test_a_claim_is_exclusive_until_someone_takes_over(agent, approver, waiting):
    late = Form(approver, waiting, "claim")
    act(agent, waiting, "claim")
    assert "has already taken" in words(late.send())
    act(approver, waiting, "take_over")
    assert (len(inbox(approver, "mine")), len(inbox(agent, "mine"))) == (1, 0)


def test_a_note_is_for_staff_alone(agent, waiting):
    assert "Known prankster" in words(
        act(agent, waiting, "note", text="Known prankster"), "//*[@id='timeline']"
    )
    assert kinds(waiting) == ["user", "system"]


def test_sending_and_handing_back_goes_on_to_the_next_conversation(agent, waiting):
    following = asked("Do you sell pasta?")
    page = act(agent, waiting, "reply", text="Margherita.", finish="")
    assert state_of(waiting) == "ai"
    assert page.request["PATH_INFO"] == page_of(following)


def test_a_question_that_arrived_meanwhile_is_not_handed_back_unread(agent, waiting):
    form = Form(agent, waiting, "reply")
    send(waiting, "And one more thing!")
    assert "the asker has written again" in words(form.send(text="Margherita.", finish=""))
    assert state_of(waiting) == "staff"


def test_an_attached_source_travels_with_the_reply_and_is_recalled_like_any_other(agent, waiting):
    act(
        agent,
        waiting,
        "reply",
        text="See this page.",
        source=found_sources(agent, waiting, "export history")[0],
    )
    reply = last(waiting).attempt
    sources = transcript(waiting)["results"][-1]["receipt"]["evidence"]
    assert [each["url"] for each in sources] == ["https://docs.example.com/export"]

    import_page(url="https://docs.example.com/export", title="Export", text="Export was removed.")
    [(url, _)] = inbox(agent, "recall")
    assert page_of(reply) in select(agent.get(url), "//main//@href")


def test_a_held_reply_that_is_edited_with_another_source_is_sent_once_with_both(approver, chatwoot):
    chatwoot.ask("Which pizza topping is best?")
    waiting = chatwoot.conversation()
    Account.objects.update(is_stopped=True)
    act(
        approver,
        waiting,
        "reply",
        text="See this.",
        source=found_sources(approver, waiting, "export history")[0],
    )
    drain()
    Account.objects.update(is_stopped=False)
    act(
        approver,
        waiting,
        "edit",
        text="See both.",
        source=found_sources(approver, waiting, "group members")[0],
    )
    drain()

    held, sent = waiting.attempts.filter(kind="staff").order_by("pk")
    assert (held.state, sent.state) == ("cancelled", "verified")
    assert re.findall(r"(S\d)\W.*?(Export|Limits)", chatwoot.last_text) == [
        ("S1", "Export"),
        ("S2", "Limits"),
    ]


def test_an_internal_source_cannot_be_attached_for_a_customer(agent, waiting):
    import_page(
        url="https://wiki.example.com/discounts", title="Discounts", text="The secret discount is 40%."
    )
    assert not found_sources(agent, waiting, "secret discount")

    staff_only = Account.objects.create(name="inside", channel="web", audience="internal")
    token = found_sources(agent, asked("Pizza?", account=staff_only), "secret discount")[0]
    assert act(agent, waiting, "reply", text="Here.", source=token).status_code == 400
    assert "staff" not in kinds(waiting)


def test_a_source_withdrawn_after_it_was_attached_refuses_the_reply(agent, waiting, pages):
    token = found_sources(agent, waiting, "export history")[0]
    withdraw(pages["https://docs.example.com/export"])
    assert "attached source has changed" in words(act(agent, waiting, "reply", text="See.", source=token))


def test_a_conflict_is_shown_side_by_side_and_one_ruling_settles_it(approver, conflict):
    asked(GROUP_SIZE)
    assert len(inbox(approver, "conflict")) == 1
    sides = [
        side.text_content() for side in select(approver.get(page_of(conflict)), "//*[@class='sides']/article")
    ]
    assert len(sides) == 2
    assert all("Extracted, unverified" in side and "https://docs.example.com/" in side for side in sides)

    assert act(approver, conflict, "rule").status_code == 400
    page = act(approver, conflict, "rule", upheld="second", why="Asked the team.")

    assert "Upheld" in words(page, "//*[@class='sides']/article[2]")
    assert Ruling.objects.get().note == "Asked the team."
    assert not inbox(approver, "conflict")
    assert conflict.second.excerpt in last(asked(GROUP_SIZE)).text


def test_a_conflict_leaves_the_inbox_when_a_source_changes(approver, conflict):
    import_page(url="https://docs.example.com/groups", title="Groups", text="See the limits page.")
    assert not inbox(approver, "conflict")


def test_the_trace_runs_from_the_question_to_the_delivery(approver, draft):
    act(approver, draft.conversation, "approve")
    page = signed_in("Auditor").get(page_of(draft.receipt))
    steps = {step[0].text: step[1].text_content() for step in select(page, "//ol[@class='trace']/li")}
    assert list(steps) == ["Question", "Captures", "Receipt", "Draft", "Checks", "Approval", "Delivery"]
    assert draft.original.sha256 in steps["Captures"]
    assert draft.receipt.evidence.first().excerpt_hash in steps["Receipt"]
    assert "approver approved the text" in steps["Approval"]
    assert "Verified" in steps["Delivery"]


def test_what_askers_and_sources_wrote_stays_text(agent, trusted):
    markup = "<img src=x onerror=alert(1)>"
    import_page(url="https://docs.example.com/a", title=markup, text="A group holds up to 200 members.")
    conversation = asked(f"{GROUP_SIZE} {markup}", "billing", asker_name=markup)
    for url in ("/admin/", page_of(conversation), page_of(conversation.handoffs.get().receipt)):
        page = agent.get(url)
        assert markup in words(page)
        assert not select(page, "//main//img")
