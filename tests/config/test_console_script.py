import json
import tomllib

import pytest

from tests.processes import ROOT
from tests.surface.install import Install

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("words", ["--version", "version", "ask --version"])
def test_the_version_is_counterfoils(tmp_path, words):
    released = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert Install(tmp_path).run(*words.split()).strip() == released


def test_the_first_command_may_be_createsuperuser(tmp_path):
    install = Install(tmp_path, DJANGO_SUPERUSER_PASSWORD="a password for tests")
    with pytest.raises(AssertionError, match=r"(?m)^The database could not be used"):
        install.run("clearsessions")  # Django's own, which sets nothing up
    assert "created" in install.run("createsuperuser", "--no-input", "--username", "staff", "--email", "")


@pytest.mark.parametrize(
    "locale",
    [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "ascii"}],
    ids=["ascii locale", "ascii streams"],
)
def test_any_text_goes_in_and_out_under_any_locale(tmp_path, locale):
    page = tmp_path / "料金.md"
    page.write_text("# Prices\n\nThe Café plan costs £25 a month.\n")
    install = Install(tmp_path, **locale)
    install.run("ingest", page, "--kind", "official")
    question = "How much does the Café plan cost a month?"

    assert "£25" in install.json("ask", question, "--purpose", "product_spec")["text"]
    line = json.dumps({"id": "é", "question": question, "purpose": "product_spec"}, ensure_ascii=False)
    assert json.loads(install.run("ask", "--batch", "-", stdin=line))["id"] == "é"
