"""One pass through a workflow function or a handler: it records calls, asks, and pauses.

A question simply waits. When everything else has come to rest, the task that runs the function is
cancelled, as `asyncio.timeout` does it, and `close` turns that into a pause.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import Context, copy_context
from typing import Any, NoReturn, Protocol

from runtime.checkpoints.ledger import Stored
from runtime.copying import snapshot
from runtime.events import WorkflowEvent
from runtime.replay.activity import Activity, Task, is_awaited
from runtime.replay.calls import Calls, Wanted
from runtime.replay.identity import digest
from runtime.replay.journal import CallRecord, Journal, Question
from runtime.replay.playback import NEW, Playback
from runtime.replay.questions import Questions
from runtime.replay.scope import CallScope, Scope, current
from runtime.run import Run


class Stage(Protocol):
    """What an execution belongs to: a functional run, or one invocation in a graph."""

    @property
    def run(self) -> Run: ...
    @property
    def name(self) -> str: ...
    @property
    def id_prefix(self) -> str:
        """Makes request ids and call numbers unique within the outermost run."""

    def open_request(self, event: WorkflowEvent) -> None: ...
    def withdraw_request(self, request_id: str) -> None: ...
    async def collect_answers(self) -> None: ...


def _this_task() -> Task:
    task = asyncio.current_task()
    assert task is not None
    return task


class Execution:
    def __init__(self, journal: Journal, stage: Stage) -> None:
        owner = _this_task()
        self.journal, self.stage, self.loop = journal, stage, owner.get_loop()
        self.activity = Activity(owner)
        self.calls = Calls(journal)
        self.questions = Questions(journal, stage)
        self.root = CallScope(self, None, "", "", "", "", None)
        self._playback = Playback(self.loop, self.activity.note_progress)
        self.closed = False
        self._earlier_cancels = owner.cancelling()
        self._interrupted = self._ending = self._failing = False
        self._fatal: Exception | None = None
        self._watcher: Task | None = None
        self._started_late: set[tuple[Task, str]] = set()
        self._held: list[asyncio.Future[None]] = []

    async def begin(
        self, caller: Scope, name: str, arguments: str, *, interchangeable: bool = True, setting: str = ""
    ) -> CallScope:
        """Give a call its key, and its record if it has one. Only an `interchangeable` call takes another branch's."""
        calls, identity = self.calls, f"{name}:{digest(caller.call.key + arguments)}"
        if not calls.unclaimed and not self._playback.waiting:
            return calls.new(caller, name, identity, setting)
        wanted = Wanted(caller, name, identity, setting)
        record = calls.best_record(wanted, interchangeable)
        if record is not None and (record.branch, record.setting) == (caller.branch, setting):
            call = calls.claim(wanted, record)
            await self._wait_for_turn(record.order)
            return call
        if record is not None:
            await self._wait_for_turn(record.order + 0.5)  # the call that made it has the first choice
            if (record := calls.best_record(wanted, interchangeable)) is not None:
                return calls.claim(wanted, record)
        await self._wait_for_turn(NEW)
        return calls.new(*wanted)

    async def _wait_for_turn(self, place: float) -> None:
        if self.activity.has_branches():
            await self._playback.turn(place)

    async def perform(
        self, call: CallScope, work: Callable[[], Awaitable[Any]], finished: Callable[[Any], None] | None = None
    ) -> Any:
        """Do a call that has no result yet, and record it. `finished` is given a snapshot of the result."""
        caller, activity, journal, run, task = call.caller, self.activity, self.journal, self.stage.run, _this_task()
        assert caller is not None
        if self._interrupted:
            raise asyncio.CancelledError  # clean-up code must not act on a pause as if it were the end
        if caller.call is self.root and (self.questions.waiting or self._ending):
            await self._hold_if_endless(call, task)
        activity.running[call] = task
        activity.note_progress()
        try:
            if run.host is not None:
                await self._commit()
            token = current.set(call)
            try:
                result = await work()
            finally:
                current.reset(token)
            if not self._interrupted:
                self.calls.pin(caller.call)
                writes = Stored(dict(call.writes)) if call.writes else None
                order = journal.next_order()
                record = CallRecord(caller.call.key, caller.branch, call.setting, Stored.of(result), writes, order)
                journal.record(call.key, record)
                if finished is not None:
                    finished(snapshot(result))
                if run.host is not None:
                    await self._commit()
            return result
        finally:
            del activity.running[call]
            activity.note_progress()

    async def _hold_if_endless(self, call: CallScope, task: Task) -> None:
        """Branches go on to their own questions, but one that polls would put off the pause for ever."""
        mark = task, call.identity if task is self.activity.owner or is_awaited(task) else call.name
        if self._failing or mark in self._started_late:
            self._held.append(self.loop.create_future())
            await self._block(self._held[-1])
        self._started_late.add(mark)

    async def _block(self, until: asyncio.Future[None]) -> None:
        task = _this_task()
        self.activity.blocked.add(task)
        self.activity.note_progress()
        try:
            await until
        finally:
            self.activity.blocked.discard(task)
            self.activity.note_progress()

    async def _commit(self) -> None:
        try:
            await self.stage.run.commit()
        except Exception as error:
            await self.abort(error)

    async def ask(self, scope: Scope, data: Any, response_type: Any, request_id: str | None = None) -> Any:
        if self._interrupted:
            raise asyncio.CancelledError
        asking = self.questions.meet(scope, data, response_type, request_id)
        self.calls.pin(scope.call)
        if not asking.answered.done():
            waiting, lineage = self.questions.waiting, scope.call.lineage()
            waiting[asking] = None
            for call in lineage:
                call.questions_waiting += 1
            if self._watcher is None or self._watcher.done():
                self._watcher = asyncio.Task(self._watch(), loop=self.loop, context=self._context_outside())
            try:
                await self._block(asking.answered)
            finally:
                del waiting[asking]
                for call in lineage:
                    call.questions_waiting -= 1
                if not waiting and not self._ending and not self._interrupted:
                    self._release_held()
        assert asking.question is not None
        return await self._hand_over(asking.question)

    async def _hand_over(self, question: Question) -> Any:
        await self._wait_for_turn(question.order or NEW)
        if not question.order:
            question.order = self.journal.next_order()
            self.journal.save(question)
        assert question.answer is not None
        return question.answer.get(self.journal.ledger.codec)

    @staticmethod
    def _context_outside() -> Context:
        context = copy_context()
        context.run(current.set, None)
        return context

    def _release_held(self) -> None:
        self._started_late.clear()
        held, self._held = self._held, []
        for future in held:
            if not future.done():
                future.set_result(None)

    async def _watch(self) -> None:
        """Runs while a question waits: takes the answers that arrive, and pauses when nothing else can happen."""
        questions, activity = self.questions, self.activity
        try:
            while questions.waiting and not self._ending and not self._interrupted:
                await self.stage.collect_answers()
                if questions.deliver_answers() or not await activity.comes_to_rest(wait_for_branches=True):
                    continue
                if questions.waiting and not self._ending and not questions.settle(not activity.stragglers()):
                    self._interrupt()
        except Exception as error:
            self._interrupt(error)

    def _interrupt(self, error: Exception | None = None) -> None:
        self._fatal = self._fatal or error
        if not self._interrupted and not self._ending:
            self._interrupted = True
            self.activity.owner.cancel()

    async def abort(self, error: Exception) -> NoReturn:
        """Fail the run in a way that the function cannot catch."""
        self._interrupt(error)
        if _this_task() is self.activity.owner or self._interrupted:
            await self.loop.create_future()  # until the cancellation arrives
        raise asyncio.CancelledError

    async def close(self, error: BaseException | None) -> bool:
        """Call when the function has ended, with what it raised. True means that it paused.

        A failure of the execution itself is raised here; the function's own is left to the caller.
        """
        activity = self.activity
        self._ending, self._failing = True, error is not None
        activity.note_progress()
        cancels = activity.owner.uncancel() if self._interrupted else activity.owner.cancelling()
        cancelled = cancels > self._earlier_cancels and isinstance(error, asyncio.CancelledError)
        try:
            if not cancelled:
                if self._watcher is not None:
                    await self._watcher  # it may be in the middle of taking an answer from the host
                while (activity.running or self._playback.waiting) and not self._interrupted and self._fatal is None:
                    if await activity.comes_to_rest(wait_for_branches=False):
                        break
        finally:
            interrupted, self._interrupted = self._interrupted, True
            try:
                await activity.cancel(self._leftovers(everything=interrupted))
            finally:
                self.closed = True
        if self._fatal is not None and not cancelled:
            raise self._fatal
        return interrupted and not cancelled and not isinstance(error, Exception)  # clean-up code may fail

    def _leftovers(self, everything: bool) -> list[Task]:
        """Only a pause stops unrelated background tasks: it runs the code that started them again."""
        activity = self.activity
        ours = activity.blocked | set(activity.running.values())
        tasks = [
            each for each in activity.tasks() if everything or each in ours or (self._failing and is_awaited(each))
        ]
        return tasks if self._watcher is None or self._watcher.done() else [*tasks, self._watcher]
