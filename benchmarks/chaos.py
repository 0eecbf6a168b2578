"""Drive runs while breaking the system, and check from outside that nothing was lost.

Everything it starts listens on loopback and is stopped at the end. It exits with 1 if a check fails.

    python -m benchmarks.chaos --setup cluster --seed 1
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.chaos_parts.checks import Fault, resume_seconds, violations
from benchmarks.chaos_parts.faults import ChaoticCluster, ChaoticSingleProcess
from benchmarks.chaos_parts.load import Load
from benchmarks.chaos_parts.shapes import Order
from benchmarks.deployed import parser_with_setup
from tests.support.remote import Remote
from tests.support.services import Postgres, Redis

SHAPES = ("branches", "loop", "review", "items")
_SECONDS_BETWEEN_STARTS = 0.02


@contextmanager
def chaotic(options: argparse.Namespace) -> Iterator[Any]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="stepwell-chaos-", dir=options.small_disk))
        deployment: Any
        if options.setup == "cluster":
            deployment = ChaoticCluster(folder, stack.enter_context(Postgres()), stack.enter_context(Redis()))
            deployment.without_fence = options.without_fence
        else:
            deployment = ChaoticSingleProcess(folder)
            deployment.small_disk = options.small_disk and Path(folder)
        yield stack.enter_context(deployment)
        if options.logs:
            options.logs.write_text(deployment.logs())


def wave(orders: list[Order], load: Load, inflict: Callable[[random.Random], None], rng: random.Random) -> Fault:
    """Play the orders, with the fault somewhere in their midst, and wait for them all to end."""
    with ThreadPoolExecutor(len(orders) + 1) as pool:
        load.calls_in_flight.clear()
        delay = rng.uniform(0.3, 0.9) * len(orders) * _SECONDS_BETWEEN_STARTS

        def break_it() -> Fault:
            load.calls_in_flight.wait(30)
            began = time.time() + delay  # a stalled machine oversleeps, and its calls stay in flight meanwhile
            time.sleep(delay)
            inflict(rng)
            return Fault(inflict.__name__, began, time.time())

        fault, plays = pool.submit(break_it), []
        for order in orders:
            plays.append(pool.submit(load.play, order))
            time.sleep(_SECONDS_BETWEEN_STARTS)
        for play in plays:
            play.result()
        return fault.result()


def main(options: argparse.Namespace) -> int:
    rng = random.Random(options.seed)
    orders = [Order(number, rng.choice(SHAPES)) for number in range(options.runs)]
    failures, slowest = [], 0.0
    with chaotic(options) as deployment, Remote() as remote:
        load = Load(deployment.urls, deployment.designer.token, remote, options.seed)
        faults = [fault for fault in deployment.faults() if fault.__name__ in (options.only or [fault.__name__])]
        rng.shuffle(faults)
        waves = []
        for index, inflict in enumerate(islice(cycle(faults), options.faults)):
            own = orders[index :: options.faults]
            waves.append((own, wave(own, load, inflict, rng)))
        time.sleep(1)  # for a thawed worker's last attempts
        for own, fault in waves:
            found = [
                f"order {order.number} ({order.shape}): {text}"
                for order in own
                for text in violations(order, load, fault, options.slack)
            ]
            resumed = max((resume_seconds(order.watched, fault) for order in own if order.watched), default=0)
            repeats = sum(max(len(load.effects[tag]) - 1, 0) for order in own for tag in order.effects())
            print(
                f"{fault.name:20} {len(own)} runs, {repeats} calls repeated, resumed in {resumed:.1f} s",
                *found[:10],
                sep="\n    ",
            )
            failures, slowest = failures + found, max(slowest, resumed)
    calls = sum(map(len, load.effects.values()))
    print(
        f"{options.setup}, seed {options.seed}: {len(orders)} runs, {len(waves)} faults, "
        f"{sum(order.shape == 'review' for order in orders)} reviews, {len(load.effects)} effects "
        f"({calls - len(load.effects)} repeated), slowest resume {slowest:.1f} s, {len(failures)} violations"
    )
    return int(bool(failures))


def parse_options() -> argparse.Namespace:
    parser = parser_with_setup(__doc__, default="cluster")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--faults", type=int, default=14)
    parser.add_argument("--slack", type=float, default=0, help="seconds to add to each limit on time")
    parser.add_argument("--only", action="append", metavar="FAULT", help="such as freeze_a_worker; may be repeated")
    parser.add_argument("--without-fence", action="store_true", help="take the fence check out: this must fail")
    parser.add_argument("--small-disk", type=Path, help="a small file system, such as a tmpfs, to fill for real")
    parser.add_argument("--logs", type=Path, help="a file to copy the servers' output to")
    return parser.parse_args()


if __name__ == "__main__":
    sys.exit(main(parse_options()))
