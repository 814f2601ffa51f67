"""Erasing an email address that was only typed, by its owner or by anyone else."""

import pytest
from django.core.management import CommandError, call_command

from delivery.desk.models import SavedQuestion
from delivery.models import Conversation, ErasedRequester, Note, Ticket
from provenance.models import Capture
from receipts.models import Faq, ModerationRule, Purpose, Receipt
from tests.delivery.at_the_desk import desk, edit
from tests.delivery.desk.staff import Form, act, select, signed_in, words
from tests.delivery.public.conftest import x  # noqa: F401
from tests.delivery.public.replying import reply, x_link
from tests.delivery.test_erasing_people import visit
from tests.delivery.test_erasure import places_holding
from tests.delivery.web.api.visitor import GROUPS
from tests.importing import import_page
from tests.receipts.asking import checked, decision, on_pages
from tests.support import run
from tests.tables import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)

ADDRESS = "aoi@example.com"
ERASE = f"/admin/erase/?author={ADDRESS}"
NAMING = [
    "Write to aoi@example.com.",
    "AOI@Example.COM",
    "It is aoi@example.com.Thanks",
    "連絡先はaoi@example.comです",
    "連絡先はＡｏｉ＠ｅｘａｍｐｌｅ．ｃｏｍです。",
    "aoi＠example.com",
    "Aoi <aoi@example.com>, please",
    "It is 'aoi@example.com'",
    "[mail](mailto:aoi@example.com)",
    r'{"error": "Unknown user:\naoi@example.com"}',
    "aoi\u200b@example.\u200bcom",
    "https://example.net/?q=%27aoi%40example.com%27",
    "Not xaoi@example.com but...aoi@example.com",
    "https://example.net/?email=aoi%40example.com",
    "https://example.net/?next=%2F%3Femail%3Daoi%40example%2Ecom%26a",
    "https://example.net/?body=%E5%AE%9B%E5%85%88aoi%40example.com",
    "https://example.net/?to=%5Baoi%40example.com%5D",
    "aoi＠example。com",
    "aoi@example.com。OK",
    r"aoi\@example.com",
    r"aoi\@example\.com",
]
NOT_NAMING = [
    "xaoi@example.com",
    "ｘａｏｉ＠ｅｘａｍｐｌｅ．ｃｏｍ",
    "mr.aoi@example.com",
    "team+aoi@example.com",
    "o'aoi@example.com",
    "o’aoi@example.com",
    "o%27aoi%40example.com",
    "éaoi@example.com",
    "%C3%A9aoi%40example.com",
    "aoi@example.com.au",
    "Aoi@Example.Com.Au",
    "aoi@example.com．ａｕ",
    "aoi@example.community",
    "aoi@example.com-mail.net",
    "aoi@example-com",
    "xaoi%40example.com",
    "team%2Baoi%40example.com",
    "aoi%40example.com%2Eau",
    r"mr\_aoi\@example.com",
    r"aoi\@example\.com\.au",
]


@pytest.fixture(autouse=True)
def _signing(settings, pages):
    settings.COUNTERFOIL_WIDGET_SECRET = "widget secret"


@pytest.fixture
def unmasked():
    """By default, receipts and tickets are stored with addresses masked."""
    rule = ModerationRule.objects.get(name="Email addresses")
    edit(rule, is_active=[])


def said(visitor, kind="user"):
    return [each["text"] for each in visitor.messages() if each["kind"] == kind]


def conversation_of(visitor):
    return Conversation.objects.get(pk=visitor.id)


def test_the_whole_address_is_found_in_any_case_and_width():
    visitors = {text: visit() for text in NAMING + NOT_NAMING}
    for text, visitor in visitors.items():
        visitor.send(text, ai_consent=False)

    run("erase", "--author", "ＡＯＩ＠example.com")

    assert [text for text, visitor in visitors.items() if said(visitor) == [text]] == NOT_NAMING


@pytest.mark.parametrize(
    ("address", "typed"),
    [
        ("o'neil@example.com", "o’neil@example.com"),
        ("aoi-k@example.com", "ａｏｉ−ｋ＠ｅｘａｍｐｌｅ．ｃｏｍ"),
        ("aoi-k@example.com", "ａｏｉーｋ＠ｅｘａｍｐｌｅ。ｃｏｍ"),
    ],
)
def test_it_is_found_with_the_punctuation_that_a_keyboard_puts_in(address, typed):
    visit().send(typed, ai_consent=False)

    run("erase", "--author", address)

    assert tables_holding(typed) == []


def test_a_typed_address_goes_and_the_preview_says_how_to_erase_the_rest(tmp_path):
    visitor = visit(asks=GROUPS)
    visitor.ask(f"I am Nightjar, at {ADDRESS}. Who can export?")
    run("vault", "export", tmp_path)

    listed = run("erase", "--author", ADDRESS, "--dry-run")
    assert (listed.count("source "), listed.count("names the address, and goes whole")) == (1, 1)
    assert f"erase it with --author {visitor.id}" in listed
    assert (ADDRESS in listed, bool(tables_holding(ADDRESS))) == (False, True)

    assert run("erase", "--author", ADDRESS).endswith("Erased as listed above.\n")
    assert places_holding(ADDRESS, tmp_path) + places_holding("Nightjar", tmp_path) == []
    assert GROUPS in said(visitor)
    with pytest.raises(CommandError, match="Nothing matches"):
        run("erase", "--author", ADDRESS)


@pytest.fixture
def colleague():
    visitor, agent = visit(id="u-8", name="Mr Plover", asks=GROUPS), signed_in("Agent")
    visitor.ask(f"My colleague {ADDRESS} cannot sign in")
    chat = conversation_of(visitor)
    act(agent, chat, "note", text="Plover called about ＡＯＩ＠example.com and xaoi@example.org.")
    act(agent, chat, "reply", text=f"I have written to {ADDRESS}.", answer="")
    act(agent, chat, "reply", text="Is there anything else?", answer="")
    return visitor


def assert_only_the_mentions_went(colleague):
    assert tables_holding(ADDRESS) == []
    assert Note.objects.get().text == "Plover called about [erased] and xaoi@example.org."
    assert (said(colleague)[0], said(colleague, "staff")[-1]) == (GROUPS, "Is there anything else?")
    assert "200 members" in said(colleague, "ai")[0]
    assert conversation_of(colleague).asker_name == "Mr Plover"


@pytest.mark.parametrize("who", [ADDRESS, "Ms Aoi"])
def test_their_own_conversation_goes_and_another_loses_only_the_mentions(colleague, who):
    own = visit(id=ADDRESS, name="Ms Aoi", asks=f"Is Nightjar Lane served? Tell {ADDRESS}")

    listed = run("erase", "--author", who)

    assert f"note {Note.objects.get().pk} names the address, and loses only that" in listed
    assert (f"--author {colleague.id}" in listed, f"--author {own.id}" in listed) == (True, False)
    assert tables_holding("Nightjar") == []
    assert_only_the_mentions_went(colleague)


@pytest.mark.parametrize(
    "who",
    [
        f"Ms Aoi <{ADDRESS}>",
        f"mailto:{ADDRESS}",
        f"<{ADDRESS}>",
        f"Sato, Aoi <{ADDRESS}>",
        f"ren@example.com <{ADDRESS}>",
        f"Aoi <mailto:{ADDRESS}>",
    ],
)
def test_the_address_may_be_given_as_a_mail_program_copies_it(colleague, who):
    run("erase", "--author", who)
    assert_only_the_mentions_went(colleague)


def test_a_channel_is_known_in_any_case_and_a_misspelt_one_erases_nothing(colleague):
    visit(id=ADDRESS, asks="Is Nightjar Lane served?")

    with pytest.raises(CommandError, match="Choose one of: web"):
        run("erase", "--author", ADDRESS, "--channel", "wbe")
    assert "My colleague" in said(colleague)[1]

    run("erase", "--author", ADDRESS, "--channel", "Web")
    assert tables_holding("Nightjar") == []


def test_a_visitor_is_found_by_the_code_that_the_desk_shows():
    visitor, other = visit(asks="Is Nightjar Lane served?"), visit(asks=GROUPS)

    run("erase", "--author", str(conversation_of(visitor)))

    assert (tables_holding("Nightjar"), said(other)) == ([], [GROUPS])


def test_someone_whose_waiting_question_goes_is_told_to_ask_again():
    visitor = visit()
    visitor.ask(f"Why is the invoice of {ADDRESS} late?")
    assert conversation_of(visitor).state == "waiting"

    run("erase", "--author", ADDRESS)

    assert "please ask again" in said(visitor, "system")[-1]


def test_an_faq_that_shows_the_address_is_named_though_nothing_else_matches(tmp_path, capsys):
    faq_with(tmp_path, "Who keeps the keys?", f"Ask {ADDRESS}.")

    with pytest.raises(CommandError, match="Nothing matches that can be erased"):
        call_command("erase", "--author", ADDRESS)

    assert f"faq {Faq.objects.get().pk} shows the address, and stays" in capsys.readouterr().out
    page = words(signed_in("Administrator").get(ERASE))
    assert ("Who keeps the keys?" in page, "Nothing matches" in page) == (True, False)


def faq_with(tmp_path, question, answer):
    (file := tmp_path / "faqs.csv").write_text(f"question,answer\n{question},{answer}\n")
    run("faq", "import", file)
    return Faq.objects.get()


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("place", ["question", "answer"])
def test_an_address_that_staff_took_out_of_an_faq_goes_from_its_history(tmp_path, place, is_deleted):
    clean = {"question": "Who keeps the keys?", "answer": "The caretaker keeps them."}
    faq = faq_with(tmp_path, **clean | {place: f"{clean[place]} Ask {ADDRESS}."})
    visit().ask(faq.question)
    run("vault", "export", tmp_path / "vault")
    if is_deleted:
        desk().post(f"/admin/receipts/faq/{faq.pk}/delete/", {"post": "yes"})
    else:
        edit(faq, **clean)

    act(signed_in("Administrator"), ERASE, "erase", understood="on")

    assert places_holding(ADDRESS, tmp_path / "vault") == []
    answer = visit().ask(clean["question"])
    assert (clean["answer"] in str(answer)) == (not is_deleted)


def test_an_faq_that_still_shows_the_address_keeps_its_history(tmp_path, colleague):
    faq = faq_with(tmp_path, "Who keeps the keys?", f"Ask {ADDRESS}.")
    edit(faq, answer=f"Write to {ADDRESS}.")

    run("erase", "--author", ADDRESS)

    assert [each.text for each in faq.record.captures.order_by("pk")] == [f"Ask {ADDRESS}.", faq.answer]


def test_an_address_that_a_visitor_only_left_leads_to_no_mentions(colleague):
    run("erase", "--author", visit(leaves=ADDRESS).id)
    assert f"My colleague {ADDRESS} cannot sign in" in said(colleague)


def test_the_desk_shows_why_each_goes_and_refuses_an_outdated_preview(colleague):
    administrator = signed_in("Administrator")
    page, outdated = administrator.get(ERASE), Form(administrator, ERASE, "erase")
    assert "Goes whole My colleague" in words(page)
    assert "Loses only the address Plover called" in words(page)
    (link,) = select(page, "//a[text()='Erase this person…']/@href")
    assert link.startswith(f"?author={colleague.id}&")

    question = {"question": f"Who is {ADDRESS}?", "purpose": Purpose.objects.first().pk}
    desk().post("/admin/desk/savedquestion/add/", question | {"audience": "customer"})
    assert outdated.send(understood="on").status_code == 409
    act(administrator, ERASE, "erase", understood="on")

    assert_only_the_mentions_went(colleague)
    assert SavedQuestion.objects.get().question == "Who is [erased]?"
    assert "Nothing matches." in words(administrator.get(ERASE))


def test_a_receipt_loses_a_question_or_a_supplied_draft_that_names_it(unmasked):
    decision(f"Can {ADDRESS} join a group?")
    checked(f"Dear {ADDRESS}, a group holds up to 200 members. [a]", ["a"])
    other = decision()["receipt"]["id"]

    assert run("erase", "--author", ADDRESS).count("names the address") == 2

    assert tables_holding(ADDRESS) == []
    assert str(Receipt.objects.get(erased_at=None).pk) == other


@pytest.mark.parametrize("written", [ADDRESS, "ａｏｉ＠ｅｘａｍｐｌｅ．ｃｏｍ", "aoi%40example.com"])
def test_a_receipt_goes_when_only_a_limitation_names_it(written):
    checked("A group holds up to 200 members. [a]", ["a"], limitations=[f"Nightjar:\n{written} differs."])
    assert tables_holding("Nightjar")

    run("erase", "--author", ADDRESS)

    assert tables_holding("Nightjar") + tables_holding(written) == []


def test_a_longer_address_in_the_evidence_does_not_spare_a_draft():
    on_pages(f"Write to {ADDRESS}. [a]", "Write to xaoi@example.com.")

    run("erase", "--author", ADDRESS)

    assert Receipt.objects.get().erased_at


@pytest.mark.parametrize(
    ("message", "quoting", "others"),
    [
        (ADDRESS, [f"Ask {ADDRESS}.", f"連絡先は{ADDRESS}です"], NOT_NAMING),
        (f"Ask {ADDRESS}.", [f"Ask {ADDRESS}. Thanks"], [f"Ask {ADDRESS}.au", f"Task {ADDRESS}."]),
        ("example.com", ["See example.com."], [ADDRESS, "aoi@mail.example.com"]),
        ("port plan", ["Yes.Port plan-B"], ["Support plan", "port planning", "port plan@example.com"]),
        ("請求書を再発行して", ["PDF請求書を再発行してOK", "その請求書を再発行してください"], []),
    ],
)
def test_a_quotation_is_not_found_inside_a_longer_word_or_address(message, quoting, others, tmp_path):
    visitor = visit()
    visitor.send(message, ai_consent=False)
    rows = (f"Who is number {number}?,{text}\n" for number, text in enumerate(quoting + others))
    (file := tmp_path / "faqs.csv").write_text("question,answer\n" + "".join(rows))
    run("faq", "import", file)
    assert Faq.objects.count() == len(quoting + others)

    run("erase", "--author", ADDRESS if ADDRESS in message else visitor.id)

    assert set(Faq.objects.values_list("answer", flat=True)) == set(others)


def test_a_ticket_that_was_stored_masked_stays(tmp_path):
    (file := tmp_path / "tickets.csv").write_text(f"Subject,Description\nAccess,Can {ADDRESS} sign in?\n")
    run("tickets", "import", file)

    with pytest.raises(CommandError, match="Nothing matches"):
        run("erase", "--author", ADDRESS)
    assert (tables_holding(ADDRESS), Ticket.objects.count()) == ([], 1)


def test_a_ticket_that_names_it_goes_and_its_requester_is_not_barred(unmasked, tmp_path):
    (file := tmp_path / "tickets.csv").write_text(
        "Requester email,Subject,Description\n"
        f"plover@example.org,Access,Why can {ADDRESS} not open the shared folder?\n"
        "plover@example.org,Fax,Is there a fax gateway?\n"
    )
    run("tickets", "import", file)
    assert tables_holding(ADDRESS)

    run("erase", "--author", ADDRESS)

    assert (tables_holding(ADDRESS), Ticket.objects.count(), ErasedRequester.objects.count()) == ([], 1, 0)


@pytest.mark.parametrize("shown", ["support@example.com", "ｓｕｐｐｏｒｔ＠ｅｘａｍｐｌｅ．ｃｏｍ"])
def test_a_page_that_shows_the_address_stays_with_the_answers_that_quote_it(shown, x):  # noqa: F811
    text = f"To report abuse, write to {shown}."
    import_page(url="https://docs.example.com/abuse", title="Report abuse", text=text)
    visitor = visit(asks="How do I report abuse?")
    answer = conversation_of(visitor).attempts.get(kind="ai")
    assert text in answer.text
    # A follow-up makes us read the thread again, with our own post in it.
    question = x.add_post("@example_bot How do I report abuse?")
    ours = reply(x_link(question), "--purpose=product_spec", account="x", text=None)["remote_id"]
    reply(x_link(x.add_post("Thanks", parent=ours)), account="x")
    assert "write to" in Capture.objects.get(source__native_id=ours).text

    with pytest.raises(CommandError, match="Nothing matches"):
        run("erase", "--author", "support@example.com")
