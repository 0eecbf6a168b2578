"""The checks that `build()` makes, each raising at its first fault."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from types import GenericAlias
from typing import Literal

from runtime.errors import (
    EdgeDuplicationError,
    GraphConnectivityError,
    TypeCompatibilityError,
    ValidationTypeEnum,
    WorkflowValidationError,
)
from runtime.graph.edges import EdgeGroup, FanInEdgeGroup
from runtime.graph.executor import Executor
from runtime.graph.graph import Graph
from runtime.typecheck import fits

logger = logging.getLogger("runtime")

Selection = list[str] | Literal["all", "all_other"] | None


def _output_error(message: str) -> WorkflowValidationError:
    return WorkflowValidationError(message, ValidationTypeEnum.OUTPUT_VALIDATION)


def select_yields(executors: Mapping[str, Executor], outputs: Selection, others: Selection) -> dict[str, str] | None:
    """Each listed executor's kind of yield; None when nothing was selected."""
    if outputs is None and others is None:
        return None
    yielding = [id for id, executor in executors.items() if executor.workflow_output_types]
    output_ids = yielding if isinstance(outputs, str) else outputs or []
    if others == "all_other":
        others = sorted(set(yielding) - set(output_ids))
    other_ids = yielding if isinstance(others, str) else others or []
    if not output_ids and not other_ids:
        raise _output_error("output_from and intermediate_output_from select no executor.")
    for id, count in Counter(output_ids + other_ids).items():
        if count > 1:
            raise _output_error(f"'{id}' is listed more than once in output_from and intermediate_output_from.")
    return dict.fromkeys(output_ids, "output") | dict.fromkeys(other_ids, "intermediate")


def check_duplicate_edges(groups: Sequence[EdgeGroup]) -> None:
    seen: set[tuple[str, str]] = set()
    for group in groups:
        for source, target in group.pairs():
            if (source, target) in seen:
                raise EdgeDuplicationError(f"{source}->{target}")
            seen.add((source, target))


def check_types(graph: Graph) -> None:
    for (source_id, target_id), group in graph.group_between.items():
        if source_id == target_id:
            logger.warning("'%s' has an edge to itself. Make sure that the loop ends.", source_id)
        sent, accepted = graph.executors[source_id].output_types, graph.executors[target_id].input_types
        if not sent:
            logger.warning("'%s' declares no output type, so its edge to '%s' is unchecked.", source_id, target_id)
            continue
        if isinstance(group, FanInEdgeGroup):
            sent = [GenericAlias(list, each) for each in sent]
        if not any(fits(source, target) for source in sent for target in accepted):
            raise TypeCompatibilityError(source_id, target_id, sent, accepted)


def check_reachability(graph: Graph) -> None:
    reached = {graph.start.id}
    frontier = [graph.start.id]
    while frontier:
        for _, targets in graph.routes[frontier.pop()]:
            frontier.extend(targets.keys() - reached)
            reached.update(targets)
    if unreached := [id for id in graph.executors if id not in reached]:
        raise GraphConnectivityError(f"No path leads from the start '{graph.start.id}' to: {', '.join(unreached)}.")


def check_bindings(graph: Graph, yield_kinds: Mapping[str, str] | None) -> None:
    for id in yield_kinds or ():
        if id not in graph.executors:
            raise _output_error(f"'{id}' is selected for output but is not in the graph.")
        if not graph.executors[id].workflow_output_types:
            raise _output_error(f"'{id}' is selected for output but declares no type that it yields.")
