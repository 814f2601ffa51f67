import re

import pytest

from delivery.channels.testing.faults import Fault
from delivery.models import Account, Attempt
from provenance.runtime.jobs import drain
from tests.delivery.desk.staff import act, inbox, page_of, select, words
from tests.fakes.qiita import TOKEN
from tests.fakes.zenn import PATH, US

TEXT = "A group holds up to 200 members."


def start(client, service, url, text=TEXT):
    page = act(client, "/admin/reply/", "start", account=service.account.pk, url=url, text=text)
    drain()
    return page


def test_staffs_own_text_waits_for_review_and_is_posted_once(agent, approver, qiita):
    Account.objects.update(mode="review")
    article = qiita.add_item()
    start(agent, qiita, article["url"])
    attempt = Attempt.objects.get()
    assert [url for url, _ in inbox(approver, "draft")] == [page_of(attempt)]
    assert "How many members can a group hold?" in words(approver.get(page_of(attempt)))

    act(approver, attempt, "approve")
    drain()
    again = start(agent, qiita, article["url"], text="A second try.")

    assert (qiita.stored_count, Attempt.objects.get().state) == (1, "verified")
    assert "already has a reply" in words(again)
    assert words(again, "//textarea") == "A second try."


def test_a_bad_link_is_refused_and_loses_nothing(agent, qiita):
    page = start(agent, qiita, "not a link")
    assert page.status_code == 400
    assert (select(page, "//input[@name='url']/@value"), words(page, "//textarea")) == (["not a link"], TEXT)


def test_check_now_settles_a_post_that_arrived_late(agent, qiita):
    qiita.fail_next(Fault.STORED_LATE)
    article = qiita.add_item()
    start(agent, qiita, article["url"])
    attempt = Attempt.objects.get()
    assert [url for url, _ in inbox(agent, "unknown")] == [page_of(attempt)]

    page = act(agent, attempt, "check")
    assert "does not prove" in words(page)
    assert attempt.target_url in select(page, "//a/@href")
    qiita.store_late_posts()
    assert "Found" in words(act(agent, attempt, "check"))
    assert (qiita.post_calls, inbox(agent)) == (1, [])


def test_found_it_here_verifies_only_our_own_matching_post(agent, qiita):
    qiita.fail_next(Fault.STORED_LATE)
    article = qiita.add_item()
    start(agent, qiita, article["url"])
    attempt = Attempt.objects.get()
    act(agent, attempt, "found", text=qiita.add_comment(article["id"], TEXT)["id"])
    assert Attempt.objects.get().state == "unknown"
    qiita.store_late_posts()
    act(agent, attempt, "found", text=qiita.our_comments(article["id"])[0]["id"])
    assert Attempt.objects.get().state == "verified"


def test_confirming_not_posted_records_who_checked_what(approver, qiita):
    qiita.fail_next(Fault.NOT_STORED)
    start(approver, qiita, qiita.add_item()["url"])
    attempt = Attempt.objects.get()
    assert act(approver, attempt, "not_posted", why="").status_code == 400
    act(approver, attempt, "not_posted", why="Read every comment.")
    step = attempt.history.last()
    assert (step.to_state, step.actor, step.detail) == ("failed", "approver", "Read every comment.")


def test_the_stop_switch_holds_a_reply_until_it_is_prepared_again(approver, administrator, qiita):
    accounts = {"_selected_action": qiita.account.pk}
    approver.post("/admin/delivery/account/", {"action": "stop", **accounts})
    start(approver, qiita, qiita.add_item()["url"])
    assert (Attempt.objects.get().reason, qiita.post_calls) == ("account_stopped", 0)

    administrator.post("/admin/delivery/account/", {"action": "resume", **accounts})
    act(approver, Attempt.objects.get(), "prepare_again", text="Up to 200.")
    drain()
    assert Attempt.objects.values_list("state", "text").get() == ("verified", "Up to 200.")


def test_no_page_shows_an_accounts_options(administrator, qiita):
    Account.objects.update(options={"token": TOKEN}, last_error=f"401 for {TOKEN}")
    for url in ("/admin/delivery/account/", page_of(qiita.account), "/admin/reply/"):
        page = administrator.get(url)
        assert "qiita" in words(page)
        assert TOKEN not in page.text


def test_on_zenn_a_person_takes_the_text_posts_it_and_it_is_read_back(approver, zenn):
    Account.objects.update(mode="review")
    start(approver, zenn, f"https://zenn.dev{PATH}")
    attempt = Attempt.objects.get()
    assert not select(approver.get(page_of(attempt)), "//*[@id='to-post']")

    text = words(act(approver, attempt, "hand_over"), "//*[@id='to-post']")
    assert (text, Attempt.objects.get().state) == (TEXT, "unknown")

    zenn.add_comment(text, US)
    act(approver, attempt, "check")
    assert Attempt.objects.get().state == "verified"


def handed_over(approver, zenn):
    Account.objects.update(mode="review")
    start(approver, zenn, f"https://zenn.dev{PATH}")
    act(approver, Attempt.objects.get(), "hand_over")
    return Attempt.objects.get()


def test_a_reworded_comment_is_not_said_to_match(approver, zenn):
    attempt = handed_over(approver, zenn)
    comment = zenn.add_comment("Groups can be quite large.", US)
    assert "with another text" in words(act(approver, attempt, "check"), "//*[@class='messagelist']")

    page = act(approver, attempt, "found", text=f"https://zenn.dev/link/comments/{comment['slug']}")

    assert Attempt.objects.values_list("state", "reason").get() == ("verified", "vouched_for")
    assert "The text differs" in words(page, "//li[@class='warning']")
    assert "text and id" not in words(page)


@pytest.mark.parametrize("doubt", ["unreadable", "reworded"])
def test_an_absence_that_no_read_confirms_is_recorded_only_as_a_persons_word(approver, zenn, doubt):
    attempt = handed_over(approver, zenn)
    zenn.reads_fail = doubt == "unreadable"
    if doubt == "reworded":
        zenn.add_comment("Groups can be quite large.", US)

    refused = act(approver, attempt, "not_posted", why="Looked.")
    assert (refused.status_code, Attempt.objects.get().state) == (400, "unknown")
    assert select(refused, "//input[@name='on_my_word']")

    page = act(approver, attempt, "not_posted", why="Looked.", on_my_word="on")
    assert Attempt.objects.get().state == "failed"
    assert "on your word alone" in words(page, "//li[@class='warning']")
    assert not select(page, "//li[@class='success']")


def test_a_zenn_deliverys_history_is_in_japanese_for_those_who_read_it(approver, zenn):
    Account.objects.update(mode="review")
    start(approver, zenn, f"https://zenn.dev{PATH}")
    act(approver, attempt := Attempt.objects.get(), "hand_over", page_checked="on")
    drain()
    act(approver, attempt, "check")
    page = approver.get(page_of(attempt), headers={"Accept-Language": "ja"})
    lines = [each.text_content() for each in select(page, "//ol[@class='history']//p")]
    assert len(lines) > 3
    assert not re.findall(r"[A-Za-z]+ [a-z]+ [a-z]+", " ".join(lines))
