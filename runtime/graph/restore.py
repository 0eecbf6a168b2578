"""Rebuild a run from its ledger."""

from collections.abc import Iterator
from typing import Any

from runtime.checkpoints.codec import Json
from runtime.checkpoints.ledger import Entries, Ledger, entries_under
from runtime.checkpoints.record import INVOCATION, STATE
from runtime.checkpoints.storage_host import PROGRESS
from runtime.copying import snapshot
from runtime.errors import WorkflowCheckpointException
from runtime.graph.edges import FanInEdgeGroup
from runtime.graph.graph import Graph
from runtime.graph.invocation import Invocation
from runtime.graph.joins import HELD
from runtime.graph.run import EXECUTOR_STATE, GraphRun
from runtime.graph.state import StateView
from runtime.graph.suspension import JOURNAL, InvocationStage


async def restore(graph: Graph, ledger: Ledger) -> GraphRun:
    run = GraphRun(graph, ledger)
    entries, codec = ledger.entries, graph.codec
    try:
        progress = entries[PROGRESS]
        run.iteration, run.input_iteration = progress["iteration"], progress["input_iteration"]
        run.last_number = progress["last_number"]
        run.state.values = {key: codec.decode(entry["value"]) for key, entry in entries_under(entries, STATE)}
        journals = {key.partition("/")[0] for key, _ in entries_under(entries, JOURNAL)}
        for number, entry in _in_order(entries, INVOCATION):
            invocation = _invocation(run, number, entry)
            if invocation.suspended:
                run.suspended[number] = invocation
                continue
            run.invocations.append(invocation)
            if str(number) in journals:
                InvocationStage.of(run, invocation)  # so that it is discarded when the invocation ends
        for number, entry in _in_order(entries, HELD):
            group = graph.group_between[entry["source"], entry["target"]]
            assert isinstance(group, FanInEdgeGroup)
            run.joins.keep(group, number, entry["source"], *_data_and_snapshot(graph, entry["data"]))
        fields = [(graph.executors[id], codec.decode(e["value"])) for id, e in entries_under(entries, EXECUTOR_STATE)]
    except KeyError as error:
        raise WorkflowCheckpointException(f"The checkpoint does not fit this graph: {error} is missing.") from error
    for executor, saved in fields:
        await executor.on_checkpoint_restore(saved)
    return run


def _in_order(entries: Entries, prefix: str) -> Iterator[tuple[int, Json]]:
    numbered = {int(number): entry for number, entry in entries_under(entries, prefix)}
    return ((number, numbered[number]) for number in sorted(numbered))


def _data_and_snapshot(graph: Graph, stored: Json) -> tuple[Any, Any]:
    data = graph.codec.decode(stored)
    return data, snapshot(data)


def _invocation(run: GraphRun, number: int, entry: Json) -> Invocation:
    graph = run.graph
    executor = graph.executors[entry["executor"]]
    if "sent" in entry:
        finished = Invocation(number, executor, None, None, None, ())
        finished.finished = True
        finished.sent = [(*_data_and_snapshot(graph, data), target) for data, target in entry["sent"]]
        if entry["writes"]:
            view = StateView(run.state, executor.id)
            for write in entry["writes"]:
                view.write(tuple(graph.codec.decode(write)))
            finished.writes = view.writes
            run.state.buffer(executor.id, view.written)
        return finished
    data, seen = _data_and_snapshot(graph, entry["data"])
    answers = tuple(graph.codec.decode(entry["answers"])) if "answers" in entry else None
    handler = executor._handler_for(data) if answers is None else executor._response_handler_for(answers[1], data)
    if handler is None:
        raise WorkflowCheckpointException(
            f"The checkpoint holds a {type(data).__name__} for '{executor.id}', which no longer accepts it."
        )
    pending = Invocation(number, executor, handler, data, seen, tuple(entry["sources"]))
    pending.answers, pending.suspended = answers, "suspended" in entry
    return pending
