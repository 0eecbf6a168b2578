"""Where in a run the current code stands: inside which recorded call, on which branch."""

import asyncio
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from runtime.replay.execution import Execution
    from runtime.replay.journal import CallRecord


class ScopeHolder(Protocol):
    """A scope, or a handler's context, which makes one only if the handler turns out to need it."""

    def _scope(self) -> "Scope | None": ...


current: ContextVar[ScopeHolder | None] = ContextVar("runtime.scope", default=None)


def active_scope() -> "Scope | None":
    holder = current.get()
    return None if holder is None else holder._scope()


class Scope:
    """One task's part of one call. `branch` names the task by its ancestry, which no timing changes."""

    __slots__ = ("_counts", "branch", "call", "execution")

    def __init__(self, execution: "Execution", call: "CallScope", branch: str) -> None:
        self.execution = execution
        self.call = call
        self.branch = branch
        self._counts: dict[str, int] = {}

    def _scope(self) -> "Scope | None":
        # Contexts outlive runs in background tasks, and reach other threads' loops.
        execution = self.execution
        return self if not execution.closed and execution.loop is asyncio._get_running_loop() else None

    def next_spot(self, kind: str) -> str:
        """Counted by kind, so that the tasks a library starts on one replay only do not shift the others."""
        count = self._counts.get(kind, 0)
        self._counts[kind] = count + 1
        return f"{self.branch}/{kind}#{count}"


class CallScope(Scope):
    """The inside of a recorded call or, with no caller, of the function that is being replayed."""

    __slots__ = ("caller", "identity", "key", "name", "questions_waiting", "record", "setting", "writes")

    def __init__(
        self,
        execution: "Execution",
        caller: Scope | None,
        name: str,
        identity: str,
        setting: str,
        key: str,
        record: "CallRecord | None",
    ) -> None:
        self.execution, self.call, self.branch, self._counts = execution, self, "", {}
        self.caller = caller
        self.name = name
        self.identity = identity
        self.setting = setting
        self.key = key
        self.record = record
        self.questions_waiting = 0
        self.writes: dict[str, Any] | None = None

    def lineage(self) -> list["CallScope"]:
        """This call and those that enclose it, innermost first."""
        calls, call = [], self
        while call.caller is not None:
            calls.append(call)
            call = call.caller.call
        return calls

    def place(self) -> str:
        """Where the call was made, leaving out its arguments."""
        return "".join(f"{call.caller.branch}/{call.name}" for call in reversed(self.lineage()) if call.caller)


class _BranchingFactory:
    """A task factory that gives each task started inside a run its own branch."""

    def __init__(self, earlier: Callable[..., Any] | None) -> None:
        self._earlier = earlier

    def __getattr__(self, name: str) -> Any:
        """anyio inspects the factory to see whether it is eager, and breaks if it cannot tell."""
        return getattr(self._earlier, name)

    def __call__(self, loop: asyncio.AbstractEventLoop, coro: Coroutine[Any, Any, Any], **options: Any) -> Any:
        scope = active_scope()
        if scope is None:
            return self._create(loop, coro, options)
        branch = Scope(scope.execution, scope.call, scope.next_spot(getattr(coro, "__name__", "task")))
        token = current.set(branch)
        try:
            task = self._create(loop, coro, options)
        finally:
            current.reset(token)
        scope.execution.activity.adopt(task)
        return task

    def _create(self, loop: asyncio.AbstractEventLoop, coro: Coroutine[Any, Any, Any], options: dict[str, Any]) -> Any:
        if self._earlier is None:
            return asyncio.Task(coro, loop=loop, **options)
        return self._earlier(loop, coro, **options)


def track_branches() -> asyncio.AbstractEventLoop:
    """Put the factory on the running loop, in front of any other. asyncio has no other hook for new tasks."""
    loop = asyncio.get_running_loop()
    factory = loop.get_task_factory()
    if not isinstance(factory, _BranchingFactory):
        loop.set_task_factory(_BranchingFactory(factory))  # type: ignore[arg-type]
    return loop
