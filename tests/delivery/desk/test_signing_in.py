import re
import socket
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
import requests
from aiosmtpd.controller import Controller
from axes.models import AccessAttempt
from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.db.models import F
from django.test import Client

from tests.delivery.desk.staff import member, page_of, signed_in, words
from tests.fakes.openid import CLIENT_ID, CLIENT_SECRET, FakeProvider, new_key

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

PASSWORD, NEW_PASSWORD = "the first long password", "the second long password"
OFFICE, HOME = "192.0.2.1", "192.0.2.2"


def colleague(name):
    return member("Agent", username=name, email=f"{name}@example.com", password=make_password(PASSWORD))


def log_in(name, password=PASSWORD, address=OFFICE):
    return Client().post("/admin/login/", {"username": name, "password": password}, REMOTE_ADDR=address)


def lock_out(name):
    assert [log_in(name, "wrong").status_code for _ in range(10)] == [200] * 9 + [429]


def test_a_lockout_stops_one_name_at_one_address_and_says_for_how_long():
    colleague("aoi"), colleague("ben")
    lock_out("aoi")
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=5))
    refused = log_in("aoi")
    assert (refused.status_code, "Try again in 10 minutes." in refused.text) == (429, True)
    assert 590 < int(refused["Retry-After"]) <= 600
    assert log_in("ben").status_code == log_in("aoi", address=HOME).status_code == 302
    assert LogEntry.objects.filter(change_message="Failed to sign in.").count() == 10


def test_guesses_over_many_names_close_an_address_to_all_but_those_who_work_there():
    colleague("aoi"), colleague("ben")
    assert log_in("aoi").status_code == 302
    assert [log_in(f"guess-{number}", "wrong").status_code for number in range(14)] == [200] * 10 + [429] * 4

    refused = log_in("ben")
    assert (refused.status_code, "Too many names" in refused.text) == (429, True)
    assert 890 < int(refused["Retry-After"]) <= 900
    assert [log_in("aoi", "a slip").status_code, log_in("aoi").status_code] == [200, 302]
    assert log_in("ben", address=HOME).status_code == 302
    assert log_in("ben").status_code == 429

    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=15))
    assert log_in("ben").status_code == 302


def test_an_office_in_which_everyone_mistypes_once_is_not_locked_out():
    for number in range(14):
        name = colleague(f"agent-{number}").username
        assert [log_in(name, "a slip").status_code, log_in(name).status_code] == [200, 302]


def test_an_administrator_lifts_a_lockout(administrator):
    chosen = {"action": "lift_lockouts", "_selected_action": colleague("aoi").pk}
    lock_out("aoi")
    assert f"At {OFFICE} until" in administrator.get("/admin/auth/user/").text
    assert "Lifted the lockout." in administrator.post("/admin/auth/user/", chosen, follow=True).text
    assert log_in("aoi").status_code == 302
    assert "None of them" in administrator.post("/admin/auth/user/", chosen, follow=True).text


@pytest.fixture
def mail_server(settings):
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Handler(), hostname="127.0.0.1", port=port, ready_timeout=30)
    server.start()
    settings.COUNTERFOIL_EMAIL_URL = f"smtp://127.0.0.1:{port}"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    yield received
    server.stop()


def test_an_emailed_link_sets_a_password_once_and_lifts_the_lockout(client, mail_server, settings):
    settings.COUNTERFOIL_PUBLIC_URL = "http://support.example.com"
    colleague("aoi")
    lock_out("aoi")
    for number in range(10):
        log_in(f"guess-{number}", "wrong")
    asked = [
        words(client.post("/admin/password/forgotten/", {"email": email}, follow=True))
        for email in ["nobody@example.com", *["AOI@example.com"] * 4]
    ]
    assert len(set(asked)) == 1
    assert [message["To"] for message in mail_server] == ["aoi@example.com"] * 3

    link = re.search(r"http://support\.example\.com(\S+)", mail_server[0].get_content())[1]
    typed = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    client.post(client.get(link).url, typed, REMOTE_ADDR=OFFICE)
    assert log_in("aoi", NEW_PASSWORD).status_code == 302
    assert "This link has been used" in Client().get(link, follow=True).text


def test_without_a_mail_server_the_page_says_what_to_do_instead(client):
    assert "/admin/password/forgotten/" in client.get("/admin/login/").text
    assert "changepassword" in client.post("/admin/password/forgotten/", {"email": "aoi@example.com"}).text


def test_the_last_administrator_stays(administrator):
    page, role = page_of(administrator.user), Group.objects.get(name="Administrator").pk
    for leaving in ({"groups": role}, {"is_active": "on"}):
        assert "last administrator" in administrator.post(page, {"username": "administrator", **leaving}).text
    member("Administrator")
    assert administrator.post(page, {"username": "administrator", "groups": role}).status_code == 302


def test_nobody_takes_over_an_account_above_their_own(administrator, admin_user):
    password = {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    assert administrator.post(f"/admin/auth/user/{admin_user.pk}/password/", password).status_code == 403
    redirected = {"username": "admin", "email": "mine@example.com", "is_active": "on"}
    refused = administrator.post(page_of(admin_user), redirected)
    assert (refused.status_code, "Your role does not allow this." in words(refused)) == (403, True)
    assert (
        administrator.post(f"/admin/auth/user/{colleague('aoi').pk}/password/", password).status_code == 302
    )


@pytest.fixture
def provider(settings):
    with FakeProvider() as fake:
        settings.COUNTERFOIL_OIDC_ISSUER = fake.url
        settings.COUNTERFOIL_OIDC_CLIENT_ID, settings.COUNTERFOIL_OIDC_CLIENT_SECRET = (
            CLIENT_ID,
            CLIENT_SECRET,
        )
        settings.COUNTERFOIL_OIDC_ROLES = [("support", "Agent"), ("leads", "Approver")]
        fake.person = {
            "sub": "u1",
            "preferred_username": "aoi",
            "email": "aoi@example.com",
            "groups": ["leads"],
        }
        yield fake


def back_from_the_provider(client, onward="/admin/"):
    there = client.get("/admin/openid/", {"next": onward}).url
    return requests.get(there, allow_redirects=False, timeout=30).headers["Location"]


def sign_on(onward="/admin/"):
    """Who is then signed in, and the page that they see."""
    client = Client()
    page = client.get(back_from_the_provider(client, onward), follow=True)
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first(), page


def test_roles_follow_the_groups_at_each_sign_on(provider, settings):
    user, page = sign_on("/admin/receipts/receipt/")
    assert (user.username, user.groups.get().name) == ("aoi", "Approver")
    assert page.request["PATH_INFO"] == "/admin/receipts/receipt/"

    settings.COUNTERFOIL_OIDC_GROUPS_CLAIM = "realm.roles"
    provider.userinfo = {"realm": {"roles": ["support", "sales"]}}
    again, page = sign_on("https://other.example/")
    assert (again, user.groups.get().name, page.request["PATH_INFO"]) == (user, "Agent", "/admin/")

    provider.userinfo = {"realm": {"roles": ["sales"]}}
    nobody, page = sign_on()
    assert (nobody, user.groups.count(), "None of your groups" in page.text) == (None, 0, True)


def test_a_refusal_logs_what_arrived(provider, caplog):
    provider.person["groups"] = ["/support"]
    assert "None of your groups" in sign_on()[1].text
    assert all(each in caplog.text for each in ("'/support'", "'preferred_username'"))
    del provider.person["groups"]
    assert "sent no groups" in sign_on()[1].text


def test_too_many_groups_are_reported_as_such_and_cost_no_role(provider):
    user, _ = sign_on()
    del provider.person["groups"]
    provider.person["_claim_names"] = {"groups": "src1"}
    nobody, page = sign_on()
    assert (nobody, "too many" in page.text, user.groups.count()) == (None, True, 1)


@pytest.mark.parametrize(
    ("claims", "roles"),
    [
        ({"email": "Aoi@example.com", "email_verified": True}, ["Administrator"]),
        ({"email": "ken@example.com", "email_verified": True, "hd": "example.com"}, ["Agent"]),
        ({"email": "ken@example.com", "email_verified": True}, []),
        ({"email_verified": "false"}, []),
        ({"groups": ["email:aoi@example.com", "hd:example.com"]}, []),
    ],
)
def test_a_provider_without_groups_gives_roles_by_verified_address_or_domain(
    provider, settings, claims, roles
):
    settings.COUNTERFOIL_OIDC_ROLES = [
        ("email:aoi@example.com", "Administrator"),
        ("hd:example.com", "Agent"),
    ]
    provider.person |= {"groups": [], **claims}
    user, _ = sign_on()
    assert ([group.name for group in user.groups.all()] if user else []) == roles


def test_an_address_counts_as_a_group_only_once_verified(provider, settings):
    settings.COUNTERFOIL_OIDC_GROUPS_CLAIM = "email"
    settings.COUNTERFOIL_OIDC_ROLES = [("aoi@example.com", "Agent")]
    provider.userinfo = {"email": "another@example.com", "email_verified": True}
    assert "not verified" in sign_on()[1].text
    provider.person["email_verified"] = True
    assert sign_on()[0].groups.get().name == "Agent"


def test_a_single_sign_on_user_is_offered_no_password(provider):
    provider.person["groups"] = ["support"]
    _, page = sign_on()
    assert "password" not in page.text.lower()
    assert "at your provider" in page.client.get("/admin/password_change/").text


def test_a_sign_on_never_becomes_a_local_account_or_gets_a_password(provider, administrator):
    local = colleague("aoi")
    user, _ = sign_on()
    assert (user != local, user.username) == (True, "aoi-2")
    assert administrator.get(f"/admin/auth/user/{user.pk}/password/").status_code == 403
    assert administrator.post(page_of(user), {"username": "aoi-2"}).status_code == 302
    assert "switched off" in sign_on()[1].text


@pytest.mark.parametrize(
    "claims", [{"aud": "another"}, {"iss": "https://other.example"}, {"exp": 1}, {"nonce": "old"}, None]
)
def test_a_token_that_is_not_for_this_sign_on_is_refused(provider, claims):
    if claims:
        provider.person |= claims
    else:
        provider.signing_key = new_key()
    user, page = sign_on()
    assert (user, User.objects.count(), "Single sign-on did not work" in page.text) == (None, 0, True)


def test_an_answer_counts_only_in_the_browser_that_asked(provider, client):
    page = client.get(back_from_the_provider(Client()), follow=True)
    assert ("mismatching_state" in page.text, User.objects.count()) == (True, 0)


def test_an_auditor_is_not_shown_password_hashes():
    page = signed_in("Auditor").get(page_of(colleague("aoi")))
    assert (page.status_code, "md5" in page.text) == (200, False)
