"""Edge groups: which executors a message is offered to."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import isawaitable
from typing import Any

from runtime.annotations import callable_name

Condition = Callable[[Any], Any]
Selection = Callable[[Any, list[str]], Sequence[str] | Awaitable[Sequence[str]]]


@dataclass(frozen=True)
class Case:
    """A branch of a switch, taken when `condition(message)` is the first to hold."""

    condition: Condition
    target: Any


@dataclass(frozen=True)
class Default:
    """The branch of a switch that takes what no earlier case did."""

    target: Any


class EdgeGroup:
    """Edges that were added together. This base offers each message to all its targets."""

    kind = "fan_out"
    # Tested after the target's type, so that it sees only messages that the target accepts.
    condition: Condition | None = None
    selects = False

    def __init__(self, source_ids: Sequence[str], target_ids: Sequence[str]) -> None:
        self.source_executor_ids = tuple(source_ids)
        self.target_executor_ids = tuple(target_ids)

    def pairs(self) -> Iterator[tuple[str, str]]:
        return ((source, target) for source in self.source_executor_ids for target in self.target_executor_ids)

    async def select(self, message: Any) -> Sequence[str]:
        return self.target_executor_ids

    def rule(self) -> str:
        """The names of the callables that decide, in their order."""
        return "" if self.condition is None else callable_name(self.condition)

    def to_dict(self) -> dict[str, Any]:
        edges = [{"source_id": source, "target_id": target} for source, target in self.pairs()]
        return {"type": type(self).__name__, "edges": edges, "rule": self.rule() or None}

    def describe(self) -> str:
        rule = self.rule()
        ends = f"{', '.join(self.source_executor_ids)} -> {', '.join(self.target_executor_ids)}"
        return f"{self.kind} {ends}" + (f" by {rule}" if rule else "")


class SingleEdgeGroup(EdgeGroup):
    kind = "edge"

    def __init__(self, source_id: str, target_id: str, condition: Condition | None) -> None:
        super().__init__([source_id], [target_id])
        self.condition = condition


class FanOutEdgeGroup(EdgeGroup):
    """Offers each message to every target."""


class MultiSelectionEdgeGroup(EdgeGroup):
    kind = "multi_selection"
    selects = True

    def __init__(self, source_id: str, target_ids: Sequence[str], selection: Selection) -> None:
        super().__init__([source_id], target_ids)
        self._selection = selection
        self._known = frozenset(target_ids)

    async def select(self, message: Any) -> Sequence[str]:
        chosen = self._selection(message, list(self.target_executor_ids))
        chosen = list(dict.fromkeys(await chosen if isawaitable(chosen) else chosen))
        if not self._known.issuperset(chosen):
            foreign = [id for id in chosen if id not in self._known]
            raise RuntimeError(f"The selection for {self.describe()} chose {foreign}, which are not its targets.")
        return chosen

    def rule(self) -> str:
        return callable_name(self._selection)


class SwitchCaseEdgeGroup(EdgeGroup):
    kind = "switch"
    selects = True

    def __init__(self, source_id: str, cases: Sequence[tuple[Condition | None, str]]) -> None:
        super().__init__([source_id], list(dict.fromkeys(target for _, target in cases)))
        self.cases = tuple(cases)

    async def select(self, message: Any) -> Sequence[str]:
        for condition, target in self.cases:
            holds = condition is None or condition(message)
            if holds is True or (holds is not False and await truth(holds)):
                return (target,)
        return ()

    def rule(self) -> str:
        return ", ".join(f"{callable_name(test) if test else 'default'}: {target}" for test, target in self.cases)


class FanInEdgeGroup(EdgeGroup):
    """Holds messages until every source has sent one, then delivers them all as a list."""

    kind = "fan_in"

    def __init__(self, source_ids: Sequence[str], target_id: str, condition: Condition | None = None) -> None:
        super().__init__(source_ids, [target_id])
        self.condition = condition
        self.target_id = target_id

    def sort_key(self) -> tuple[str, str]:
        """Tells groups apart in an order that a restored run shares with the original."""
        return self.target_id, self.source_executor_ids[0]


class JoinEdgeGroup(FanInEdgeGroup):
    """Holds messages until no other branch can still arrive, then delivers one from each source."""

    kind = "join"

    @cached_property
    def inlets(self) -> dict[str, int]:
        """A bit for each source."""
        return {source: 1 << bit for bit, source in enumerate(self.source_executor_ids)}


async def truth(verdict: Any) -> bool:
    """What a condition decided, whether it is synchronous or not."""
    return bool(await verdict if isawaitable(verdict) else verdict)
