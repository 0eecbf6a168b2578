"""A built graph: immutable, with its routing worked out once."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from runtime.checkpoints.codec import Codec, Json
from runtime.discovery import named_types
from runtime.graph.edges import EdgeGroup, JoinEdgeGroup
from runtime.graph.executor import Executor
from runtime.graph.state import Reducer

# An edge group, with the targets that it may offer a message to, by id.
Route = tuple[EdgeGroup, dict[str, Executor]]


class Graph:
    def __init__(
        self,
        start: Executor,
        executors: Mapping[str, Executor],
        groups: Sequence[EdgeGroup],
        yield_kinds: Mapping[str, str] | None,
        reducers: Mapping[str, Reducer],
        max_iterations: int,
    ) -> None:
        self.start = start
        self.executors = dict(executors)
        self.groups = tuple(groups)
        self.reducers = dict(reducers)
        self.max_iterations = max_iterations
        self._yield_kinds = yield_kinds
        self.routes: dict[str, list[Route]] = {id: [] for id in executors}
        self.predecessors: dict[str, list[str]] = {id: [] for id in executors}
        # An ordered pair has at most one edge, so a message with a target finds its route at once.
        self.group_between: dict[tuple[str, str], EdgeGroup] = {}
        for group in groups:
            targets = {id: executors[id] for id in group.target_executor_ids}
            for source in group.source_executor_ids:
                self.routes[source].append((group, targets))
            for source, target in group.pairs():
                self.group_between[source, target] = group
                self.predecessors[target].append(source)
        self.stateful = {
            id: executor
            for id, executor in executors.items()
            if type(executor).on_checkpoint_save is not Executor.on_checkpoint_save
        }
        self._inlets: dict[JoinEdgeGroup, dict[str, int]] = {}

    def yield_kind(self, executor_id: str) -> str | None:
        """The type of event that an executor's yields become; None hides them."""
        return "output" if self._yield_kinds is None else self._yield_kinds.get(executor_id)

    def inlets_reached(self, join: JoinEdgeGroup) -> dict[str, int]:
        """For each executor, a bit for each source of `join` that it can reach without passing the join."""
        if join not in self._inlets:
            reached: dict[str, int] = {}
            spreading = list(join.inlets.items())
            while spreading:
                id, inlets = spreading.pop()
                known = reached.get(id, 0)
                if id != join.target_id and inlets & ~known:
                    reached[id] = known | inlets
                    spreading.extend((before, known | inlets) for before in self.predecessors[id])
            self._inlets[join] = reached
        return self._inlets[join]

    def annotations(self) -> Iterator[Any]:
        for executor in self.executors.values():
            yield from executor._annotations()
        yield from named_types(function for executor in self.executors.values() for function in executor._code())

    @cached_property
    def declared_order(self) -> dict[str, int]:
        return {id: position for position, id in enumerate(self.executors)}

    @cached_property
    def codec(self) -> Codec:
        return Codec.for_workflow(self.annotations())

    @cached_property
    def description(self) -> dict[str, Any]:
        """What a checkpoint depends on, as JSON."""
        return {
            "start": self.start.id,
            "executors": {id: self.executors[id]._describe() for id in sorted(self.executors)},
            "edges": sorted(group.describe() for group in self.groups),
            "yields": None if self._yield_kinds is None else dict(sorted(self._yield_kinds.items())),
            "reducers": sorted(self.reducers),
        }

    @cached_property
    def signature(self) -> str:
        return hashlib.sha256(json.dumps(self.description).encode()).hexdigest()

    def to_entry(self, codec: Codec) -> Json:
        return self.description

    def differences(self, saved: dict[str, Any]) -> list[str]:
        """How this graph differs from an earlier `description`, in words."""
        now = self.description
        found = [
            f"{label} changed from {saved[key]!r} to {now[key]!r}"
            for key, label in (("start", "the start"), ("yields", "output selection"), ("reducers", "reducers"))
            if saved[key] != now[key]
        ]
        for key, noun in (("executors", "executor"), ("edges", "edge group")):
            before, after = set(saved[key]), set(now[key])
            found += [f"{noun} '{name}' was removed" for name in sorted(before - after)]
            found += [f"{noun} '{name}' was added" for name in sorted(after - before)]
        return found + [
            f"executor '{id}' changed from {was} to {now['executors'][id]}"
            for id, was in saved["executors"].items()
            if now["executors"].get(id, was) != was
        ]
