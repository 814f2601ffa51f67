from dataclasses import replace
from email import message_from_bytes, policy
from urllib.parse import parse_qsl

import pytest

from delivery.channels.protocol import ChannelConfig, ChannelError, Outcome
from delivery.channels.testing.contract import SOURCE, ChannelContract, ai_message, staff_message
from delivery.channels.testing.server import FakeServer, Response
from tests.delivery.channels.adapters import adapter_of
from tests.fakes.mail import AOI, SUPPORT, FakeMail
from tests.processes import Dovecot

EmailChannel = adapter_of("email")

pytestmark = pytest.mark.slow

ADDRESS = {"asker": AOI, "subject": "Groups", "references": ["<1@example.org>", f"<{'2' * 90}@example.org>"]}


def opened(service, base_url="", **options):
    return EmailChannel(ChannelConfig(service.options | options, base_url))


class TestContract(ChannelContract):
    adapter = EmailChannel

    @pytest.fixture
    def service(self, imap):
        with FakeMail(imap, files_sent_mail=True) as provider:
            yield provider

    @pytest.fixture
    def config(self, service):
        return ChannelConfig(service.options)

    @pytest.fixture
    def address(self):
        return ADDRESS

    def plant(self, service, post, *, ours):
        folder = "Sent" if ours else "INBOX"  # anyone can forge our From
        headers = {"Message-ID": post.payload["message_id"]}
        service.write(post.text, folder=folder, sender=SUPPORT, to=AOI, headers=headers)

    def test_a_copy_that_the_server_filed_is_not_filed_again(self, service, channel, post):
        channel.send(post)
        assert service.count("Sent") == 1


def test_an_answer_is_threaded_marked_and_has_its_receipt_twice(service):
    channel = opened(service, sender_name="アクメ, Inc.")
    answer = ai_message(
        ADDRESS | {"subject": "上限" * 90}, "Up to **200** <b>. [E1] ![x](https://a.example/x)"
    )
    channel.send(channel.compose(replace(answer, limitations=("Only on <Pro>.",))))
    [mail], wire = service.posts, service.requests[0].content
    assert (mail["Subject"], mail["From"].addresses[0].display_name) == (f"Re: {'上限' * 90}", "アクメ, Inc.")
    assert message_from_bytes(wire, policy=policy.compat32)["In-Reply-To"] == ADDRESS["references"][-1]
    assert (mail["Auto-Submitted"], wire.isascii()) == ("auto-replied", True)
    text, html = (mail.get_body(kind).get_content() for kind in ("plain", "html"))
    assert all(
        each in text and each in html for each in ("AI answer", SOURCE.url, SOURCE.kind_label, "Only on")
    )
    assert "<strong>200</strong> &lt;b&gt;" in html
    assert "<img" not in html
    assert service.count("Sent", "SEEN") == 1


def test_what_a_person_wrote_is_not_marked_as_automatic(service):
    channel = opened(service)
    channel.send(channel.compose(staff_message(ADDRESS)))
    assert "Auto-Submitted" not in service.posts[0]


def test_imap_also_works_over_starttls(service, imap):
    assert opened(service, imap_url=f"imap://127.0.0.1:{imap.starttls_port}").problems() == []


def test_an_unknown_certificate_gets_no_password(service, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    channel = opened(service)
    with pytest.raises(ChannelError, match="certificate"):
        channel.identify()
    assert channel.send(channel.compose(staff_message(ADDRESS))).outcome != Outcome.ACCEPTED
    assert not service.posts


def test_the_check_names_a_missing_folder(service):
    with pytest.raises(ChannelError, match="Suport"):
        opened(service, folder="Suport").problems()


class TokenService(FakeServer):
    def respond(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if (form["grant_type"], form.get("refresh_token")) == ("refresh_token", "good"):
            return Response({"access_token": Dovecot.TOKEN, "expires_in": 3599})
        return Response({"error": "invalid_grant"}, 400)


def test_an_oauth_token_is_fetched_once_and_opens_both_servers(service):
    oauth = {"password": "", "oauth_url": "https://login.example.com/token", "client_id": "desk"}
    with TokenService() as tokens:
        channel = opened(service, tokens.url, **oauth, refresh_token="good")
        assert channel.problems() == []
        post = channel.compose(staff_message(ADDRESS))
        assert channel.send(post).outcome == Outcome.ACCEPTED
        assert [request.path for request in tokens.requests] == ["/token"]
        sent = opened(service, tokens.url, **oauth, refresh_token="revoked").send(post)
    assert (sent.outcome, "invalid_grant" in sent.detail) == (Outcome.REFUSED, True)
