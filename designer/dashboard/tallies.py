"""A tally is numbers by metric and key, such as {"runs": {"failed": 2}}. Any two can be added."""

from collections.abc import Iterable, Mapping
from math import log
from typing import NamedTuple

Tally = dict[str, dict[str, float]]

RUNS = "runs"  # by status
DURATIONS = "durations"  # of runs that succeeded, by bin
CALLED = "called:"  # before either of those, for runs that another workflow started
NODE_VISITS, NODE_SECONDS, NODE_FAILURES = "visits", "seconds", "failures"  # by node
INPUT_TOKENS, OUTPUT_TOKENS = "input", "output"  # by model
DECISION_TIMES = "decided:"  # followed by an assignment; by bin
TIMED_OUT = "timed_out"  # reviews, by assignment

_BIN_RATIO = 1.1  # so a percentile is within 5%
_SHORTEST = 0.001


class Range(NamedTuple):
    """The last `count` stretches of `seconds`, the newest of which is not over yet."""

    seconds: int
    count: int  # type: ignore[assignment]

    def start_of(self, moment: float) -> int:
        return int(moment // self.seconds * self.seconds)

    def starts(self, now: float) -> range:
        newest = self.start_of(now)
        return range(newest - (self.count - 1) * self.seconds, newest + 1, self.seconds)


# Each has rollups of its own, so no page reads more than 30 rows for a workflow.
RANGES = {
    "1h": Range(300, 12),
    "24h": Range(3600, 24),
    "7d": Range(6 * 3600, 28),
    "30d": Range(86_400, 30),
    "90d": Range(5 * 86_400, 18),
}


def add_numbers(total: dict[str, float], more: Mapping[str, float]) -> None:
    for key, number in more.items():
        total[key] = total.get(key, 0) + number


def add(total: Tally, more: Tally) -> None:
    for metric, numbers in more.items():
        add_numbers(total.setdefault(metric, {}), numbers)


def summed(parts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    total: dict[str, float] = {}
    for part in parts:
        add_numbers(total, part)
    return total


def with_called(tally: Tally) -> Tally:
    """Runs and durations as a workflow's own list of runs has them. The list of all runs leaves called ones out."""
    return {metric: summed(tally.get(name, {}) for name in (metric, CALLED + metric)) for metric in (RUNS, DURATIONS)}


def bin_of(seconds: float) -> str:
    return str(round(log(max(seconds, _SHORTEST), _BIN_RATIO)))


def percentile(bins: Mapping[str, float], share: float) -> float | None:
    """In seconds, by nearest rank."""
    remaining = share * sum(bins.values())
    for number in sorted(map(int, bins)):
        remaining -= bins[str(number)]
        if remaining <= 0:
            return float(_BIN_RATIO**number)
    return None
