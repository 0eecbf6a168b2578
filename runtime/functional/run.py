"""One run of a workflow function, through any number of pauses."""

import asyncio
import logging
import operator
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from types import GenericAlias
from typing import TYPE_CHECKING, Any

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Ledger, Stored
from runtime.checkpoints.storage_host import PROGRESS
from runtime.coercion import coerce
from runtime.copying import snapshot
from runtime.errors import WorkflowCheckpointException
from runtime.events import FRAMEWORK, WorkflowErrorDetails, WorkflowEvent
from runtime.functional.context import RunContext
from runtime.functional.state import FunctionalState
from runtime.functional.versions import StepVersions
from runtime.replay.execution import Execution
from runtime.replay.identity import canonical, digest
from runtime.replay.journal import Journal
from runtime.replay.scope import CallScope, current, track_branches
from runtime.run import Run

if TYPE_CHECKING:
    from runtime.functional.workflow import FunctionalWorkflowDefinition

logger = logging.getLogger("runtime")

MESSAGE = "message"


class FunctionalRun(Run):
    name = ""

    def __init__(self, definition: "FunctionalWorkflowDefinition", ledger: Ledger) -> None:
        self.versions = StepVersions(ledger, definition._named_steps)
        super().__init__(ledger, definition._codec)
        self._definition = definition
        self.name = definition.name
        self.context = RunContext(self)
        self.journal = Journal(ledger)
        progress = ledger.entries.get(PROGRESS, {})
        self.state = FunctionalState(ledger, progress.get("writes", 0))
        self.steps_done: int = progress.get("iteration", 0)
        self.finished: bool = progress.get("finished", False)
        self._message = Stored.field(ledger.entries.get(MESSAGE, {}), "value")
        self.execution: Execution | None = None
        self.keys_in_use: set[str] = set()
        self.closures: Counter[str] = Counter()  # by code version, the steps that this execution has defined
        self._last_failure: tuple[Exception, str] | None = None

    @property
    def run(self) -> Run:
        return self

    def to_entry(self, codec: Codec) -> Json:
        return {"iteration": self.steps_done, "finished": self.finished, "writes": self.state.write_count}

    def start(self, message: Any) -> None:
        self._message = Stored.of(message)
        self.ledger.put(MESSAGE, self._message)
        self.ledger.put(PROGRESS, self)

    def answer(self, responses: Mapping[str, Any]) -> None:
        fresh = {id: response for id, response in responses.items() if not self._is_resent(id, response)}
        accepted = {id: self._coerced(id, response) for id, response in fresh.items()}
        # With nothing pending and the run unfinished, it failed after these answers and is being tried again.
        if not fresh and (self.requests or self.finished or self._message is None):
            waiting = ", ".join(self.requests) or "none"
            raise ValueError(f"The responses answer no pending request. Pending: {waiting}.")
        for request_id, response in accepted.items():
            sent = fresh[request_id]
            self.journal.answer(request_id, response, "" if response is sent else _digest_of(sent))
            self.close_request(request_id)

    def _is_resent(self, request_id: str, response: Any) -> bool:
        earlier = None if request_id in self.requests else self.journal.last_answered(request_id)
        if earlier is None or earlier.answer is None:
            return False
        if earlier.sent != _digest_of(response) and not _is_same_answer(
            earlier.answer.get(self.ledger.codec), response
        ):
            raise ValueError(f"The request '{request_id}' already has a different answer, which cannot be changed.")
        return True

    def _coerced(self, request_id: str, response: Any) -> Any:
        request = self.pending(request_id)
        if response is None:
            logger.warning("The response to request '%s' is None, which is passed on unchecked.", request_id)
            return None
        return request.coerced(response)

    def withdraw(self, request_ids: Iterable[str]) -> None:
        """A function cannot go on without its answer, so this ends the run."""
        for request_id in request_ids:
            self.journal.set_open(self.journal.open[request_id], False)
            self.close_request(request_id)
        self.finished = True

    async def collect_answers(self) -> None:
        if self.host is not None and (answers := await self.host.barrier()):
            self.answer(answers)
            await self.commit()

    def knows_by_name(self, step: object) -> bool:
        """Whether the function refers to this step, and to no other made from the same code."""
        return step in self._definition._only_of_their_code

    def count_step(self) -> None:
        self.steps_done += 1
        self.ledger.put(PROGRESS, self)

    def step_failed(self, name: str, error: Exception, details: WorkflowErrorDetails) -> None:
        if self._last_failure is None or self._last_failure[0] is not error:
            self._last_failure = error, name
        self.announce(WorkflowEvent.executor_failed(name, details))

    async def bypass(self, call: CallScope) -> Any:
        record, codec = call.record, self.ledger.codec
        assert record is not None and record.result is not None and call.caller is not None
        try:
            result = record.result.get(codec)
            if record.writes is not None:
                self.state.redo(record.writes.get(codec), call.caller.call)
        except WorkflowCheckpointException as error:
            await call.execution.abort(error)
        self.announce(WorkflowEvent("executor_bypassed", snapshot(result), call.name, FRAMEWORK))
        return result

    async def _advance(self) -> None:
        if not self.finished:
            if self.requests:
                await self.collect_answers()
            await self.commit()  # code outside steps may act on the message and the answers at once
            earlier = list(self.requests.values())
            paused, result = await self._execute()
            if paused:
                for request in earlier:  # the result of a paused call lists everything that is pending
                    if self.requests.get(request.event.request_id) is request:
                        self.show(request.as_event())
            elif result is not None:
                self.announce(WorkflowEvent("output", snapshot(result), self.name, FRAMEWORK))
            self.finished = not paused
        if self.finished:
            for question in list(self.journal.open.values()):
                self.journal.set_open(question, False)
                self.withdraw_request(question.request_id)
        self.ledger.put(PROGRESS, self)
        await self.commit()

    async def _execute(self) -> tuple[bool, Any]:
        """Run the function from its top. Gives whether it paused, and its result."""
        assert self._message is not None
        message = self._message.get(self.ledger.codec)
        track_branches()
        self.keys_in_use.clear()
        self.closures.clear()
        self.state.rewound.clear()
        self.execution = execution = Execution(self.journal, self)
        current.set(execution.root)
        try:
            try:
                result = await self._definition._call(message, self.context)
            finally:
                current.set(None)
        except (Exception, asyncio.CancelledError) as error:
            if await execution.close(error):
                return True, None
            if self._last_failure is not None and self._last_failure[0] is error:
                self.call.failed_executor_id = self._last_failure[1]
            raise
        else:
            paused = await execution.close(None)
            if not paused:
                self._warn_of_repeats(execution.calls.made_afresh())
            return paused, result
        finally:
            self.execution = self._last_failure = None

    def _warn_of_repeats(self, names: set[str]) -> None:
        for name in sorted(names):
            message = (
                f"'{name}' had other arguments on replay, so its recorded result was not used and it ran again. "
                "Compute timestamps and random values inside a @step."
            )
            logger.warning(message)
            self.announce(WorkflowEvent.warning(message, code="RepeatedCall", executor_id=name))


def _digest_of(response: Any) -> str:
    return digest(canonical(response, open_objects=True))


def _type_of(value: Any) -> Any:
    """The type that a resent answer must be coerced to, before it is compared with `value`."""
    if type(value) in (list, dict) and value:
        kinds = reduce(operator.or_, map(_type_of, value.values() if isinstance(value, dict) else value))
        return GenericAlias(dict, (Any, kinds)) if isinstance(value, dict) else GenericAlias(list, kinds)
    return type(value)


def _is_same_answer(accepted: Any, response: Any) -> bool:
    with suppress(ValueError):
        response = coerce(response, _type_of(accepted))
    return _digest_of(accepted) == _digest_of(response)
