"""What graph and functional workflows have in common: `run()`, `drive()` and checkpoints."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, overload
from uuid import uuid4

from runtime.checkpoints.ledger import Ledger
from runtime.checkpoints.record import WorkflowCheckpoint
from runtime.checkpoints.storage import CheckpointStorage
from runtime.checkpoints.storage_host import StorageHost
from runtime.errors import WorkflowException
from runtime.events import WorkflowEvent, WorkflowRunState
from runtime.host import Host
from runtime.lifecycle import Call
from runtime.result import WorkflowRunResult
from runtime.run import Run
from runtime.stream import ResponseStream

# Checks and applies a call's input. What it raises refuses the call, and does not fail the run.
Prepare = Callable[[], Awaitable[Callable[[Call], Awaitable[WorkflowRunState]]]]

NO_INPUT = "Give run() a message, responses or a checkpoint_id. None cannot be a message."


class RunOptions(TypedDict, total=False):
    responses: Mapping[str, Any] | None
    checkpoint_id: str | None
    checkpoint_storage: CheckpointStorage | None
    include_status_events: bool
    tools: Sequence[Any] | None
    function_invocation_kwargs: Mapping[str, Any] | None
    client_kwargs: Mapping[str, Any] | None


class Runnable(ABC):
    """A built workflow and the one run that its `run()` calls advance."""

    _overlap_error: type[Exception] = WorkflowException

    def __init__(self, name: str, description: str | None, storage: CheckpointStorage | None) -> None:
        self.id = str(uuid4())
        self.name = name
        self.description = description
        self._storage = storage
        self._run: Run | None = None
        self._running: asyncio.Task[Any] | None = None
        self._last_call: Call | None = None
        self._last_checkpoint_id: str | None = None

    @property
    @abstractmethod
    def input_types(self) -> list[Any]: ...

    @property
    @abstractmethod
    def output_types(self) -> list[Any]: ...

    @property
    @abstractmethod
    def _signature(self) -> str: ...

    @abstractmethod
    def _annotations(self) -> Iterable[Any]:
        """Every type that the workflow names, which its checkpoints may therefore hold."""

    @abstractmethod
    async def _open(self, ledger: Ledger) -> Run:
        """The run that `ledger` holds; a new one if it is empty."""

    @abstractmethod
    async def _restore(self, checkpoint: WorkflowCheckpoint) -> Run: ...

    @abstractmethod
    def _check_message(self, message: Any) -> None: ...

    # Whether a new message joins the run that earlier ones began, instead of starting another.
    _continues_run: bool

    def _before_saving(self, run: Run) -> None:  # noqa: B027
        """Add to the ledger what only a checkpoint needs."""

    @overload
    def run(
        self, message: Any = ..., *, stream: Literal[False] = ..., **options: Unpack[RunOptions]
    ) -> Coroutine[Any, Any, WorkflowRunResult]: ...
    @overload
    def run(
        self, message: Any = ..., *, stream: Literal[True], **options: Unpack[RunOptions]
    ) -> ResponseStream[WorkflowEvent, WorkflowRunResult]: ...
    def run(
        self,
        message: Any = None,
        *,
        stream: bool = False,
        responses: Mapping[str, Any] | None = None,
        checkpoint_id: str | None = None,
        checkpoint_storage: CheckpointStorage | None = None,
        include_status_events: bool = False,
        tools: Sequence[Any] | None = None,
        function_invocation_kwargs: Mapping[str, Any] | None = None,
        client_kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        """Run until idle. Await the result or, with `stream=True`, iterate over the events.

        The last three options go to every agent in the run, and hold until a call gives others.
        """
        starting = responses is None and checkpoint_id is None
        if starting:
            self._check_message(message)
        elif message is not None:
            raise ValueError("A message starts a run, so it cannot come with responses or a checkpoint_id.")
        storage = self._storage if checkpoint_storage is None else checkpoint_storage
        if checkpoint_id is not None and storage is None:
            raise ValueError("Restoring needs a checkpoint_storage, given when building or to run().")
        for_agents = {
            "tools": tools,
            "function_invocation_kwargs": function_invocation_kwargs,
            "client_kwargs": client_kwargs,
        }

        async def prepare() -> Callable[[Call], Awaitable[WorkflowRunState]]:
            if checkpoint_id is not None and storage is not None:
                run = await self._restore(await storage.load(checkpoint_id))
            elif self._run is None or (starting and not self._continues_run):
                run = await self._open(Ledger())
            else:
                run = self._run
            if responses is not None:
                run.answer(responses)
            self._run, self._last_checkpoint_id = run, checkpoint_id or self.get_last_checkpoint_id()
            given = {name: value for name, value in for_agents.items() if value is not None}
            run.agent_options = given if starting else run.agent_options | given

            async def work(call: Call) -> WorkflowRunState:
                self._attach(run, call, storage)
                if starting:
                    run.start(message)
                elif checkpoint_id is not None and self._continues_run:
                    run.show_requests()
                return await run.until_idle()

            return work

        if stream:
            return ResponseStream(lambda push: self._perform(prepare, Call(include_status_events, push)))
        return self._perform(prepare, Call(include_status_events))

    async def drive(self, host: Host, message: Any = None, *, services: Any = None) -> WorkflowRunState:
        """Advance the run in `host.ledger` until it is idle, starting it with `message` if it is new.

        Nothing is kept in this object, so it can drive any number of runs at once (a graph, if its
        executors have no fields that change). The workflow's code finds `services` as `ctx.services`.
        """
        is_new = not host.ledger.entries
        run = await self._open(host.ledger)
        run.host, run.services, run.call = host, services, Call.unobserved()
        if is_new:
            run.start(message)
        return await run.until_idle()

    def _attach(self, run: Run, call: Call, storage: CheckpointStorage | None) -> None:
        run.call = call
        if storage is None:
            run.host = None
        elif not isinstance(run.host, StorageHost) or run.host.storage is not storage:
            self._before_saving(run)
            run.host = StorageHost(storage, run.ledger, self.name, self._signature, self._last_checkpoint_id)

    async def _perform(self, prepare: Prepare, call: Call) -> WorkflowRunResult:
        task = asyncio.current_task()
        earlier = self._running
        if earlier is not None and earlier is not task and earlier.cancelling():
            await asyncio.wait([earlier])  # a dropped stream is still winding down
        if self._running is not None:
            raise self._overlap_error(
                f"Workflow '{self.name}' is already running. Build one instance for each concurrent run, "
                "and read a stream to its end, or aclose() it, before the next call."
            )
        self._running = task
        try:
            work = await prepare()
            self._last_call = call
            await call.report(work)
        finally:
            self._running = None
        return call.result()

    @property
    def status(self) -> WorkflowRunState:
        return (self._last_call and self._last_call.state) or WorkflowRunState.IDLE

    def get_last_checkpoint_id(self) -> str | None:
        host = self._run and self._run.host
        return host.last_checkpoint_id if isinstance(host, StorageHost) else self._last_checkpoint_id
