from dataclasses import replace

import pytest

from receipts.checks.conflicts import find_conflicts
from tests.receipts.sample_evidence import excerpt


def page(name, heading, text):
    return excerpt(text, name, title=heading, heading=heading)


@pytest.mark.parametrize(
    ("heading", "text", "disagree"),
    [
        ("Proxy", "The proxy server listens on port 9100 by default.", False),
        ("Quick start", "The server listens on port 9100 by default.", True),
    ],
)
def test_a_page_about_a_narrower_thing_does_not_dispute_the_general_one(heading, text, disagree):
    general = page("a", "Networking", "The server listens on port 8080 by default.")
    question = "What port does the server listen on by default?"
    assert bool(find_conflicts(question, [general, page("b", heading, text)])) == disagree


@pytest.mark.parametrize(
    "neighbour",
    [
        "The table has a column for each field, and two rows are displayed.",
        "Ordinal position of the column within the table (count starts at 1)",
        "Ordinary columns of a table are numbered from 1 up.",
        "For example, a table with 3 columns:",
    ],
)
def test_a_figure_in_passing_does_not_dispute_a_limit(neighbour):
    limits = page("a", "Limits", "| Item | Upper Limit |\n|---|---|\n| columns per table | 1,600 |")
    question = "What is the maximum number of columns in a table?"
    assert find_conflicts(question, [limits, page("b", "Tables", neighbour)]) == []
    assert find_conflicts(question, [limits, page("b", "Tables", "A table can have up to 250 columns.")])


def test_a_conflict_is_found_in_the_middle_of_long_sections():
    filler = "Restoring takes 5 minutes. Backups are encrypted, and are not shared.\n\n" * 15
    pages = [
        page(days, "Backups", f"{filler}Backups are kept for {days} days.\n\n{filler}")
        for days in ("30", "60")
    ]
    [conflict] = find_conflicts("How long are backups kept?", pages)
    assert (conflict.first_claim.value, conflict.second_claim.value) == ("30 days", "60 days")


@pytest.mark.parametrize(
    ("first", "second", "disagree"),
    [
        ({"version": "v1"}, {"version": "v2"}, False),
        ({"product": "Mail"}, {"product": "Chat"}, False),
        ({"product": "Mail", "version": "v1"}, {"product": "mail", "version": "v1"}, True),
        ({"version": "v1"}, {}, True),
    ],
)
def test_other_products_and_versions_never_conflict(first, second, disagree):
    pages = [
        replace(page(days, "Backups", f"Backups are kept for {days} days."), **scope)
        for days, scope in (("30", first), ("60", second))
    ]
    assert bool(find_conflicts("How long are backups kept?", pages)) == disagree
