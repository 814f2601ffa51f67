import pytest
from playwright.sync_api import expect

from tests.delivery.chatting import GROUP_SIZE, ask_for_person, last, send
from tests.delivery.desk.staff import page_of
from tests.delivery.desk.test_in_browser import arrives, desk  # noqa: F401
from tests.delivery.factories import ConversationFactory
from tests.importing import import_page

pytestmark = pytest.mark.slow

pytest_plugins = ["tests.browser"]


@pytest.fixture
def tab(desk):  # noqa: F811
    return desk


def test_one_press_puts_a_likely_section_in_the_reply_with_its_source(tab):
    conversation = ConversationFactory()
    ask_for_person(conversation)
    tab.goto(page_of(conversation))
    box = tab.get_by_label("Your reply")
    box.fill("Hello Aoi.")
    send(conversation, GROUP_SIZE)

    expect(tab.locator("#open-questions")).to_contain_text(GROUP_SIZE)
    tab.get_by_role("button", name="Use in my reply").click()
    tab.reload()
    expect(tab.locator("#likely").get_by_label("Attach to my reply")).to_be_checked()
    tab.get_by_role("button", name="Use in my reply").click()
    expect(box).to_have_value("Hello Aoi.\n\nA group holds up to 200 members.")
    box.press("Enter")

    expect(tab.get_by_role("log")).to_contain_text("200 members")
    assert last(conversation).attempt.receipt.evidence.get().title == "Limits"
    expect(tab.locator("#likely")).to_be_hidden()


def test_the_draft_appears_on_the_page_where_the_conflict_was_ruled_on(tab):
    import_page(
        url="https://docs.example.com/groups", title="Groups", text="A group holds up to 500 members."
    )
    conversation = arrives(GROUP_SIZE)
    tab.goto(page_of(conversation))
    tab.locator(".sides article", has_text="500").get_by_role("radio").check()
    tab.get_by_role("button", name="Rule", exact=True).click()

    expect(tab.locator(".draft")).to_contain_text("500 members")
    tab.get_by_role("button", name="Approve and send").click()
    expect(tab.get_by_role("log")).to_contain_text("500 members")


def test_a_changed_passage_is_corrected_for_everyone(tab):
    conversations = [arrives(GROUP_SIZE), arrives(GROUP_SIZE)]
    for conversation in conversations:
        tab.goto(page_of(conversation))
        expect(tab.get_by_role("log")).to_contain_text("200 members")
    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 50 members.")

    tab.goto("/admin/")
    tab.get_by_role("link", name="A cited passage has changed").click()
    tab.get_by_text("Correct them all").click()
    tab.get_by_label("Correction").fill("The limit is now 50.")
    tab.get_by_role("button", name="Send the correction to all (2)").click()

    for conversation in conversations:
        tab.goto(page_of(conversation))
        expect(tab.get_by_role("log")).to_contain_text("The limit is now 50.")
