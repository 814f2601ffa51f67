import gzip
import re
import time

import pytest
from playwright.sync_api import expect

from delivery.channels.testing.server import FakeServer, Response
from delivery.models import Conversation, Message
from tests.delivery import at_the_desk
from tests.delivery.web.api.visitor import GROUPS, sign
from tests.delivery.web.chatting import ask, choose, question_box
from tests.fakes.llm import data_in, drafted
from tests.importing import import_page
from tests.support import ROOT

pytestmark = pytest.mark.slow

pytest_plugins = ["tests.browser"]


class Shop(FakeServer):
    """Another origin, with overbearing styles and a strict content security policy."""

    def __init__(self, counterfoil):
        super().__init__()
        self.counterfoil, self.options = counterfoil, {"name": "Shop help", "color": "gold"}

    def respond(self, request):
        if request.path == "/shop.css":
            rules = "* { color: red !important; letter-spacing: 9px } p { margin: 50px }"
            return Response(rules, headers={"Content-Type": "text/css"})
        options = " ".join(f'data-{name}="{value}"' for name, value in self.options.items())
        return Response(
            '<!doctype html><html lang="en"><link rel="stylesheet" href="/shop.css"><h1>Shop</h1>'
            f'<script src="{self.counterfoil}/static/counterfoil/widget.js" {options} defer></script>',
            headers={"Content-Security-Policy": f"default-src 'self' {self.counterfoil}"},
        )


@pytest.fixture
def shop(live_server, settings, pages):
    with Shop(live_server.url) as site:
        settings.COUNTERFOIL_WIDGET_ORIGINS = [site.url]
        yield site


def open_widget(page, shop):
    page.goto(shop.url)
    page.get_by_role("button", name="Open the chat").click()


def test_one_tag_puts_the_chat_on_another_site_without_cookies_or_its_styles(page, shop):
    open_widget(page, shop)
    ask(page, GROUPS)
    answer = page.locator(".message.is-ai .prose p")
    expect(answer).to_contain_text("200 members")
    expect(answer).to_have_css("letter-spacing", "normal")
    expect(answer).not_to_have_css("color", "rgb(255, 0, 0)")
    expect(page.locator(".send")).to_have_css("background-color", "rgb(255, 215, 0)")
    expect(page.locator(".send")).to_have_css("color", "rgb(0, 0, 0)")

    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("button", name="Yes", pressed=True)).to_be_visible()
    assert Message.objects.get(kind="ai").helpful

    open_widget(page, shop)
    expect(page.get_by_role("dialog", name="Shop help")).to_contain_text("200 members")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Open the chat")).to_be_focused()
    assert page.context.cookies() == []


@pytest.mark.parametrize(("theme", "is_dark"), [({}, True), ({"theme": "light"}, False)])
def test_the_theme_follows_the_system_unless_the_site_sets_one(open_page, shop, theme, is_dark):
    shop.options |= theme
    page = open_page(color_scheme="dark")
    open_widget(page, shop)

    ground = page.locator(".chat").evaluate("node => getComputedStyle(node).backgroundColor")
    assert (int(re.findall(r"\d+", ground)[0]) < 128) == is_dark
    expect(page.locator(".send")).to_have_css("color", "rgb(0, 0, 0)")


def test_each_marker_opens_its_own_excerpt(page, shop, model):
    for name in ("printers", "scanners", "cameras"):
        import_page(url=f"https://docs.example.com/{name}", title=name, text=f"Hub ports accept {name}.")
    excerpts = {}

    def cite_out_of_order(request):
        excerpts.update({item["id"]: item["excerpt"] for item in data_in(request)["evidence"]})
        return drafted(" ".join(f"{excerpts[ref]} [{ref}]" for ref in ("E3", "E1", "E2")), [*excerpts])

    model.reply = cite_out_of_order
    open_widget(page, shop)
    ask(page, "What do hub ports accept?")

    expect(page.locator(".marker")).to_have_text(["1", "2", "3"])
    for marker, ref in zip(page.locator(".marker").all(), ("E3", "E1", "E2"), strict=True):
        marker.click()
        expect(page.locator(".evidence[open] blockquote")).to_have_text(excerpts[ref])


def test_confirming_an_ime_conversion_does_not_send(page, shop):
    open_widget(page, shop)
    choose(page)
    box = question_box(page)
    box.fill("上限は？")

    for event in ({"isComposing": True}, {"keyCode": 229}):
        box.dispatch_event("keydown", {"key": "Enter", **event})
        assert box.input_value() == "上限は？"
    box.press("Enter")

    expect(page.locator(".message.is-user .bubble")).to_have_text(["上限は？"])


def test_the_next_person_to_log_in_does_not_see_the_last_ones_conversation(page, shop, settings):
    settings.COUNTERFOIL_WIDGET_SECRET = "shared"
    expires = int(time.time()) + 600

    def log_in(user):
        signature = sign("shared", id=user, name="", expires=expires)
        shop.options = {"user-id": user, "expires": expires, "signature": signature}
        open_widget(page, shop)

    log_in("1")
    ask(page, GROUPS)
    expect(page.locator(".message.is-ai")).to_be_visible()
    log_in("2")

    expect(page.get_by_text("How can we help?")).to_be_visible()
    expect(page.get_by_text(GROUPS)).to_have_count(0)
    assert Conversation.objects.get().asker_id == "1"


def test_on_a_site_that_is_not_listed_the_widget_stays_away_and_says_why(page, shop, settings):
    settings.COUNTERFOIL_WIDGET_ORIGINS = []

    with page.expect_console_message(lambda message: "COUNTERFOIL_WIDGET_ORIGINS" in message.text):
        page.goto(shop.url)

    expect(page.locator("counterfoil-chat")).to_have_count(0)


def test_the_widget_is_under_30_kb_gzipped():
    files = (ROOT / "delivery/static/counterfoil").iterdir()

    assert sum(len(gzip.compress(file.read_bytes())) for file in files) < 30_000


def test_an_unread_reply_is_still_marked_on_the_next_page(page, shop):
    shop.options["product"] = "sync"
    open_widget(page, shop)
    ask(page, GROUPS)
    expect(page.locator(".message.is-ai")).to_be_visible()
    page.keyboard.press("Escape")
    at_the_desk.reply(Conversation.objects.get(product="sync"), "One more thing.")

    page.goto(f"{shop.url}/another-page")
    launcher = page.get_by_role("button", name="There is a new message")
    expect(launcher).to_be_visible()
    page.route(re.compile("after=[1-9]"), lambda route: route.abort())  # they leave before a poll returns
    launcher.click()
    expect(page.locator(".message.is-staff")).to_be_visible()

    with page.expect_response("**/messages/?after=0"):
        page.reload()
    expect(page.get_by_role("button", name="Open the chat")).to_be_visible()


def test_on_a_phone_the_keyboard_stays_in_the_panel(open_page, shop):
    phone = open_page(viewport={"width": 360, "height": 700})
    open_widget(phone, shop)
    phone.get_by_role("button", name="Send").press("Tab")
    expect(phone.get_by_role("button", name="Ask a person")).to_be_focused()
    phone.keyboard.press("Enter")
    phone.get_by_role("button", name="Withdraw").click()
    expect(phone.locator(".handoff")).to_have_count(0)

    phone.keyboard.press("Escape")

    expect(phone.get_by_role("button", name="Open the chat")).to_be_focused()
