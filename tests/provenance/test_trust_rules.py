import json

import pytest

from provenance.models import TrustRule
from provenance.runtime.errors import Refused
from provenance.trust import Pattern, TrustRules
from tests.support import shared_data

RULES = TrustRules(
    TrustRule(pattern=pattern, kind=kind)
    for pattern, kind in {
        "*.example.com": "official",
        "forum.example.com": "community",
        "www.example.com/users/": "community",
        "wiki.example.com:8443": "internal",
        "github.com/acme/": "official",
    }.items()
)


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("https://example.com/", "official"),
        ("https://DOCS.example.com./a", "official"),
        ("https://forum.example.com/t/1", "community"),
        ("https://notexample.com/", "community"),
        ("https://example.com.other.example/", "community"),
        ("https://other.example\\@docs.example.com/", "community"),
        ("https://docs.example.com@other.example/", "community"),
        ("https://www.example.com/%55sers/aoi", "community"),
        ("https://wiki.example.com:8443/", "internal"),
        ("https://wiki.example.com/", "official"),
        ("https://github.com/acme", "official"),
        ("https://github.com/acme-fans/tool", "community"),
        ("https://github.com/acme/../other/tool", "community"),
    ],
)
def test_the_most_specific_rule_wins(url, kind):
    assert RULES.classify(url).kind == kind


@pytest.mark.parametrize("pattern", ["", "*", "docs.*.com", "a b", "example.com:99999", "ftp://example.com"])
def test_a_bad_pattern_is_refused_with_examples(pattern):
    with pytest.raises(Refused, match=r"docs\.example\.com"):
        Pattern.parse(pattern)


def test_rules_agree_with_browsers_on_every_host():
    for line in shared_data("urls.jsonl").read_text().split("\n")[:-1]:
        case = json.loads(line)
        if case["host"] is None:
            with pytest.raises(Refused):
                RULES.classify(case["url"])
        else:
            rules = TrustRules([TrustRule(pattern=case["host"], kind="official")])
            assert rules.classify(case["url"]).kind == "official", case
