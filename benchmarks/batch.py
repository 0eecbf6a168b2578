"""How much a 10,000-row batch delays interactive runs. Exits with 1 if one is delayed by more than a second.

    python -m benchmarks.batch [--rows N] [--setup single|cluster] [--xlsx] [--concurrency N]

One caller starts a small run and waits for its answer, again and again: first on the idle server, then from
before the upload until the last row has ended, while another polls the batch as its page does.
"""

import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from benchmarks.deployed import deployed, parser_with_setup
from tests.support.client import Client
from tests.support.deployments import Deployment
from tests.support.documents import setting
from tests.triggers.helpers import batch_when, order_rows, orders, results_of, upload, workbook

LIMIT_SECONDS = 1.0
_IDLE_RUNS = 50
_THINKING_SECONDS = 0.05
DOUBLING = orders("start > double > done", double=setting(doubled="{{ input.total * 2 }}"))


def interactive_seconds(client: Client, workflow: str, go_on: Callable[[int], bool]) -> list[float]:
    seconds: list[float] = []
    while go_on(len(seconds)):
        began = time.perf_counter()
        run = client.start(workflow, {"id": "a", "total": len(seconds)})
        if [output["doubled"] for output in run["outputs"]] != [2 * len(seconds)]:
            raise RuntimeError(f"A wrong answer: {run}")
        seconds.append(time.perf_counter() - began)
        time.sleep(_THINKING_SECONDS)
    return seconds


def whole_batch(client: Client, workflow: str, content: bytes, rows: int, concurrency: int) -> dict[str, float]:
    moments = [time.perf_counter()]
    upload(client, workflow, content, 200, "preview/")
    moments.append(time.perf_counter())
    batch = upload(client, workflow, content, concurrency=str(concurrency))
    moments.append(time.perf_counter())
    batch_when(client, batch, "finished", timeout=3600, interval=0.25)
    moments.append(time.perf_counter())
    results = results_of(client, batch)
    moments.append(time.perf_counter())
    if [row["output.doubled"] for row in results] != [str(2 * number) for number in range(rows)]:
        raise RuntimeError("The batch's results are wrong.")
    steps = ("Preview", "Start", "Run all rows", "Download results")
    return {step: after - before for step, before, after in zip(steps, moments, moments[1:], strict=False)}


def measure(deployment: Deployment, rows: int, xlsx: bool, concurrency: int) -> float:
    if xlsx:
        content = workbook(Orders=[["id", "total"], *([f"{number:04}", number] for number in range(rows))])
    else:
        content = order_rows(rows).encode()
    workflow = deployment.designer.publish(DOUBLING)
    idle = interactive_seconds(deployment.designer, workflow, lambda done: done < _IDLE_RUNS)
    with ThreadPoolExecutor(1) as uploader:
        batch = uploader.submit(whole_batch, deployment.admin, workflow, content, rows, concurrency)
        busy = interactive_seconds(deployment.designer, workflow, lambda _: not batch.done())
    for step, seconds in batch.result().items():
        print(f"{step:<28}{seconds:8.2f} s")
    for name, seconds in (("idle", idle), ("during the batch", busy)):
        figures = f"p50 {1000 * statistics.median(seconds):.0f} ms, worst {1000 * max(seconds):.0f} ms"
        print(f"Interactive run, {name}: {figures} ({len(seconds)} runs)")
    return max(busy) - statistics.median(idle)


def main() -> None:
    parser = parser_with_setup(__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--concurrency", type=int, default=8)
    parser.add_argument("--xlsx", action="store_true", help="upload a workbook instead of CSV")
    arguments = parser.parse_args()
    with deployed(arguments.setup) as deployment:
        delay = measure(deployment, arguments.rows, arguments.xlsx, arguments.concurrency)
    print(f"Worst delay: {delay:.2f} s (limit {LIMIT_SECONDS:g} s)")
    sys.exit(delay > LIMIT_SECONDS)


if __name__ == "__main__":
    main()
