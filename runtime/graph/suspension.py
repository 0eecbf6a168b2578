"""An invocation's journal: what lets a handler be run again without repeating its calls or questions."""

from typing import TYPE_CHECKING

from runtime.events import WorkflowEvent
from runtime.graph.invocation import Invocation
from runtime.replay.journal import Journal

if TYPE_CHECKING:
    from runtime.graph.run import GraphRun

JOURNAL = "journal:"


class InvocationStage:
    def __init__(self, run: "GraphRun", invocation: Invocation) -> None:
        self.run = run
        self.name = invocation.executor.id
        self._number = invocation.number
        self.id_prefix = f"{run.id_prefix}{self.name}:{self._number}:"
        self._section = run.ledger.section(f"{JOURNAL}{self._number}")
        self.journal = Journal(self._section)

    @classmethod
    def of(cls, run: "GraphRun", invocation: Invocation) -> "InvocationStage":
        if invocation.stage is None:
            invocation.stage = cls(run, invocation)
        return invocation.stage

    def open_request(self, event: WorkflowEvent) -> None:
        self.run.open_request(event, self._number)

    def withdraw_request(self, request_id: str) -> None:
        self.run.withdraw_request(request_id)

    async def collect_answers(self) -> None:
        """A graph takes answers only between supersteps."""

    def discard(self) -> None:
        for request_id in self.journal.open:
            self.withdraw_request(request_id)
        self._section.discard()
