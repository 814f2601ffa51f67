import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from delivery.models import Account, Attempt, Conversation, Message
from receipts.models import Purpose
from tests.delivery import at_the_desk
from tests.delivery.accounts import change_account
from tests.delivery.web.api.visitor import EXPORTS, GROUPS, PIZZA, REFUNDS
from tests.delivery.web.chatting import ask, choose, question_box, say
from tests.fakes.llm import completion
from tests.fakes.smtp import Postmaster
from tests.importing import import_page

pytestmark = pytest.mark.slow

pytest_plugins = ["tests.browser"]


def test_the_receipt_comes_first_then_the_answer_and_a_reload_keeps_both(chat, model):
    model.running.clear()
    ask(chat, GROUPS)
    expect(chat.locator(".receipt")).to_contain_text("Official source")
    expect(chat.locator(".message.is-ai")).to_have_count(0)

    chat.locator(".receipt > summary").click()

    model.running.set()
    expect(chat.locator(".message.is-ai .receipt[open] + .prose")).to_contain_text("200 members")
    chat.reload()
    expect(chat.locator(".receipt")).to_have_count(1)
    expect(chat.locator(".evidence blockquote")).to_be_hidden()
    chat.get_by_role("button", name="1, Official source").click()

    excerpt = chat.locator(".evidence[open]")
    expect(excerpt.locator("mark")).to_have_text("A group holds up to 200 members.")
    expect(excerpt.get_by_role("link")).to_have_attribute("href", "https://docs.example.com/limits")
    expect(excerpt.locator("> summary")).to_be_focused()
    digest = excerpt.get_by_text(re.compile("^[0-9a-f]{64}$"))
    expect(digest).to_be_hidden()
    excerpt.get_by_text("Dates, id and hash").click()
    expect(digest).to_be_visible()


def test_no_model_reads_a_question_until_the_visitor_has_agreed(chat, model):
    say(chat, GROUPS)
    expect(chat.locator(".message.is-system")).to_contain_text("May an AI read your question")
    assert not model.requests

    chat.get_by_role("button", name="AI may answer").click()

    expect(chat.locator(".message.is-ai")).to_contain_text("200 members")
    say(chat, EXPORTS)
    expect(chat.locator(".message.is-ai").last).to_contain_text("CSV")
    expect(chat.locator(".message.is-system")).to_have_count(1)


def test_a_miss_on_the_first_question_is_told_in_order_with_one_request_for_consent(chat):
    for text in ("hi", PIZZA, "what does that mean?"):
        say(chat, text)
        expect(chat.locator(".log > :last-child:is(.is-system)")).to_be_visible()
    expect(chat.locator(".message.is-user")).to_have_count(3)
    chat.get_by_role("button", name="AI may answer").click()

    story = ["hi", "Hello!", PIZZA, "that mean?", "May an AI", "You allowed AI", "No source was found"]
    for _visit in range(2):
        expect(chat.locator(".log > *")).to_have_text([re.compile(re.escape(each)) for each in story])
        expect(chat.locator(".handoff")).to_contain_text("You are in the queue")
        chat.reload()


def test_after_a_person_only_and_a_withdrawal_consent_is_asked_for_again(chat):
    say(chat, GROUPS)
    expect(chat.get_by_role("button", name="A person only")).to_be_visible()
    say(chat, "No.")
    expect(chat.locator(".message.is-system").last).to_contain_text("no AI has read the question")
    expect(chat.locator(".is-user + .choice")).to_have_text("You chose a person only")

    chat.get_by_role("button", name="Withdraw").click()
    expect(chat.locator(".handoff")).to_have_count(0)
    say(chat, EXPORTS)

    expect(chat.get_by_role("button", name="AI may answer")).to_be_visible()
    assert Conversation.objects.get().state == "ai"


def test_a_stop_is_no_dead_end(chat):
    ask(chat, PIZZA)
    expect(chat.locator(".handoff")).to_contain_text("You are in the queue")
    chat.get_by_role("button", name="Withdraw").click()
    expect(chat.locator(".handoff")).to_have_count(0)
    ask(chat, EXPORTS)
    expect(chat.locator(".message.is-ai")).to_contain_text("CSV")

    chat.locator("header").get_by_role("button", name="New conversation").click()
    expect(chat.locator(".message")).to_have_count(0)
    chat.get_by_role("button", name=PIZZA).click()
    expect(chat.locator(".message.is-ai")).to_contain_text("CSV")


def test_an_approved_draft_and_a_staff_reply_look_different(chat):
    ask(chat, REFUNDS, topic="Billing")
    expect(chat.locator(".handoff")).to_be_visible()
    held, agent = Attempt.objects.get(state="held"), at_the_desk.desk("Aiko")

    at_the_desk.decide(held, "approve", by=agent)
    at_the_desk.reply(Conversation.objects.get(), "Anything **else**?", by=agent)

    expect(chat.locator(".message.is-ai")).to_contain_text("Approved by staff")
    expect(chat.locator(".message.is-staff")).to_contain_text("Staff replyAiko")
    expect(chat.locator(".handoff")).to_have_text("Aiko has your conversation")
    expect(chat.locator(".message.is-staff .prose")).to_have_text("Anything **else**?")
    expect(chat.get_by_role("button", name="Withdraw")).to_have_count(0)


def test_markup_in_questions_sources_and_replies_stays_text(chat):
    markup = "<img src=x><i id=injected>"
    import_page(url="https://docs.example.com/tags", title=markup, text=f"Badge templates allow `{markup}`.")
    ask(chat, f"Do badge templates allow {markup}?")
    expect(chat.locator(".message.is-ai")).to_contain_text(markup)
    at_the_desk.reply(Conversation.objects.get(), markup)
    chat.reload()

    for part in (".message.is-user", ".evidence > summary", ".evidence blockquote", ".message.is-staff"):
        expect(chat.locator(part)).to_contain_text(markup)
    expect(chat.locator("img, #injected")).to_have_count(0)


def test_a_lost_reply_keeps_the_question_and_sending_again_stores_it_once(chat):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    chat.route("**/messages/", lose_the_reply, times=1)
    ask(chat, GROUPS)
    expect(chat.get_by_role("alert")).to_contain_text("could not be reached")
    expect(question_box(chat)).to_have_value(GROUPS)

    with chat.expect_response("**/messages/") as repeat:
        question_box(chat).press("Enter")

    assert repeat.value.status == 200
    assert Message.objects.filter(kind="user").count() == 1


def test_a_conflict_shows_both_sides_on_a_phone(open_page, set_up_demo):
    set_up_demo()
    phone = open_page(viewport={"width": 360, "height": 700})
    phone.goto("/")
    choose(phone)
    phone.get_by_role("button", name="How long do deleted files stay in the trash?").click()

    expect(phone.locator(".side mark")).to_have_count(2)
    left, right = (side.bounding_box() for side in phone.locator(".side").all())
    assert sorted(phone.locator(".side mark").all_inner_texts()) == ["30 days", "60 days"]
    assert left["y"] == right["y"]
    assert right["x"] + right["width"] <= 360
    expect(phone.get_by_role("button", name="Ask a person")).to_be_in_viewport()


def test_outside_business_hours_the_visitor_can_leave_an_email_address(chat, settings):
    settings.COUNTERFOIL_BUSINESS_HOURS = f"{timezone.localtime() + timedelta(days=3):%a} 09:00-10:00"
    chat.get_by_role("button", name="Ask a person").click()
    expect(chat.locator(".message.is-system")).to_contain_text("Our staff are away")
    expect(chat.locator(".message.is-system")).not_to_contain_text("UTC")
    expect(chat.locator(".handoff")).to_contain_text("Our team is back")

    chat.get_by_label("leave an email address").fill("me@example.com")
    chat.get_by_role("button", name="Save").click()

    expect(chat.locator(".handoff")).to_contain_text("Our team has this address")
    assert Conversation.objects.get().contact_email == "me@example.com"


def test_a_reader_gets_a_labelled_translation_under_the_original(open_page, pages, model):
    page = open_page(locale="fr-FR")
    page.goto("/")
    ask(page, GROUPS)
    expect(page.locator(".message.is-ai")).to_be_visible()
    model.reply = completion(json.dumps({"text": "Jusqu'à 200 membres. [E1]"}))

    page.get_by_role("button", name="Translate with AI").click()

    expect(page.locator(".translation")).to_contain_text("AI translation")
    expect(page.locator(".message.is-ai .prose")).to_contain_text(["up to 200 members", "200 membres"])
    page.locator(".translation .marker").click()
    expect(page.locator(".evidence[open]")).to_contain_text("A group holds up to 200 members.")


def test_an_open_chat_marks_an_answer_whose_source_has_since_changed(page, pages):
    page.clock.install()
    page.goto("/")
    ask(page, GROUPS)
    page.locator(".marker").click()

    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 50 members.")
    page.clock.fast_forward("01:00")

    expect(page.locator(".message.is-ai")).to_contain_text("A source has changed since this answer")
    expect(page.locator(".evidence[open]")).to_contain_text("Changed since")
    expect(page.locator(".evidence[open]")).to_contain_text("200 members")


def test_the_page_is_in_japanese_for_a_japanese_browser_and_can_be_switched(open_page, pages):
    page = open_page(locale="ja-JP")
    page.goto("/")
    expect(page.locator(".person")).to_have_text(re.compile("[ぁ-ん]"))

    page.get_by_role("link", name="English").click()

    expect(page.locator(".person")).to_have_text("Ask a person")


def test_a_suggestion_is_pressed_and_none_of_these_then_calls_a_person(chat):
    Purpose.objects.update(min_relevance=1)
    ask(chat, GROUPS)
    suggestion = chat.locator(".offered").get_by_role("button", name="Limits")
    expect(suggestion).to_contain_text("A group holds up to 200 members.")
    expect(chat.locator(".receipt")).to_have_count(0)

    suggestion.dblclick()
    expect(chat.locator(".message.is-ai .receipt + .prose")).to_contain_text("200 members")
    expect(chat.locator(".message.is-user .bubble")).to_have_text([GROUPS, "Limits"])

    chat.get_by_role("button", name="None of these").click()
    expect(chat.locator(".handoff")).to_contain_text("You are in the queue")
    expect(suggestion).to_be_disabled()


def test_a_help_desk_is_said_to_have_the_question_only_once_it_has(page, pages, settings):
    with Postmaster() as tickets:
        settings.COUNTERFOIL_EMAIL_URL = tickets.url
        change_account(Account.web(), handoff_email="help@example.com")
        page.goto("/")
        ask(page, REFUNDS, consent="A person only")
        expect(page.locator(".byline")).to_contain_text("Needs a person")
        expect(page.locator(".log")).to_contain_text("Leave your address")
        expect(page.locator(".log")).not_to_contain_text("to our team")

        page.get_by_label("Your email address").fill("aoi@example.net")
        page.get_by_role("button", name="Send to our team").click()

        expect(page.locator(".log")).to_contain_text("Sent to our team. The reply will come to aoi@")
        expect(page.locator(".status")).to_contain_text("Our team will reply by email")
        assert [(each["Subject"], each["Reply-To"]) for each in tickets] == [(REFUNDS, "aoi@example.net")]
