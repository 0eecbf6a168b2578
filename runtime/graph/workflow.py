"""A graph workflow as its users see it."""

from collections.abc import Coroutine, Iterable, Mapping
from typing import Any, Literal, overload
from uuid import uuid4

from runtime.checkpoints.ledger import Ledger
from runtime.checkpoints.storage import CheckpointStorage
from runtime.checkpoints.storage_host import StorageHost
from runtime.copying import snapshot
from runtime.errors import WorkflowCheckpointException
from runtime.events import WorkflowEvent, WorkflowRunState
from runtime.graph.edges import EdgeGroup
from runtime.graph.executor import Executor
from runtime.graph.graph import Graph
from runtime.graph.restore import restore
from runtime.graph.run import GraphRun
from runtime.host import Host
from runtime.lifecycle import Call, EventStream, Runnable, Work, check_input_mode
from runtime.result import WorkflowRunResult

_GRAPH = "graph"


class Workflow(Runnable):
    """A built graph and the one run that its `run()` calls advance."""

    def __init__(self, graph: Graph, name: str, description: str | None, storage: CheckpointStorage | None) -> None:
        self.id = str(uuid4())
        self.name = name
        self.description = description
        self._graph = graph
        self._storage = storage
        self._run = GraphRun(graph, Ledger())
        self._last_checkpoint_id: str | None = None

    @overload
    def run(
        self,
        message: Any = ...,
        *,
        stream: Literal[False] = ...,
        responses: Mapping[str, Any] | None = ...,
        checkpoint_id: str | None = ...,
        checkpoint_storage: CheckpointStorage | None = ...,
        include_status_events: bool = ...,
    ) -> Coroutine[Any, Any, WorkflowRunResult]: ...
    @overload
    def run(
        self,
        message: Any = ...,
        *,
        stream: Literal[True],
        responses: Mapping[str, Any] | None = ...,
        checkpoint_id: str | None = ...,
        checkpoint_storage: CheckpointStorage | None = ...,
        include_status_events: bool = ...,
    ) -> EventStream: ...
    def run(
        self,
        message: Any = None,
        *,
        stream: bool = False,
        responses: Mapping[str, Any] | None = None,
        checkpoint_id: str | None = None,
        checkpoint_storage: CheckpointStorage | None = None,
        include_status_events: bool = False,
    ) -> Any:
        """Run until no messages remain. Await the result or, with `stream=True`, iterate over the events."""
        check_input_mode(message, responses, checkpoint_id)
        storage = self._storage if checkpoint_storage is None else checkpoint_storage

        async def prepare() -> Work:
            run = self._run if checkpoint_id is None else await self._restore(checkpoint_id, storage)
            if responses is not None:
                run.answer(responses)
            if checkpoint_id is not None:
                self._run, self._last_checkpoint_id = run, checkpoint_id
            return self._work(storage, message, restored=checkpoint_id is not None)

        return self._launch(prepare, stream, include_status_events)

    async def cancel_pending_requests(self, request_ids: Iterable[str]) -> WorkflowRunResult:
        """Withdraw requests without calling their response handlers, and let the run go on."""

        async def prepare() -> Work:
            self._run.withdraw(request_ids)
            return self._work(self._storage, None, restored=False)

        return await self._perform(prepare, Call(include_status=False))

    async def drive(self, host: Host, message: Any = None, *, services: Any = None) -> WorkflowRunState:
        """Advance the run in `host.ledger` until it is idle, starting it with `message` if it is new.

        Nothing is kept in this object, so a graph of executors without fields can drive any number
        of runs at once. Handlers find `services` as `ctx.services`.
        """
        is_new = not host.ledger.entries
        run = GraphRun(self._graph, host.ledger) if is_new else await restore(self._graph, host.ledger)
        run.host, run.services, run.call = host, services, Call.unobserved()
        if is_new:
            run.start(message)
        return await run.until_idle()

    async def _restore(self, checkpoint_id: str, storage: CheckpointStorage | None) -> GraphRun:
        if storage is None:
            raise ValueError("Restoring needs a checkpoint_storage, given to the builder or to run().")
        checkpoint = await storage.load(checkpoint_id)
        entries = checkpoint.entries
        if checkpoint.graph_signature_hash != self._graph.signature:
            changes = self._graph.differences(entries[_GRAPH]) if _GRAPH in entries else ["it is another workflow's"]
            raise WorkflowCheckpointException(
                f"The graph has changed since checkpoint '{checkpoint_id}' was saved: {'; '.join(changes)}."
            )
        return await restore(self._graph, Ledger(entries))

    def _work(self, storage: CheckpointStorage | None, message: Any, restored: bool) -> Work:
        async def work(call: Call) -> WorkflowRunState:
            run = self._run
            run.call = call
            run.host = host = None if storage is None else self._host_for(storage)
            if message is not None:
                run.start(message)
            if restored:
                for id, (asked,) in run.requests.items():
                    data = snapshot(asked.data)
                    run.show(WorkflowEvent.request_info(id, asked.source_executor_id, data, asked.response_type))
            try:
                return await run.until_idle()
            finally:
                if host is not None:
                    self._last_checkpoint_id = host.last_checkpoint_id

        return work

    def _host_for(self, storage: CheckpointStorage) -> StorageHost:
        run = self._run
        if isinstance(run.host, StorageHost) and run.host.storage is storage:
            return run.host
        run.ledger.put(_GRAPH, self._graph)
        return StorageHost(storage, run.ledger, self.name, self._graph.signature, self._last_checkpoint_id)

    def get_last_checkpoint_id(self) -> str | None:
        host = self._run.host
        return host.last_checkpoint_id if isinstance(host, StorageHost) else self._last_checkpoint_id

    @property
    def executors(self) -> dict[str, Executor]:
        return dict(self._graph.executors)

    @property
    def edge_groups(self) -> list[EdgeGroup]:
        return list(self._graph.groups)

    @property
    def max_iterations(self) -> int:
        return self._graph.max_iterations

    @property
    def start_executor_id(self) -> str:
        return self._graph.start.id

    @property
    def input_types(self) -> list[Any]:
        return self._graph.start.input_types

    @property
    def output_types(self) -> list[Any]:
        return list(dict.fromkeys(kind for each in self.get_output_executors() for kind in each.workflow_output_types))

    def get_start_executor(self) -> Executor:
        return self._graph.start

    def get_executors_list(self) -> list[Executor]:
        return list(self._graph.executors.values())

    def get_output_executors(self) -> list[Executor]:
        return [each for id, each in self._graph.executors.items() if self._graph.yield_kind(id) == "output"]

    def get_intermediate_executors(self) -> list[Executor]:
        return [each for id, each in self._graph.executors.items() if self._graph.yield_kind(id) == "intermediate"]
