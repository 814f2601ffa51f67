"""The playground, the test set and policy replay."""

import json
import tempfile

import pytest
from django.db import connections
from django.urls import reverse

from delivery.desk.models import ReplayChange, SavedQuestion
from delivery.models import Account, Attempt, Conversation
from provenance.models import Source, TrustRule
from provenance.runtime.jobs import drain
from receipts.models import Lesson, ModelUsage, ModerationRule, Purpose, Receipt
from tests.delivery.at_the_desk import withdraw
from tests.delivery.chatting import GROUP_SIZE, REFUND
from tests.delivery.desk.staff import act, admin_form, asked, inbox, page_of, select, signed_in, words
from tests.importing import import_page
from tests.receipts.asking import decision
from tests.receipts.teaching import add_faq
from tests.support import run, trust

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("pages")]

TEST_SET, PIZZA = "/admin/test-set/", "Which pizza topping is best?"


def tried(client, question, **more):
    return client.post(
        "/admin/try/", {"question": question, "purpose": "product_spec", "audience": "customer", **more}
    )


def seen(page):
    """The outcome, and the replies that the page has the chat draw."""
    messages = json.loads(words(page, "//script[@id='messages']"))
    return words(page, "//h2[@id='outcome']"), [each for each in messages if each["kind"] != "user"]


def test_the_playground_shows_every_step_and_is_not_traffic(agent):
    follow_up = tried(agent, "And as CSV?", earlier="Can I export the history?")
    assert words(follow_up, "//dd[@class='text']") == "Can I export the history? And as CSV?"
    assert "200 members. [E1]" in seen(tried(agent, GROUP_SIZE))[1][0]["text"]
    assert "No source was found" in words(tried(agent, PIZZA))
    import_page(
        url="https://docs.example.com/groups", title="Groups", text="A group holds up to 500 members."
    )
    assert "The sources disagree" in words(tried(agent, GROUP_SIZE))

    report = json.loads(run("report", "--json"))
    assert (report["answered"], report["handed_off"], report["gaps"]) == (0, 0, [])
    assert (Attempt.objects.count(), Conversation.objects.count(), inbox(agent)) == (0, 0, [])
    assert tried(signed_in("Auditor"), GROUP_SIZE).status_code == 403


@pytest.mark.parametrize(
    ("question", "purpose", "mode", "outcome"),
    [
        (GROUP_SIZE, "product_spec", "auto", "Answered"),
        (GROUP_SIZE, "product_spec", "review", "The draft waits for a person"),
        (REFUND, "billing", "auto", "The draft waits for a person"),
        (PIZZA, "product_spec", "auto", "Handed to a person"),
        (f"{GROUP_SIZE} {PIZZA}", "product_spec", "auto", "Answered in part"),
        ("I want to talk to a human", "product_spec", "auto", "Handed to a person"),
        ("hello", "product_spec", "auto", "Replied without a search"),
        ("こんにちは", "product_spec", "auto", "Replied without a search"),
        ("that did not help", "product_spec", "auto", "Replied without a search"),
    ],
)
def test_the_playground_shows_the_replies_that_the_chat_gives(agent, question, purpose, mode, outcome):
    Account.objects.filter(pk=Account.web().pk).update(mode=mode, greeting="Welcome to Acme.")
    shown, replies = seen(tried(agent, question, purpose=purpose))
    real = asked(question, purpose).messages.exclude(kind="user")
    assert (shown, [each["text"] for each in replies]) == (outcome, [each.text for each in real])


def test_a_suggestion_is_pressed_in_the_playground_and_teaches_nothing(agent):
    Purpose.objects.update(min_relevance=1)
    page = tried(agent, question := "How large can a group be?")
    [offer] = select(page, "//input[@name='offer']/@value")
    outcome, [notice] = seen(page)
    assert (outcome, notice["suggestions"][0]["label"]) == ("Offered suggestions", "Limits")

    outcome, replies = seen(tried(agent, question, offer=offer, pick="1"))
    assert (outcome, "200 members" in replies[-1]["text"], Lesson.objects.count()) == ("Answered", True, 0)
    assert seen(tried(agent, question, offer=offer, pick="none"))[0] == "Handed to a person"
    assert inbox(agent) == []


def test_the_playground_quotes_an_internal_source_only_for_colleagues(agent, tmp_path):
    (tmp_path / "pizza.md").write_text("# Party\n\nThe best pizza topping is basil.")
    run("ingest", tmp_path, "--kind", "internal")
    asking = {"purpose": "implementation_experience"}
    assert "basil" in seen(tried(agent, PIZZA, audience="internal", **asking))[1][0]["text"]
    assert "basil" not in tried(agent, PIZZA, **asking).text


def save(client, receipt, **expected):
    [link] = select(client.get(page_of(receipt)), "//a[.='Save to the test set']/@href")
    return client.post(link, admin_form(client, link) | expected)


def run_the_set(client):
    act(client, TEST_SET, "run")
    drain()
    return [
        " ".join(row.text_content().split())
        for row in select(client.get(TEST_SET), "//section[@data-question]")
    ]


def test_real_questions_are_saved_and_a_run_shows_what_got_better_or_worse(agent):
    import_page(url="https://docs.example.com/sso", title="Sign-on", text="Coming soon.")
    sso = "Is SAML login supported?"
    for question, purpose in [
        (GROUP_SIZE, "product_spec"),
        (REFUND, "billing"),
        (sso, "security"),
        (PIZZA, "product_spec"),
    ]:
        asked(question, purpose)
    group, refund, saml, pizza = Receipt.objects.order_by("created_at")
    assert "Either name what answers it" in words(save(agent, group, needs_a_person="on"))
    save(agent, group), save(agent, refund), save(agent, pizza, needs_a_person="on")
    save(agent, saml, pages=Source.objects.get(title="Sign-on").pk)
    assert "in the test set already" in words(save(agent, group))
    assert [("Not answered" in row, " Right " in row) for row in run_the_set(agent)] == [
        (True, False),
        *[(False, True)] * 3,
    ]

    withdraw(Source.objects.get(title="Limits"))
    import_page(
        url="https://docs.example.com/sso", title="Sign-on", text="SAML login is supported on every plan."
    )
    import_page(url="https://docs.example.com/party", title="Party", text="The best pizza topping is basil.")
    rows = run_the_set(agent)
    assert [row.split("?")[0] + "?" for row in rows[:3]] == [
        f"▼ Worse {PIZZA}",
        f"▼ Worse {GROUP_SIZE}",
        f"▲ Better {sso}",
    ]
    assert "Wrong answer Party" in rows[0]


def test_an_answer_that_changes_on_the_right_page_is_shown(agent):
    save(agent, asked(GROUP_SIZE).messages.first().receipt)
    run_the_set(agent)
    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 20 members.")

    [row] = run_the_set(agent)

    assert all(each in row for each in ("Answer changed", "200 members", "20 members"))
    assert words(agent.get(TEST_SET), "//mark") == "200 20"


def test_an_earlier_run_keeps_its_grades_and_a_new_expectation_is_not_an_improvement(agent):
    save(agent, asked(GROUP_SIZE).messages.first().receipt, pages=Source.objects.get(title="Refunds").pk)
    run_the_set(agent)
    SavedQuestion.objects.get().pages.set([Source.objects.get(title="Limits")])
    assert "Latest run Wrong answer" in words(agent.get(TEST_SET))

    [row] = run_the_set(agent)

    assert all(each in row for each in ("Earlier run Wrong answer", "Latest run Right"))
    assert "Better" not in row


def test_a_pasted_list_is_run_and_nothing_is_called_right_until_someone_says_so(agent):
    rows = [
        f"{REFUND}\thttps://docs.example.com/gone",
        f"{GROUP_SIZE}\tlimits",
        GROUP_SIZE.lower(),
        "Can I export the history?",
    ]
    page = act(agent, TEST_SET, "paste", text="\r\n".join(rows))
    assert all(each in page.text for each in ("added: 3. Already there: 1", "docs.example.com/gone"))
    assert "added: 0" in act(agent, TEST_SET, "paste", text=f"1. {REFUND}").text
    assert ["Not judged" in row for row in run_the_set(agent)] == [True, True, False]

    assert words(act(agent, TEST_SET, "expect")).count("Latest run Right") == 1
    assert ["Latest run Right" in row for row in run_the_set(agent)] == [False, True, True]


def test_a_list_that_does_not_fit_adds_nothing_and_is_kept(agent):
    questions = [f"Pizza number {number}?" for number in range(501)]
    page = act(agent, TEST_SET, "paste", text="\n".join(questions))
    assert (words(page, "//textarea"), SavedQuestion.objects.count()) == (" ".join(questions), 0)


def test_deleting_the_right_faq_is_worse(agent, administrator):
    faq = add_faq(PIZZA, "Basil.")
    save(agent, asked(PIZZA).messages.first().receipt)
    run_the_set(agent)
    administrator.post(reverse("admin:receipts_faq_delete", args=[faq.pk]), {"post": "yes"})

    assert run_the_set(agent)[0].startswith("▼ Worse")


def test_the_playground_renders_markdown_and_no_html(agent):
    add_faq(PIZZA, "It is **basil**, says <b>Aoi</b>.")
    page = tried(agent, PIZZA)
    assert "<strong>basil</strong>, says &lt;b&gt;Aoi" in seen(page)[1][0]["html"]


def test_a_replay_takes_what_staff_tried_when_nobody_else_has_asked(admin_client):
    tried(admin_client, REFUND, purpose="billing")
    changes = replayed(admin_client, page_of(Purpose.objects.get(code="billing")), needs_review=[])[1]
    assert changes == [(REFUND, ["review_required"], [])]


def test_erasing_a_question_takes_it_out_of_the_set_and_its_runs(agent, administrator):
    message = asked(GROUP_SIZE).messages.first()
    save(agent, message.receipt)
    run_the_set(agent)
    assert "leave the test set: 1" in words(administrator.get("/admin/erase/", {"message": message.pk}))
    assert "test question" in run("erase", "--message", message.pk)
    assert not SavedQuestion.objects.exists()
    assert list(Receipt.objects.values_list("question", flat=True)) == ["", ""]


def replayed(client, url, **edit):
    """The page of the replay, and each changed question with its blockers before and after."""
    started = client.post(url, admin_form(client, url) | edit | {"_replay": ""})
    drain()
    page = client.get(started.url)
    assert "would be decided differently" in page.text
    changes = page.context["changes"]
    return page, [
        (each.receipt.question, each.before["blockers"], each.after["blockers"]) for each in changes
    ]


def test_a_replay_shows_only_what_the_edit_changes_with_the_new_answer(admin_client, monkeypatch):
    monkeypatch.setattr("delivery.desk.trials.replays.SLICE_SECONDS", 0)
    asked(GROUP_SIZE), asked(REFUND, "billing"), asked(REFUND, "billing"), asked(PIZZA)
    withdraw(Source.objects.get(title="Limits"))
    import_page(url="https://docs.example.com/party", title="Party", text="The best pizza topping is basil.")
    import_page(
        url="https://docs.example.com/refunds",
        title="Refunds",
        text="An annual plan is refunded within 14 days of purchase.",
    )
    url = page_of(Purpose.objects.get(code="billing"))
    assert replayed(admin_client, url)[1] == []

    page, changes = replayed(admin_client, url, needs_review=[])
    assert changes == [(REFUND, ["review_required"], [])]
    assert all(each in words(page) for each in ("within 14 days", "Times asked: 2", "1 of 3"))
    assert (Purpose.objects.get(code="billing").needs_review, Receipt.objects.count()) == (True, 4)

    again = admin_client.post(url, admin_form(admin_client, page) | {"_revise": ""})
    assert "needs_review" not in admin_form(admin_client, again)
    assert Purpose.objects.get(code="billing").needs_review
    admin_client.post(url, admin_form(admin_client, page))
    assert not Purpose.objects.get(code="billing").needs_review
    run("erase", "--source", "https://docs.example.com/refunds")
    assert not ReplayChange.objects.exists()


def test_back_and_save_again_makes_no_second_rule(admin_client):
    asked(GROUP_SIZE)
    url, rules = reverse("admin:receipts_moderationrule_add"), ModerationRule.objects.filter(name="N")
    form = admin_form(admin_client, replayed(admin_client, url, name="N", type="terms", pattern="a\r\nb")[0])
    admin_client.post(url, form)
    again = admin_client.post(url, form)
    assert ("saved already" in words(again), rules.count()) == (True, 1)


def test_a_replay_knows_an_official_file_that_no_rule_covers(admin_client, tmp_path):
    (tmp_path / "invoices.md").write_text(
        "# Invoices\n\nInvoices are emailed on the first day of each month."
    )
    run("ingest", tmp_path, "--base-url", "https://files.example.org/", "--kind", "official")
    asked(question := "When are invoices emailed?", "billing")
    url = page_of(Purpose.objects.get(code="billing"))
    assert replayed(admin_client, url, needs_review=[])[1] == [(question, ["review_required"], [])]


@pytest.mark.parametrize(
    ("page", "form", "blocker"),
    [
        (
            "receipts_moderationrule_add",
            {"name": "N", "type": "terms", "pattern": "member"},
            "moderation_hold",
        ),
        (
            "provenance_trustrule_add",
            {"pattern": "docs.example.com/limits", "kind": "community"},
            "official_source_required",
        ),
        ("receipts_purposerule_add", {"terms": "group"}, "review_required"),
    ],
)
def test_every_kind_of_rule_is_replayed_on_searched_and_supplied_sources(admin_client, page, form, blocker):
    asked(GROUP_SIZE), asked(REFUND, "billing")
    limits = {
        "id": "a",
        "title": "Limits",
        "url": "https://docs.example.com/limits",
        "excerpt": "A group holds 9 members.",
    }
    decision(supplied := "What does a group hold?", candidates=[limits])
    billing = Purpose.objects.get(code="billing").pk
    changes = replayed(admin_client, reverse(f"admin:{page}"), purpose=billing, **form)[1]
    assert changes == [(supplied, [], [blocker]), (GROUP_SIZE, [], [blocker])]


def test_a_model_is_asked_once_where_the_edit_changes_nothing_that_it_reads(admin_client, model):
    asked(GROUP_SIZE)
    calls = len(model.jobs)
    assert replayed(admin_client, page_of(Purpose.objects.get(code="billing")), needs_review=[])[1] == []
    assert len(model.jobs) == 2 * calls > 0


def test_a_replay_asks_the_model_with_no_lock_and_no_copy_and_nobody_sees_the_edit(
    transactional_db, admin_client, model, monkeypatch, tmp_path
):
    asked(GROUP_SIZE, "implementation_experience")
    seen, choose = [], model.choose

    def while_a_colleague_writes(request):
        Purpose.objects.filter(code="security").update(position=len(seen))
        seen.append(Source.objects.get(title="Limits").kind)
        connections.close_all()
        return choose(request)

    model.choose = while_a_colleague_writes
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no room for a copy"))
    assert replayed(admin_client, page_of(TrustRule.objects.get(kind="official")), kind="community")[1]
    assert seen == ["official", "official"]
    assert Receipt.objects.count() == 1


def test_a_replay_spends_the_daily_budget_and_leaves_some_to_askers(admin_client, model, settings):
    asked(GROUP_SIZE)
    url = page_of(Purpose.objects.get(code="billing"))
    counted, for_a_question = ModelUsage.objects.count(), len(model.jobs)
    replayed(admin_client, url, needs_review=[])
    assert ModelUsage.objects.count() == counted + for_a_question > counted

    spent = sum(each.prompt_tokens + each.completion_tokens for each in ModelUsage.objects.all())
    settings.COUNTERFOIL_LLM_DAILY_TOKENS = (spent + 1) * 5 // 4 + 1
    started = admin_client.post(url, admin_form(admin_client, url) | {"_replay": ""})
    drain()

    assert len(model.jobs) == 2 * for_a_question + 1
    assert "The replay failed" in admin_client.get(started.url).text
    assert not ReplayChange.objects.exists()


@pytest.mark.parametrize(
    ("stored", "edit", "before", "after"),
    [
        ("community", {"kind": "official"}, ["official_source_required"], []),
        ("internal", {"kind": "official"}, ["no_evidence"], []),
        ("official", {"kind": "internal"}, [], ["no_evidence"]),
        ("official", {"product": "Heron"}, [], ["no_evidence"]),
    ],
)
def test_a_replayed_trust_rule_decides_as_the_saved_one_does(admin_client, stored, edit, before, after):
    trust("docs.example.com/limits", stored)
    url, scope = page_of(TrustRule.objects.latest("pk")), {"product": "Otter"}
    decision(GROUP_SIZE, scope=scope)
    assert replayed(admin_client, url, **edit)[1] == [(GROUP_SIZE, before, after)]

    admin_client.post(url, admin_form(admin_client, url) | edit)
    assert [each["code"] for each in decision(GROUP_SIZE, scope=scope)["receipt"]["blockers"]] == after


def test_a_replay_shows_an_faq_that_the_rule_would_suspend(admin_client):
    add_faq(PIZZA, "Basil.").sources.add(Source.objects.get(title="Limits"))
    asked(PIZZA)
    url = page_of(TrustRule.objects.get(kind="official"))
    assert replayed(admin_client, url, kind="community")[1] == [(PIZZA, [], ["no_evidence"])]


def test_the_last_purpose_cannot_be_switched_off(admin_client):
    refusals = [
        "last purpose"
        in admin_client.post(page_of(each), admin_form(admin_client, each) | {"is_active": []}).text
        for each in Purpose.objects.all()
    ]
    assert (refusals, Purpose.objects.filter(is_active=True).count()) == ([False, False, False, True], 1)
