from datetime import timedelta

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from delivery.models import Attempt, Handoff
from provenance.models import Source
from receipts.models import Faq
from tests.delivery.chatting import GROUP_SIZE, REFUND, ask, send
from tests.delivery.desk.staff import act, answer, asked, inbox, page_of, select, signed_in, words
from tests.delivery.factories import ConversationFactory, StaffFactory
from tests.importing import import_page


def changed_page(answer):
    return f"/admin/recalls/?source={answer.receipt.evidence.get().capture.source_id}"


def test_the_admin_opens_on_what_needs_someone_oldest_first(agent, waiting, draft, recalled, pages):
    Handoff.objects.filter(conversation=draft.conversation).update(
        waiting_since=timezone.now() - timedelta(hours=2)
    )
    failing = pages["https://docs.example.com/export"]
    Source.objects.filter(pk=failing.pk).update(failing_since=timezone.now(), last_error="HTTP 503")
    act(agent, waiting, "claim")

    rows = inbox(agent)

    assert [url for url, _ in rows] == [
        page_of(draft.conversation),
        page_of(waiting),
        changed_page(recalled),
        page_of(failing),
    ]
    assert rows[0][1].startswith("To approve")
    assert "2 hours" in rows[0][1]
    assert ["Overdue" in text for _, text in rows] == [True, False, False, False]
    assert "agent" in rows[1][1]
    assert "HTTP 503" in rows[3][1]


def test_an_answered_conversation_waits_again_when_the_asker_writes(agent, waiting):
    answer(agent, waiting, "Margherita.")
    assert (len(inbox(agent)), len(inbox(agent, "staff"))) == (0, 1)
    send(waiting, "Why that one?")
    assert "Why that one?" in inbox(agent)[0][1]


def test_next_passes_over_what_a_colleague_owns_and_what_was_skipped(agent, approver, pages):
    skipped, answered, owned, newest = (asked(f"Pizza number {number}?") for number in range(4))
    act(approver, owned, "claim")
    assert agent.get("/admin/next/").url == page_of(skipped)
    assert agent.get("/admin/next/", {"after": page_of(skipped)}).url == page_of(answered)
    page = act(agent, answered, "reply", text="Yes.", finish="")
    assert page.request["PATH_INFO"] == page_of(newest)
    assert agent.get("/admin/next/", {"after": page_of(newest)}).url == page_of(skipped)


def test_next_never_leads_to_what_the_role_cannot_settle(agent, approver, recalled):
    assert agent.get("/admin/next/").url == "/admin/"
    assert approver.get("/admin/next/").url == changed_page(recalled)


def test_a_suspended_faq_waits_in_the_inbox(approver):
    faq = {"answer": "Yes.", "review_on": timezone.localdate()}
    Faq.objects.create(question="Still fine?", state="active", **faq)
    Faq.objects.create(
        question="Refunds?", suspended_because="review_due", suspended_at=timezone.now(), **faq
    )
    ((_, row),) = inbox(approver)
    assert row.startswith("Suspended FAQ Refunds?")
    assert "review date has passed" in row


def test_staff_without_a_role_see_no_ones_words(client, waiting):
    client.force_login(StaffFactory())
    page = client.get("/admin/")
    assert "no role yet" in words(page)
    assert "pizza" not in page.text


def rows(client, **query):
    return select(client.get("/admin/", query), "//a[@data-row]/@href")


def ticks(client, **query):
    return select(client.get("/admin/", query), "//input[@name='row']/@value")


def test_paging_reaches_every_kind_of_row_once_in_either_order(approver, draft, recalled, monkeypatch):
    monkeypatch.setattr("delivery.desk.worklist.PAGE", 2)
    everything = [
        page_of(draft.conversation),
        changed_page(recalled),
        *(page_of(asked("Pizza?")) for _ in range(3)),
    ]
    for sort, expected in [("oldest", everything), ("newest", everything[::-1])]:
        assert [url for page in (1, 2, 3) for url in rows(approver, sort=sort, page=page)] == expected
    polled = approver.get("/admin/", {"sort": "newest", "live": 1})
    assert select(polled, "//nav[@aria-label='Pages']/a/@href") == ["?sort=newest&page=2"]


def test_next_goes_on_past_the_first_page(agent, pages, monkeypatch):
    monkeypatch.setattr("delivery.desk.inbox.PAGE", 2)
    expected, here = [page_of(asked("Pizza?")) for _ in range(4)], ""
    assert [(here := agent.get("/admin/next/", {"after": here}).url) for _ in expected] == expected


def test_search_finds_rows_by_their_words_asker_or_code(administrator, recalled, waiting):
    named = asked("Pasta?", asker_name="青木", contact_email="aoki@example.net")
    ask(named, "注文番号は4711です")
    for search in ["PASTA", "4711", "青木\u3000注文", "Aoki@example.net", str(named.pk)[:8]]:
        assert rows(administrator, q=search) == [page_of(named)]
    assert rows(administrator, q="200 members") == [changed_page(recalled)]
    assert "Nothing here matches" in words(administrator.get("/admin/", {"q": "pasta topping"}))


def test_a_conversation_is_one_row_however_many_questions_are_left(agent, waiting):
    ask(waiting, "It is still broken.")
    ask(waiting, "Who makes pasta?", ai_consent=False)
    assert "2 more open" in inbox(agent)[0][1]
    act(agent, waiting, "hand_back")
    assert rows(agent) == rows(agent, show="unowned") == [page_of(waiting)]


def test_ticked_rows_are_assigned_and_each_is_logged(agent, approver, pages):
    *chosen, other = (asked("Pizza?") for _ in range(3))
    page = act(agent, "/admin/?q=pizza", "assign", row=ticks(agent)[:2], to=approver.user.pk)
    assert page.redirect_chain[-1][0] == "/admin/?q=pizza"
    assert rows(approver, show="mine") == [page_of(each) for each in chosen]
    assert rows(agent, show="unowned") == [page_of(other)]
    assert [LogEntry.objects.filter(object_id=each.pk).count() for each in (*chosen, other)] == [1, 1, 0]


@pytest.mark.parametrize("do", ["assign", "dismiss", "hand_back"])
def test_a_row_that_a_colleague_has_taken_meanwhile_is_skipped(agent, approver, pages, do):
    taken, free = asked("Pizza?"), asked("Pasta?")
    ticked = ticks(agent)
    act(approver, taken, "claim")
    assert "Skipped 1: approver has" in words(act(agent, "/admin/", do, row=ticked), "//body")
    assert rows(approver, show="mine") == [page_of(taken)]
    assert [
        LogEntry.objects.filter(object_id=each.pk, user=agent.user).count() for each in (taken, free)
    ] == [0, 1]


def test_dismissing_a_row_spares_a_message_that_it_did_not_show(agent, waiting):
    ticked = ticks(agent)
    ask(waiting, "Where is my invoice?")
    act(agent, "/admin/", "dismiss", row=ticked)
    assert "Where is my invoice?" in inbox(agent)[0][1]
    assert act(agent, "/admin/", "dismiss", row=ticked).status_code == 400


def test_acting_on_rows_takes_the_role_and_rows_that_exist(agent, waiting):
    auditor = signed_in("Auditor")
    assert (ticks(auditor), len(rows(auditor))) == ([], 1)
    assert auditor.post("/admin/", {"do": "dismiss", "row": ticks(agent)}).status_code == 403
    for row in ([], ["x"], ["x:1:"], [f"{ConversationFactory.build().pk}:1:"]):
        assert agent.post("/admin/", {"do": "dismiss", "row": row}).status_code == 400


def test_the_queue_beside_a_conversation_holds_ones_own_and_the_unowned(agent, approver, pages):
    free, answered, own, colleagues = (asked("Pizza?") for _ in range(4))
    answer(agent, answered, "No.")
    act(agent, own, "claim")
    act(approver, colleagues, "claim")
    queue = select(agent.get(page_of(own), {"live": 1}), "//*[@id='side-queue']/a[@data-row]")
    assert [each.get("href") for each in queue] == [page_of(each) for each in (own, answered, free)]
    assert queue[0].get("aria-current")


@pytest.mark.slow
def test_list_pages_make_as_many_queries_for_many_rows_as_for_few(administrator, pages):
    own = [
        model for model, screen in admin.site._registry.items() if screen.__module__.startswith("delivery.")
    ]
    urls = ["/admin/", "/admin/?show=staff", "/admin/recalls/"]
    urls += [reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist") for model in own]

    def add_work(number):
        StaffFactory()
        act(administrator, asked("Pizza?"), "claim")
        answer(administrator, asked("Pasta?"), "No.")
        asked(REFUND, "billing")
        asked("Who can export the message history?")
        import_page(
            url="https://docs.example.com/export",
            title="Export",
            text=f"Role {number} can export the message history.",
        )
        import_page(
            url="https://docs.example.com/groups",
            title="Groups",
            text=f"A group holds up to {number} members.",
        )
        asked(GROUP_SIZE)

    def queries(url):
        with CaptureQueriesContext(connection) as made:
            assert administrator.get(url, follow=True).status_code == 200
        return len(made)

    add_work(10)
    queries("/admin/")
    few = {url: queries(url) for url in urls}
    for number in range(11, 13):
        add_work(number)
    queries("/admin/")
    assert len(select(administrator.get("/admin/recalls/"), "//*[@class='was']")) > 1
    assert {url: queries(url) for url in urls} == few


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts the steps of SQLite's engine.")
def test_the_inbox_does_not_read_every_delivery_for_each_conversation(administrator):
    def steps_to_open():
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        try:
            assert administrator.get("/admin/").status_code == 200
        finally:
            connection.connection.set_progress_handler(None, 0)
        return len(steps)

    conversations, deliveries = 40, 200
    for _ in range(conversations):
        Handoff.objects.create(conversation=ConversationFactory(state="waiting"), reason="no_evidence")
    other = ConversationFactory()
    early = steps_to_open()
    sent = {"account": other.account, "conversation": other, "state": "verified", "remote_id": "sent"}
    Attempt.objects.bulk_create(Attempt(target=str(number), **sent) for number in range(deliveries))

    assert steps_to_open() < early + conversations * deliveries


@pytest.mark.parametrize(
    "url",
    [
        "/admin/?show=%00",
        "/admin/?q=%00+%25+_&sort=%00&page=-99999999999999999999999",
        "/admin/recalls/?page=x",
        "/admin/erase/?author=%00&source=99999999999999999999999&address=%00",
        "/admin/erase/?message=99999999999999999999999",
        "/admin/receipts/receipt/?outcome=%00&for=%00&q=%00",
        "/admin/receipts/receipt/not-an-id/change/",
        "/admin/delivery/attempt/99999999999999999999999/change/",
    ],
)
def test_an_odd_address_is_no_server_error(administrator, url):
    assert administrator.get(url, follow=True).status_code in (200, 404)
