"""The host that saves a run to a `CheckpointStorage`."""

import asyncio
from collections.abc import Sequence

from runtime.checkpoints.ledger import Changes, Ledger, snapshot_is_due
from runtime.checkpoints.record import WorkflowCheckpoint
from runtime.checkpoints.storage import CheckpointStorage
from runtime.errors import WorkflowCheckpointException
from runtime.events import WorkflowEvent

PROGRESS = "progress"  # the entry in which a run counts its supersteps or steps

# Below this many changed entries a snapshot saves no reader any time.
_LIGHTEST_SNAPSHOT = 256


class StorageHost:
    def __init__(
        self, storage: CheckpointStorage, ledger: Ledger, name: str, signature: str, parent_id: str | None
    ) -> None:
        self.storage = storage
        self.ledger = ledger
        self.last_checkpoint_id = parent_id
        self._last = WorkflowCheckpoint(name, signature, parent_id)
        self._last._codec = ledger.codec
        self._history: list[Changes] = []
        self._changes_weight = 0
        self._saving: list[asyncio.Event] | None = None  # while a save is under way, the commits behind it

    def record(self, events: Sequence[WorkflowEvent]) -> None:
        """A checkpoint holds no past events."""

    async def commit(self) -> None:
        while self._saving is not None:
            await self._wait_for_save()
        if self._history and not self.ledger.changed:
            return
        checkpoint = self._next_checkpoint()
        self._saving = []  # not a Lock, whose cost would be a tenth of a superstep's
        try:
            await self.storage.save(checkpoint)
        except BaseException as error:
            self._history = []  # the next checkpoint cannot build on one that may not exist
            if isinstance(error, WorkflowCheckpointException) or not isinstance(error, Exception):
                raise
            raise WorkflowCheckpointException(
                f"Saving a checkpoint of '{checkpoint.workflow_name}' failed: {error}"
            ) from error
        finally:
            waiters, self._saving = self._saving, None
            for waiter in waiters:
                waiter.set()
        self._last, self.last_checkpoint_id = checkpoint, checkpoint.checkpoint_id

    barrier = commit

    async def _wait_for_save(self) -> None:
        assert self._saving is not None
        saved = asyncio.Event()
        self._saving.append(saved)
        await saved.wait()

    def _next_checkpoint(self) -> WorkflowCheckpoint:
        ledger, history = self.ledger, self._history
        changes = ledger.take()
        self._changes_weight += len(changes)
        if history and not snapshot_is_due(max(len(history[0]), _LIGHTEST_SNAPSHOT), self._changes_weight):
            history.append(changes)
        else:
            self._history, self._changes_weight = [ledger.entries.copy()], 0
        checkpoint = self._last.followed_by(
            self._history, changes if history else None, ledger.entries[PROGRESS]["iteration"]
        )
        checkpoint.previous_checkpoint_id = self.last_checkpoint_id
        return checkpoint
