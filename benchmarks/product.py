"""The same work on Stepwell and its peers in one run, with every answer checked. Linux only.

    python -m benchmarks.product [--n8n PREFIX --node NODE] [--peers PYTHON]

PREFIX holds node_modules/n8n, and NODE is a Node.js that it supports. PYTHON has dbos, langgraph and
langgraph-checkpoint-sqlite installed. Each figure is the best of the rounds.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.product_parts.n8n import FASTEST, N8n
from benchmarks.product_parts.stepwell import Stepwell
from benchmarks.product_parts.system import System, resident_megabytes

SMALL = "3 nodes, p50 (ms)"
BUSY = "3 nodes, 20 callers (runs/s)"
LONG = "100 nodes, p50 (ms)"
RECOVERABLE = "100 nodes, recoverable, p50 (ms)"
RESUME = "Resume to the answer, p50 (ms)"
RESTART = "Restart to ready (s)"
MEMORY = "Idle memory (MB)"
ROWS = (SMALL, BUSY, LONG, RECOVERABLE, RESUME, RESTART, MEMORY)

_CALLERS = 20
_IDLE_SECONDS = 15


def milliseconds(work: Callable[[int], int], n: int, added: int) -> float:
    began = time.perf_counter()
    answer = work(n)
    elapsed = time.perf_counter() - began
    if answer != n + added:
        raise RuntimeError(f"Expected {n + added}, got {answer}.")
    return 1000 * elapsed


def latency(system: System, nodes: int, count: int, recoverable: bool = False) -> float:
    return statistics.median(milliseconds(lambda n: system.add(nodes, n, recoverable), n, nodes) for n in range(count))


def throughput(system: System, count: int) -> float:
    began = time.perf_counter()
    with ThreadPoolExecutor(_CALLERS) as callers:
        list(callers.map(lambda n: milliseconds(lambda n: system.add(3, n, False), n, 3), range(count)))
    return count / (time.perf_counter() - began)


def one_round(system: System) -> dict[str, float]:
    figures = {RESTART: system.start()}
    time.sleep(_IDLE_SECONDS)
    figures[MEMORY] = resident_megabytes(system.process.popen.pid)
    throughput(system, 200)  # warms it up
    time.sleep(1)
    figures[SMALL] = latency(system, 3, 200)
    figures[LONG] = latency(system, 100, 21)
    figures[RECOVERABLE] = latency(system, 100, 21, recoverable=True)
    figures[RESUME] = statistics.median(milliseconds(system.pause(), n, 1) for n in range(31))
    figures[BUSY] = throughput(system, 1000)
    system.process.stop()
    return figures


def measure(makers: dict[str, Callable[[Path], System]], rounds: int) -> dict[str, dict[str, float]]:
    """The systems take turns, so that a slow spell of the machine does not fall on one alone."""
    with ExitStack() as cleanup:
        systems = {}
        for name, make in makers.items():
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="stepwell-benchmark-"))
            system = systems[name] = make(Path(folder))
            cleanup.callback(system.kill)
            system.start()
            system.install()
            system.process.stop()
        taken = [{name: one_round(system) for name, system in systems.items()} for _ in range(rounds)]
    return {
        name: {row: (max if row == BUSY else min)(figures[name][row] for figures in taken) for row in ROWS}
        for name in systems
    }


def measure_libraries(python: Path) -> dict[str, dict[str, float]]:
    script = Path(__file__).parent / "product_parts" / "libraries.py"
    with tempfile.TemporaryDirectory(prefix="stepwell-benchmark-") as folder:
        printed = subprocess.run([python, "-I", script, folder], check=True, stdout=subprocess.PIPE, cwd=folder).stdout
    return {name: {SMALL: small, RECOVERABLE: long} for name, (small, long) in json.loads(printed).items()}


def print_table(columns: dict[str, dict[str, float]]) -> None:
    """Each peer's figure is followed by how many times better Stepwell's is."""
    ours = columns["Stepwell"]

    def cell(figures: dict[str, float], row: str) -> str:
        if row not in figures:
            return ""
        ratio = ours[row] / figures[row] if row == BUSY else figures[row] / ours[row]
        return f"{figures[row]:.{0 if figures[row] >= 100 else 1}f}" + ("" if figures is ours else f" ({ratio:.1f}x)")

    print("| Work |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row in ROWS:
        print(f"| {row} |", " | ".join(cell(figures, row) for figures in columns.values()), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--n8n", "--node", "--peers"):
        parser.add_argument(option, type=lambda given: Path(given).absolute())
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if bool(options.n8n) != bool(options.node):
        parser.error("--n8n and --node go together")
    makers: dict[str, Callable[[Path], System]] = {"Stepwell": Stepwell}
    for name, settings in (("n8n, default", {}), ("n8n, fastest", FASTEST)) if options.n8n else ():
        makers[name] = partial(N8n, prefix=options.n8n, node=options.node, settings=settings)
    columns = measure(makers, options.rounds)
    print_table(columns | (measure_libraries(options.peers) if options.peers else {}))


if __name__ == "__main__":
    main()
