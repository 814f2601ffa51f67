import csv
import io
import json

import pytest
from django.contrib.auth.models import Group

from provenance.models import Source
from receipts.models import Purpose
from tests.delivery.desk.staff import admin_form, member, page_of, select, signed_in, words
from tests.receipts.teaching import add_faq
from tests.support import run

LOG = "/admin/admin/logentry/"


def downloaded(client, url):
    return b"".join(client.get(url).streaming_content).decode("utf-8-sig")


def test_the_log_says_who_changed_what_from_what_to_what(administrator):
    aoi, approver = member("Agent", username="aoi"), Group.objects.get(name="Approver")
    administrator.post(page_of(aoi), admin_form(administrator, aoi) | {"groups": approver.pk})
    billing = Purpose.objects.get(code="billing")
    administrator.post(page_of(billing), admin_form(administrator, billing) | {"max_age_days": 30})

    shown = words(administrator.get(LOG))
    assert "Roles Agent → Approver" in shown
    assert "Maximum age of a source, in days — → 30" in shown
    first = next(csv.DictReader(io.StringIO(downloaded(administrator, f"{LOG}export.csv"))))
    assert (first["user"], first["record"]) == ("administrator", "aoi")
    assert json.loads(first["changes"]) == [{"field": "Roles", "from": "Agent", "to": "Approver"}]
    assert json.loads(run("export", "log").splitlines()[-1])["action"] == "Exported the audit log."


def test_the_log_names_a_source_until_it_is_erased(administrator, pages):
    source = Source.objects.get(title="Refunds")
    administrator.post(
        "/admin/provenance/source/", {"action": "withdraw_sources", "_selected_action": source.pk}
    )
    form = {"question": "Money back?", "pages": source.pk, "purpose": Purpose.objects.first().pk}
    administrator.post("/admin/desk/savedquestion/add/", form | {"audience": "customer"})

    def found(query):
        return [row.text_content() for row in select(administrator.get(LOG, {"q": query}), "//tbody/tr")]

    assert ["Refunds" in row for row in found("refunds administrator")] == [True]
    assert ["Refunds" in row for row in found("money")] == [True]
    assert downloaded(administrator, f"{LOG}export.csv").count("Refunds") == 2
    assert '"Refunds"' in downloaded(administrator, f"{LOG}export.jsonl?q=refunds")
    run("erase", "--source", source.url)
    assert "Refunds" not in administrator.get(LOG).text + downloaded(administrator, f"{LOG}export.csv")


def test_deleting_an_faq_names_only_what_staff_know(administrator):
    page = administrator.get(f"/admin/receipts/faq/{add_faq('Pizza?', 'Basil.').pk}/delete/")
    assert [" ".join(each.text_content().split()) for each in select(page, "//*[@id='content']//li")] == [
        "FAQs: 1",
        "FAQ: Pizza?",
    ]


def test_signing_in_and_out_is_logged_with_the_address(client, admin_user, administrator):
    client.post("/admin/login/", {"username": "admin", "password": "password"}, REMOTE_ADDR="192.0.2.1")
    client.post("/admin/logout/")
    shown = words(administrator.get(LOG, {"events": "sign-ins"}))
    assert all(each in shown for each in ("Signed in.", "Signed out.", "admin (192.0.2.1)"))


@pytest.mark.parametrize("role", ["Auditor", "Approver"])
def test_receipts_download_as_they_are_filtered_for_those_who_audit(waiting, draft, role):
    client, url = signed_in(role), "/admin/receipts/receipt/export.jsonl?outcome=no_evidence"
    if role == "Auditor":
        assert json.loads(downloaded(client, url))["question"] == "Which pizza topping is best?"
    else:
        assert client.get(url).status_code == 403


def test_a_form_that_was_opened_before_a_colleagues_change_does_not_undo_it(administrator, admin_client):
    billing = Purpose.objects.get(code="billing")
    stale = admin_form(admin_client, billing) | {"label": "Money"}
    administrator.post(page_of(billing), admin_form(administrator, billing) | {"max_age_days": 30})

    refused = admin_client.post(page_of(billing), stale)
    assert "by administrator (Maximum age of a source, in days: — → 30)" in words(refused)
    assert Purpose.objects.filter(code="billing", max_age_days=30).exclude(label="Money").exists()
    assert admin_client.post(page_of(billing), admin_form(admin_client, refused)).status_code == 302
    assert Purpose.objects.get(code="billing").label == "Money"
