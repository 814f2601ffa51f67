import hmac
import time

import pytest

from delivery.models import Conversation
from tests.delivery.web.api.visitor import Visitor

pytestmark = pytest.mark.django_db


def identity(secret="shared", *, lasts=60, **changes):
    expires = int(time.time()) + lasts
    signature = hmac.new(secret.encode(), f"42\n利用者\n{expires}".encode(), "sha256").hexdigest()
    return {"identity": {"id": "42", "name": "利用者", "expires": expires, "signature": signature, **changes}}


@pytest.mark.parametrize(
    "listed", ["https://shop.example.com", " HTTPS://Shop.example.com/", "shop.example.com"]
)
def test_only_a_listed_origin_may_call_from_a_browser(client, settings, listed):
    settings.COUNTERFOIL_WIDGET_ORIGINS = [listed]
    path = f"/api/v1/conversations/{Visitor().id}/messages/"

    preflight = client.options(path, headers={"Origin": "https://shop.example.com"})

    assert (preflight.status_code, preflight["Access-Control-Allow-Origin"]) == (
        204,
        "https://shop.example.com",
    )
    assert "Access-Control-Allow-Credentials" not in preflight
    for origin in ("http://shop.example.com", "https://shop.example.com.other.example", "null"):
        assert "Access-Control-Allow-Origin" not in client.options(path, headers={"Origin": origin})


def test_a_signed_identity_names_the_asker(settings):
    settings.COUNTERFOIL_WIDGET_SECRET = "shared"

    conversation = Conversation.objects.get(pk=Visitor(identity()).id)

    assert (conversation.asker_id, conversation.asker_name) == ("42", "利用者")


@pytest.mark.parametrize(
    ("secret", "signed"),
    [
        ("shared", {"id": "43"}),
        ("shared", {"name": "Someone else"}),
        ("shared", {"lasts": -1}),
        ("shared", {"secret": "other"}),
        ("", {"secret": ""}),
    ],
)
def test_an_altered_expired_or_uncheckable_identity_is_refused(client, settings, secret, signed):
    settings.COUNTERFOIL_WIDGET_SECRET = secret

    assert client.post("/api/v1/conversations/", identity(**signed), "application/json").status_code == 403
    assert not Conversation.objects.exists()
