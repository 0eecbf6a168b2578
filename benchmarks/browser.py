"""What the benchmarks of screens share."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.conftest import QUIET_NETWORK
from tests.support import documents
from tests.support.client import Client
from tests.support.deployments import PASSWORD

NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_UNTIL_SHOWN = """async (selector) => {
  while (!document.querySelector(selector)) {
    if (performance.now() > 60000) throw new Error(`Nothing matches ${selector}.`);
    await new Promise(requestAnimationFrame);
  }
  await new Promise((done) => setTimeout(done));
  return performance.now();
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path, args=QUIET_NETWORK)


def signed_in(browser: Browser, url: str, username: str) -> Page:
    """A page in a new profile, so nothing is cached."""
    page = browser.new_page(base_url=url, viewport={"width": 1440, "height": 900})
    cookies = Client(url).sign_in(username, PASSWORD).cookies
    page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies.items()])
    return page


def opening(page: Page, path: str, selector: str) -> float:
    """Milliseconds from the start of the navigation to the end of the first frame in which something matches."""
    page.goto(path, wait_until="commit")
    return float(page.evaluate(_UNTIL_SHOWN, selector))


def chain(size: int, with_positions: bool) -> dict[str, Any]:
    steps = {f"n{index}": documents.setting(total="{{ input.total + 1 }}") for index in range(size - 2)}
    document: dict[str, Any] = documents.document(" > ".join(["start", *steps, "done"]), **steps)
    for index, each in enumerate(document["nodes"] if with_positions else []):
        each["position"] = {"x": 240 * (index % 25), "y": 140 * (index // 25)}
    return document
