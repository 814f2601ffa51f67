"""What staff do at the desk, for tests that are about what follows from it."""

from django.contrib.auth.models import User
from django.test import Client

from tests.delivery.desk.staff import Form, page_of


def desk(first_name=""):
    """The same person on every call, so that no colleague is in their way."""
    user, _ = User.objects.get_or_create(
        username=f"desk{first_name}", first_name=first_name, is_staff=True, is_superuser=True
    )
    client = Client()
    client.force_login(user)
    return client


def do(record, action, *, by=None, **values):
    response = (by or desk()).post(page_of(record), {"do": action, **values})
    assert response.status_code == 302, response.text
    record.refresh_from_db()


def reply(chat, text, *, answers=True, by=None):
    """With `answers`, it closes the only open question."""
    form = Form(by or desk(), chat, "reply")
    assert form.send(text=text, **({"answer": "1"} if answers else {"closes": []})).status_code == 200
    chat.refresh_from_db()


def decide(draft, action, *, by=None, **values):
    do(draft.conversation or draft, action, by=by, attempt=draft.pk, text_hash=draft.text_hash, **values)
    draft.refresh_from_db()
