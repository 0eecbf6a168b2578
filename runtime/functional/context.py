"""What a workflow function and its steps can do: ask, use state and add events."""

from typing import TYPE_CHECKING, Any

from runtime.events import WorkflowEvent, as_custom_event
from runtime.replay.scope import Scope, current

if TYPE_CHECKING:
    from runtime.functional.run import FunctionalRun


class RunContext:
    def __init__(self, run: "FunctionalRun") -> None:
        self._run = run

    def _scope(self) -> Scope:
        scope, execution = current.get(), self._run.execution
        if execution is None:
            raise RuntimeError(f"This context belongs to a run of '{self._run.name}' that has paused or ended.")
        return scope if isinstance(scope, Scope) and scope.execution is execution else execution.root

    async def request_info(self, request_data: Any, response_type: Any, request_id: str | None = None) -> Any:
        """Give the answer to a question. If there is none yet, the run pauses here until there is."""
        scope = self._scope()
        return await scope.execution.ask(scope, request_data, response_type, request_id)

    async def add_event(self, event: WorkflowEvent) -> None:
        self._run.announce(as_custom_event(event, self._run.name))

    def get_state(self, key: str, default: Any = None) -> Any:
        return self._run.state.get(key, default)

    def set_state(self, key: str, value: Any) -> None:
        self._run.state.set(key, value, self._scope().call)

    def is_streaming(self) -> bool:
        return self._run.call.streaming

    @property
    def services(self) -> Any:
        """Whatever the program gave to `drive()` for this run."""
        return self._run.services


def get_run_context() -> RunContext | None:
    """The context of the functional workflow that is running this code, or None."""
    scope = current.get()
    if not isinstance(scope, Scope) or scope.execution.closed:
        return None
    return getattr(scope.execution.stage, "context", None)
