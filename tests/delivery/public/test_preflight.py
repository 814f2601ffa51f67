"""What holds a public reply, whoever wrote or approved it."""

import pytest

from delivery.channels.testing.faults import Fault
from delivery.models import Attempt
from provenance.models import Capture
from tests.delivery import at_the_desk
from tests.delivery.public.replying import (
    TEXT,
    approved,
    finished,
    ledger,
    outcome,
    queued,
    reply,
    x_link,
)
from tests.fakes import zenn as zenn_fake
from tests.fakes.qiita import AUTHOR, READER, TOKEN, US
from tests.importing import import_page
from tests.support import erase_source, run

ZENN_LINK = f"https://zenn.dev{zenn_fake.PATH}"


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda qiita, item: qiita.add_comment(item["id"], "Answered by hand", US), "already_replied"),
        (lambda qiita, item: item.update(body="Never mind, solved."), "original_changed"),
        (lambda qiita, item: qiita.items.clear(), "original_gone"),
        (lambda qiita, item: item.pop("user"), "unconfirmed"),
        (lambda qiita, item: item.update(comments_count=1), "could_not_check"),
        (lambda qiita, item: qiita.users.update({TOKEN: READER}), "identity_changed"),
        (
            lambda qiita, item: qiita.add_comment(item["id"], "@example_bot 返信不要です。", AUTHOR),
            "opted_out",
        ),
        (lambda qiita, item: run("account", "opt-out", "qiita", "@Aoi"), "opted_out"),
        (lambda qiita, item: run("account", "stop", "qiita"), "account_stopped"),
        (lambda qiita, item: Capture.objects.update(text="Altered"), "capture_altered"),
    ],
)
def test_what_happens_while_a_reply_is_queued_holds_it(qiita, article, meanwhile, reason):
    attempt = queued(qiita.account, article["url"])
    meanwhile(qiita, article)
    assert outcome(finished(attempt)) == ("held", reason)
    assert outcome(approved(attempt.pk)) == ("held", reason)
    assert qiita.post_calls == 0


@pytest.mark.parametrize(("failing_page", "reason"), [(None, "already_replied"), (2, "could_not_check")])
def test_our_comment_on_the_second_page_is_never_taken_for_absent(qiita, article, failing_page, reason):
    qiita.failing_page = failing_page
    for number in range(110, 0, -1):
        qiita.add_comment(article["id"], f"No. {number}", US if number == 105 else READER)
    assert outcome(reply(article["url"])) == ("held", reason)
    assert qiita.post_calls == 0


def test_the_thread_is_captured_with_its_authors_and_says_where_it_was_cut(qiita, article):
    texts = ["First", *["More"] * 48, "NUL \x00", "x" * 200_001]
    comments = [qiita.add_comment(article["id"], text) for text in texts]
    attempt = Attempt.objects.get(pk=reply(f"https://qiita.com/impostor/items/{article['id']}")["id"])
    assert (attempt.original.author, attempt.original.author_id) == ("aoi", "7")
    assert attempt.original.method
    assert attempt.original.confirmation
    thread = [
        (each.source.native_id, each.source.parent_native_id, each.truncated)
        for each in attempt.thread.order_by("pk")
    ]
    assert thread == [(each["id"], article["id"], each is comments[-1]) for each in comments[1:]]
    assert "latest 50 of 51" in attempt.history.get(reason="observed").detail


def test_review_mode_sends_only_after_approval(qiita, article):
    run("account", "set", "qiita", "--mode", "review")
    attempt = reply(article["url"])
    assert (outcome(attempt), qiita.post_calls) == (("held", "review_required"), 0)
    assert approved(attempt["id"]).state == "verified"


def test_a_held_reply_can_be_prepared_again(qiita, article, monkeypatch):
    with monkeypatch.context() as without_token:
        without_token.delenv("QIITA_TOKEN")
        held = reply(article["url"])
    assert "QIITA_TOKEN" in held["detail"]
    assert reply(article["url"]) == held
    again = reply(article["url"], "--again", text=None)
    assert (again["id"], again["state"]) == (held["id"], "verified")
    assert qiita.our_comments(article["id"])[0]["body"] == f"{TEXT}\n"


def test_the_daily_cap_counts_what_may_have_been_sent(qiita):
    run("account", "set", "qiita", "--daily-cap", "2")
    qiita.fail_next(Fault.NOT_STORED)
    reasons = [reply(qiita.add_item()["url"])["reason"] for _ in range(3)]
    assert reasons == ["no_clear_reply", "read_back", "daily_cap"]


def test_a_second_account_of_the_same_user_does_not_double_a_late_post(qiita, article):
    qiita.fail_next(Fault.STORED_LATE)
    reply(article["url"])
    run(
        "account",
        "add",
        "twin",
        "--channel=qiita",
        f"--base-url={qiita.url}",
        "--mode=auto",
        f"--set=token={TOKEN}",
    )
    assert outcome(reply(article["url"], account="twin")) == ("held", "already_replied")


@pytest.mark.parametrize(("text", "state"), [("It is 700 now.", "verified"), ("It is 500 now.", "held")])
def test_only_a_correction_with_new_words_may_follow_our_comment(qiita, article, pages, text, state):
    def correct_after_a_change(answer, size, text):
        import_page(url="https://docs.example.com/limits", title="Limits", text=TEXT.replace("200", size))
        return finished(at_the_desk.correct(answer, text))

    answer = Attempt.objects.get(pk=reply(article["url"], text=None)["id"])
    first = correct_after_a_change(answer, "500", "It is 500 now.")
    assert first.state == "verified"
    assert correct_after_a_change(first, "700", text).state == state


def test_an_erased_target_gets_no_reply(qiita, article):
    qiita.fail_next(Fault.REFUSED)
    erase_source(Attempt.objects.get(pk=reply(article["url"])["id"]).original.source)
    assert outcome(reply(article["url"])) == ("held", "erased")


def test_140_kana_are_sent_and_141_are_held_uncut(x):
    assert reply(x_link(x.add_post()), account="x", text="あ" * 140)["state"] == "verified"
    held = reply(x_link(x.add_post()), account="x", text="あ" * 141)
    assert outcome(held) == ("held", "too_long")
    assert (Attempt.objects.get(pk=held["id"]).text, x.post_calls) == ("あ" * 141, 1)


def test_x_replies_need_a_mention_and_the_whole_thread(x):
    root = x.add_post("Nobody is mentioned here")
    assert outcome(reply(x_link(root), account="x")) == ("held", "not_mentioned")
    child = x.add_post(parent=root)
    del x.posts[root]
    assert outcome(reply(x_link(child), account="x")) == ("held", "parent_missing")


def test_an_edited_post_is_the_same_target(x):
    post = x.add_post()
    x.fail_next(Fault.STORED_LATE)
    first = reply(x_link(post), account="x")
    assert reply(x_link(x.edit(post, "@example_bot Edited")), account="x") == first
    assert x.post_calls == 1


def test_zenn_text_is_unknown_once_handed_over_and_verified_by_reading(zenn):
    attempt = reply(ZENN_LINK, account="zenn")
    assert (outcome(attempt), attempt["text"]) == (("unknown", "handed_over"), TEXT)
    assert "0 verified, 1 still unknown" in run("reconcile")
    comment = zenn.add_comment(attempt["text"], zenn_fake.US)
    run("reconcile")
    assert (ledger()[0]["state"], ledger()[0]["remote_id"]) == ("verified", comment["slug"])
    assert {request.method for request in zenn.requests} == {"GET"}


def test_where_zenn_lists_no_comments_a_person_looks_before_the_text_is_handed_over(zenn):
    zenn.add_comment("質問です。")
    zenn.comments_at = "nowhere"
    attempt = Attempt.objects.get(pk=reply(ZENN_LINK, account="zenn")["id"])
    at_the_desk.decide(attempt, "hand_over")
    again = reply(ZENN_LINK, account="zenn")
    assert (outcome(again), "text" in again) == (("held", "could_not_check"), False)
    at_the_desk.decide(attempt, "hand_over", checked_page="on")
    assert (attempt.state, reply(ZENN_LINK, account="zenn")["text"]) == ("unknown", TEXT)
    assert attempt.history.get(reason="page_checked").actor == "desk"
