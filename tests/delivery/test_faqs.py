from dataclasses import replace
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from provenance.runtime.jobs import CHORES
from provenance.search.searcher import IndexSearcher
from receipts.models import Faq, Purpose, Receipt, Wording
from tests.delivery import at_the_desk
from tests.delivery.at_the_desk import add_synonyms
from tests.delivery.chatting import ask, last
from tests.delivery.desk.staff import member, page_of
from tests.delivery.factories import ConversationFactory
from tests.importing import import_page
from tests.provenance.search.conftest import embeddings_server  # noqa: F401
from tests.receipts.asking import codes, decision
from tests.receipts.teaching import add_faq
from tests.support import run
from tests.tables import tables_holding

LIMITS = "https://docs.example.com/limits"
QUESTION = "Can I transfer ownership of a workspace on the Pro plan?"
ANSWER = "Yes. Open Settings and choose a new owner."


def sign_in(client, role):
    client.force_login(member(role))


@pytest.fixture
def save_faq(client, pages):
    sign_in(client, "Approver")

    def save(url=None, **changes):
        form = {
            "question": f"{QUESTION}\r\nワークスペースの所有者を変更できますか？",
            "answer": ANSWER,
            "audience": "customer",
            "purposes": [Purpose.objects.get(code="product_spec").pk],
            "sources": [pages[LIMITS].pk],
            "review_on": timezone.localdate() + timedelta(days=9),
        }
        return client.post(url or reverse("admin:receipts_faq_add"), form | changes)

    return save


@pytest.fixture
def embed_wordings(tmp_path):
    """`faq import` ends by embedding the wordings of every FAQ. This table's only row is a draft."""
    (table := tmp_path / "faq.csv").write_text("Question,Answer,Status\nWhy?,Because.,draft\n")
    return lambda: run("faq", "import", table)


def answers(question=QUESTION, **fields):
    return [item["kind"] for item in decision(question, **fields)["receipt"]["evidence"]] == ["faq"]


def test_a_staff_reply_is_not_evidence_until_an_approver_makes_it_an_faq(client, save_faq):
    chat = ConversationFactory()
    ask(chat, f"{QUESTION} I am aoi@example.org")
    at_the_desk.reply(chat, ANSWER)
    reply = last(chat).attempt
    assert codes(decision(QUESTION)) == ["no_evidence"]

    url = reverse("admin:receipts_faq_add", query={"reply": reply.pk})
    offered = client.get(url).context["adminform"].form.initial
    assert (offered["question"], offered["answer"]) == (f"{QUESTION} I am •••", ANSWER)
    assert "Reword the text" in save_faq(url, question=offered["question"]).text
    save_faq(url)

    result = decision(QUESTION)
    assert (result["action"], result["receipt"]["evidence"][0]["kind"]) == ("publish_ai_draft", "faq")
    assert "choose a new owner" in result["text"]


@pytest.mark.parametrize(
    ("name", "said", "offered"),
    [
        ("Aoi Sato", "Hi Aoi,\nYes, Aoi. Choose a new owner.", "Hi •••,\nYes, •••. Choose a new owner."),
        ("", "Hello Ren,\nChoose a new owner, Ren.", "Hello •••,\nChoose a new owner, •••."),
        ("佐藤 葵", "佐藤様\n葵さんの設定から変更できます。", "•••様\n•••さんの設定から変更できます。"),
        ("Aoi Sato", *["Hi, not yet.\nSorry, you can't. It comes in May."] * 2),
        ("佐藤 葵", *["有料プランのお客様、または管理者のみ変更できます。"] * 2),
    ],
)
def test_an_faq_from_a_reply_is_offered_without_the_askers_name(client, pages, name, said, offered):
    chat = ConversationFactory(asker_name=name)
    ask(chat, QUESTION)
    at_the_desk.reply(chat, said)
    sign_in(client, "Approver")

    form = client.get(reverse("admin:receipts_faq_add", query={"reply": last(chat).attempt.pk}))

    assert form.context["adminform"].form.initial["answer"] == offered


def outcome(question, title=QUESTION):
    result = decision(question)
    if [item["kind"] for item in result["receipt"]["evidence"]] == ["faq"]:
        return "sent"
    return "offered" if title in [each["title"] for each in result["related"]] else None


NEAR_MISSES = [
    "Can I transfer ownership of a workspace on the Free plan?",
    "can i transfer ownership of a group on the pro plan",
    "Why can't I transfer ownership of a workspace on the Pro plan?",
    "Who can transfer ownership of a workspace on the Pro plan?",
    "Can I transfer ownership of a workspace from the Pro plan?",
    "Can I transfer ownership of 2 workspaces on the Pro plan?",
    "I am a guest. Can I transfer ownership of a workspace on the Pro plan?",
    "ワークスペースの所有者を削除できますか？",
    "ワークスペースの所有者を変更できません",
    "ワークスペースの所有者をいつ変更できますか？",
]


def test_by_words_the_same_wording_is_sent_and_a_close_one_is_offered(save_faq):
    save_faq()
    expected = {
        "Hello, can i transfer ownership of a workspace on the PRO plan. Thanks!": "sent",
        "こんにちは。ワークスペースの所有者を変更できますか": "sent",
        "pro plan: transferring workspace ownership": "offered",
        "ワークスペースの所有者の変更方法を教えてください": "offered",
        "Where is the office?": None,
    }
    assert {question: outcome(question) for question in expected} == expected
    assert "sent" not in map(outcome, NEAR_MISSES)


@pytest.mark.slow
def test_by_meaning_a_rewording_is_found_and_no_near_miss_is_sent(save_faq, meaning, embed_wordings):
    save_faq()
    embed_wordings()
    expected = {
        "Is it possible to transfer the ownership of our workspaces in the Pro plan?": "sent",
        "ワークスペースの所有者は変更可能ですか": "sent",
        "We're on Pro. Could somebody else become the owner of our workspace?": "offered",
        "ワークスペースのオーナーを別の人に譲りたい": "offered",
        "how do I hand our team's account to a new boss": "offered",
        "tell me a joke": None,
        "冗談を言って": None,
        "Where is the office?": None,
    }
    assert {question: outcome(question) for question in expected} == expected
    assert "sent" not in map(outcome, NEAR_MISSES)


def test_the_team_s_synonyms_make_the_same_wording(save_faq):
    save_faq()
    add_synonyms("workspace, team space")
    assert outcome(QUESTION.replace("workspace", "Team Space")) == "sent"


def test_a_page_is_not_sent_in_place_of_an_faq_that_is_very_near(save_faq):
    question = "How many members can a group hold?"
    assert decision(question)["kind"] == "answer"
    save_faq(question="A group can hold how many members?", answer="Up to 250 since May.")
    assert [each["title"] for each in decision(question)["related"]][:2] == [
        "A group can hold how many members?",
        "Limits",
    ]


class UnsureSearcher:
    def search(self, question, *, kinds, limit):
        hits = IndexSearcher().search("nightjar", kinds=kinds, limit=limit)
        return [replace(hit, relevance=0.1) for hit in sorted(hits, key=lambda hit: hit.title)]


WORDS = [f"{start}{end}" for start in ("bor", "kel", "mun", "tav", "zid") for end in ("ak", "om", "ix", "up")]


@pytest.mark.parametrize(
    ("titles", "shared", "offered"),
    [("abc", (6, 5), "abX"), ("abc", (10, 8), "Xab"), ("a", (6, 5), "aXY"), ("", (6, 5), "XY")],
)
def test_weak_faqs_take_only_the_last_place_from_pages(trusted, settings, titles, shared, offered):
    """Of the question's twenty words, an FAQ with half is likely, and one with fewer is weak."""
    settings.COUNTERFOIL_SEARCHER = f"{__name__}.UnsureSearcher"
    for title in titles:
        import_page(url=f"{LIMITS}/{title}", title=title, text=f"A nightjar has the number {ord(title)}.")
    for name, count in zip("XY", shared, strict=True):
        others = [f"{word}{name.lower()}q" for word in WORDS[count:]]
        add_faq(" ".join([*WORDS[:count], *others]), name)
    related = decision(" ".join(WORDS))["related"]
    assert "".join(each["title"] if each["url"] else each["excerpt"] for each in related) == offered


TRIAL = "Is there a free trial?"


@pytest.mark.parametrize("by_meaning", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_in_a_chat_a_short_question_gets_its_own_faq_and_not_the_last(
    save_faq, embed_wordings, request, by_meaning
):
    if by_meaning:
        request.getfixturevalue("meaning")
    faqs = {TRIAL: "Yes, for 14 days.", "What does it cost?": "Nine euros.", "料金は？": "月額900円です。"}
    for question, answer in faqs.items():
        save_faq(question=question, answer=answer)
    embed_wordings()

    chat = ConversationFactory()
    for question in [*faqs, TRIAL]:
        ask(chat, question)
        assert faqs[question] in last(chat).text

    for question in ("Any discounts?", "Can I do it?", "And invoices?"):
        result = decision(question, conversation=[{"role": "user", "text": TRIAL}])
        assert TRIAL not in [each["title"] for each in (*result["receipt"]["evidence"], *result["related"])]


def test_a_follow_up_is_offered_the_faq_that_it_turns_to_once(save_faq):
    for plan in ("Starter", "Pro"):
        save_faq(question=f"How much does the {plan} plan cost?", answer=f"{plan} is on the price list.")
    result = decision(
        "And Pro?", conversation=[{"role": "user", "text": "How much does the Starter plan cost?"}]
    )
    assert [each["title"] for each in result["related"] if not each["url"]] == [
        "How much does the Pro plan cost?"
    ]


def test_a_forum_post_does_not_hide_a_likely_faq(save_faq):
    save_faq()
    import_page(
        url="https://blog.example.net/a",
        title="Transfer workspace ownership",
        text="To transfer workspace ownership, ask.",
    )
    assert outcome("How do I transfer workspace ownership?") == "offered"


def test_a_wording_that_asks_two_things_is_not_taken_apart(save_faq):
    save_faq(question=(both := "What is a workspace owner, and how do I transfer ownership?"))
    assert answers(both)


def test_a_server_embeds_each_wording_once_and_sees_no_address(save_faq, embed_wordings, embeddings_server):  # noqa: F811
    save_faq()
    embed_wordings()
    embeddings_server.requests.clear()
    embed_wordings()

    assert outcome(f"{QUESTION} Write to aoi@example.org") == "offered"
    assert any("•••" in text for text in embeddings_server.texts)
    assert not [text for text in embeddings_server.texts if "aoi@" in text or "所有者" in text]


def test_faqs_of_an_earlier_version_are_indexed_by_migrate(save_faq):
    save_faq()
    Wording.objects.all().delete()
    run("migrate")
    assert answers()


def test_a_wording_that_was_added_later_is_erased_with_its_asker(save_faq):
    save_faq()
    ask(chat := ConversationFactory(), "Could Aoi Tanaka take over the workspace?")
    save_faq(page_of(Faq.objects.get()), question=f"{QUESTION}\nCould Aoi Tanaka take over the workspace?")
    run("erase", "--message", chat.messages.first().pk)
    assert (tables_holding("Tanaka"), answers()) == ([], True)


def test_it_keeps_to_its_audience_and_purposes(save_faq):
    save_faq(audience="internal")
    assert answers(audience="internal")
    assert not answers()
    assert not answers(audience="internal", purpose="security")


def test_it_is_suspended_when_its_source_changes_until_it_is_approved_again(save_faq):
    save_faq()
    import_page(url=LIMITS, title="Limits", text="Everything is different.")
    assert (answers(), Faq.objects.get().suspended_because) == (False, "source_changed")
    save_faq(reverse("admin:receipts_faq_change", args=[Faq.objects.get().pk]))
    assert answers()


def test_it_stops_answering_when_its_review_date_passes(save_faq):
    save_faq()
    Faq.objects.update(review_on=timezone.localdate() - timedelta(days=1))
    assert not answers()
    CHORES["suspend_overdue_faqs"]()
    assert Faq.objects.get().suspended_because == "review_due"


def test_a_changed_answer_recalls_those_that_quoted_the_old_one(save_faq):
    save_faq()
    decision(QUESTION)
    save_faq(reverse("admin:receipts_faq_change", args=[Faq.objects.get().pk]), answer="No.")
    assert Receipt.objects.get().recalled_at


@pytest.mark.parametrize(
    ("role", "allowed"), [("Agent", False), ("Auditor", False), ("Approver", True), ("Administrator", True)]
)
def test_only_an_approver_can_make_one(client, save_faq, role, allowed):
    sign_in(client, role)
    assert (save_faq().status_code, Faq.objects.exists()) == (302 if allowed else 403, allowed)


def test_it_is_erased_with_a_source_that_it_rests_on(save_faq):
    save_faq()
    run("erase", "--source", LIMITS)
    assert tables_holding("choose a new owner") == []
