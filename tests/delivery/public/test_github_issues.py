from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from delivery.models import Account, Attempt
from provenance.models import Capture
from provenance.runtime.jobs import CHORES, drain
from tests.delivery.public.replying import approved, ledger, outcome, reply
from tests.fakes.github import RENAMED, TOKEN, FakeGitHub, now
from tests.support import run

FORM = "<!-- Can admins export history? -->\n### What happened?\n\nHow many members can a group hold?"


@pytest.fixture
def github(pages, settings):
    settings.CELERY_BROKER_URL = "memory://"  # so that the check runs in this process
    with FakeGitHub() as fake:
        options = ["--set", f"token={TOKEN}", "--set", "repositories=Acme/App"]
        run("account", "add", "github", "--channel", "github", "--base-url", fake.url, *options)
        yield fake


def poll():
    Account.objects.update(due_at=timezone.now())
    drain()
    return [row["target"] for row in ledger()]


@pytest.mark.parametrize("issue", [{}, {"title": "Question", "body": FORM}])
def test_a_new_issue_waits_for_review_and_gets_one_answer(github, issue):
    link = github.add_issue(**issue)["html_url"]
    assert poll() == poll() == ["github:acme/app#1"]
    assert (outcome(ledger()[0]), github.post_calls) == (("held", "review_required"), 0)
    assert approved(ledger()[0]["id"]).state == "verified"
    assert reply(link, account="github")["id"] == ledger()[0]["id"]
    [comment] = github.our_comments(1)
    for part in ("AI answer", "200 members", "Official source"):
        assert part in comment["body"]


def test_polling_leaves_alone_what_is_no_new_question(github):
    github.add_issue(pull_request={})
    github.add_issue(author_association="MEMBER")
    github.add_issue(user={"id": 9, "login": "helper[bot]", "type": "Bot"})
    github.add_issue(created_at="2020-01-01T00:00:00Z")
    github.add_issue(locked=True)
    assert poll() == []


def test_with_a_label_an_issue_is_answered_once_it_has_it(github):
    run("account", "set", "github", "--set", "label=question")
    issue = github.add_issue()
    assert poll() == []
    issue |= {"labels": [{"name": "question"}], "updated_at": now()}
    assert poll() == ["github:acme/app#1"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda issues: issues[1].update(title="Never mind"), "original_changed"),
        (dict.clear, "original_gone"),
    ],
)
def test_an_edit_or_a_deletion_holds_the_approved_reply(github, change, reason):
    github.add_issue(body="On the Pro plan.")
    poll()
    change(github.issues)
    assert outcome(approved(Attempt.objects.get().pk)) == ("held", reason)


def test_deleted_text_is_erased_but_not_because_the_token_lost_its_access(github):
    def stored():
        Capture.objects.update(last_seen_at=timezone.now() - timedelta(hours=13))
        CHORES["erase_deleted_posts"]()
        return set(
            Capture.objects.filter(source__channel="github", erased_at=None).values_list("title", flat=True)
        )

    for title in ("Kept", "Deleted"):
        github.add_issue(title)
    github.add_comment(1, "Regrettable")
    poll()
    del github.issues[2], github.comments[1][0]
    github.is_visible = False
    assert stored() == {"Kept", "Deleted", ""}
    with pytest.raises(CommandError, match="cannot see acme/app"):
        run("account", "check", "github")
    github.is_visible = True
    assert stored() == {"Kept"}


def test_a_renamed_or_hidden_repository_holds_up_no_other(github):
    run("account", "set", "github", "--set", f"repositories={RENAMED},acme/app,acme/hidden")
    github.add_issue()
    assert poll() == ["github:acme/app#1"]
    account = Account.objects.get(name="github")
    assert [name in account.last_error for name in (RENAMED, "acme/app", "acme/hidden")] == [
        True,
        False,
        True,
    ]
    poll()
    assert Account.objects.get(name="github").cursor[RENAMED] == account.cursor[RENAMED]
    with pytest.raises(CommandError, match=f"(?s){RENAMED} has moved.*cannot see acme/hidden"):
        run("account", "check", "github")


def test_after_a_rate_limit_no_further_repository_is_asked(github):
    run("account", "set", "github", "--set", "repositories=acme/app,acme/other")
    respond = github.respond
    github.respond = lambda request: github.rate_limited() if "/repos/" in request.path else respond(request)
    poll()
    assert [each.path for each in github.requests if "/repos/" in each.path] == ["/repos/acme/app/issues"]


def test_staff_whose_membership_is_private_are_known_by_their_access_or_by_the_list(github):
    run("account", "set", "github", "--set", "staff_users=@Mei")
    github.roles = {"ren": "write", "sora": "triage"}
    for number, login in enumerate(["ren", "sora", "mei", "aoi"]):
        github.add_issue(user={"id": number + 1, "login": login}, author_association="CONTRIBUTOR")
    assert poll() == ["github:acme/app#4"]


def test_an_issue_that_cannot_be_read_keeps_no_other_from_being_erased(github):
    for title in ("Unreadable", "Deleted"):
        github.add_issue(title)
    poll()
    del github.issues[2]
    github.failing_page, long_ago = 1, timezone.now() - timedelta(hours=13)
    Capture.objects.update(last_seen_at=long_ago)
    CHORES["erase_deleted_posts"]()
    kept = Capture.objects.get(source__channel="github", erased_at=None)
    assert (kept.title, kept.last_seen_at) == ("Unreadable", long_ago)
