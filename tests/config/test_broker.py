"""Beat and a Redis of the test's own, with no worker."""

import shutil
import subprocess
import sys

import pytest

from tests.processes import ROOT, Process, Redis, environment, free_port
from tests.support import unavailable

pytestmark = pytest.mark.slow

TICKS = """
from config import celery
celery.UNSERVED = 60
scheduler = celery.BoundedScheduler(celery.app)
for name in ["sweep_draft", "heartbeat_send"] * 100:
    scheduler.apply_entry(scheduler.schedule[name])
print(celery.queue_length("draft"), celery.queue_length("send"))
"""
CONNECT = "from config.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"


@pytest.fixture(autouse=True)
def _programs():
    for program in ("redis-server", "openssl"):
        if not shutil.which(program):
            unavailable(f"{program} is not on PATH")


def python(code, folder, broker):
    settings = environment(folder, CELERY_BROKER_URL=broker)
    return subprocess.run(
        [sys.executable, "-c", code], env=settings, cwd=ROOT, capture_output=True, text=True
    )


def test_timers_do_not_pile_up_while_the_workers_are_away(tmp_path):
    with Redis(tmp_path) as redis:
        done = python(TICKS, tmp_path, redis.url)
    assert done.stdout.split() == ["20", "60"], done.stderr


def test_a_brokers_certificate_is_checked(tmp_path):
    port, key, certificate = free_port(), tmp_path / "key", tmp_path / "certificate"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    serve = f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    command = [*serve.split(), "--tls-key-file", key, "--tls-cert-file", certificate]
    with Process(command, tmp_path / "log", port=port, cwd=tmp_path):
        unknown = python(CONNECT, tmp_path, f"rediss://127.0.0.1:{port}/0")
        trusted = python(CONNECT, tmp_path, f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}")
        misnamed = python(CONNECT, tmp_path, f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}")
    assert trusted.returncode == 0, trusted.stderr
    assert "CERTIFICATE_VERIFY_FAILED" in unknown.stderr
    assert "Hostname mismatch" in misnamed.stderr
