import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry

from tests.delivery.chatting import GROUP_SIZE, ask, last
from tests.delivery.desk.staff import Form, act, asked, inbox, page_of, select, words
from tests.fakes.llm import drafted
from tests.importing import import_page

pytestmark = pytest.mark.slow


def tables_holding(text):
    return [
        model.__name__ for model in apps.get_models() if text in str(list(model._base_manager.values_list()))
    ]


def test_a_recall_shows_old_and_new_text_and_takes_one_correction(approver, administrator, recalled):
    page = approver.get("/admin/recalls/")
    assert (words(page, "//*[@class='was']//mark"), words(page, "//*[@class='now']//mark")) == ("200", "50")

    second = Form(administrator, recalled, "correct")
    act(approver, recalled, "correct", text="The limit is now 50.")
    refused = second.send(text="It is 50 now.")

    assert last(recalled.conversation).attempt.corrects == recalled
    assert last(recalled.conversation).text == "The limit is now 50."
    assert refused.status_code == 409
    assert "It is 50 now." in words(refused)
    assert not inbox(approver, "recall")


def test_a_recall_can_be_dismissed(approver, recalled):
    act(approver, recalled, "dismiss")
    assert "No answer needs a correction" in words(approver.get("/admin/recalls/"))


def test_an_erased_message_is_in_no_table_though_staff_worked_on_it(administrator, pages):
    conversation = asked("Is Quillfeather Lane on your pizza route?")
    act(administrator, conversation, "claim")
    page = act(administrator, conversation, "reply", text="No.")
    erase = select(page, "//a[text()='Erase…']/@href")[0]

    assert act(administrator, erase, "erase").status_code == 400
    assert tables_holding("Quillfeather")
    act(administrator, erase, "erase", understood="on")

    assert not tables_holding("Quillfeather")
    assert LogEntry.objects.exclude(user__username="command line").count() == 3
    assert "Erased" in words(administrator.get(page_of(conversation)), "//*[@id='timeline']")


def test_erasing_an_author_takes_all_their_messages_and_nobody_elses(administrator, pages):
    theirs = asked("Quillfeather pizza?", asker_id="user-7")
    ask(theirs, "Quillfeather pasta?")
    asked("Marblewick pizza?", asker_id="user-8")
    assert "in all: 2" in words(administrator.get("/admin/erase/?author=user-7"))
    act(administrator, "/admin/erase/?author=user-7", "erase", understood="on")
    assert not tables_holding("Quillfeather")
    assert tables_holding("Marblewick")


@pytest.fixture
def typed_twice(pages):
    """The conversations of an address's owner, and of a colleague who named it."""
    return asked("I am Quillfeather, aoi@example.com"), asked("My colleague aoi@example.com is locked out")


def test_conversations_that_stay_are_shown_apart_with_what_each_said(administrator, typed_twice):
    page = administrator.get("/admin/erase/?author=aoi@example.com")

    assert "Erase this person" not in words(page, "//form[.//*[@name='understood']]")
    for conversation, said in zip(typed_twice, ["I am Quillfeather", "My colleague"], strict=True):
        assert said in words(page, f"//*[@class='entry'][.//a[@href='{page_of(conversation)}']]")


def test_erasing_their_own_conversation_first_leads_back_to_the_address(administrator, typed_twice):
    page = administrator.get("/admin/erase/?author=aoi@example.com")
    (link,) = select(page, f"//a[starts-with(@href, '?author={typed_twice[0].pk}')]/@href")

    left = words(act(administrator, f"/admin/erase/{link}", "erase", understood="on"))

    assert "Goes whole My colleague" in left
    assert not tables_holding("Quillfeather")


def test_an_authors_channel_is_chosen_from_those_in_use(administrator, pages):
    channel = asked("Quillfeather pizza?", asker_id="user-7").account.channel
    page = administrator.get("/admin/erase/", {"author": "user-7", "channel": channel})
    (choice,) = select(page, "//select[@name='channel']")
    assert (choice.value_options, choice.value) == (["", channel], channel)


def test_erasing_a_page_by_its_address_leaves_its_draft_impossible_to_send(administrator, draft):
    editing = Form(administrator, draft.conversation, "edit")
    act(administrator, "/admin/erase/?address=HTTPS://docs.example.com/refunds", "erase", understood="on")
    assert not tables_holding("within 30 days")
    assert editing.send().status_code == 409
    assert not draft.conversation.attempts.filter(slot="answer", state="verified").exists()
    assert administrator.get(page_of(draft.receipt)).status_code == 200


def test_a_decision_on_a_page_that_has_changed_again_is_refused(approver, recalled):
    stale = Form(approver, recalled, "dismiss")
    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 70 members.")
    refused = stale.send()
    assert (refused.status_code, words(refused, "//*[@class='now']//mark")) == (409, "70")
    assert inbox(approver, "recall")


def test_the_preview_lists_exactly_what_goes(administrator, pages, model):
    model.reply = drafted("A group holds up to 200 members. [E1]")
    conversation = asked(GROUP_SIZE)
    second = ask(conversation, f"{GROUP_SIZE} For Quillfeather.")
    page = f"/admin/erase/?message={second.pk}"
    stale = Form(administrator, page, "erase")
    ask(conversation, GROUP_SIZE)

    assert stale.send(understood="on").status_code == 409
    assert "may repeat it: 2" in words(administrator.get(page))
    act(administrator, page, "erase", understood="on")
    assert [bool(each.text) for each in conversation.messages.order_by("id")] == [
        True,
        True,
        False,
        False,
        True,
        False,
    ]


def test_an_erased_question_leaves_the_inbox_and_its_conflict_stays(administrator, conflict):
    question = conflict.receipt.questions.get()
    act(administrator, f"/admin/erase/?message={question.pk}", "erase", understood="on")
    [(link, row)] = inbox(administrator)
    assert "500" in row
    assert not inbox(administrator, "staff")
    assert administrator.get(link).status_code == 200


def test_an_erased_question_takes_its_held_draft_out_of_the_inbox(administrator, draft):
    act(administrator, f"/admin/erase/?message={draft.questions.get().pk}", "erase", understood="on")
    assert not inbox(administrator)
