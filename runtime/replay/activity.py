"""The tasks and calls of one execution, and whether they have come to rest."""

import asyncio
from typing import Any

from runtime.replay.locks import may_hold, queues_for
from runtime.replay.scope import CallScope

Task = asyncio.Task[Any]

# A result needs a few turns of the loop to pass through each `gather` to the code that waits for it.
QUIET_TURNS = 16
# How long a pause waits for a branch that is neither in a step nor at a question, in seconds.
GRACE = 0.5
# How long it waits for a step that queues for a lock which the run is not seen to hold.
LOCK_PATIENCE = 60.0


def is_awaited(task: Task) -> bool:
    """Whether anything waits for the task, as `gather`, a `TaskGroup` and `await` do."""
    return bool(getattr(task, "_callbacks", True))


class Activity:
    def __init__(self, owner: Task) -> None:
        self.owner = owner
        self.running: dict[CallScope, Task] = {}
        self.blocked: set[Task] = set()  # at a question, or held before a step
        self._parents: dict[Task, Task | None] = {}
        self._prune_at = 64
        self._progress = 0
        self._queued_for = 0.0  # seconds in which every busy step was waiting for a lock
        self._wake: asyncio.Future[None] | None = None

    def adopt(self, task: Task) -> None:
        if len(self._parents) >= self._prune_at:
            self._parents = {each: parent for each, parent in self._parents.items() if not each.done()}
            self._prune_at = 2 * len(self._parents) + 64
        self._parents[task] = asyncio.current_task()

    def note_progress(self) -> None:
        self._progress += 1
        self._queued_for = 0.0
        if self._wake is not None and not self._wake.done():
            self._wake.set_result(None)

    def tasks(self) -> list[Task]:
        return [task for task in self._parents if not task.done()]

    def has_branches(self) -> bool:
        while self._parents and next(reversed(self._parents)).done():
            self._parents.popitem()
        return bool(self._parents) or asyncio.current_task() is not self.owner

    def _busy(self) -> list[Task]:
        """The tasks of the innermost calls that are doing work."""
        outer = {call.caller.call for call in self.running if call.caller}
        return [task for call, task in self.running.items() if not call.questions_waiting and call not in outer]

    def stragglers(self) -> list[Task]:
        """Branches that the function waits for, and that may yet reach a question."""
        children: dict[Task | None, list[Task]] = {}
        for task in filter(is_awaited, self.tasks()):
            children.setdefault(self._parents[task], []).append(task)
        attached = [self.owner]
        for task in attached:
            attached += children.get(task, ())
        return [task for task in attached if task not in children and task not in self.blocked]

    async def comes_to_rest(self, *, wait_for_branches: bool) -> bool:
        """True once nothing more will happen. False as soon as something does, or a step is still at work."""
        loop, progress = self.owner.get_loop(), self._progress
        deadline = loop.time() + GRACE
        while True:
            for _ in range(QUIET_TURNS):
                await asyncio.sleep(0)
                if self._progress != progress:
                    return False
            busy, stragglers = self._busy(), self.stragglers() if wait_for_branches else []
            if not busy and not stragglers:
                return True
            if loop.time() >= deadline:
                return self._is_stuck(busy)
            self._wake = loop.create_future()
            changes: list[asyncio.Future[Any]] = [self._wake, *stragglers]
            await asyncio.wait(changes, timeout=deadline - loop.time(), return_when=asyncio.FIRST_COMPLETED)

    def _is_stuck(self, busy: list[Task]) -> bool:
        """A step that queues for a lock held across a question would never finish. Behind another run, it will."""
        locks = set(map(queues_for, busy))
        if None in locks:
            return False
        self._queued_for += GRACE
        held = set().union(*map(may_hold, [self.owner, *self.tasks()]))
        return locks <= held or self._queued_for >= LOCK_PATIENCE

    async def cancel(self, tasks: list[Task]) -> None:
        for task in tasks:
            if not task.cancelling():  # a second cancel would cut its clean-up short
                task.cancel()
        if tasks:
            await asyncio.wait(tasks)
