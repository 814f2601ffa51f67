import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from provenance.models import Source
from provenance.runtime.jobs import Queue, drain
from tests.fakes.site import page
from tests.provenance.factories import DocumentFactory

pytestmark = pytest.mark.django_db
ADMIN = "/admin/provenance"


def test_adding_a_site_shows_progress_and_then_errors(admin_client, site):
    site.pages["/"] = page("Home", "Welcome.", "missing")
    screen = admin_client.post(f"{ADMIN}/import/add/", {"url": site.url}).url
    assert "<progress" in admin_client.get(screen).text
    drain([Queue.FETCH])
    assert "1 new" in admin_client.get(screen).text
    assert "HTTP 404" in admin_client.get(screen).text


def test_an_upload_becomes_a_source(admin_client):
    assert "either a URL or a file" in admin_client.post(f"{ADMIN}/import/add/", {}).text
    file = SimpleUploadedFile("faq.csv", b"Question,Answer\nRefunds?,Within 30 days.")
    admin_client.post(f"{ADMIN}/import/add/", {"file": file, "kind": "internal"})
    drain([Queue.FETCH])
    assert Source.objects.get(kind="internal").passages.get().text == "Within 30 days."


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
        assert LogEntry.objects.count() == 1 - source.passages.count() == withdrawn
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
