"""Time the engine beside agent-framework-core and LangGraph, checking every result.

    pip install -r benchmarks/requirements-engine.txt
    python benchmarks/engine.py [--alone] [--only TEXT]

Exits with 1 when a target is missed.
"""

import argparse
import asyncio
import gc
import importlib
import statistics
import subprocess
import sys
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine_shapes import Shapes

ROOT = Path(__file__).resolve().parent.parent
OURS = "Stepwell"
ROUNDS = 5
SECONDS_A_ROUND = 0.04


@dataclass(frozen=True)
class Workload:
    title: str
    shape: str
    size: int
    storage: str | None = None
    payload: Any = None
    whole_run: bool = False
    without: tuple[str, ...] = ()  # engines that lack the feature, or would take minutes


TABLE = [{"id": row, "name": f"customer {row}", "total": row / 4, "note": "x" * 36} for row in range(10_000)]
TREE = [{"id": row, "tags": ["a", "b"], "address": {"city": "x" * 40, "zip": row}} for row in range(10_000)]
PEERS = ("agent-framework", "LangGraph")

TARGETED = [
    Workload("a whole run of 3 nodes", "chain", 3, whole_run=True),
    Workload("chain", "chain", 100),
    Workload("chain, 10 kB message", "chain", 100, payload=TABLE[:100]),
    Workload("wide fan-out and fan-in", "fan", 102),
    Workload("conditional loop", "loop", 101),
    Workload("chain with in-memory checkpoints", "chain", 100, "memory"),
    Workload("functional steps", "steps", 100),
    Workload("functional steps with checkpoints", "steps", 100, "memory"),
]
FURTHER = [
    Workload("nested workflows", "nested", 100),
    Workload("streamed chain", "streamed", 100),
    Workload("chain of 10,000 nodes", "chain", 10_000, without=PEERS),
    Workload("fan-out to 10,000 nodes", "fan", 10_002, without=PEERS),
    Workload("chain, 1 MB of text", "chain", 20, payload="x" * 1_000_000),
    Workload("chain, 1 MB table", "chain", 20, payload=TABLE),
    Workload("chain, 1 MB of nested objects", "chain", 20, payload=TREE),
    Workload("chain, 1 MB table, in-memory checkpoints", "chain", 20, "memory", TABLE, without=PEERS[:1]),
    Workload("chain with file checkpoints", "chain", 20, "files", without=PEERS[1:]),
]


async def measure(workload: Workload, engines: dict[str, Any]) -> dict[str, float]:
    """Microseconds a node in each engine's best round. The engines take turns, so that all meet the same noise."""
    payload, size = workload.payload, workload.size
    message, expected = (0, size) if payload is None else ({"n": 0, "data": payload}, {"n": size, "data": payload})
    arguments = (size, workload.storage) if workload.storage else (size,)
    runs = {
        name: getattr(shapes, workload.shape)(*arguments)
        for name, shapes in engines.items()
        if name not in workload.without
    }
    best = dict.fromkeys(runs, float("inf"))
    for _ in range(ROUNDS):
        for name, run in runs.items():
            gc.collect()
            spent, count = 0.0, 0
            while spent < SECONDS_A_ROUND:
                started = time.perf_counter()
                result = await run(message)
                spent += time.perf_counter() - started
                count += 1
                if result != expected:
                    raise SystemExit(f"{name} gave a wrong result for '{workload.title}'.")
            best[name] = min(best[name], spent / count * 1e6 / (1 if workload.whole_run else size))
    return best


async def print_table(workloads: list[Workload], engines: dict[str, Any]) -> list[float]:
    """Gives how many times faster than the faster peer each row was."""
    print(f"\n| Workload, µs a node | {' | '.join(engines)} | Against the faster peer |")
    print(f"|---{'|---:' * (len(engines) + 1)}|")
    ratios = []
    for workload in workloads:
        times = await measure(workload, engines)
        peers = [times[name] for name in times if name != OURS]
        ratios += [min(peers) / times[OURS]] if peers else []
        verdict = f"{ratios[-1]:.{1 if ratios[-1] >= 1 else 2}f}x" if peers else "-"
        cells = [f"{times[name]:,.1f}" if name in times else "-" for name in engines]
        print(f"| {workload.title} | {' | '.join(cells)} | {verdict} |", flush=True)
    return ratios


async def growth(shape: str, ours: dict[str, Any]) -> float:
    small, large = [(await measure(Workload(shape, shape, size, "memory"), ours))[OURS] for size in (100, 1000)]
    return large / small


def import_milliseconds() -> float:
    code = "import time; started = time.perf_counter(); import runtime; print(time.perf_counter() - started)"
    return 1000 * min(float(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT)) for _ in range(ROUNDS))


def load_engines(alone: bool) -> dict[str, Any]:
    sys.path.insert(0, str(ROOT))
    engines: dict[str, Any] = {OURS: Shapes(importlib.import_module("runtime"))}
    if not alone:
        warnings.simplefilter("ignore")  # the peers' notices about experimental APIs
        engines[PEERS[0]] = Shapes(importlib.import_module("agent_framework"))
        engines[PEERS[1]] = importlib.import_module("engine_langgraph").LangGraphShapes()
    gc.collect()
    gc.freeze()  # no engine should pay for the collector walking the others' modules
    return engines


async def main(alone: bool, only: str) -> bool:
    engines = load_engines(alone)
    ratios = await print_table([each for each in TARGETED if only in each.title], engines)
    await print_table([each for each in FURTHER if only in each.title], engines)
    if only:
        return True
    targets = []
    if ratios:
        mean = statistics.geometric_mean(ratios)
        targets += [
            (f"geometric mean {mean:.1f}x (at least 10)", mean >= 10),
            (f"worst row {min(ratios):.1f}x (at least 5)", min(ratios) >= 5),
        ]
    for shape in ("chain", "steps"):
        factor = await growth(shape, {OURS: engines[OURS]})
        targets.append((f"checkpointed {shape}, ten times the size: {factor:.2f}x a step (at most 1.5)", factor <= 1.5))
    milliseconds = import_milliseconds()
    targets.append((f"import runtime: {milliseconds:.0f} ms (under 150)", milliseconds < 150))
    print()
    for text, met in targets:
        print("met   " if met else "MISSED", text)
    return all(met for _, met in targets)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the workloads with this in their title")
    options = parser.parse_args()
    sys.exit(0 if asyncio.run(main(options.alone, options.only)) else 1)
