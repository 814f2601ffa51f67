import pytest

from provenance.errors import Refused
from provenance.models import TrustRule
from provenance.trust import Pattern, TrustRules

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


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://ＤＯＣＳ。example/", "docs.example"),
        ("https://d%6Fcs.example/", "docs.example"),
        ("https://do\tcs.exam\u00adple/", "docs.example"),
        ("https://bücher.example/", "xn--bcher-kva.example"),
        ("https:\\\\docs.example\\a", "docs.example"),
        ("https://a@b:c@docs.example:000443/", "docs.example"),
        ("https://docs.example#@other.example/", "docs.example"),
        ("http://0xc0.0.01001/", "192.0.2.1"),
        ("http://[2001:DB8:0:0::1]/", "[2001:db8::1]"),
    ],
)
def test_a_rule_covers_the_host_that_a_browser_would_visit(url, host):
    assert TrustRules([TrustRule(pattern=host, kind="official")]).classify(url).kind == "official"


@pytest.mark.parametrize(
    "host", ["", "do cs.example", "docs%2F.example", "docs.example:65536", "192.0.2.256", "[2001:db8::1"]
)
def test_a_host_that_a_browser_refuses_is_refused(host):
    with pytest.raises(Refused):
        RULES.classify(f"https://{host}/")
