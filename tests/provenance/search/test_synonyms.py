import pytest
from django.urls import reverse

from provenance.kinds import Kind
from provenance.models import Source, Synonyms
from provenance.search.synonyms import other_names
from tests.delivery.at_the_desk import add_synonyms, withdraw
from tests.delivery.desk.staff import page_of, signed_in
from tests.importing import import_page
from tests.provenance.search.pages import add_page
from tests.support import run
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db
WELCOME = "https://docs.example.com/welcome"


@pytest.mark.parametrize(
    ("text", "question", "names"),
    [
        ("We cover pay, paid time off (PTO) and more.", "how much pto?", {"pto": ["paid time off"]}),
        ("We cover paid time off (PTO).", "Is Paid Time-Off kept?", {"Paid Time-Off": ["PTO"]}),
        ("Use **SSO** (single sign-on) here.", "single sign on?", {"single sign on": ["SSO"]}),
        ("Turn on two-factor authentication (2FA).", "Lost 2fa", {"2fa": ["two-factor authentication"]}),
        ("Our service level agreements (SLAs) say so.", "An SLA?", {"SLA": ["service level agreements"]}),
        ("管理者は二要素認証（2FA）を使えます。", "２ＦＡの設定は？", {"２ＦＡ": ["二要素認証"]}),
        ("管理者は2FA（二要素認証）を使えます。", "二要素認証の設定は？", {"二要素認証": ["2FA"]}),
        ("Ask information technology (IT).", "Who runs IT?", {"IT": ["information technology"]}),
        ("Ask information technology (IT).", "Who runs it?", {}),
        ("We cover paid time off (PTO).", "Is crypto or a laptop paid?", {}),
        ("The price per seat (USD) and 最大容量（GB）", "USD or GB?", {}),
    ],
)
def test_a_page_defines_an_abbreviation_in_both_directions(text, question, names, django_assert_num_queries):
    add_page("Welcome", text)
    with django_assert_num_queries(1):
        assert other_names(question) == names


def test_an_internal_page_defines_nothing_for_customers():
    add_page("Plans", "The reduction in force (RIF) is in May.", kind=Kind.INTERNAL)
    assert other_names("What is RIF?") == {}
    assert other_names("What is RIF?", set(Kind)) == {"RIF": ["reduction in force"]}


@pytest.mark.parametrize("how", ["changed", "withdrawn", "erased"])
def test_an_abbreviation_goes_with_its_page(trusted, how):
    import_page(url=WELCOME, title="Welcome", text="We cover paid time off (PTO).")
    assert other_names("PTO?")
    if how == "changed":
        import_page(url=WELCOME, title="Welcome", text="We cover pay.")
    elif how == "withdrawn":
        withdraw(Source.objects.get())
    else:
        run("erase", "--source", WELCOME)
    assert other_names("PTO?") == {}
    assert "provenance_othername" not in tables_holding("paid time off")


def test_the_team_s_synonyms_match_whole_words_and_phrases():
    add_synonyms("workspace, Team Space、京都")
    assert other_names("Can I merge TEAM  spaces?") == {"TEAM  spaces": ["workspace", "京都"]}
    assert other_names("京都で使えますか") == {"京都": ["Team Space", "workspace"]}
    assert other_names("My team has no space in 東京都 or subworkspace") == {}


def test_an_approver_edits_them_in_the_desk():
    client, add = signed_in("Approver"), reverse("admin:provenance_synonyms_add")
    assert "Give 2 to 20 different" in client.post(add, {"names": "seat, Seat, ?"}).text
    client.post(add, {"names": "seat\r\nlicence"})
    assert "in the list already" in client.post(add, {"names": "Seat, licence"}).text
    client.post(page_of(group := Synonyms.objects.get()), {"names": "seat, user"})
    assert other_names("A seat or a licence?") == {"seat": ["user"]}
    client.post(reverse("admin:provenance_synonyms_delete", args=[group.pk]), {"post": "yes"})
    assert other_names("A seat?") == {}
    assert signed_in("Agent").post(add, {"names": "a, b"}).status_code == 403
