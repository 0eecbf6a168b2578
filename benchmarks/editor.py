"""The editor on a large workflow, in headless Chromium: python -m benchmarks.editor [--nodes 500]

Opening is from the request for the page, with an empty cache, to the first frame with nodes and edges drawn.
A frame's script is Chromium's own count of processor time in JavaScript for one pointer move or keystroke.
"""

import argparse
from collections.abc import Callable
from itertools import pairwise
from statistics import median, quantiles

from playwright.sync_api import Page, expect

from benchmarks.browser import NEXT_FRAME, chain, chromium, opening, signed_in
from benchmarks.deployed import deployed
from tests.browser.gestures import button, centre, expect_saved, node
from tests.support.deployments import SingleProcess

OPENINGS = 5
STEPS = 100


def counters(page: Page) -> Callable[[], tuple[float, float]]:
    """Gives the main thread's processor time so far, in ms: in script, and in all, with layout and painting."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read() -> tuple[float, float]:
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return 1000 * metrics["ScriptDuration"], 1000 * metrics["TaskDuration"]

    return read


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
    for label, with_positions in (("with no positions", False), ("as saved by the editor", True)):
        path = f"/workflows/{server.designer.create(chain(size, with_positions))}"
        times = [opening(page, path, ".react-flow__edge") for _ in range(OPENINGS)]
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
    page.mouse.move(*centre(page.locator(".react-flow__pane")))
    print("Pan with every node in sight:", frames(page, lambda index: page.mouse.wheel(0, 3 if index % 2 else -3)))
    print("Drag a node with every node in sight:", dragging(page))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500)
    size = parser.parse_args().nodes
    with deployed("single") as server, chromium() as browser:
        measure(signed_in(browser, server.url, "designer"), server, size)


if __name__ == "__main__":
    main()
