"""The collected events of one `run()` call."""

from typing import Any

from runtime.events import WorkflowEvent, WorkflowRunState


class WorkflowRunResult(list[WorkflowEvent]):
    def __init__(self, events: list[WorkflowEvent], status_events: list[WorkflowEvent]) -> None:
        super().__init__(events)
        self._status_events = status_events

    def get_outputs(self) -> list[Any]:
        return [event.data for event in self if event.type == "output"]

    def get_intermediate_outputs(self) -> list[Any]:
        return [event.data for event in self if event.type == "intermediate"]

    def get_request_info_events(self) -> list[WorkflowEvent]:
        return [event for event in self if event.type == "request_info"]

    def get_final_state(self) -> WorkflowRunState:
        state = self._status_events[-1].state
        assert state is not None
        return state

    def status_timeline(self) -> list[WorkflowEvent]:
        return list(self._status_events)

    @property
    def text(self) -> str:
        """The first output that is a string, or an empty one."""
        return next((output for output in self.get_outputs() if isinstance(output, str)), "")
