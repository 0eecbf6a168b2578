"""The editor on a large workflow, in headless Chromium: python -m benchmarks.editor [--nodes 500]

Opening is from the request for the page, with an empty cache, to the first frame with nodes and edges drawn.
A frame's script is Chromium's own count of processor time in JavaScript for one pointer move or keystroke.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from itertools import pairwise
from statistics import median, quantiles
from typing import Any

from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.conftest import QUIET_NETWORK
from tests.browser.gestures import button, centre, expect_saved, node
from tests.support import documents
from tests.support.deployments import PASSWORD, SingleProcess

OPENINGS = 5
STEPS = 100
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
NOTE_WHEN_DRAWN = """(function look() {
  if (!document.querySelector(".react-flow__edge")) requestAnimationFrame(look);
  else requestAnimationFrame(() => setTimeout(() => (window.drawnAt = performance.now())));
})()"""


def chain(size: int, with_positions: bool) -> dict[str, Any]:
    steps = {f"n{index}": documents.setting(total="{{ input.total + 1 }}") for index in range(size - 2)}
    document: dict[str, Any] = documents.document(" > ".join(["start", *steps, "done"]), **steps)
    for index, each in enumerate(document["nodes"] if with_positions else []):
        each["position"] = {"x": 240 * (index % 25), "y": 140 * (index // 25)}
    return document


def counters(page: Page) -> Callable[[], tuple[float, float]]:
    """Gives the main thread's processor time so far, in ms: in script, and in all, with layout and painting."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read() -> tuple[float, float]:
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return 1000 * metrics["ScriptDuration"], 1000 * metrics["TaskDuration"]

    return read


def opening(page: Page, path: str) -> float:
    page.goto(path)
    return float(page.wait_for_function("() => window.drawnAt").json_value())


def frames(page: Page, step: Callable[[int], None]) -> str:
    read = counters(page)
    readings = [read()]
    for index in range(STEPS):
        step(index)
        page.evaluate(NEXT_FRAME)
        readings.append(read())
    script, whole = ([after[part] - before[part] for before, after in pairwise(readings)] for part in (0, 1))
    return (
        f"script p50 {median(script):.1f} ms, p95 {quantiles(script, n=20)[-1]:.1f} ms; "
        f"whole frame p95 {quantiles(whole, n=20)[-1]:.1f} ms"
    )


def dragging(page: Page) -> str:
    x, y = centre(node(page, "n1"))
    page.mouse.move(x, y)
    page.mouse.down()
    result = frames(page, lambda index: page.mouse.move(x + index / 2, y + index / 2))
    page.mouse.up()
    assert centre(node(page, "n1"))[1] > y + STEPS / 4, "the node did not follow the pointer"
    expect_saved(page)
    return result


def measure(page: Page, server: SingleProcess, size: int) -> None:
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.setCacheDisabled", {"cacheDisabled": True})
    page.add_init_script(NOTE_WHEN_DRAWN)
    for label, with_positions in (("with no positions", False), ("as saved by the editor", True)):
        path = f"/workflows/{server.designer.create(chain(size, with_positions))}"
        times = [opening(page, path) for _ in range(OPENINGS)]
        print(f"Open {size} nodes {label}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
    print("Drag a node:", dragging(page))
    page.get_by_label("Node name").focus()
    print("Type its name:", frames(page, lambda _: page.keyboard.press("a")))
    page.get_by_label("Value 1").press("End")
    print("Type in an expression field:", frames(page, lambda _: page.keyboard.press("a")))
    expect_saved(page)
    page.mouse.move(*centre(page.locator(".react-flow__pane")))
    print("Pan:", frames(page, lambda _: page.mouse.wheel(3, 3)))
    button(page, "Fit to the window").click()
    expect(node(page, "done")).to_be_in_viewport()
    print("Drag a node with every node in sight:", dragging(page))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500)
    size = parser.parse_args().nodes
    with tempfile.TemporaryDirectory() as folder, SingleProcess(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_NETWORK)
        page = browser.new_page(base_url=server.url, viewport={"width": 1440, "height": 900})
        page.goto("/workflows")
        page.get_by_label("Username").fill("designer")
        page.get_by_label("Password").fill(PASSWORD)
        button(page, "Sign in").click()
        button(page, "New workflow").wait_for()
        measure(page, server, size)


if __name__ == "__main__":
    main()
