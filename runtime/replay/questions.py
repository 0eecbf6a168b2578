"""Match the questions of one execution to those that were asked before.

A question is known by the call that asks it, its spot in that call and its content. When all three
agree the match is certain. Otherwise the verdict may depend on branches that have yet to arrive, so it
waits until the execution is calm.
"""

import asyncio
import difflib
import pprint
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from runtime.checkpoints.ledger import Stored
from runtime.copying import snapshot
from runtime.errors import ReplayMismatchError
from runtime.events import WorkflowEvent
from runtime.replay.identity import canonical, digest
from runtime.replay.journal import Journal, Question
from runtime.replay.scope import Scope
from runtime.typecheck import plain_name, type_name

if TYPE_CHECKING:
    from runtime.replay.execution import Stage

_NAMED = "id:"


@dataclass(eq=False)
class Asking:
    """One `await` of an answer."""

    data: Any
    response_type: Any
    request_id: str | None
    call: str
    spot: str
    place: str
    fingerprint: str
    answered: asyncio.Future[None]
    question: Question | None = None


def _topic(asked: Question | Asking) -> tuple[str, str]:
    """What two askings of one question share. A question with its own id is the same in any call."""
    return "" if asked.place.startswith(_NAMED) else asked.call, asked.fingerprint


class Questions:
    def __init__(self, journal: Journal, stage: "Stage") -> None:
        self._journal = journal
        self._stage = stage
        self.waiting: dict[Asking, None] = {}
        self._claimed: set[Question] = set()
        self._passed: set[tuple[str, str]] = set()
        self._spots: set[tuple[str, str]] = set()
        self._by_topic: dict[tuple[str, str], dict[int, Question]] = {}
        self._by_spot: dict[tuple[tuple[str, str], str], Question] = {}
        self._by_place: dict[str, list[Question]] = {}
        self._automatic_ids = sum(not question.place.startswith(_NAMED) for question in journal.questions)
        for question in filter(journal.can_be_asked_again, journal.questions):
            self._by_topic.setdefault(_topic(question), {})[question.number] = question
            self._by_spot[_topic(question), question.spot] = question
            self._by_place.setdefault(question.place, []).append(question)
            self._spots.add((question.call, question.spot))

    def meet(self, scope: Scope, data: Any, response_type: Any, request_id: str | None) -> Asking:
        if request_id is not None and (not isinstance(request_id, str) or not request_id):
            raise ValueError(f"A request_id must be a non-empty string, not {request_id!r}.")
        spot = scope.next_spot("?") if request_id is None else ""
        place = scope.call.place() + spot if request_id is None else _NAMED + request_id
        fingerprint = digest(canonical((request_id, plain_name(response_type), data), open_objects=True))
        answered = scope.execution.loop.create_future()
        asking = Asking(snapshot(data), response_type, request_id, scope.call.key, spot, place, fingerprint, answered)
        self._passed.add((asking.call, spot))
        if (question := self._certain_match(asking)) is not None:
            self._claim(asking, question)
        elif not self._by_topic.get(_topic(asking)) and self._displaced_by(asking) is None:
            self._open(asking)
        return asking

    def _certain_match(self, asking: Asking) -> Question | None:
        alike = self._by_topic.get(_topic(asking), {}).values()
        if asking.request_id is not None:
            return next(iter(alike), None)
        own = self._by_spot.get((_topic(asking), asking.spot))
        if own is not None and own not in self._claimed:
            return own
        # Another question stood here, or its own branch has gone past it: the same ones come in a new order.
        reordered = (asking.call, asking.spot) in self._spots
        return next((each for each in alike if reordered or (each.call, each.spot) in self._passed), None)

    def _displaced_by(self, asking: Asking) -> Question | None:
        earlier = self._by_place.get(asking.place, ())
        return next((each for each in earlier if each not in self._claimed and (each.answer or each.is_open)), None)

    def _claim(self, asking: Asking, question: Question) -> None:
        asking.question = question
        self._claimed.add(question)
        self._by_topic.get(_topic(question), {}).pop(question.number, None)
        if question.call != asking.call:
            question.call = asking.call
            self._journal.save(question)
        if question.answer is not None:
            asking.answered.set_result(None)

    def _open(self, asking: Asking) -> None:
        journal, stage, question = self._journal, self._stage, asking.question
        request_id = question.request_id if question else asking.request_id
        if request_id is None:
            request_id = f"{stage.id_prefix}auto::{self._automatic_ids}"
            self._automatic_ids += 1
        stage.open_request(WorkflowEvent.request_info(request_id, stage.name, asking.data, asking.response_type))
        if question is None:
            where = asking.call, asking.spot, asking.place
            question = Question(len(journal.questions), request_id, *where, asking.fingerprint, Stored(asking.data))
            journal.questions.append(question)
            self._claim(asking, question)
        journal.set_open(question, True)

    def deliver_answers(self) -> bool:
        """Wake the callers whose answers have arrived. True if there were any."""
        ready = [each for each in self.waiting if each.question and each.question.answer and not each.answered.done()]
        for asking in ready:
            asking.answered.set_result(None)
        return bool(ready)

    def settle(self, everyone_arrived: bool) -> bool:
        """Decide what was left in doubt. True if that gave a caller its answer."""
        for asking in self.waiting:
            alike = self._by_topic.get(_topic(asking))
            if asking.question is None and alike and everyone_arrived:
                self._claim(asking, next(iter(alike.values())))
        if any(asking.answered.done() for asking in self.waiting):
            return True
        for asking in self.waiting:
            if asking.question is None and (earlier := self._displaced_by(asking)) is not None:
                if earlier.answer is not None:
                    raise self._changed(earlier, asking)
                self._withdraw(earlier)
        awaited = {asking.question for asking in self.waiting}
        for question in [each for each in self._journal.open.values() if each in self._claimed and each not in awaited]:
            self._withdraw(question)
        for asking in self.waiting:
            if asking.question is None or not asking.question.is_open:
                self._open(asking)
        return False

    def _withdraw(self, question: Question) -> None:
        self._journal.set_open(question, False)
        self._stage.withdraw_request(question.request_id)

    def _changed(self, earlier: Question, asking: Asking) -> ReplayMismatchError:
        was, now = (
            pprint.pformat(data, width=100).splitlines()
            for data in (earlier.data.get(self._journal.ledger.codec), asking.data)
        )
        difference = "\n".join(difflib.unified_diff(was, now, "answered", "asked now", lineterm=""))
        same_data = (
            f"Its data is the same, but the step's arguments or the type ({type_name(asking.response_type)}) are not."
        )
        return ReplayMismatchError(
            f"The question '{earlier.request_id}' has changed since it was answered, so the answer was not used. "
            f"Compute what goes into a question inside a @step.\n{difference or same_data}"
        )
