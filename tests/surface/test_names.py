"""Every command, flag, route, setting and Python name that a release's manual shows is still there."""

import re

import pytest

from tests.surface.install import CHECKOUT, Install
from tests.surface.make_release import COMMITS, RELEASES, names_in

RELEASED = {
    name for commit in COMMITS for name in (RELEASES / f"{commit}-names.txt").read_text().splitlines()
}
VARIABLES = {name for name in RELEASED if name.startswith("$")}


@pytest.mark.slow
def test_no_name_is_lost(tmp_path):
    assert {"counterfoil ask --json", "/api/v1/receipts/", "receipts.values:Draft"} < RELEASED
    assert {"provenance.outbound:call(timeout)", "receipts.blockers:Code=no_evidence"} < RELEASED
    assert RELEASED - VARIABLES - names_in(Install(tmp_path)) == set()


def test_every_variable_is_still_read_or_has_an_upgrade_step():
    source = "".join(path.read_text() for path in (CHECKOUT / "config").rglob("*.py"))
    read = re.findall(r'"([A-Z_]+)"', source)
    retired = re.findall(r"`([A-Z_]+)` is no longer read", (CHECKOUT / "CHANGELOG.md").read_text())
    assert VARIABLES - {f"${name}" for name in [*read, *retired]} == set()
