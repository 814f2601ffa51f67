"""What staff do at the desk, for tests that are about what follows from it."""

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from delivery.models import Attempt
from tests.delivery.desk.staff import Form, admin_form, page_of, select, words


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


def approve(draft, edited_text=None, *, by=None):
    if edited_text is None:
        decide(draft, "approve", by=by)
    else:
        decide(draft, "edit", by=by, text=edited_text)


def correct(answer, text):
    """Corrects a recalled answer, and gives the correction."""
    assert Form(desk(), answer, "correct").send(text=text).status_code == 200
    return answer.corrections.latest("pk")


def say_it_still_holds(answer):
    assert Form(desk(), answer, "dismiss").send().status_code == 200


def needing_correction():
    """The deliveries whose page asks for a correction."""
    client, asks = desk(), "//button[@name='do'][@value='dismiss']"
    recalled = Attempt.objects.filter(receipt__evidence__recall__isnull=False).distinct().order_by("pk")
    return [each for each in recalled if select(client.get(page_of(each)), asks)]


def withdraw(source):
    chosen = {"action": "withdraw_sources", "_selected_action": source.pk}
    assert desk().post(reverse("admin:provenance_source_changelist"), chosen).status_code == 302
    source.refresh_from_db()


def add_synonyms(names):
    assert desk().post(reverse("admin:provenance_synonyms_add"), {"names": names}).status_code == 302


def edit(record, **changes):
    client = desk()
    response = client.post(page_of(record), admin_form(client, record) | changes)
    assert response.status_code == 302, words(response)
    record.refresh_from_db()


def state_of(account):
    """The badge on its page, and the problem under it."""
    page, card = desk().get(page_of(account)), "(//main//section)[1]"
    return words(page, f"{card}//*[contains(@class, 'badge')]"), words(
        page, f"{card}/p[contains(@class, 'bad')]"
    )
