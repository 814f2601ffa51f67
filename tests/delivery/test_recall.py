from importlib import import_module

import pytest
from django.apps import apps

from delivery.ledger import corrections
from delivery.ledger.states import Overtaken
from provenance.errors import Refused
from provenance.models import Capture, Source
from receipts.models import ConflictRecord, EvidenceRecord, Recall, Receipt
from tests.delivery.at_the_desk import approve, correct, needing_correction, say_it_still_holds, withdraw
from tests.delivery.chatting import GROUP_SIZE, ask, call, last
from tests.delivery.factories import ConversationFactory, StaffFactory
from tests.delivery.public.conftest import qiita  # noqa: F401
from tests.delivery.public.replying import queued
from tests.importing import file_of, import_page, import_rows
from tests.receipts.ruling import rule_on
from tests.support import run, trust

URL = "https://docs.example.com/handbook"
HANDBOOK = """\
## Groups

A group holds up to 200 members.

## Uploads

Upload quota in megabytes: 20

## Support

Support is open on weekdays.
"""


def publish(text):
    return import_page(url=URL, title="Handbook", text=text)


def take_the_page_down():
    """The export that held it now holds another page."""
    import_rows(file_of(URL), [{"url": f"{URL}-moved", "text": "This page has moved."}])


@pytest.fixture
def answers(trusted):
    publish(HANDBOOK)
    answered = {}
    for name, question in {"groups": GROUP_SIZE, "uploads": "What is the upload quota?"}.items():
        chat = ConversationFactory()
        ask(chat, question)
        answered[name] = last(chat).attempt
        assert answered[name].kind == "ai"
    return answered


def shown_receipt(attempt):
    chat = attempt.conversation
    return call(chat, "get", f"/api/v1/receipts/{attempt.receipt_id}/", None).json()


def test_editing_a_cited_sentence_recalls_exactly_the_answers_that_cited_it(answers):
    publish(HANDBOOK.replace("200", "50"))
    assert needing_correction() == [answers["groups"]]
    assert Recall.objects.get().new_text == "A group holds up to 50 members."
    shown = shown_receipt(answers["groups"])
    assert shown["recalled"]
    assert (shown["evidence"][0]["status"], shown["evidence"][0]["excerpt"]) == (
        "changed",
        "A group holds up to 200 members.",
    )


@pytest.mark.parametrize("value", ["200", "20 a day"])
def test_an_excerpt_that_has_only_grown_has_changed(answers, value):
    publish(HANDBOOK.replace(": 20", f": {value}"))
    assert needing_correction() == [answers["uploads"]]


def test_an_edit_elsewhere_on_the_page_recalls_nothing(answers):
    publish("Welcome.\n\n" + HANDBOOK.replace("weekdays", "Sundays"))
    assert needing_correction() == []


@pytest.mark.parametrize(
    "remove", [lambda: withdraw(publish(HANDBOOK)), lambda: trust("docs.example.com", "community")]
)
def test_a_withdrawn_or_demoted_source_recalls_all_that_cited_it(answers, remove):
    remove()
    assert set(needing_correction()) == set(answers.values())
    assert answers["groups"].receipt.evidence.get(cited=True).status == "withdrawn"


def test_a_queued_reply_is_held(answers, qiita):  # noqa: F811
    waiting = queued(qiita.account, qiita.add_item()["url"], text=None)
    publish(HANDBOOK.replace("200", "50"))
    waiting.refresh_from_db()
    assert (waiting.state, waiting.reason) == ("held", "evidence_changed")


def test_a_correction_is_sent_once_and_linked_to_the_first_answer(answers):
    publish(HANDBOOK.replace("200", "50"))
    wrong = answers["groups"]
    correct(wrong, "The limit is now 50.")
    with pytest.raises(Overtaken):  # two presses at once can both get past the page's own check
        corrections.send_correction(wrong, "It is 50 now.", by=StaffFactory())
    correction = last(wrong.conversation)
    assert (correction.text, correction.attempt.corrects) == ("The limit is now 50.", wrong)
    assert needing_correction() == []


def test_staff_can_decide_that_no_correction_is_needed(answers):
    publish(HANDBOOK.replace("holds", "takes"))
    say_it_still_holds(answers["groups"])
    assert needing_correction() == []


def is_warned(attempt):
    return shown_receipt(attempt)["recalled"]


def says_now(attempt):
    return Recall.objects.get(evidence__receipt__attempts=attempt).new_text


def test_a_page_that_changes_twice_is_judged_as_it_stands(answers):
    publish(HANDBOOK.replace("200", "50"))
    publish(HANDBOOK.replace("200", "70"))
    assert says_now(answers["groups"]) == "A group holds up to 70 members."


def test_still_holds_lifts_the_warning_until_the_passage_changes_again(answers):
    answer, reworded = answers["groups"], HANDBOOK.replace("holds", "takes")
    publish(reworded)
    say_it_still_holds(answer)
    assert not is_warned(answer)
    publish(reworded.replace("weekdays", "Sundays").replace("200", "**200**"))
    assert (needing_correction(), is_warned(answer)) == ([], False)
    publish(reworded.replace("200", "50"))
    assert (needing_correction(), is_warned(answer)) == ([answer], True)


@pytest.mark.parametrize(
    "upset",
    [take_the_page_down, lambda: publish(HANDBOOK.replace("200", "50"))],
)
def test_the_warning_clears_when_the_page_is_back_as_it_was(answers, upset):
    upset()
    assert is_warned(answers["groups"])
    publish(HANDBOOK)
    assert (needing_correction(), is_warned(answers["groups"])) == ([], False)
    assert answers["groups"].receipt.evidence.get(cited=True).status == "current"


@pytest.mark.parametrize("figure", ["70", "200"])
def test_a_correction_is_recalled_in_its_turn(answers, figure):
    publish(HANDBOOK.replace("200", "50"))
    correction = correct(answers["groups"], "The limit is 50.")
    assert correction.receipt.evidence.get().excerpt == "A group holds up to 50 members."
    publish(HANDBOOK.replace("200", figure))
    assert (needing_correction(), is_warned(correction)) == ([correction], True)
    assert is_warned(answers["groups"]) == (figure != "200")
    correction.refresh_from_db()
    correct(correction, f"The limit is {figure}.")
    assert needing_correction() == []


def test_an_answer_that_was_taken_back_comes_up_again_when_its_page_returns(answers):
    take_the_page_down()
    correct(answers["groups"], "There are no groups any more.")
    publish(HANDBOOK)
    assert needing_correction() == [answers["groups"]]


@pytest.mark.parametrize(
    ("sentence", "is_recalled"),
    [
        ("A [group](https://docs.example.com/groups) holds up to **200** members.", False),
        ("- A `group` holds up to\n200 members\\.", False),
        ("A group holds up to ２００ members.", False),
        ("~~A group holds up to 200 members.~~", True),
        ("A [group](https://docs.example.com/groups) holds up to **2000** members.", True),
    ],
)
def test_formatting_alone_recalls_nothing(answers, sentence, is_recalled):
    publish(HANDBOOK.replace("A group holds up to 200 members.", sentence))
    assert bool(needing_correction()) == is_recalled


def held_draft():
    ask(chat := ConversationFactory(), GROUP_SIZE, "billing")
    return chat.attempts.get(state="held")


def test_a_better_reading_of_the_same_original_recalls_nothing(answers):
    cited = answers["groups"].receipt.evidence.get(cited=True)
    draft = held_draft()
    worse = "Note A group holds up to 200 members. Copy"
    Capture.objects.update(extracted=HANDBOOK.replace(cited.excerpt, worse))
    EvidenceRecord.objects.filter(excerpt=cited.excerpt).update(excerpt=worse)
    Source.objects.update(fingerprint="an older reader's")
    publish(HANDBOOK)
    approve(draft)
    assert draft.state == "verified"
    publish(HANDBOOK.replace("weekdays", "Sundays"))
    assert needing_correction() == []
    publish(HANDBOOK.replace("200", "50"))
    assert needing_correction() == [answers["groups"], draft]


@pytest.mark.parametrize(
    ("edited", "is_clean"),
    [("A group holds up to 50 members. [E1]", True), ("Hello! A group holds up to 200 members. [E1]", False)],
)
def test_a_held_draft_edited_to_the_new_figure_arrives_clean(trusted, edited, is_clean):
    publish(HANDBOOK)
    ask(chat := ConversationFactory(), GROUP_SIZE, "billing")
    publish(HANDBOOK.replace("200", "50"))
    draft = chat.attempts.get(state="held")
    approve(draft, edited)
    assert (draft.state, is_warned(draft), needing_correction() == []) == ("verified", not is_clean, is_clean)
    publish(HANDBOOK.replace("200", "70"))
    assert needing_correction() == [draft]


def test_a_reversed_ruling_recalls_the_answers_given_under_it(trusted):
    publish(HANDBOOK)
    import_page(url=f"{URL}-2", title="Groups", text="A group holds up to 500 members.")
    ask(ConversationFactory(), GROUP_SIZE)
    conflict = ConflictRecord.objects.get()
    rule_on(conflict, "first")
    ask(chat := ConversationFactory(), GROUP_SIZE)
    answer = last(chat).attempt
    assert conflict.first_claim["value"] in answer.text
    draft = held_draft()

    rule_on(conflict, "second")
    assert (needing_correction(), is_warned(answer)) == ([answer], True)
    approve(draft)
    assert (draft.state, draft.reason) == ("held", "evidence_changed")
    rule_on(conflict, "first")
    assert (needing_correction(), is_warned(answer)) == ([], False)

    rule_on(conflict, "second")
    correction = correct(answer, "The other page is right.")
    assert correction.receipt.evidence.get().excerpt == conflict.second.excerpt


def test_an_overruled_answer_keeps_its_warning_when_other_sections_are_edited(answers):
    other = "## Groups\n\nA group holds up to 500 members.\n\n## Exports\n\nExports take a day."
    import_page(url=f"{URL}-2", title="Groups", text=other)
    ask(ConversationFactory(), GROUP_SIZE)
    conflict, answer = ConflictRecord.objects.get(), answers["groups"]
    rule_on(conflict, "first" if "500" in conflict.first.excerpt else "second")
    assert is_warned(answer)

    import_page(url=f"{URL}-2", title="Groups", text=other.replace("a day", "an hour"))
    publish(HANDBOOK.replace("weekdays", "Sundays"))

    assert (needing_correction(), is_warned(answer)) == ([answer], True)
    correction = correct(answer, "It is 500.")
    assert not EvidenceRecord.objects.filter(receipt=correction.receipt, excerpt__contains="200")


@pytest.mark.parametrize("is_erased_first", [True, False])
def test_no_correction_is_asked_for_or_sent_to_an_erased_asker(answers, is_erased_first):
    answer = answers["groups"]
    acts = [
        lambda: run("erase", "--author", answer.conversation_id),
        lambda: publish(HANDBOOK.replace("200", "50")),
    ]
    for act in acts if is_erased_first else reversed(acts):
        act()
    assert (needing_correction(), Recall.objects.exists()) == ([], not is_erased_first)
    with pytest.raises(Refused, match="erased"):
        corrections.send_correction(answer, "The limit is now 50.", by=StaffFactory())


def test_an_upgrade_lifts_the_warnings_that_staff_had_dismissed(answers):
    publish(HANDBOOK.replace("holds", "takes").replace(": 20", ": 30"))
    say_it_still_holds(answers["groups"])
    Receipt.objects.update(recalled_at=Recall.objects.earliest("created_at").created_at)
    import_module("delivery.migrations.0004_lifted_warnings").lift_warnings(apps, None)
    assert [is_warned(answer) for answer in answers.values()] == [False, True]


LIMIT = "A group holds up to 200 members."
EXCEPTION = "This does not apply to annual plans."


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("## Groups", "## Groups on Pro", "Groups on Pro"),
        ("## Groups", "## Groups\n\nSee below.\n\n### Trials", "Trials"),
        (LIMIT, f"{LIMIT} {EXCEPTION}", EXCEPTION),
        (LIMIT, f"{LIMIT}\n\n{EXCEPTION}", EXCEPTION),
        (LIMIT, f"{EXCEPTION}\n\n{LIMIT}", EXCEPTION),
        (LIMIT, f"{LIMIT}\n\n年間プランには適用されません。", "年間プラン"),
    ],
)
def test_a_new_heading_or_text_beside_the_excerpt_recalls_until_it_is_undone(answers, old, new, shown):
    publish(HANDBOOK.replace(old, new))
    assert needing_correction() == [answers["groups"]]
    assert shown in says_now(answers["groups"])
    publish(HANDBOOK)
    assert (needing_correction(), is_warned(answers["groups"])) == ([], False)


def test_a_correction_rests_on_the_new_heading_and_the_exception(answers):
    edited = HANDBOOK.replace("## Groups", "## Teams").replace(LIMIT, f"{LIMIT}\n\n{EXCEPTION}")
    publish(edited)
    correction = correct(answers["groups"], "Not on annual plans.")
    cited = correction.receipt.evidence.get()
    assert (cited.heading.endswith("Teams"), cited.excerpt) == (True, f"{LIMIT}\n\n{EXCEPTION}")
    publish(edited.replace("weekdays", "Sundays"))
    assert needing_correction() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Groups", "## **Groups** {#groups}"),
        ("## Groups", "## 2. Groups"),
        ("## Groups", "## Setup\n\n```sh\nls\n\n# Install\n```\n\n## Groups"),
        ("## Uploads", "## Guests\n\nGuests are free.\n\n## Uploads"),
        ("## Support", "## Help"),
    ],
)
def test_other_headings_and_the_look_of_its_own_recall_nothing(answers, old, new):
    publish(HANDBOOK.replace(old, new))
    assert needing_correction() == []


@pytest.mark.parametrize(("renamed", "is_recalled"), [("Free plan", True), ("Trial", False)])
def test_the_same_words_under_another_heading_are_another_statement(trusted, renamed, is_recalled):
    plans = "## Trial\n\nEach account has 10 GB.\n\n## Free plan\n\nEach account has 10 GB.\n"
    publish(plans)
    ask(chat := ConversationFactory(), "How many GB does each account have on the Free plan?")
    assert "Free plan" in last(chat).text
    publish(plans.replace(renamed, "Pro plan"))
    assert ["Pro plan" in says_now(each) for each in needing_correction()] == [True] * is_recalled
