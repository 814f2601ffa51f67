import json

import pytest
from django.core.management import CommandError

from provenance.models import Source
from tests.importing import ingest
from tests.provenance.ingest.reading import write
from tests.support import trust

pytestmark = pytest.mark.django_db

RULES = {
    "*.example.com": "official",
    "forum.example.com": "community",
    "www.example.com/users/": "community",
    "wiki.example.com:8443": "internal",
    "github.com/acme/": "official",
}


@pytest.fixture
def import_from(tmp_path):
    return lambda url: ingest(write(tmp_path, {"a.jsonl": json.dumps({"url": url, "text": "Text."})}))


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
def test_the_most_specific_rule_wins(import_from, url, kind):
    for rule in RULES.items():
        trust(*rule)
    import_from(url)
    assert Source.objects.get().kind == kind


@pytest.mark.parametrize("pattern", ["", "*", "docs.*.com", "a b", "example.com:99999", "ftp://example.com"])
def test_a_bad_pattern_is_refused_with_examples(pattern):
    with pytest.raises(CommandError, match=r"docs\.example\.com"):
        trust(pattern, "official")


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
def test_a_rule_covers_the_host_that_a_browser_would_visit(import_from, url, host):
    trust(host, "official")
    import_from(url)
    assert Source.objects.get().kind == "official"


@pytest.mark.parametrize(
    "host", ["", "do cs.example", "docs%2F.example", "docs.example:65536", "192.0.2.256", "[2001:db8::1"]
)
def test_a_host_that_a_browser_refuses_is_refused(import_from, host):
    assert (import_from(f"https://{host}/").failed, Source.objects.count()) == (1, 0)
