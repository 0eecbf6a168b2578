"""Find the receivers of the messages that a superstep sent."""

from collections import Counter
from typing import Any

from runtime.copying import clone, snapshot
from runtime.events import WorkflowEvent
from runtime.graph.edges import FanInEdgeGroup, truth
from runtime.graph.executor import Executor, Handler
from runtime.graph.graph import Graph
from runtime.graph.invocation import Invocation, Sent
from runtime.typecheck import value_type_name

# (receiver, its handler or the join that will hold the message, data, snapshot, source id)
Delivery = tuple[Executor, Handler | FanInEdgeGroup, Any, Any, str]


async def route(graph: Graph, invocations: list[Invocation]) -> tuple[list[Delivery], list[WorkflowEvent]]:
    """The deliveries in a fixed order, and a warning for each message without one. Changes nothing."""
    deliveries: list[Delivery] = []
    warnings: list[WorkflowEvent] = []
    for invocation in invocations:
        source = invocation.executor.id
        sent = invocation.sent
        for data, seen, target_id in sent if len(sent) < 2 else _kept_apart(sent):
            if target_id is None:
                routes = graph.routes[source]
            else:
                only = graph.group_between.get((source, target_id))
                routes = [] if only is None else [(only, {target_id: graph.executors[target_id]})]
            delivered = False
            for group, targets in routes:
                for id in await group.select(data) if group.selects else targets:
                    target = targets.get(id)
                    if target is None:
                        continue
                    way: Handler | FanInEdgeGroup | None
                    if isinstance(group, FanInEdgeGroup):
                        way = group if target._handler_for([data]) else None
                    else:
                        way = target._handler_for(data)
                    if way is None:
                        continue
                    holds = group.condition is None or group.condition(data)
                    if holds is True or (holds is not False and await truth(holds)):
                        deliveries.append((target, way, _own_copy(data, source) if delivered else data, seen, source))
                        delivered = True
            if not delivered:
                warnings.append(_undelivered(source, data, target_id))
    return deliveries, warnings


def _kept_apart(sent: list[Sent]) -> list[Sent]:
    """An object that was sent several times goes to each receiver as it was at that sending."""
    times = Counter(id(data) for data, _, _ in sent)
    return [(snapshot(seen) if times[id(data)] > 1 else data, seen, target) for data, seen, target in sent]


def _own_copy(data: Any, source: str) -> Any:
    try:
        return clone(data)
    except TypeError as error:
        raise TypeError(
            f"'{source}' sent a {type(data).__name__} to several receivers, but it cannot be copied: {error}. "
            "To share one object, give its class a __deepcopy__ that returns self."
        ) from error


def _undelivered(source: str, data: Any, target_id: str | None) -> WorkflowEvent:
    aimed = "" if target_id is None else f" to '{target_id}'"
    message = f"No receiver accepted the {value_type_name(data)} that '{source}' sent{aimed}."
    return WorkflowEvent.warning(message, code="UndeliveredMessage", executor_id=source)
