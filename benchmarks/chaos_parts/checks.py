"""What must hold after a fault, judged only by what callers, sockets and the remote service saw."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from benchmarks.chaos_parts.load import Load
from benchmarks.chaos_parts.shapes import Order

MAX_RESUME_SECONDS = 15
_CALL_AND_COMMIT_SECONDS = 2  # how long before a fault a call can have begun and still be uncommitted
_NOTICE_SECONDS = 1  # how long after it a process can still meet a connection that it broke


@dataclass
class Fault:
    name: str
    began: float
    healed: float


def resume_seconds(events: list[dict[str, Any]], fault: Fault) -> float:
    """How long after the fault was put right the run's next event came."""
    spanning = (after["at"] for before, after in pairwise(events) if before["at"] <= fault.healed < after["at"])
    return float(
        max(next(spanning, 0), events[0]["at"] if events[0]["at"] > fault.healed else 0, fault.healed) - fault.healed
    )


def violations(order: Order, load: Load, fault: Fault, slack: float) -> Iterator[str]:
    """`slack` is added to each limit on time."""
    if order.run_id is None:
        yield "its run was never accepted"
        return
    run, events = load.fetch(f"/api/runs/{order.run_id}/"), load.events(order.run_id)
    if run["status"] != "succeeded" or run["outputs"] not in order.possible_outputs():
        yield f"it is {run['status']} with {run['outputs']} ({run['error']}), not {order.possible_outputs()}"
    if len(order.accepted_amounts) > 1:
        yield "two decisions on one review were accepted"
    if [event["seq"] for event in events] != list(range(1, run["last_seq"] + 1)):
        yield "its stored events are not numbered 1, 2, 3 and so on"
    if order.watched != events:
        yield "its socket client did not get exactly the stored events"
    finished = Counter(event["visit"] for event in events if event["type"] == "executor_completed")
    if max(finished.values(), default=0) > 1:
        yield "a finished node ran again"
    if events and (seconds := resume_seconds(events, fault)) > MAX_RESUME_SECONDS + slack:
        yield f"it resumed {seconds:.1f} s after the fault"
    for tag in sorted(order.effects()):
        yield from _effect_violations(tag, load.effects.get(tag, []), fault, slack)


def _effect_violations(tag: str, receipts: list[tuple[float, str]], fault: Fault, slack: float) -> Iterator[str]:
    if not receipts:
        yield f"the effect {tag} is missing"
    if len({key for _, key in receipts}) > 1:
        yield f"the effect {tag} was repeated with another key"
    earliest, latest = fault.began - _CALL_AND_COMMIT_SECONDS - slack, fault.healed + _NOTICE_SECONDS + slack
    harmless = fault.name in ("kill_a_web_process", "flush_redis", "restart_redis", "deliver_tasks_twice")
    if any(harmless or not earliest <= at <= latest for at, _ in receipts[:-1]):
        yield f"the effect {tag} was repeated though it was not in flight at a fault"
