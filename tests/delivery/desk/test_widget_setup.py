import pytest

from delivery.models import Account
from tests.delivery.desk.staff import Form, act, words
from tests.delivery.web.api.visitor import Visitor

WIDGET, SHOP = "/admin/widget/", "https://shop.example.com"


def is_allowed(client, origin):
    """By a public route, and by a poll."""
    visitor = Visitor()
    headers = {"Origin": origin, "Authorization": f"Bearer {visitor.token}"}
    paths = ["/api/v1/chat/", f"/api/v1/conversations/{visitor.id}/messages/?after=0"]
    [verdict] = {"Access-Control-Allow-Origin" in client.get(path, headers=headers) for path in paths}
    return verdict


def test_a_site_is_allowed_and_taken_off_at_once_beside_the_operators(administrator, client, settings):
    settings.COUNTERFOIL_WIDGET_ORIGINS = ["https://www.example.com"]
    assert not is_allowed(client, SHOP)

    typed = " Shop.Example.com/pricing?a=1,\r\n\r\nｈｔｔｐ://localhost:3000/ https://shop.example.com"
    act(administrator, WIDGET, "save_widget", sites=typed)
    assert Account.web().sites.split() == [SHOP, "http://localhost:3000"]
    assert [is_allowed(client, each) for each in (SHOP, "https://www.example.com", "null")] == [1, 1, 0]
    assert SHOP in words(administrator.get("/admin/admin/logentry/"))

    act(administrator, WIDGET, "save_widget", sites="")
    assert not is_allowed(client, SHOP)


def test_the_desk_names_and_colours_the_chat_and_the_variable_is_the_fallback(
    administrator, client, settings
):
    def looks(**typed):
        act(administrator, WIDGET, "save_widget", **typed)
        chat = client.get("/api/v1/chat/").json()
        return chat["name"], chat["colour"]

    settings.COUNTERFOIL_CHAT_NAME = "Acme"
    assert looks(chat_name=" Shop help ", colour="F80") == ("Shop help", "#ff8800")
    assert looks(chat_name="", colour="") == ("Acme", "")


@pytest.mark.parametrize(
    "typed",
    [{"sites": "my shop"}, {"sites": "*.example.com"}, {"sites": "ftp://a.example"}, {"colour": "sky"}],
)
def test_what_could_never_work_is_refused_and_kept_in_the_form(administrator, typed):
    page = act(administrator, WIDGET, "save_widget", chat_name="Kept", **typed)
    assert (page.status_code, 'value="Kept"' in page.text, Account.web().chat_name) == (400, True, "")


def test_a_stale_form_does_not_drop_a_colleagues_site(administrator, admin_client):
    stale = Form(admin_client, WIDGET, "save_widget")
    act(administrator, WIDGET, "save_widget", sites=SHOP)
    assert (stale.send(colour="#000").status_code, Account.web().sites) == (409, SHOP)
