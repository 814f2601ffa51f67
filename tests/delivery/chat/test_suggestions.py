"""Suggestions in the chat API: offered without a handoff, pressed, or handed to a person."""

import json

import pytest
from django.urls import reverse

from delivery.models import Account, Attempt, Handoff, Message
from provenance.runtime.jobs import drain
from receipts.models import Faq, Lesson, ModerationRule, Purpose
from receipts.values import Draft
from tests.delivery import at_the_desk
from tests.delivery.at_the_desk import withdraw
from tests.delivery.chatting import erase_message
from tests.delivery.desk.staff import inbox, member, signed_in
from tests.delivery.web.api.visitor import PIZZA, Visitor
from tests.fakes.llm import chosen
from tests.importing import import_page
from tests.support import run, sha256, trust
from tests.tables import tables_holding

QUESTION = "How long are backups kept?"
KEPT = "Backups are kept for 30 days.\n\n| Plan | Region |\n|---|---|\n| Pro | Tokyo |"
RESTORING = "An owner restores backups from the console, however long ago they were made."
URL = "https://docs.example.com/backups"


@pytest.fixture(autouse=True)
def page(trusted):
    Purpose.objects.update(min_relevance=1)
    import_page(url=f"{URL}/restore", title="Restoring kept backups", text=RESTORING)
    return import_page(url=URL, title="Backups", text=KEPT)


@pytest.fixture
def visitor():
    return Visitor()


def named(offer, label="Backups"):
    return next(each for each in offer["suggestions"] if each["label"].startswith(label))


def press(visitor, pick, **fields):
    body = {"text": "x", "purpose": "product_spec", "ai_consent": True, "pick": pick, **fields}
    response = visitor.call("post", "messages/", body)
    assert response.status_code == 201, response.content
    drain()
    return visitor.messages()[-1]


def statuses(visitor):
    return [each["status"] for each in visitor.messages() if each["kind"] == "user" and not each["pick"]]


def report():
    figures = json.loads(run("report", "--json"))
    counts = [figures[name] for name in ("answered", "handed_off", "left_at_suggestions")]
    return counts, figures["resolution"]["share"], [gap["question"] for gap in figures["gaps"]]


def test_an_offer_opens_no_handoff_and_stays_unresolved(visitor):
    offer = visitor.ask(QUESTION)

    assert (offer["kind"], offer["offers_person"], visitor.status["state"]) == ("system", True, "ai")
    assert named(offer)["opening"] == "Backups are kept for 30 days. Plan | Region / Pro | Tokyo"
    assert f"({named(offer)['reply']}) Backups\nBackups are kept" in offer["text"]
    assert {each["excerpt"] for each in offer["related"]} == {KEPT, RESTORING}
    assert not inbox(signed_in("Agent"))
    assert report() == ([0, 0, 1], 0, [QUESTION])


def test_a_press_quotes_the_whole_section_on_a_new_receipt_and_settles_the_question(visitor):
    offer = visitor.ask(QUESTION)

    answer = press(visitor, named(offer)["pick"])

    assert (answer["kind"], answer["quoted"], answer["text"]) == ("ai", True, f"{KEPT}\n\n[E1]")
    assert answer["receipt"]["id"] != offer["receipt"]["id"]
    assert (answer["sections"], statuses(visitor)) == ([], ["answered"])
    proposed = Lesson.objects.get()
    assert (str(proposed.receipt_id), proposed.text_hash) == (offer["receipt"]["id"], sha256(KEPT))
    assert report() == ([1, 0, 0], 1, [])


def test_a_press_needs_no_model_even_where_one_chose_nothing(visitor, model):
    model.choose = chosen()
    offer = visitor.ask(QUESTION)
    model.requests.clear()

    assert press(visitor, named(offer)["pick"])["text"].startswith(KEPT)
    assert not model.requests


@pytest.mark.parametrize(
    "typed",
    ["2", "２", "2.", "(2)", "#2", "2番", "②", "2 please", "The second one", "二番目", "2番でお願いします"],
)
def test_a_number_presses_however_it_is_typed(visitor, typed):
    second = visitor.ask(QUESTION)["related"][1]["excerpt"]

    assert visitor.ask(typed)["text"].startswith(second)


@pytest.mark.parametrize("said", ["yes please", "はい"])
def test_a_yes_to_suggestions_is_asked_which_and_a_number_still_presses(visitor, said):
    second = visitor.ask(QUESTION)["related"][1]["excerpt"]

    assert visitor.ask(said)["notice"] == "which"
    assert visitor.ask("2")["text"].startswith(second)


@pytest.mark.parametrize("afterwards", [["that didn't help", "yes"], ["human"]])
def test_the_inbox_names_the_question_and_not_the_last_remark(visitor, afterwards):
    for text in (QUESTION, "1", *afterwards):
        visitor.ask(text)

    assert [QUESTION in row for _link, row in inbox(signed_in("Agent"))] == [True]


def test_the_inbox_names_the_question_behind_a_held_press(visitor):
    press(visitor, named(visitor.ask(QUESTION, purpose="billing"))["pick"])

    assert [QUESTION in row for _link, row in inbox(signed_in("Agent"))] == [True]


def test_a_whole_label_presses_and_a_numbered_question_does_not(visitor):
    backups = named(visitor.ask(QUESTION))

    assert visitor.ask(f"({backups['reply']}) Backups")["text"].startswith(KEPT)
    assert visitor.ask(f"(1) {PIZZA}")["notice"] == "handoff"


def test_a_double_click_is_answered_once_and_a_second_suggestion_after_the_first(visitor):
    visitor.ask(QUESTION)
    for typed in ("1", "1", "2"):
        visitor.send(typed)
    drain()
    visitor.ask("2")

    assert [each["kind"] for each in visitor.messages()].count("ai") == 2
    assert report() == ([1, 0, 0], 1, [])


@pytest.mark.parametrize("said", [["that didn't help", "yes"], ["I need to speak with a real person today"]])
def test_the_suggested_question_reaches_staff_through_trouble_or_a_request_in_other_words(visitor, said):
    for text in (QUESTION, *said):
        visitor.ask(text)
    assert (statuses(visitor)[0], Handoff.objects.get().receipt.question) == ("stopped", QUESTION)


def test_an_old_offer_can_be_pressed_but_a_number_belongs_to_the_newest(visitor):
    old = visitor.ask(QUESTION)
    visitor.ask("Who restores backups from the console?")

    assert visitor.ask("1")["text"].startswith(RESTORING)
    assert statuses(visitor) == ["suggested", "answered"]
    assert press(visitor, named(old)["pick"])["text"].startswith(KEPT)
    assert statuses(visitor) == ["answered", "answered"]


@pytest.mark.parametrize("said", [["None of these."], ["どれでもない"], ["1", "none"], ["talk to a human"]])
def test_a_person_gets_the_question_and_the_candidates(client, visitor, said):
    visitor.ask(QUESTION)
    for text in said:
        notice = visitor.ask(text)

    agent = member("Agent")
    client.force_login(agent)
    [(link, row)] = inbox(client)
    assert (notice["notice"], notice["related"], statuses(visitor)[0]) == ("handoff", [], "stopped")
    assert (QUESTION in row, "Restoring kept backups" in row) == (True, True)
    assert RESTORING in client.get(link).text
    assert report() == ([0, 1, 0], 0, [QUESTION])


def test_a_question_that_the_asker_moved_on_from_is_not_brought_along(visitor):
    visitor.ask(QUESTION)
    visitor.ask(PIZZA)

    assert (statuses(visitor), visitor.status["state"]) == (["suggested", "stopped"], "waiting")


def test_the_ai_is_silent_on_a_press_during_a_handoff_and_answers_one_after_it(visitor):
    pick = named(visitor.ask(QUESTION))["pick"]
    visitor.call("post", "handoff/")

    assert press(visitor, pick)["notice"] == "closed"
    visitor.call("delete", "handoff/")
    assert press(visitor, pick)["kind"] == "ai"


def test_community_words_are_offered_under_their_kind(visitor):
    trust("docs.example.com", "community")

    offer = visitor.ask(QUESTION, purpose="implementation_experience")
    assert named(offer)["label"] == "Backups (Community experience)"


def test_an_faq_has_no_link_and_is_pressed_only_while_it_is_approved(visitor, tmp_path):
    (tmp_path / "faq.csv").write_text("Question,Answer\nHow long are old invoices kept?,For seven years.\n")
    run("faq", "import", tmp_path / "faq.csv")
    offer = visitor.ask("How long are invoices and receipts kept?")
    faq = named(offer, "How long are old")

    assert (faq["url"], press(visitor, faq["pick"])["text"]) == ("", "For seven years. [E1]")
    visitor.ask("thanks")
    Faq.objects.update(state="suspended")
    assert press(visitor, faq["pick"])["notice"] == "handoff"


def test_billing_shows_no_words_and_a_press_waits_for_approval(visitor):
    offer = visitor.ask(QUESTION, purpose="billing")
    notice = press(visitor, named(offer)["pick"])  # under another purpose, which must not loosen it

    assert (named(offer)["opening"], URL in offer["text"], notice["notice"]) == ("", True, "handoff")
    assert "30 days" not in str(offer)
    assert [QUESTION in row for _link, row in inbox(signed_in("Approver"))] == [True]
    draft = Attempt.objects.get(state="held")
    at_the_desk.decide(draft, "approve")
    assert (visitor.messages()[-1]["text"], statuses(visitor)) == (f"{KEPT}\n\n[E1]", ["answered"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (withdraw, "evidence_changed"),
        (lambda _: trust(URL[8:], "internal"), "evidence_changed"),
        (lambda _: import_page(url=URL, title="Backups", text=KEPT.replace("30", "3")), "evidence_changed"),
        (lambda _: trust(URL[8:], "community"), "official_source_required"),
        (
            lambda _: import_page(url=f"{URL}2", title="Backups", text="Backups are kept for 9 days."),
            "evidence_conflict",
        ),
        (lambda _: ModerationRule.objects.create(name="x", type="terms", pattern="Tokyo"), "moderation_hold"),
        (lambda _: Account.objects.update(mode="review"), "review_required"),
    ],
)
def test_a_press_is_judged_by_what_holds_when_it_is_made(visitor, page, change, reason):
    pick = named(visitor.ask(QUESTION))["pick"]
    change(page)

    assert press(visitor, pick)["kind"] == "system"
    assert (Handoff.objects.get().reason, statuses(visitor)) == (reason, ["stopped"])


def test_a_press_without_consent_goes_to_a_person(visitor):
    press(visitor, named(visitor.ask(QUESTION))["pick"], ai_consent=False)

    assert (Handoff.objects.get().reason, statuses(visitor)) == ("consent_declined", ["stopped"])


@pytest.mark.parametrize("is_pressed_first", [True, False])
def test_erasing_the_question_closes_its_offer_and_reaches_its_presses(visitor, is_pressed_first):
    offer = visitor.ask(QUESTION)
    if is_pressed_first:
        press(visitor, named(offer, "Restoring")["pick"])
    erase_message(Message.objects.first())

    assert press(visitor, named(offer)["pick"])["notice"] == "closed"
    assert (statuses(visitor)[0] != "suggested", tables_holding(QUESTION)) == (True, [])


def test_another_visitors_offer_cannot_be_pressed(visitor):
    body = {"text": "1", "purpose": "product_spec", "ai_consent": True}

    pick = named(visitor.ask(QUESTION))["pick"]
    assert Visitor().call("post", "messages/", body | {"pick": pick}).status_code == 404


def test_the_other_of_two_questions_is_named_and_outlasts_a_press(visitor):
    assert PIZZA in visitor.ask(f"{QUESTION} {PIZZA}")["text"]
    assert visitor.ask("1")["kind"] == "ai"
    assert statuses(visitor) == ["left"]


def test_an_account_can_always_hand_off(client, visitor):
    run("account", "set", "web", "--set", "when_unsure=handoff")
    notice = visitor.ask(QUESTION)

    assert (notice["notice"], len(notice["related"]), notice["suggestions"]) == ("handoff", 2, [])
    visitor.call("delete", "handoff/")
    client.force_login(member("Administrator"))
    form = client.get(reverse("admin:delivery_account_change", args=[Account.web().pk]))
    assert '<option value="handoff" selected>' in form.text


def test_the_rest_of_a_quoted_section_is_folded_under_it(visitor, settings):
    settings.COUNTERFOIL_DRAFTER = f"{__name__}.FirstSentence"
    Purpose.objects.update(min_relevance=0.01)

    [section] = visitor.ask(QUESTION)["sections"]
    assert (section["evidence_id"], "<td>Tokyo</td>" in section["html"]) == ("E1", True)


class FirstSentence:
    name, quotes = "first", True

    def draft(self, brief):
        return Draft("Backups are kept for 30 days. [E1]", ("E1",))
