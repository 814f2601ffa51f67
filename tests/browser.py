"""Chromium against a live server. A test module gets these with `pytest_plugins = ["tests.browser"]`.

`page` is a tab whose relative addresses go to the server, `open_page(**options)` makes more, each with its
own cookies and storage, and background jobs run meanwhile as they do under `serve`.
"""

import shutil
import threading

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections

from provenance.runtime.jobs import drain
from tests.support import unavailable

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser(django_db_setup):
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        unavailable("chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as environment, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django mistakes for async code.
        environment.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=executable, args=QUIET)
        yield chromium
        chromium.close()
        connections.close_all()


@pytest.fixture
def background_jobs(transactional_db):
    stop, failures = threading.Event(), []

    def work():
        try:
            while not stop.wait(0.05):
                drain()
        except Exception as failure:
            failures.append(failure)
        finally:
            connections.close_all()

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    yield
    stop.set()
    worker.join()
    if failures:
        raise failures[0]


@pytest.fixture
def open_page(browser, live_server, background_jobs):
    """Takes the options of Playwright's `new_context`. A script error or a CSP violation fails the test."""
    # Static files then come from WhiteNoise, with the headers that they have in production.
    live_server.thread.httpd.set_app(WSGIHandler())
    contexts, problems = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def open_one(**options):
        context = browser.new_context(**{"base_url": live_server.url, "locale": "en-US", **options})
        context.set_default_timeout(PATIENCE_MS)
        contexts.append(context)
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("console", note_violation)
        return tab

    yield open_one
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(open_page):
    return open_page()
