import pytest
from django.db import connection

from provenance.kinds import Kind, visible_kinds
from provenance.models import IndexEntry, Passage, Source
from provenance.search.searcher import IndexSearcher
from tests.delivery.at_the_desk import withdraw
from tests.provenance.search.pages import add_page, add_pages, relevant
from tests.support import sha256

pytestmark = pytest.mark.django_db

GROUPS = "A group holds up to 200 members. Guests do not count."


@pytest.fixture
def two_pages():
    add_page("Limits", GROUPS)
    add_page("Signing in", "SSO with SAML is available on the Pro plan. Passwords can be reset by email.")


def titles(question, **options):
    return [hit.title for hit in relevant(question, **options)]


def add_filler(count):
    topics = ["group chat", "member list", "plan upgrade", "large screen", "email digest", "order history"]
    add_page("Manual", *(f"Screen {n} shows the {topics[n % 6]} in layout v{n}." for n in range(count)))


def test_a_japanese_word_is_found_inside_a_sentence():
    add_page("解約", "解約後の返金には対応していません")
    add_page("ログイン", "SSOログインに対応しています。")

    assert titles("返金", threshold=0.6) == ["解約"]


def test_width_does_not_count_and_the_original_is_kept():
    source = add_page("認証", "SSOログインに対応しています。")
    add_page("解約", "解約後の返金には対応していません")

    (hit,) = relevant("ＳＳＯ ﾛｸﾞｲﾝ", threshold=0.6)

    assert hit.text == source.current.text == "SSOログインに対応しています。"
    assert source.current.sha256 == sha256("SSOログインに対応しています。")


@pytest.mark.parametrize(
    "question",
    [
        "How large can a group be?",
        "Hello! Sorry to bother you, could you please tell me how many members a group can have? Thanks!",
        "group members",
        "We run a bakery in Leeds and are comparing several vendors. How large can a group be? Thanks!",
    ],
)
def test_two_pages_are_enough_to_find_the_answer(two_pages, question):
    assert titles(question) == ["Limits"]


@pytest.mark.parametrize(
    "question",
    ["What is the maximum number of people in a group?", "how big can groups get", "gruop member limit"],
)
def test_other_words_find_it_by_meaning(two_pages, meaning, question):
    meaning()

    assert titles(question) == ["Limits"]


def test_a_page_behind_thousands_that_the_asker_may_not_see_is_found():
    add_page(
        "Tickets",
        *(f"Ticket {n}: how many members can a group hold?" for n in range(3100)),
        kind=Kind.INTERNAL,
    )
    add_pages("Ticket", [f"How many members can group {n} hold?" for n in range(160)], Kind.INTERNAL)
    add_page("Limits", GROUPS)

    assert titles("How many members can a group hold?", kinds=visible_kinds("customer")) == ["Limits"]


def test_the_last_of_thousands_of_like_passages_is_found():
    add_page("FAQ", *(f"To reset the password of a branch, call desk {n}." for n in range(3100)))
    add_page("FAQ", "To reset the password of a branch kiosk, hold its button.")

    assert relevant("How do I reset the password of a branch kiosk?")[0].text.endswith("its button.")


def test_polite_japanese_does_not_hide_the_question():
    add_page("解約", "解約後の返金には対応していません。")
    add_page("ログイン", "SSOログインに対応しています。")

    question = (
        "いつもお世話になっております。返金について教えていただけますでしょうか。よろしくお願いします。"
    )

    assert titles(question) == ["解約"]


@pytest.mark.parametrize(
    "question",
    [
        "What is the best pizza topping?",
        "Can I order a pizza for my group?",
        "おすすめのピザを教えて",
        "Is it?",
        "I am baking a pizza for twelve friends tonight. How large can it be?",
        '" OR * NEAR( ) AND %s \\ {',
    ],
)
def test_an_off_topic_question_finds_nothing_relevant(two_pages, question):
    assert titles(question) == []


def test_the_gate_holds_among_thousands_of_passages(two_pages):
    add_filler(2400)

    assert titles("How many members can a group hold?") == ["Limits"]
    assert titles("Can I order a pizza for my group?") == []


def test_a_question_of_only_common_words_still_finds_its_passage():
    add_page("Manual", *(f"{word} note {n}." for word in ("Invoice", "Currency") for n in range(700)))
    add_page("Billing", "An invoice uses the currency of the account.")

    assert IndexSearcher().search("invoice currency", kinds=set(Kind), limit=8)[0].title == "Billing"


def test_a_page_in_the_asker_s_language_comes_first():
    add_page("SSO", "SSO is available.")
    add_page("ログイン", "SSOは管理画面から設定します。")

    assert titles("SSOは使えますか？")[0] == "ログイン"
    assert titles("Can I use SSO?")[0] == "SSO"


def test_a_follow_up_is_read_with_its_question():
    add_page("Free plan", "On the Free plan a group holds up to 20 members.")
    add_page("Pro plan", "On the Pro plan a group holds up to 200 members.")

    assert titles("How large can a group be? On the Pro plan")[0] == "Pro plan"


@pytest.mark.parametrize(("many", "one"), [(Kind.COMMUNITY, Kind.OFFICIAL), (Kind.OFFICIAL, Kind.COMMUNITY)])
def test_one_kind_of_source_does_not_crowd_out_another(many, one):
    add_pages(
        "How many members can a group hold?", [f"Our group holds {n} members." for n in range(60)], many
    )
    add_page("Limits", GROUPS, kind=one)

    assert {hit.kind for hit in relevant("How many members can a group hold?")} == {many, one}


def test_a_second_page_that_disagrees_is_relevant_too(two_pages):
    add_page("Release notes", "We improved search. Each group is limited to 500 members.")

    assert set(titles("How many members can a group have?", threshold=0.6)) == {"Limits", "Release notes"}


def test_a_heading_that_asks_the_question_is_enough(two_pages):
    add_filler(300)
    add_page("Can I pause my workspace?", "Yes, for up to three months.")

    assert titles("Can I pause my workspace?", threshold=0.6) == ["Can I pause my workspace?"]


def test_a_source_that_becomes_internal_is_hidden_from_customers_at_once(two_pages):
    Source.objects.filter(title="Limits").update(kind=Kind.INTERNAL)

    assert IndexSearcher().search("group members", kinds=visible_kinds("customer"), limit=8) == []
    assert titles("group members", kinds=visible_kinds("internal")) == ["Limits"]


def test_a_hit_links_to_its_section(two_pages):
    Passage.objects.update(fragment="groups")

    assert relevant("group members")[0].url == "https://docs.example.com/0#groups"


def test_removal_leaves_no_word_in_the_index(two_pages):
    source = add_page("Zanzibar", "The zanzibar codeword.")

    withdraw(source)

    assert IndexSearcher().search("zanzibar", kinds=set(Kind), limit=8) == []
    assert Passage.objects.count() == IndexEntry.objects.count() == 2
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if "fts" in table or "indexentry" in table:
                cursor.execute(f"SELECT * FROM {table}")
                assert "zanzibar" not in repr(cursor.fetchall())


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("word", ["apricot", "bilberry"])
def test_the_index_follows_a_flush_of_the_tables(word):
    add_page(word, f"About {word}.")

    assert [hit.title for hit in IndexSearcher().search("apricot bilberry", kinds=set(Kind), limit=8)] == [
        word
    ]
