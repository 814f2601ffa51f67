"""With no checking model, only a source's own words go out."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.importing import import_page
from tests.receipts.asking import COMMUNITY, OFFICIAL, checked, codes, decision, on_pages, reasons

pytestmark = pytest.mark.usefixtures("trusted")

PAGE = """To export a project, follow these steps. The export runs in the
background and does not lock the project.

1. Open **Settings**, then [Export](https://docs.example.com/export#formats).
2. Choose a format. Archives larger than 2 GB are split.
   - CSV keeps no comments
3. Select **Start**.

```sh
tool export --format csv  # [1] is the default
```

| Plan | Exports a day |
|---|---|
| Free | 1 |
| Pro | 50 |

These formats are not supported:

- PDF
- Word

You can get a refund if you cancel within 14 days. Monthly plans cannot be paused. What is your password?
未開封の場合、商品を返品できます。v2.1から使えます。"""
INTRODUCTION, STEPS, CODE, TABLE, *_ = PAGE.split("\n\n")


@pytest.mark.parametrize(
    "text",
    [
        f"{INTRODUCTION} [a]\n\n{STEPS} [a]\n\n{CODE}\n[a]",
        "| Plan | Exports a day |\n|---|---|\n| Pro | 50 |\n[a]",
        f"**Exports are not free**\n\n{STEPS} [a]",
        "These formats are not supported:\n\n- Word [a]",
        "The export runs in the background and does not lock the project [a].",
        "Open Settings, then Export. [a]",
    ],
)
def test_whole_sentences_rows_and_steps_go_out_however_they_are_laid_out(text):
    assert codes(on_pages(text, PAGE, title="Exports are not free")) == []


@pytest.mark.parametrize(
    "text",
    [
        "You can get a refund. [a]",
        "商品を返品できます。[a]",
        "background and does not lock the project. [a]",
        "Yes. Monthly plans cannot be paused. [a]",
        "Monthly plans can't be put on hold. [a]",
        "**Exports are free**\n\nMonthly plans cannot be paused. [a]",
        "Monthly plans cannot be paused. [a] Happy to help with a full refund today.",
        "Monthly plans cannot be paused. [a] Let us know your password.",
        "Monthly plans cannot be paused. [a] Thank you!",
    ],
)
def test_anything_else_waits_for_a_person_and_says_why(text):
    result = on_pages(text, PAGE, title="Exports are not free")
    assert codes(result) == ["unsupported_claim"]
    assert "no model is connected to check it" in reasons(result)


@pytest.mark.parametrize("text", ["- PDF\n- Word [a]", "| Pro | 50 |\n[a]"])
def test_an_item_or_a_row_needs_the_line_that_introduces_it(text):
    assert "without the line that introduces it" in reasons(on_pages(text, PAGE))


def test_only_the_half_that_is_not_the_sources_is_flagged():
    sentences = on_pages("v2.1から使えます。追加料金は不要です。", PAGE)["receipt"]["sentences"]
    assert [each["support"] for each in sentences] == ["supported", "unsupported"]


@pytest.mark.parametrize(
    ("limitation", "expected"),
    [("Archives larger than 2 GB are split.", []), ("Guests are not mentioned.", ["unsupported_claim"])],
)
def test_a_limitation_is_checked_like_the_text(limitation, expected):
    assert codes(on_pages(f"{STEPS} [a]", PAGE, limitations=[limitation])) == expected


@pytest.mark.parametrize("text", ["What is your password? [a]", "**Exports** [a]"])
def test_a_question_or_a_title_alone_is_no_answer(text):
    assert codes(on_pages(text, PAGE, title="Exports")) == ["draft_failed"]


@pytest.mark.parametrize(
    ("stated", "written", "is_same"),
    [
        ("2,4 kg", "2.4 kg", True),
        ("15 000 km", "15,000 km", True),
        ("8,90 €", "€8.90", True),
        ("1.234,50 €", "1,234.5 euros", True),
        ("14 days", "two weeks", True),
        ("2027-03-31", "31 March 2027", True),
        ("1万2千円", "12,000円", True),
        ("8,90 €", "€90", False),
        ("2,4 kg", "4 kg", False),
        ("1,500 kg", "1.500 kg", False),
        ("-5 °C", "5 °C", False),
        ("200 GB", "200", False),
        ("$12", "€12", False),
        ("5 days", "5 business days", False),
        ("3.10", "3.1", False),
        ("v2.1", "v2", False),
        ("0120", "120", False),
    ],
)
def test_figures_are_compared_by_value(stated, written, is_same):
    result = on_pages(f"The value is {written} at present. [a]", f"The value is {stated} at present.")
    assert codes(result) == ([] if is_same else ["unsupported_claim"])


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("Turn the spanner clockwise.", "Turn the spanner anticlockwise."),
        ("It is copied from the phone to the server.", "It is copied from the server to the phone."),
        ("Updates are free.", "Upgrades are free."),
        ("Run `rm -r old`.", "Run `rm -R old`."),
    ],
)
def test_one_changed_word_is_held(source, draft):
    assert codes(on_pages(f"{draft} [a]", source)) == ["unsupported_claim"]


PIECES = [*"0159.,-|$%:`*#?\n 万千一年月時分はが。、İ٣", "not ", "v", "GB", "May ", " per day", "```", "one "]
jumble = st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join).filter(str.strip)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(jumble, jumble)
def test_any_text_gets_verdicts_whose_spans_lie_in_the_excerpt(text, page):
    receipt = on_pages(f"{text}\n{page}", page, page)["receipt"]
    assert receipt["conflicts"] == []
    for each in receipt["sentences"]:
        assert 0 <= each["start"] <= each["end"] <= len(page)
        assert bool(each["reason"]) == (each["support"] == "unsupported")


@pytest.mark.parametrize("text", ["- [a]", "**[a]**", "--- [a]"])
def test_a_limitation_does_not_go_out_behind_an_empty_text(text):
    assert "no_citation" in codes(on_pages(text, PAGE, limitations=["We will refund you in full today."]))


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("Not supported:\n\n- PDF\n\nSupported:\n\n- CSV", "Not supported:\n\nSupported:\n\n- PDF"),
        ("Retired formats.\n\n- PDF\n\nSupported:\n\n- CSV", "Supported:\n\n- PDF"),
        ("~~The limit is 10 GB.~~", "The limit is 10 GB."),
        ("Refunds are not available.", "Refunds are ~~not~~ available."),
        ("Exports are slow.", '[Exports are slow.](https://docs.example.com/a "Refunds are free")'),
    ],
)
def test_layout_cannot_change_what_the_words_say(source, draft):
    assert codes(on_pages(f"{draft} [a]", source)) == ["unsupported_claim"]


def test_a_community_sentence_is_labelled_in_a_limitation_too():
    result = checked(f"{OFFICIAL['excerpt']} [a]", ["a", "b"], limitations=[COMMUNITY["excerpt"]])
    assert result["limitations"] == [f"Community experience: {COMMUNITY['excerpt']}"]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("My IP leaks. How do I stop it?", "Switch the relay off."),
        ("Relay limits*", "Switch the relay off."),
        ("Relay", "1. Open a terminal.\n2. ```sh\n   relay off\n   ```\n3. Switch the relay off."),
    ],
)
def test_the_quoting_drafters_own_layout_passes(heading, text):
    import_page(url="https://docs.example.com/net", title="Network", text=f"## {heading}\n\n{text}")
    assert codes(decision("How do I switch the relay off?")) == []
