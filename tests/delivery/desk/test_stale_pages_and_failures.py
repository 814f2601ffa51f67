"""A stale page is told, and what failed waits in the inbox."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from delivery.channels.testing.faults import Fault
from delivery.models import Account, Attempt, Handoff
from provenance.models import Import, Source
from receipts.models import Faq, Purpose, Ruling
from tests.delivery.at_the_desk import withdraw
from tests.delivery.chatting import kinds, last
from tests.delivery.desk.staff import Form, act, admin_form, found_sources, inbox, page_of, signed_in, words
from tests.delivery.desk.test_public_replies import start
from tests.fakes.zenn import PATH

pytestmark = pytest.mark.slow


def test_the_second_of_two_rulings_is_told_and_can_then_replace_the_first(approver, administrator, conflict):
    stale = Form(administrator, conflict, "rule")
    act(approver, conflict, "rule", upheld="first")
    told = stale.send(upheld="second", why="The newer page.")
    assert (told.status_code, "approver ruled on this after" in words(told), Ruling.objects.count()) == (
        409,
        True,
        1,
    )
    act(administrator, conflict, "rule", upheld="second")
    assert Ruling.objects.count() == 2


def test_a_conversation_changes_hands_only_by_taking_over_from_the_colleague_on_screen(
    agent, approver, waiting
):
    forms = [Form(approver, waiting, do) for do in ("reply", "dismiss", "hand_back")]
    act(agent, waiting, "claim")
    for form in forms:
        told = form.send(text="Half written.")
        assert (told.status_code, "agent has this conversation" in words(told)) == (409, True)
        assert "Half written." in words(told)

    stale = Form(approver, waiting, "take_over")
    act(signed_in("Agent", username="third"), waiting, "take_over")
    assert "third has this conversation" in words(stale.send())
    act(approver, waiting, "take_over")
    forms[0].send(text="Mine now.")
    assert (last(waiting).text, kinds(waiting).count("staff")) == ("Mine now.", 1)


def test_approving_a_draft_leaves_the_conversation_with_its_agent(agent, approver, draft):
    act(agent, draft.conversation, "claim")
    act(approver, draft.conversation, "approve")
    assert (last(draft.conversation).kind, Handoff.objects.get().owner) == ("ai", agent.user)


def test_an_edited_draft_keeps_its_own_source_and_the_attached_one(approver, draft):
    conversation = draft.conversation
    source = found_sources(approver, conversation, "export history")[0]
    form = Form(approver, conversation, "edit")
    form.send(text="Within 30 days. [E1] Export first.", source=source)
    evidence = last(conversation).attempt.receipt.evidence.filter(cited=True)
    assert list(evidence.values_list("ref", "title")) == [("E1", "Refunds"), ("S1", "Export")]
    assert form.send(text="Again.", source=source).status_code == 409


def test_only_the_colleague_who_took_the_text_is_told_to_post_it(approver, administrator, zenn):
    Account.objects.update(mode="review")
    start(approver, zenn, f"https://zenn.dev{PATH}")
    attempt = Attempt.objects.get()
    assert "Post this text yourself" in words(act(approver, attempt, "hand_over"))
    other = words(administrator.get(page_of(attempt)))
    assert ("Post this text yourself" in other, "approver took this text" in other) == (False, True)


def test_not_posted_is_refused_when_a_last_read_finds_the_post(approver, qiita):
    qiita.fail_next(Fault.STORED_LATE)
    start(approver, qiita, qiita.add_item()["url"])
    form = Form(approver, Attempt.objects.get(), "not_posted")
    qiita.store_late_posts()
    assert "on the page after all" in words(form.send(why="Looked."))
    assert Attempt.objects.get().state == "verified"


def test_a_refused_reply_is_in_the_inbox_until_it_is_settled_or_replaced(agent, approver, qiita):
    articles = [qiita.add_item()["url"] for _ in range(2)]
    for url in articles:
        qiita.fail_next(Fault.REFUSED)
        start(agent, qiita, url)
    (first, _), (second, _) = inbox(agent, "failed")
    stale = Form(approver, first, "settle")
    act(agent, first, "settle")
    assert "agent settled it" in words(stale.send())
    assert [url for url, _ in inbox(agent, "failed")] == [second]
    start(agent, qiita, articles[1])
    assert inbox(agent, "failed") == []


def test_an_import_that_fails_again_returns_to_the_inbox(administrator, agent):
    summary = {"failures": [["https://docs.example.com/", "HTTP 500"]]}
    Import.objects.create(
        target="https://docs.example.com/", state="failed", summary=summary, finished_at=timezone.now()
    )
    [(url, _)] = inbox(administrator)
    assert ("HTTP 500" in words(administrator.get(url)), agent.get(url).status_code) == (True, 403)
    act(administrator, url, "settle")
    assert inbox(administrator) == []
    Import.objects.update(finished_at=F("finished_at") + timedelta(hours=1))
    assert len(inbox(administrator)) == 1


def test_an_faq_cannot_rest_on_a_withdrawn_source(approver, pages):
    source, url = Source.objects.get(title="Limits"), "/admin/receipts/faq/add/"
    form = admin_form(approver, url) | {
        "question": "Size?",
        "answer": "200.",
        "purposes": Purpose.objects.first().pk,
    }
    withdraw(source)
    assert "withdrawn or erased: Limits" in words(approver.post(url, form | {"sources": source.pk}))
    assert not Faq.objects.exists()
