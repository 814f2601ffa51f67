"""AI replies: what the drafter reads, and the checker that is kept apart from it."""

import pytest

from delivery.channels.testing.server import Response
from delivery.models import Attempt
from provenance.models import Capture
from provenance.runtime.jobs import JOBS, drain
from tests.delivery.public.replying import TEXT, finished, ledger, outcome, reply, started, x_link
from tests.fakes import x as x_fake
from tests.fakes.llm import FakeModel, chosen, completion, data_in, drafted, judged, read_as
from tests.support import run


@pytest.fixture
def checker(settings):
    with FakeModel() as fake:
        settings.COUNTERFOIL_CHECKER_URL = f"{fake.url}/v1"
        yield fake


def answered(service, url, purpose="", before_check=lambda: None):
    """As two Celery workers would do it."""
    attempt = started(service.account, url, None, purpose)
    JOBS["draft_public_reply"](attempt.pk)
    before_check()
    JOBS["check_public_reply"](attempt.pk)
    return finished(attempt)


def test_the_checker_reads_the_thread_and_all_that_will_be_posted(qiita, article, pages, model, checker):
    model.reply = drafted(f"{TEXT} [E1]", limitations=["The sources do not mention guests."])
    assert reply(article["url"], text=None)["state"] == "verified"
    assert (
        "[E1] Official source: Limits https://docs.example.com/limits"
        in qiita.our_comments(article["id"])[0]["body"]
    )
    [request] = checker.calls("check")
    assert [each["text"] for each in data_in(request)["draft"]] == [
        TEXT,
        "The sources do not mention guests.",
    ]
    assert article["body"] in checker.everything_seen
    assert "check" not in model.jobs


def test_by_default_the_drafters_server_checks_in_the_checkers_job(qiita, article, pages, model):
    seen = []
    attempt = answered(qiita, article["url"], before_check=lambda: seen.extend(model.jobs))
    assert (attempt.state, seen, model.jobs[3:]) == ("verified", ["read", "choose", "draft"], ["check"])


def test_a_checker_that_crashes_holds_the_reply(qiita, article, pages, monkeypatch):
    monkeypatch.setattr("delivery.public.check_job.check_draft", None)
    assert outcome(reply(article["url"], text=None)) == ("held", "checker_failed")


def test_with_a_broker_the_check_queue_does_it(qiita, article, pages, settings):
    settings.CELERY_BROKER_URL = "memory://"
    started(qiita.account, article["url"], text=None)
    drain(["draft", "send"])
    assert ledger()[0]["state"] == "preparing"
    drain(["check", "send"])
    assert ledger()[0]["state"] == "verified"


def test_the_article_is_on_the_receipt_under_its_own_kind_and_is_not_quoted_back(qiita, pages):
    article = qiita.add_item(
        "# Notes\n\nI moved our team over. It went well.\n\nHow many members can a group hold?"
    )
    attempt = answered(qiita, article["url"])
    evidence = [(each.kind, each.url, each.cited) for each in attempt.receipt.evidence.all()]
    assert evidence == [
        ("official", "https://docs.example.com/limits", True),
        ("community", article["url"], False),
    ]
    assert (attempt.state, attempt.text) == ("verified", f"{TEXT} [E1]")


@pytest.mark.parametrize(
    ("purpose", "reason"), [("", "official_source_required"), ("implementation_experience", "no_evidence")]
)
def test_an_article_that_no_source_answers_is_held(qiita, pages, purpose, reason):
    article = qiita.add_item("Is the moon made of cheese?", "The moon")
    assert outcome(answered(qiita, article["url"], purpose)) == ("held", reason)


def test_the_accounts_purpose_applies(qiita, article, pages):
    run("account", "set", "qiita", "--purpose", "billing")
    attempt = answered(qiita, article["url"])
    assert (attempt.receipt.purpose, outcome(attempt)) == ("billing", ("held", "review_required"))


def test_the_drafter_reads_each_record_with_its_use_and_no_draft_or_opted_out_post(x, pages, model):
    run("account", "opt-out", "x", x_fake.BYSTANDER)
    root = x.add_post(parent=x.add_post("Leave me out of this", x_fake.BYSTANDER))
    assert reply(x_link(root), account="x", text="unpublished " * 30)["state"] == "held"
    attempt = answered(
        x, x_link(x.add_post("Yes", parent=x.add_post("Do you mean a group?", x_fake.US, root)))
    )
    data = data_in(model.calls("draft")[0])
    assert [turn["use"].split(":")[0] for turn in data["conversation"]] == [
        "the asker's words",
        "our own published reply",
        "the asker's words",
    ]
    assert [each["url"] for each in data["evidence"]] == ["https://docs.example.com/limits"]
    assert "unpublished" not in model.everything_seen
    assert "Leave me out" not in model.everything_seen
    assert attempt.state == "verified"
    assert attempt.post["text"].startswith("[AI] ")
    assert "up to 200 members" in attempt.post["text"]


@pytest.mark.parametrize(
    ("opinion", "reason"),
    [
        (judged([TEXT], objection="It misreads them."), "checker_objected"),
        (completion("Looks fine to me!"), "checker_failed"),
        (Response("", 500), "checker_failed"),
    ],
)
def test_anything_but_the_checkers_approval_holds(qiita, article, pages, checker, opinion, reason):
    checker.check = opinion
    assert outcome(answered(qiita, article["url"])) == ("held", reason)


def test_no_model_can_release_what_code_holds(qiita, article, pages, model, checker):
    model.reply = drafted("A group holds up to 900 members. [E1]")
    assert outcome(answered(qiita, article["url"])) == ("held", "unsupported_claim")


def test_the_checker_verifies_the_stored_originals(qiita, article, pages):
    qiita.add_comment(article["id"], "Me too")

    def tamper():
        Capture.objects.filter(author="ren").update(text="Altered")

    assert outcome(answered(qiita, article["url"], before_check=tamper)) == ("held", "capture_altered")


def test_staff_text_needs_no_receipt_and_reaches_no_model(qiita, article, model, checker):
    attempt = Attempt.objects.get(pk=reply(article["url"])["id"])
    assert (attempt.state, attempt.kind, attempt.receipt) == ("verified", "staff", None)
    assert model.requests == checker.requests == []


def test_the_checker_has_request_fields_of_its_own(qiita, article, pages, model, checker, settings):
    settings.COUNTERFOIL_LLM_TOKEN_FIELD = "max_completion_tokens"
    settings.COUNTERFOIL_LLM_EXTRA_BODY = {"reasoning_effort": "low"}
    assert answered(qiita, article["url"]).state == "verified"
    common = {"model", "stream", "messages", "response_format"}
    assert model.requests[-1].json.keys() - common == {"max_completion_tokens", "reasoning_effort"}
    assert checker.requests[0].json.keys() - common == {"max_tokens"}


def test_a_public_reply_never_asks_back(qiita, article, pages, model):
    model.read, model.choose = read_as("group members", "export"), chosen("P1", "P2", ambiguous=True)
    attempt = answered(qiita, article["url"])
    assert (attempt.state, attempt.receipt.clarification) == ("verified", None)
