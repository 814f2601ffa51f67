import re
import subprocess

import pytest

from tests.processes import ROOT, counterfoil, environment

pytestmark = pytest.mark.slow


def start(tmp_path, *arguments, **settings):
    return subprocess.run(
        counterfoil(*arguments), env=environment(tmp_path, **settings), capture_output=True, text=True
    )


def test_an_https_address_is_all_that_the_deployment_check_needs(tmp_path):
    result = start(
        tmp_path,
        "check",
        "--deploy",
        "--fail-level",
        "WARNING",
        COUNTERFOIL_PUBLIC_URL="https://Support.example.com/",
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "no issues (2 silenced)" in result.stdout


def test_production_serves_only_its_own_host_and_only_over_https(tmp_path):
    script = """
from django.test import Client
for host, scheme in [("support", "https"), ("support", "http"), ("other", "https")]:
    page = Client().get("/admin/login/", headers={"Host": f"{host}.example.com", "X-Forwarded-Proto": scheme})
    secure = [cookie["secure"] for cookie in page.cookies.values()]
    print(page.status_code, "Strict-Transport-Security" in page, secure)
"""
    result = start(
        tmp_path, "shell", "-v0", "-c", script, COUNTERFOIL_PUBLIC_URL="https://support.example.com"
    )
    assert result.stdout.splitlines() == ["200 True [True]", "301 False []", "400 True []"]


def test_a_neighbouring_container_is_served_under_the_name_that_is_set(tmp_path):
    get = "Client().get('/admin/login/', HTTP_HOST=host).status_code"
    code = f"from django.test import Client\nfor host in ('web:8000', 'localhost', 'other'): print({get})"
    result = start(tmp_path, "shell", "--no-imports", "-c", code, COUNTERFOIL_PUBLIC_URL="http://web:8000")
    assert result.stdout.split() == ["200", "200", "400"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("COUNTERFOIL_SEND_TIMEOUT", "15s"),
        ("COUNTERFOIL_LEASE", "0"),
        ("COUNTERFOIL_REFRESH_HOURS", "nan"),
        ("COUNTERFOIL_RETAIN_MESSAGE_DAYS", "-1"),
        ("COUNTERFOIL_RERANK", "maybe"),
        ("COUNTERFOIL_TIME_ZONE", "Mars/Olympus"),
        ("COUNTERFOIL_FETCH_ALLOW", "10.0.0.0/8,intranet"),
        ("COUNTERFOIL_PUBLIC_URL", "https://example.com/support"),
        ("COUNTERFOIL_LLM_URL", "localhost:11434/v1"),
        ("COUNTERFOIL_CHANNELS", "forum"),
        ("COUNTERFOIL_DRAFTER", "no.such.Drafter"),
        ("COUNTERFOIL_BUSINESS_HOURS", "nine to five"),
        ("COUNTERFOIL_DATA_DIR", f"{__file__}/data"),
        ("DATABASE_URL", "mysql://me:hunter2@localhost/db"),
        ("DATABASE_URL", "postgres://me:hunter2@localhost:port/db"),
    ],
)
def test_a_malformed_setting_is_named_in_one_line(tmp_path, name, value):
    result = start(tmp_path, "check", **{name: value})
    assert result.returncode == 1
    assert re.fullmatch(f"{name}( must be|:) .+\n", result.stderr)
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("COUNTERFOIL_LLM_URL", "https://a.example/openai/deployments/d?api-version=1", "/openai/v1"),
        ("COUNTERFOIL_LLM_EXTRA_BODY", "reasoning_effort=low", "JSON object"),
        ("COUNTERFOIL_LLM_EXTRA_BODY", "[1]", "JSON object"),
        ("COUNTERFOIL_LLM_EXTRA_BODY", '{"stream": true}', "without"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_the_form_that_does(tmp_path, name, value, named):
    result = start(tmp_path, "check", **{name: value})
    assert result.returncode == 1
    assert re.fullmatch(f"{name} .*{named}.*\n", result.stderr)


def test_each_install_makes_a_secret_key_of_its_own_and_keeps_it_private(tmp_path):
    for name in ("a", "b"):
        start(tmp_path / name, "check", COUNTERFOIL_SEND_TIMEOUT="")  # an empty value is unset
    first, second = (tmp_path / name / "secret_key" for name in ("a", "b"))
    assert first.read_text() != second.read_text()
    assert first.stat().st_mode & 0o077 == 0


def test_every_setting_is_in_the_manual():
    read = set(
        re.findall(r'(?:env|chat_servers)\.\w+\(\s*"([A-Z_]+)"', (ROOT / "config/settings.py").read_text())
    )
    documented = set(
        re.findall(r"^\| `([A-Z_]+)`", (ROOT / "docs/reference/settings.md").read_text(), re.MULTILINE)
    )
    assert read == documented


@pytest.mark.parametrize(
    ("switch", "header"),
    [
        ("UNRELATED", "max-age=31536000"),
        ("COUNTERFOIL_HSTS_SUBDOMAINS", "max-age=31536000; includeSubDomains"),
        ("COUNTERFOIL_HSTS_PRELOAD", "max-age=31536000; includeSubDomains; preload"),
    ],
)
def test_hsts_binds_other_hosts_only_when_asked_to(tmp_path, switch, header):
    get = "Client().get('/nowhere/', secure=True, HTTP_HOST='support.example.com')"
    code = f"from django.test import Client; print({get}['Strict-Transport-Security'])"
    settings = {"COUNTERFOIL_PUBLIC_URL": "https://support.example.com", switch: "on"}
    assert start(tmp_path, "shell", "--no-imports", "-c", code, **settings).stdout.strip() == header


@pytest.mark.parametrize(("query", "disabled"), [("", True), ("?disable_server_side_cursors=false", False)])
def test_postgresql_is_safe_behind_a_pooler_unless_told_otherwise(tmp_path, query, disabled):
    url = f"postgres://127.0.0.1/unused{query}"
    assert (
        f"'DISABLE_SERVER_SIDE_CURSORS': {disabled}"
        in start(tmp_path, "diffsettings", DATABASE_URL=url).stdout
    )
