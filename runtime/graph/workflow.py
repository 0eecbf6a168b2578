"""A graph workflow as its users see it."""

import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from runtime.checkpoints.ledger import Ledger
from runtime.checkpoints.record import WorkflowCheckpoint
from runtime.checkpoints.storage import CheckpointStorage
from runtime.errors import WorkflowCheckpointException
from runtime.events import WorkflowRunState
from runtime.graph.edges import EdgeGroup
from runtime.graph.executor import Executor
from runtime.graph.graph import Graph
from runtime.graph.restore import restore
from runtime.graph.run import GraphRun
from runtime.lifecycle import Call
from runtime.result import WorkflowRunResult
from runtime.run import Run
from runtime.runnable import NO_INPUT, Runnable

if TYPE_CHECKING:
    from runtime.agents.workflow_agent import WorkflowAgent

_GRAPH = "graph"


class Workflow(Runnable):
    """A built graph. Its state and pending requests last from one `run()` call to the next."""

    _continues_run = True

    def __init__(self, graph: Graph, name: str, description: str | None, storage: CheckpointStorage | None) -> None:
        super().__init__(name, description, storage)
        self._graph = graph
        self._codec = graph.codec  # from now on, stored checkpoints of this graph can be inspected

    async def cancel_pending_requests(self, request_ids: Iterable[str]) -> WorkflowRunResult:
        """Withdraw requests without calling their response handlers, and let the run go on."""

        async def work(call: Call) -> WorkflowRunState:
            assert self._run is not None
            self._attach(self._run, call, self._storage)
            self._run.withdraw(ids)
            return await self._run.until_idle()

        async def prepare() -> Callable[[Call], Awaitable[WorkflowRunState]]:
            self._run = self._run or await self._open(Ledger())
            for request_id in ids:
                self._run.pending(request_id)
            return work

        ids = [request_ids] if isinstance(request_ids, str) else list(request_ids)
        return await self._perform(prepare, Call(include_status=False))

    @property
    def _signature(self) -> str:
        return self._graph.signature

    def _annotations(self) -> Iterable[Any]:
        return self._graph.annotations()

    def _check_message(self, message: Any) -> None:
        if message is None:
            raise ValueError(NO_INPUT)

    def _before_saving(self, run: Run) -> None:
        run.ledger.put(_GRAPH, self._graph)

    async def _open(self, ledger: Ledger) -> GraphRun:
        return await restore(self._graph, ledger) if ledger.entries else GraphRun(self._graph, ledger)

    async def _restore(self, checkpoint: WorkflowCheckpoint) -> GraphRun:
        entries = checkpoint.entries
        if checkpoint.graph_signature_hash != self._graph.signature:
            changes = self._graph.differences(entries[_GRAPH]) if _GRAPH in entries else ["it is another workflow's"]
            raise WorkflowCheckpointException(
                f"The graph has changed since checkpoint '{checkpoint.checkpoint_id}' was saved: {'; '.join(changes)}."
            )
        return await restore(self._graph, Ledger(entries))

    def as_agent(
        self, name: str | None = None, *, description: str | None = None, context_providers: Sequence[Any] | None = None
    ) -> "WorkflowAgent":
        from runtime.agents.workflow_agent import WorkflowAgent

        return WorkflowAgent(self, name, description, context_providers)

    def to_dict(self) -> dict[str, Any]:
        """The graph's shape as JSON. Callables appear by name, so it cannot be loaded back."""
        return {
            "id": self.id,
            "name": self.name,
            "description": self.description,
            "start_executor_id": self.start_executor_id,
            "max_iterations": self.max_iterations,
            "executors": {id: executor.to_dict() for id, executor in self._graph.executors.items()},
            "edge_groups": [group.to_dict() for group in self._graph.groups],
            "output_executors": [executor.id for executor in self.get_output_executors()],
            "intermediate_executors": [executor.id for executor in self.get_intermediate_executors()],
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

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
