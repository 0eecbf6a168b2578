import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.gestures import labelled
from tests.browser.pace import PAUSE_MS, slow_down
from tests.support.deployments import PASSWORD, SingleProcess

QUIET_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE_MS = 60_000  # only a failure waits this long
expect.set_options(timeout=PATIENCE_MS)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.timeout(600))


# Synchronous Playwright keeps an event loop running in this thread, which asyncio and ORM tests cannot share.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not on PATH. Install the chromium package."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_NETWORK, slow_mo=PAUSE_MS)


@pytest.fixture
def start_server(tmp_path):
    """Starts a server for this test alone, with these environment variables."""
    with ExitStack() as servers:
        yield lambda **environment: servers.enter_context(SingleProcess(tmp_path, **environment))


@pytest.fixture
def new_page(browser, start_server):
    """Opens a page in a browser context of its own. Any script error on it fails the test.

    Pages close before the test's own server stops, which could otherwise cut off a script that is loading.
    """
    contexts, errors = [], []

    def note_console(message):
        if message.type == "error" and not message.text.startswith(("Failed to load resource", "WebSocket")):
            errors.append(message.text)

    def open_page(url, **options):
        context = browser.new_context(base_url=url, **{"viewport": {"width": 1440, "height": 900}, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on("console", note_console)
        return slow_down(context.new_page())

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def visit(new_page, single):
    """Signs in to the shared server as one of its cast, at a path."""

    def sign_in(username, path, **options):
        page = new_page(single.url, **options)
        page.goto(path)
        labelled(page, "Username").fill(username)
        labelled(page, "Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("navigation")).to_be_visible()
        return page

    return sign_in
