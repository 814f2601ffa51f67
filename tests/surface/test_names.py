"""Every command, flag, route, setting and Python name that 1.0.0 made public is still there."""

import re

import pytest

from tests.surface.install import CHECKOUT, Install
from tests.surface.make_release import RELEASES, public_names

pytestmark = pytest.mark.slow

RETIRED = re.findall(r"`([A-Z_]+)` is no longer read", (CHECKOUT / "CHANGELOG.md").read_text())
RELEASED = set((RELEASES / "6a3ed22-names.txt").read_text().splitlines()) - {f"${name}" for name in RETIRED}
VARIABLES = {line.removeprefix("$") for line in RELEASED if line.startswith("$")}


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    return public_names(Install(tmp_path_factory.mktemp("names")), CHECKOUT)


def test_no_name_is_lost(names):
    assert len(RELEASED) > 500
    assert {line for line in RELEASED - names if not line.startswith("required ")} == set()


def test_no_released_call_needs_a_new_argument(names):
    required = {line.removeprefix("required ") for line in names - RELEASED if line.startswith("required ")}
    assert {
        call for call in required if call.partition("(")[0] in RELEASED and not call.endswith("(self)")
    } == set()


def test_every_released_variable_is_still_read():
    source = "".join(path.read_text() for path in (CHECKOUT / "config").rglob("*.py"))
    assert VARIABLES - set(re.findall(r'"([A-Z_]+)"', source)) == set()
