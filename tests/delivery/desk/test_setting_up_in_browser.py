"""A support lead's screens in a real browser. The previews run the chat's own code."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from receipts.models import Purpose
from tests.delivery.chatting import GROUP_SIZE
from tests.delivery.desk.staff import signed_in
from tests.delivery.web.test_widget import Shop
from tests.importing import import_page

pytestmark = pytest.mark.slow

pytest_plugins = ["tests.browser"]

GOLD = "rgb(255, 215, 0)"


@pytest.fixture
def phone(open_page, live_server, pages):
    session = signed_in("Administrator").cookies[settings.SESSION_COOKIE_NAME]
    tab = open_page(viewport={"width": 360, "height": 740})
    tab.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    return tab


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_the_widget_is_previewed_allowed_and_shown_with_no_restart(phone, page, live_server):
    with Shop(live_server.url) as shop:
        shop.options = {}
        phone.goto("/admin/widget/")
        phone.get_by_label("Sites that may show it").fill(f"{shop.url}/pricing")
        phone.get_by_label("Name at the top").fill("Shop help")
        phone.get_by_label("Colour").fill("FFD700")
        expect(phone.locator("#preview header h2")).to_have_text("Shop help")
        expect(phone.locator("#preview .launcher")).to_have_css("background-color", GOLD)
        assert not scrolls_sideways(phone)
        phone.get_by_role("button", name="Save").click()
        expect(phone.locator(".messagelist")).to_contain_text("Saved")

        page.goto(shop.url)
        launcher = page.get_by_role("button", name="Shop help: Open the chat")
        expect(launcher).to_have_css("background-color", GOLD)
    page.goto("/")
    expect(page.locator("body")).to_have_css("--accent", "#ffd700")


def test_the_playground_draws_suggestions_and_a_press_gives_the_quotation(phone):
    Purpose.objects.update(min_relevance=1)
    phone.goto("/admin/try/")
    phone.locator("#id_question").fill("How large can a group be?")
    phone.get_by_role("button", name="Try it").click()
    phone.locator("#seen").get_by_role("button", name="Limits").click()
    expect(phone.locator("#seen .message.is-ai")).to_contain_text("200 members")
    assert not scrolls_sideways(phone)


def test_a_pasted_list_is_run_twice_and_shows_what_changed(phone):
    phone.goto("/admin/test-set/")
    phone.locator("#pasted").fill(f"1. {GROUP_SIZE}\n2. Which pizza topping is best?")
    phone.get_by_role("button", name="Add the questions").click()
    phone.get_by_role("button", name="Run the set").click()
    expect(phone.get_by_role("button", name="The latest answer is right")).to_be_visible()
    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 20 members.")
    phone.get_by_role("button", name="Run the set").click()
    expect(phone.locator("mark")).to_have_text(["200", "20"])
    assert not scrolls_sideways(phone)
