import pytest

from delivery.desk.models import SavedQuestion
from tests.delivery.desk.staff import act
from tests.importing import import_page

ONE, TWO, PAGE = "Can I export, or print?", "Is there an API?", "https://docs.example.com/api"


def pasted(client, text):
    act(client, "/admin/test-set/", "paste", text=text)
    return list(SavedQuestion.objects.all())


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff  {ONE}  \r\n\r\n{TWO}\n",
        f"- {ONE}\n* [ ] {TWO}",
        f"•\t{ONE}\n•\t{TWO}",
        f"Questions:\n1. {ONE}\n---\n2) **{TWO}**",
        f"１．{ONE}\n（2）{TWO}",
        f"・{ONE}\n②「{TWO}」",
        f'"{ONE}",\n“{TWO}”',
        f"Q1: {ONE}\nA: Yes.\nBoth work.\n\nQ2. {TWO}\nA. No.",
        f'No.\tOwner\t質問\n1\tAoi\t"Can I export,\nor print?"\n2\tKen\t{TWO}',
        f"1\tAoi\t{ONE}\n\t\t\n2\tKen\t{TWO}\t{PAGE}",
        f'question,url\n"{ONE}",\n{TWO},{PAGE}',
        f"| Question | Page |\n|---|---|\n| {ONE} | |\n| {TWO} | {PAGE} |",
        f"{ONE}\n{TWO} - {PAGE}",
    ],
)
def test_a_list_is_read_however_it_was_kept(agent, text):
    import_page(url=PAGE, title="API", text="There is an API.")
    found = pasted(agent, text)
    assert [each.question for each in found] == [ONE, TWO]
    assert found[1].pages.filter(url=PAGE).exists() == (PAGE in text)


@pytest.mark.parametrize(
    "question",
    [
        "1.5 GB is the limit?",
        "2FA?",
        "-v fails",
        '"Sync" or "Share"?',
        "A: drive is full",
        f"Why 404 on {PAGE}",
        "Q4 report is missing",
        "a | b?",
    ],
)
def test_a_questions_own_words_stay(agent, question):
    assert [each.question for each in pasted(agent, question)] == [question]
