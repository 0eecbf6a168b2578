"""Describe a graph edge by edge, then build it."""

import logging
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, Literal, Self
from uuid import uuid4

from runtime.agents.base import SupportsAgentRun
from runtime.agents.executor import AgentExecutor
from runtime.checkpoints.storage import CheckpointStorage
from runtime.graph import validation
from runtime.graph.edges import (
    Case,
    Condition,
    Default,
    EdgeGroup,
    FanInEdgeGroup,
    FanOutEdgeGroup,
    JoinEdgeGroup,
    MultiSelectionEdgeGroup,
    Selection,
    SingleEdgeGroup,
    SwitchCaseEdgeGroup,
)
from runtime.graph.executor import Executor
from runtime.graph.graph import Graph
from runtime.graph.state import Reducer
from runtime.graph.subworkflow import WorkflowExecutor
from runtime.graph.workflow import Workflow
from runtime.runnable import Runnable

logger = logging.getLogger("runtime")

Node = Executor | SupportsAgentRun | Runnable


class WorkflowBuilder:
    """Executors join the graph by being mentioned."""

    def __init__(
        self,
        max_iterations: int = 100,
        name: str | None = None,
        description: str | None = None,
        *,
        start_executor: Node,
        checkpoint_storage: CheckpointStorage | None = None,
        output_from: Sequence[Node] | Literal["all"] | None = None,
        intermediate_output_from: Sequence[Node] | Literal["all", "all_other"] | None = None,
        reducers: Mapping[str, Reducer] | None = None,
    ) -> None:
        if max_iterations < 1:
            raise ValueError("max_iterations must be at least 1.")
        self._max_iterations = max_iterations
        self._name = name or f"WorkflowBuilder-{uuid4()}"
        self._description = description
        self._storage = checkpoint_storage
        self._reducers = reducers or {}
        self._executors: dict[str, Executor] = {}
        self._wrappers: dict[int, Executor] = {}
        self._groups: list[EdgeGroup] = []
        self._start_id = self._register(start_executor)
        self._outputs = self._selection("output_from", output_from, ("all",))
        self._intermediates = self._selection(
            "intermediate_output_from", intermediate_output_from, ("all", "all_other")
        )

    def _as_executor(self, candidate: Any) -> Executor:
        if isinstance(candidate, Executor):
            return candidate
        if id(candidate) not in self._wrappers:
            if isinstance(candidate, Runnable):
                self._wrappers[id(candidate)] = WorkflowExecutor(candidate, candidate.name, propagate_request=True)
            elif isinstance(candidate, SupportsAgentRun):
                self._wrappers[id(candidate)] = AgentExecutor(candidate)
            else:
                raise TypeError(f"Expected an executor, an agent or a built workflow, got {type(candidate).__name__}.")
        return self._wrappers[id(candidate)]

    def _register(self, candidate: Any) -> str:
        executor = self._as_executor(candidate)
        if self._executors.setdefault(executor.id, executor) is not executor:
            raise ValueError(f"Two different executors have the id '{executor.id}'.")
        return executor.id

    def _register_several(self, candidates: Sequence[Any], what: str, least: int = 2) -> list[str]:
        if len(candidates) < least:
            raise ValueError(f"{what} needs at least {least} executors, got {len(candidates)}.")
        return [self._register(candidate) for candidate in candidates]

    def _selection(self, option: str, chosen: Any, words: tuple[str, ...]) -> validation.Selection:
        if isinstance(chosen, str) and chosen not in words:
            raise ValueError(f"{option} takes a list of executors or {' or '.join(map(repr, words))}, not {chosen!r}.")
        if chosen is None or isinstance(chosen, str):
            return chosen  # type: ignore[return-value]
        return [self._as_executor(candidate).id for candidate in chosen]

    def _add(self, group: EdgeGroup) -> Self:
        self._groups.append(group)
        return self

    def add_edge(self, source: Node, target: Node, condition: Condition | None = None) -> Self:
        """Deliver the messages that `target` accepts and for which `condition` holds."""
        return self._add(SingleEdgeGroup(self._register(source), self._register(target), condition))

    def add_chain(self, executors: Sequence[Node]) -> Self:
        for source, target in pairwise(self._register_several(executors, "A chain")):
            self._add(SingleEdgeGroup(source, target, None))
        return self

    def add_fan_out_edges(self, source: Node, targets: Sequence[Node]) -> Self:
        """Deliver each message to every target that accepts it."""
        return self._add(FanOutEdgeGroup([self._register(source)], self._register_several(targets, "A fan-out")))

    def add_multi_selection_edge_group(self, source: Node, targets: Sequence[Node], selection_func: Selection) -> Self:
        """Deliver each message to the targets whose ids `selection_func(message, target_ids)` gives."""
        source_id, target_ids = self._register(source), self._register_several(targets, "A multi-selection")
        return self._add(MultiSelectionEdgeGroup(source_id, target_ids, selection_func))

    def add_switch_case_edge_group(self, source: Node, cases: Sequence[Case | Default]) -> Self:
        """Deliver each message to the first case that matches."""
        if len(cases) < 2 or sum(isinstance(case, Default) for case in cases) != 1:
            raise ValueError("A switch needs at least one Case and exactly one Default.")
        source_id = self._register(source)
        if not isinstance(cases[-1], Default):
            logger.warning("The Default in the switch after '%s' is not last; later cases never match.", source_id)
        branches = [(case.condition if isinstance(case, Case) else None, self._register(case.target)) for case in cases]
        return self._add(SwitchCaseEdgeGroup(source_id, branches))

    def add_fan_in_edges(self, sources: Sequence[Node], target: Node) -> Self:
        """Deliver a list once every source has sent something."""
        return self._add(FanInEdgeGroup(self._register_several(sources, "A fan-in"), self._register(target)))

    def add_join_edges(self, sources: Sequence[Node], target: Node, condition: Condition | None = None) -> Self:
        """Deliver a list with one message from each source that sent one, once no other can still send."""
        source_ids = self._register_several(sources, "A join", least=1)
        return self._add(JoinEdgeGroup(source_ids, self._register(target), condition))

    def build(self, *, check_reachability: bool = True) -> Workflow:
        """Validate the graph and give a workflow that runs it."""
        yield_kinds = validation.select_yields(self._executors, self._outputs, self._intermediates)
        validation.check_duplicate_edges(self._groups)
        start = self._executors[self._start_id]
        graph = Graph(start, self._executors, self._groups, yield_kinds, self._reducers, self._max_iterations)
        validation.check_types(graph)
        if check_reachability:
            validation.check_reachability(graph)
        validation.check_bindings(graph, yield_kinds)
        return Workflow(graph, self._name, self._description, self._storage)
