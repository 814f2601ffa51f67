import pytest
from django.conf import settings
from django.contrib.auth.hashers import make_password
from playwright.sync_api import expect

from delivery.desk.models import SavedReply
from delivery.models import Message, Note
from tests.delivery.chatting import GROUP_SIZE, REFUND, kinds, last, send
from tests.delivery.desk.staff import member, page_of, signed_in
from tests.delivery.factories import ConversationFactory
from tests.delivery.web.chatting import ask, say

pytestmark = pytest.mark.slow

pytest_plugins = ["tests.browser"]


@pytest.fixture
def desk(open_page, live_server, pages):
    session = signed_in("Approver").cookies[settings.SESSION_COOKIE_NAME]
    tab = open_page()
    tab.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    return tab


def arrives(question, purpose="product_spec"):
    conversation = ConversationFactory()
    send(conversation, question, purpose)
    return conversation


def test_a_visitor_reads_the_receipt_asks_for_a_person_and_sees_the_reply(open_page, pages):
    member("Approver", username="approver", password=make_password("a long password"))
    desk, chat = open_page(), open_page()
    desk.goto("/admin/")
    desk.get_by_label("Username").fill("approver")
    desk.get_by_label("Password").fill("a long password")
    desk.get_by_role("button", name="Log in").click()
    expect(desk.get_by_text("Nothing is waiting here.")).to_be_visible()

    chat.goto("/")
    ask(chat, GROUP_SIZE)
    expect(chat.locator(".receipt")).to_contain_text("Official source")
    expect(chat.locator(".message.is-ai")).to_contain_text("200 members")
    chat.get_by_role("button", name="Ask a person").click()

    desk.get_by_role("link", name=GROUP_SIZE).click()  # it appears without a reload
    expect(desk.locator("aside")).to_contain_text("The asker wants a person.")
    desk.get_by_label("Your reply").fill("We can raise that limit for you.")
    desk.get_by_label("Your reply").press("Enter")

    expect(chat.locator(".message.is-staff")).to_contain_text("We can raise that limit for you.")


def test_the_review_loop_works_from_the_keyboard(desk):
    approved, edited, unanswered = (
        arrives(*question) for question in [(REFUND, "billing"), (REFUND, "billing"), ("Pizza?",)]
    )
    desk.goto("/admin/")
    expect(desk.locator("[data-row]")).to_have_count(3)

    def press(key, *, then):
        with desk.expect_navigation():
            desk.keyboard.press(key)
        expect(desk.locator("#head, #inbox")).to_contain_text(str(then))

    desk.keyboard.press("j")
    press("Enter", then=approved)
    desk.keyboard.type("Ha ")  # stray typing approves nothing and hands nothing back
    desk.keyboard.press("Shift+A")
    press("Enter", then=edited)

    desk.keyboard.press("e")
    desk.get_by_label("Edited text").fill("Yes, within 30 days.")
    desk.keyboard.press("Control+Enter")
    expect(desk.locator("#head")).to_contain_text("With a person")
    desk.keyboard.press("Shift+H")
    press("Enter", then=unanswered)

    desk.keyboard.press("r")
    desk.keyboard.type("No pizza, but see this.")
    desk.keyboard.press("Escape")
    desk.keyboard.press("p")
    desk.keyboard.type("Hungry.")
    desk.keyboard.press("Enter")
    expect(desk.get_by_role("log")).to_contain_text("Hungry.")
    expect(desk.get_by_label("Your reply")).to_have_value("No pizza, but see this.")
    desk.keyboard.press("Escape")
    desk.keyboard.press("s")
    desk.keyboard.type("export history")
    desk.keyboard.press("Enter")
    desk.get_by_label("Attach to my reply").first.check()
    desk.keyboard.press("r")
    press("Control+Enter", then="Nothing is waiting here.")

    assert kinds(approved) == ["user", "system", "ai", "system"]
    assert kinds(edited) == kinds(unanswered) == ["user", "system", "staff", "system"]
    assert unanswered.attempts.get(kind="staff").receipt.evidence.get().title == "Export"
    assert Note.objects.get().text == "Hungry."


def test_confirming_an_ime_conversion_does_not_send_the_staff_reply(desk):
    conversation = arrives("Pizza?")
    desk.goto(page_of(conversation))
    box = desk.get_by_label("Your reply")
    box.fill("かくにん")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})

    box.fill("確認します")
    box.press("Enter")

    expect(box).to_have_value("")
    assert kinds(conversation).count("staff") == 1
    assert last(conversation).text == "確認します"


def test_unsent_work_survives_a_note_but_not_a_newer_draft_or_the_next_person(desk, live_server):
    conversation = arrives(REFUND, "billing")
    desk.goto("/admin/")
    desk.get_by_role("link", name=REFUND).click()
    desk.get_by_label("Find a source to attach").fill("export history")
    desk.keyboard.press("Enter")
    desk.locator("#found").get_by_label("Attach to my reply").first.check()
    desk.keyboard.press("e")
    desk.get_by_label("Edited text").fill("An edit that is abandoned.")
    conversation.attempts.filter(state="held").update(text="A newer draft. [E1]")
    desk.get_by_text("Add a private note").click()
    desk.get_by_label("Private note").fill("Asked finance.")
    desk.keyboard.press("Enter")
    expect(desk.get_by_role("log")).to_contain_text("Asked finance.")
    expect(desk.get_by_label("Edited text")).to_have_value("A newer draft. [E1]")
    expect(desk.locator(".left-over")).to_contain_text("An edit that is abandoned.")

    desk.keyboard.press("Escape")
    desk.keyboard.press("e")
    desk.get_by_label("Edited text").fill("Yes. [E1] Export first.")
    desk.keyboard.press("Control+Enter")
    expect(desk.get_by_role("log")).to_contain_text("Export first.")
    attached = conversation.attempts.get(kind="staff").receipt.evidence
    assert [each.title for each in attached.all()] == ["Refunds", "Export"]
    expect(desk.locator("#attached")).to_be_hidden()

    desk.get_by_label("Your reply").fill("For my eyes only.")
    session = signed_in("Agent").cookies[settings.SESSION_COOKIE_NAME]
    desk.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    desk.goto(page_of(conversation))
    expect(desk.get_by_label("Your reply")).to_have_value("")
    desk.get_by_label("Your reply").fill("Half a thou")
    with desk.expect_navigation():
        desk.get_by_role("button", name="Log out").click()
    assert desk.evaluate("sessionStorage.length") == 0


def test_two_staff_and_a_visitor_keep_up_with_each_other_without_a_reload(desk, open_page, live_server):
    SavedReply.objects.create(title="Hold on", text="One moment, please.")
    chat, agent = open_page(), open_page()
    session = signed_in("Agent", username="mika").cookies[settings.SESSION_COOKIE_NAME]
    agent.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    chat.goto("/")
    ask(chat, "Pizza?")
    desk.goto("/admin/")
    desk.get_by_role("link", name="Pizza?").click()
    desk.get_by_label("Colleague").select_option(label="mika")
    agent.goto(desk.url)
    agent.evaluate("window.sameLoad = true")
    desk.get_by_role("button", name="Assign").click()
    expect(agent.locator("#head .badge")).to_contain_text("mika")

    box = agent.get_by_role("textbox", name="Your reply")
    agent.keyboard.press("t")
    agent.keyboard.press("Enter")
    box.press("Enter")
    expect(chat.locator(".message.is-staff")).to_contain_text("One moment, please.")
    expect(desk.get_by_role("log")).to_contain_text("One moment, please.")

    agent.get_by_role("checkbox", name="Pizza?").check()
    box.fill("Basil")
    say(chat, "Or maybe pasta?")
    expect(agent.get_by_role("checkbox", name="Or maybe pasta?")).not_to_be_checked()
    expect(box).to_be_focused()
    box.press("Enter")
    expect(agent.get_by_role("checkbox", name="Pizza?")).to_have_count(0)
    assert agent.evaluate("window.sameLoad")

    box.fill("No pasta.")
    box.press("Control+Enter")
    expect(agent.get_by_text("Nothing is waiting here.")).to_be_visible()
    answers = Message.objects.filter(kind="user").values_list("status", "answer__text")
    assert list(answers) == [("answered", "Basil"), ("answered", "No pasta.")]


def test_a_reply_that_cannot_be_sent_stays_in_its_box(desk):
    desk.goto(page_of(arrives("Pizza?")))
    box = desk.get_by_role("textbox", name="Your reply")
    box.fill("Basil.")
    desk.context.set_offline(True)
    box.press("Enter")
    expect(desk.get_by_role("alert")).to_contain_text("did not confirm")
    desk.context.set_offline(False)
    box.press("Enter")
    expect(desk.locator(".entry.staff")).to_contain_text("Basil.")
    expect(box).to_have_value("")


def test_a_draft_that_comes_later_appears_beside_a_reply_in_progress(desk):
    conversation = ConversationFactory()
    desk.goto(page_of(conversation))
    box = desk.get_by_role("textbox", name="Your reply")
    box.fill("Half a thou")
    send(conversation, REFUND, "billing")
    expect(desk.locator(".draft")).to_contain_text("within 30 days")
    expect(box).to_have_value("Half a thou")
    expect(box).to_be_focused()
    desk.get_by_role("button", name="Approve and send").click()
    expect(desk.locator(".entry.ai")).to_contain_text("within 30 days")


def test_a_staff_reply_becomes_an_faq_that_answers_the_next_visitor(desk, open_page):
    arrives("Can I transfer ownership of a workspace?")
    desk.goto("/admin/")
    desk.get_by_role("link", name="transfer ownership").click()
    desk.get_by_label("Your reply").fill("Yes, Aoi. Choose a new owner in Settings.")
    desk.get_by_label("Your reply").press("Enter")
    desk.get_by_role("link", name="Make an FAQ").click()
    desk.get_by_label("Answer:").fill("Choose a new owner in Settings.")
    desk.get_by_role("button", name="Save", exact=True).click()
    expect(desk.locator("#result_list")).to_contain_text("Answering")

    chat = open_page()
    chat.goto("/")
    ask(chat, "Is it possible to transfer workspace ownership?")
    chat.get_by_role("button", name="Can I transfer ownership of a workspace?").click()
    expect(chat.locator(".receipt")).to_contain_text("Approved FAQ")
    expect(chat.locator(".message.is-ai")).to_contain_text("Choose a new owner in Settings.")
