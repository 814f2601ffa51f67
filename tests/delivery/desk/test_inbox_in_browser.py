import pytest
from playwright.sync_api import expect

from tests.delivery.desk.staff import member
from tests.delivery.desk.test_in_browser import arrives, desk  # noqa: F401

pytestmark = pytest.mark.slow

pytest_plugins = ["tests.browser"]


def test_ticks_and_a_half_typed_search_outlast_an_update_and_the_queue_follows(desk):  # noqa: F811
    member("Agent", username="colleague")
    arrives("Pizza?"), arrives("Pasta?")
    desk.goto("/admin/?sort=newest")
    desk.get_by_label("Tick: Pizza?").check()
    desk.get_by_role("link", name="Pasta?").press("x")
    desk.get_by_label("Search the inbox").fill("riso")

    arrives("Risotto?")
    expect(desk.locator("[data-row]")).to_have_count(3)
    expect(desk.locator("[name=row]:checked")).to_have_count(2)
    expect(desk.locator("#bulk")).to_contain_text("Ticked: 2")
    expect(desk.get_by_label("Search the inbox")).to_have_value("riso")
    expect(desk.get_by_label("Search the inbox")).to_be_focused()

    desk.get_by_label("Assign to").select_option(label="colleague")
    desk.get_by_role("button", name="Assign").click()
    expect(desk.get_by_text("Conversations assigned: 2")).to_be_visible()
    expect(desk.locator("#bulk")).to_be_hidden()
    desk.get_by_label("Search the inbox").fill("riso")
    desk.keyboard.press("Enter")
    expect(desk.locator("[data-row]")).to_have_count(1)

    desk.get_by_role("link", name="Risotto?").click()
    desk.get_by_label("Your reply").fill("Half a thou")
    arrives("Gnocchi?")
    expect(desk.get_by_label("Queue").locator("[data-row] strong")).to_have_text(["Risotto?", "Gnocchi?"])
    expect(desk.get_by_label("Your reply")).to_have_value("Half a thou")
