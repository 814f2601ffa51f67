import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from provenance.models import Import, Passage, Source
from provenance.runtime.jobs import drain
from tests.delivery.chatting import send
from tests.delivery.factories import ConversationFactory
from tests.fakes.site import page
from tests.provenance.factories import DocumentFactory

pytestmark = pytest.mark.django_db
ADMIN = "/admin/provenance"


def test_adding_a_site_shows_progress_and_then_errors(admin_client, site):
    site.pages["/"] = page("Home", "Welcome.", "missing")
    screen = admin_client.post(f"{ADMIN}/import/add/", {"url": site.url, "kind": "official"}).url
    assert "<progress" in admin_client.get(screen).text
    drain(["fetch"])
    assert "1 new" in admin_client.get(screen).text
    assert "HTTP 404" in admin_client.get(screen).text


def test_an_upload_becomes_a_source(admin_client):
    assert "either a URL or a file" in admin_client.post(f"{ADMIN}/import/add/", {}).text
    file = SimpleUploadedFile("faq.csv", b"Question,Answer\nRefunds?,Within 30 days.")
    admin_client.post(f"{ADMIN}/import/add/", {"file": file, "kind": "internal"})
    drain(["fetch"])
    assert Source.objects.get(kind="internal").passages.get().text == "Within 30 days."


def upload(client, text, **values):
    values = {"file": SimpleUploadedFile("README.md", text), "kind": "official", **values}
    response = client.post(f"{ADMIN}/import/add/", values)
    drain(["fetch"])
    return response


def test_staff_say_whether_an_upload_of_the_same_name_replaces_the_first(admin_client):
    upload(admin_client, b"One.")
    assert "was uploaded before" in upload(admin_client, b"Two.").text
    upload(admin_client, b"Two.", replaces="another", product="Lamp")
    upload(admin_client, b"Uno.", replaces=Import.objects.order_by("pk")[0].pk)
    assert sorted(Passage.objects.values_list("text", "source__product")) == [("Two.", "Lamp"), ("Uno.", "")]


@pytest.mark.parametrize("text", [b"# A\n\nText.", b"# A\n\nText. {{ gone }}"])
def test_restoring_an_upload_brings_it_back(admin_client, text):
    upload(admin_client, text, kind="official")
    for action in ("withdraw_sources", "restore"):
        admin_client.post(f"{ADMIN}/source/", {"action": action, "_selected_action": Source.objects.get().pk})
    restored = Passage.objects.values_list("heading", "text", "source__kind", "capture__number").get()
    assert restored == ("A", "Text.", "official", 1)
    again = {"action": "restore", "_selected_action": Source.objects.get().pk}
    assert "Nothing changed" in admin_client.post(f"{ADMIN}/source/", again, follow=True).text


def test_staff_see_a_page_as_it_was_read_among_the_documents(admin_client):
    send(ConversationFactory(), "Hello")
    upload(admin_client, b"# A\n\n1. Type &lt;script&gt;.\n\nUp to {{ max }}.")
    assert admin_client.get(f"{ADMIN}/source/").context["cl"].result_count == 1
    screen = admin_client.get(f"{ADMIN}/source/{Source.objects.get(title='A').pk}/change/").text
    assert "<li>Type &lt;script&gt;.</li>" in screen
    assert "<code>{{ max }}</code>" in screen


def test_the_form_does_not_read_the_servers_environment(admin_client, site):
    assert (
        "Type the value itself"
        in admin_client.post(f"{ADMIN}/import/add/", {"url": site.url, "token": " env:HOME"}).text
    )


def test_a_capture_shows_what_changed_and_cannot_be_edited(admin_client):
    first = DocumentFactory(text="Same. Up to 200.")
    source = DocumentFactory(url=first.url, text="Same. Up to `<b>500`.")
    screen = f"{ADMIN}/capture/{source.current_id}/change/"
    assert "<del>Up to 200.</del>" in admin_client.get(screen).text
    assert "<ins>Up to `&lt;b&gt;500`.</ins>" in admin_client.get(screen).text
    assert admin_client.post(screen, {"text": "x"}).status_code == 403
    assert "Current capture (#2)" in admin_client.get(f"{ADMIN}/source/{source.pk}/change/").text


def test_withdrawing_needs_permission_and_is_logged(client, django_user_model):
    source = DocumentFactory()
    user = django_user_model.objects.create_user("staff", is_staff=True)
    client.force_login(user)
    for permission, withdrawn in (("view_source", 0), ("change_source", 1)):
        user.user_permissions.add(Permission.objects.get(codename=permission))
        client.post(f"{ADMIN}/source/", {"action": "withdraw_sources", "_selected_action": source.pk})
        assert LogEntry.objects.filter(user=user).count() == 1 - source.passages.count() == withdrawn
    assert client.get(f"{ADMIN}/import/add/").status_code == 403


def test_a_rule_added_in_the_admin_reclassifies(admin_client):
    DocumentFactory()
    admin_client.post(f"{ADMIN}/trustrule/add/", {"pattern": "*.Example.com", "kind": "official"})
    assert Source.objects.get().kind == "official"


@pytest.mark.parametrize("model", ["source", "capture"])
def test_lists_take_a_constant_number_of_queries(admin_client, model):
    counts = []
    for _ in range(3):
        DocumentFactory.create_batch(2)
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(f"{ADMIN}/{model}/").status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[2]
