"""The chat as people use it: in two tabs, on a phone, impatiently, and days later."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from delivery.models import Account, Attempt, Conversation, Message
from receipts.models import Purpose, Receipt
from tests.delivery import at_the_desk
from tests.delivery.at_the_desk import correct
from tests.delivery.chatting import erase_message
from tests.delivery.web.api.visitor import EXPORTS, GROUPS, PIZZA
from tests.delivery.web.chatting import ask, question_box, say
from tests.fakes.llm import chosen
from tests.importing import import_page

pytestmark = pytest.mark.slow

pytest_plugins = ["tests.browser"]

COMMAND = "acme sync --all --exclude '*.tmp' --destination /srv/backups/photos --verbose"
TABLE = """
| Plan | Storage | Members | Retention | Support |
|---|---|---|---|---|
| Pro | 2 TB | 200 | 90 days | Email |
"""


def start_afresh(page):
    page.locator("header").get_by_role("button", name="New conversation").click()


def test_the_accounts_topic_and_greeting_and_the_pages_scope_need_no_form(page, pages):
    Account.web()
    Account.objects.update(purpose=Purpose.objects.get(code="security"), greeting="Welcome to Acme.")
    page.goto("/?product=sync&version=2")
    expect(page.locator(".welcome")).to_contain_text("Welcome to Acme.")
    expect(page.locator(".choices summary")).to_contain_text("Security")

    say(page, GROUPS)
    page.get_by_role("button", name="AI may answer").click()

    expect(page.locator(".receipt")).to_be_visible()
    assert Receipt.objects.values_list("purpose", "product", "version").get() == ("security", "sync", "2")


def test_consent_can_be_typed_and_a_no_under_the_answer_leads_to_a_person(chat):
    say(chat, GROUPS)
    expect(chat.get_by_role("button", name="AI may answer")).to_be_visible()
    say(chat, "yes please")
    expect(chat.locator(".message.is-ai")).to_contain_text("200 members")
    expect(chat.locator(".choices summary")).to_contain_text("AI may answer")

    chat.get_by_role("button", name="No", exact=True).click()
    expect(chat.locator(".offers").get_by_role("button", name="Ask a person")).to_be_visible()
    say(chat, "ok")

    expect(chat.locator(".handoff")).to_be_visible()


def test_a_double_click_on_ask_a_person_is_one_conversation_and_a_message_needs_no_choices(chat):
    chat.get_by_role("button", name="Ask a person").dblclick()
    say(chat, "My order is 1234.")

    expect(chat.locator(".message.is-user")).to_contain_text("1234")
    assert Conversation.objects.get().state == "waiting"


def test_after_a_miss_a_new_question_goes_to_the_ai_in_one_step(chat):
    ask(chat, PIZZA)
    expect(chat.locator(".handoff")).to_be_visible()
    expect(chat.get_by_role("button", name="Ask the AI this")).to_have_count(0)
    say(chat, EXPORTS)

    chat.get_by_role("button", name="Ask the AI this").click()

    expect(chat.locator(".message.is-ai .receipt + .prose")).to_contain_text("CSV")
    expect(chat.locator(".message.is-user").first).to_contain_text("Our team will reply to this")


def test_a_clarifying_question_has_choices_to_press(chat, model):
    for plan, days in (("Basic", 30), ("Premium", 90)):
        text = f"On the {plan} plan, backups are kept for {days} days."
        import_page(url=f"https://docs.example.com/{plan}", title=f"{plan} plan", text=text)
    model.choose = [chosen("P1", "P2", ambiguous=True), chosen("P1")]
    ask(chat, "For how long do you hold on to my old backups?")
    expect(chat.locator(".message.is-ai")).to_contain_text("Which of these do you mean?")

    chat.get_by_role("button", name="Premium plan", exact=True).click()

    expect(chat.locator(".message.is-ai").last).to_contain_text("90 days")
    assert Conversation.objects.get().state == "ai"


def test_what_was_typed_outlasts_a_reload_and_a_refusal(chat):
    say(chat, "x" * 4001)
    expect(chat.get_by_role("alert")).to_contain_text("Keep it within 4,000 characters")
    chat.reload()
    expect(question_box(chat)).to_have_value("x" * 4001)


def test_each_tab_keeps_its_own_conversation(chat):
    ask(chat, GROUPS)
    expect(chat.locator(".message.is-ai")).to_be_visible()
    other = chat.context.new_page()
    other.goto("/")
    start_afresh(other)
    ask(other, EXPORTS)
    expect(other.locator(".message.is-ai")).to_contain_text("CSV")

    chat.reload()

    expect(chat.locator(".message.is-ai")).to_contain_text("200 members")


def test_a_new_conversation_during_a_slow_send_starts_clean_and_loses_nothing(chat):
    held = []
    chat.route("**/messages/", lambda route: held.append(route), times=1)
    with chat.expect_request("**/messages/"):
        ask(chat, GROUPS)
    start_afresh(chat)
    held[0].continue_()

    expect(chat.get_by_role("button", name=GROUPS)).to_be_visible()
    expect(chat.locator(".message")).to_have_count(0)
    say(chat, EXPORTS)
    expect(chat.locator(".message.is-ai")).to_contain_text("CSV")


def test_a_correction_is_flagged_on_its_conversation_and_linked_both_ways(chat):
    ask(chat, GROUPS)
    expect(chat.locator(".message.is-ai")).to_be_visible()
    start_afresh(chat)
    Message.objects.update(created_at=(asked := timezone.now() - timedelta(days=9)))
    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 50 members.")
    correct(Attempt.objects.get(kind="ai"), "It is 50 members.")
    chat.reload()

    chat.get_by_role("button", name=re.compile(f"{re.escape(GROUPS)}.*Correction")).click()

    expect(chat.locator(".message.is-ai .byline time")).to_contain_text(str(asked.year))
    chat.get_by_role("button", name="Show the correction").click()
    expect(chat.locator(".message.is-staff")).to_be_focused()
    chat.get_by_role("button", name="Show that answer").click()
    expect(chat.locator(".message.is-ai")).to_be_focused()


def test_the_browser_keeps_no_words_and_its_history_can_be_cleared(chat):
    ask(chat, GROUPS)
    expect(chat.locator(".message.is-ai")).to_be_visible()
    assert "members" not in chat.evaluate("JSON.stringify([localStorage, sessionStorage])")
    erase_message(Message.objects.get(kind="user"))
    start_afresh(chat)
    expect(chat.get_by_role("button", name="Conversation without a question")).to_be_visible()

    chat.get_by_role("button", name="Clear the history").click()
    chat.get_by_role("button", name="Clear it?").click()

    expect(chat.get_by_text("Your earlier conversations")).to_have_count(0)
    assert "token" not in chat.evaluate("JSON.stringify(localStorage)")


def test_on_a_phone_code_and_tables_scroll_by_themselves_and_code_is_copied(open_page, pages):
    phone = open_page(
        viewport={"width": 360, "height": 700}, permissions=["clipboard-read", "clipboard-write"]
    )
    phone.goto("/")
    phone.get_by_role("button", name="Ask a person").click()
    expect(phone.locator(".handoff")).to_be_visible()
    at_the_desk.reply(Conversation.objects.get(), f"{TABLE}\n\n```sh\n{COMMAND}\n```")

    phone.get_by_role("button", name="Copy").click()

    expect(phone.get_by_role("button", name="Copied")).to_be_visible()
    assert phone.evaluate("navigator.clipboard.readText()") == COMMAND
    overflows = "node => node.scrollWidth > node.clientWidth"
    assert [phone.locator(part).evaluate(overflows) for part in ("pre", "table", ".scroller")] == [
        True,
        True,
        False,
    ]


def test_a_japanese_visitor_greets_asks_misses_and_goes_on(open_page, pages):
    import_page(url="https://docs.example.com/ja/limits", title="上限", text="グループの上限は200人です。")
    page = open_page(locale="ja-JP")
    page.goto("/")
    say(page, "こんにちは")
    expect(page.locator(".message.is-system")).to_contain_text(re.compile("[ぁ-ん]"))
    say(page, "ナポリで一番おいしいピザはどれですか？")
    page.locator(".offers .primary").click()
    expect(page.locator(".handoff")).to_be_visible()

    say(page, "グループの上限は何人ですか？")
    page.locator(".handoff .primary").click()

    expect(page.locator(".message.is-ai")).to_contain_text("200人")
    for part in page.locator(".message.is-system .bubble, .composer summary").all():
        assert not re.search(r"[a-z]{3}", part.inner_text())
