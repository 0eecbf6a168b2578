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
        self._name = name
        self._signature = signature
        self._history: list[Changes] = []
        self._changes_weight = 0
        self._in_order = asyncio.Lock()

    def record(self, events: Sequence[WorkflowEvent]) -> None:
        """A checkpoint holds no past events."""

    async def commit(self) -> None:
        if not self.ledger.changed and self._history and not self._in_order.locked():
            return
        async with self._in_order:
            if self.ledger.changed or not self._history:
                await self._save(self._next_checkpoint())

    barrier = commit

    def _next_checkpoint(self) -> WorkflowCheckpoint:
        ledger, history = self.ledger, self._history
        changes = ledger.take()
        self._changes_weight += len(changes)
        if history and not snapshot_is_due(max(len(history[0]), _LIGHTEST_SNAPSHOT), self._changes_weight):
            history.append(changes)
        else:
            self._history, self._changes_weight = [ledger.entries.copy()], 0
        return WorkflowCheckpoint(
            self._name,
            self._signature,
            previous_checkpoint_id=self.last_checkpoint_id,
            iteration_count=ledger.entries[PROGRESS]["iteration"],
            history=self._history,
            codec=ledger.codec,
        )

    async def _save(self, checkpoint: WorkflowCheckpoint) -> None:
        try:
            await self.storage.save(checkpoint)
        except BaseException as error:
            self._history = []  # the next checkpoint cannot build on one that may not exist
            if isinstance(error, WorkflowCheckpointException) or not isinstance(error, Exception):
                raise
            raise WorkflowCheckpointException(f"Saving a checkpoint of '{self._name}' failed: {error}") from error
        self.last_checkpoint_id = checkpoint.checkpoint_id
