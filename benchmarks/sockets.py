"""How soon a committed event reaches a client with many sockets open. The target is 20 ms at p50 with 200.

The clock starts at the event's own time, which is taken before its transaction commits, and stops when the
client has parsed the frame. One process on the same machine holds all the sockets.

    python -m benchmarks.sockets [--sockets 200] [--setup single|cluster]
"""

import asyncio
import json
import statistics
import time
from contextlib import AsyncExitStack
from itertools import cycle, islice
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

from benchmarks.deployed import deployed, parser_with_setup
from tests.support.documents import document, node

_DECISIONS = 100


async def delay_until_waiting(socket: ClientConnection, run: dict[str, Any]) -> float:
    seq = run["last_seq"]
    while True:
        events = json.loads(await socket.recv())["events"]
        arrived = time.time()
        assert [event["seq"] for event in events] == list(range(seq + 1, seq + 1 + len(events)))
        seq += len(events)
        if events[-1]["type"] == "status" and events[-1]["data"]["status"] == "waiting":
            return float(arrived - events[-1]["at"])


async def measure(stepwell: Any, run_count: int, sockets_each: int) -> list[float]:
    """Each decision makes its run go round once and wait again."""
    client = stepwell.designer
    workflow = client.publish(document("start > check:approve > check", check=node("review")))
    runs = [client.start(workflow, {"total": 120}) for _ in range(run_count)]
    options: dict[str, Any] = {"additional_headers": {"Authorization": f"Bearer {client.token}"}, "proxy": None}
    delays: list[float] = []
    async with AsyncExitStack() as stack:
        watchers = {}
        for run in runs:
            address = f"ws://127.0.0.1:{stepwell.port}/ws/runs/{run['id']}/?after={run['last_seq']}"
            watchers[run["id"]] = [
                await stack.enter_async_context(connect(address, **options)) for _ in range(sockets_each)
            ]
        for started in islice(cycle(runs), _DECISIONS):
            run, (review,) = client.reload(started), stepwell.reviewer.reviews(started)
            arrivals = asyncio.gather(*(delay_until_waiting(socket, run) for socket in watchers[run["id"]]))
            await asyncio.to_thread(stepwell.reviewer.decide, review)
            delays += await asyncio.wait_for(arrivals, 30)
    return delays


def main() -> None:
    parser = parser_with_setup(__doc__)
    parser.add_argument("--sockets", type=int, default=200)
    options = parser.parse_args()
    with deployed(options.setup) as stepwell:
        for runs, each in ((options.sockets, 1), (1, options.sockets)):
            cuts = statistics.quantiles(asyncio.run(measure(stepwell, runs, each)), n=100)
            print(f"{runs:>5} runs x {each:>4} sockets: p50 {cuts[49] * 1000:6.1f} ms, p95 {cuts[94] * 1000:6.1f} ms")


if __name__ == "__main__":
    main()
