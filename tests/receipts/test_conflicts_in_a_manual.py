from datetime import UTC, datetime

import pytest

from provenance.kinds import Kind
from receipts.checks.conflicts import find_conflicts
from receipts.values import Evidence


def page(name, heading, text):
    url = f"https://docs.example.com/{name}"
    return Evidence(name, Kind.OFFICIAL, heading, url, text, datetime(2027, 1, 5, tzinfo=UTC), heading)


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
