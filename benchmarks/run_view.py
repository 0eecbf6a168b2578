"""How long a browser takes to open a long run, and to scrub through it. The target is 1 s for 10,000 events.

python -m benchmarks.run_view [--events 10000]
"""

import argparse
import statistics
from typing import Any

from playwright.sync_api import Browser

from benchmarks.browser import chromium, signed_in
from benchmarks.deployed import deployed
from tests.support.client import Client
from tests.support.documents import document, setting, switch

_EVENTS_PER_LAP = 8
_ROUNDS = 5

# Milliseconds from the start of the navigation until the frame that shows the last node and superstep is painted.
_OPENED = """async (last) => {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const lastNode = () => document.querySelector('[data-id="done"] [data-status="succeeded"]');
  const isShown = () =>
    lastNode()?.checkVisibility({ visibilityProperty: true }) &&
    document.querySelector(".timeline-rows")?.textContent.includes(`Superstep ${last}`);
  while (!isShown()) {
    if (performance.now() > 60000) throw new Error("The run never showed.");
    await painted();
  }
  return performance.now();
}"""
_STEPPED_BACK = """async (wanted) => {
  const began = performance.now();
  document.querySelector('[aria-label="Step back"]').click();
  do await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  while (!document.querySelector(".past-notice")?.textContent.endsWith(` ${wanted}`));
  return performance.now() - began;
}"""


def long_run(client: Client, events: int) -> dict[str, Any]:
    laps = events // _EVENTS_PER_LAP
    nodes = {"add": setting(n="{{ input.n + 1 }}"), "more": switch(yes=f"input.n < {laps}")}
    graph = {**document("start > add > more:yes > add; more:default > done", **nodes), "max_supersteps": events}
    order = {"n": 0, "customer": "Customer 1042", "total": 199.5, "lines": [{"sku": "A-1", "qty": 2}]}
    run: dict[str, Any] = client.run(graph, order, wait=55)
    assert run["status"] == "succeeded", run
    assert run["last_seq"] >= events
    return {**run, "supersteps": 2 * laps + 2}


def measure(browser: Browser, url: str, run: dict[str, Any]) -> dict[str, float]:
    """Each round is a new browser profile, so nothing is cached at its first load."""
    page, figures = signed_in(browser, url, "designer"), {}
    for name in ("open, nothing cached", "open, scripts cached"):
        page.goto(f"{url}/runs/{run['id']}", wait_until="commit")
        figures[name] = page.evaluate(_OPENED, run["supersteps"])
    steps = [page.evaluate(_STEPPED_BACK, run["supersteps"] - back) for back in range(1, 11)]
    page.close()
    return {**figures, "step back one superstep": statistics.median(steps)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000)
    options = parser.parse_args()
    with deployed("single") as stepwell, chromium() as browser:
        run = long_run(stepwell.designer, options.events)
        rounds = [measure(browser, stepwell.url, run) for _ in range(_ROUNDS)]
    print(f"A run with {run['last_seq']:,} events; median and worst of {_ROUNDS} rounds")
    for name in rounds[0]:
        times = [each[name] for each in rounds]
        print(f"{name:<26}{statistics.median(times):7.0f} ms{max(times):7.0f} ms")


if __name__ == "__main__":
    main()
