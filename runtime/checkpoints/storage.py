"""Where checkpoints are kept: the interface, and the implementation in memory."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from runtime.checkpoints.record import WorkflowCheckpoint
from runtime.errors import WorkflowCheckpointException


@runtime_checkable
class CheckpointStorage(Protocol):
    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        """Store the checkpoint durably and give its id."""

    async def load(self, checkpoint_id: str) -> WorkflowCheckpoint:
        """The whole checkpoint. Raises `WorkflowCheckpointException` when it is missing or unreadable."""

    async def delete(self, checkpoint_id: str) -> bool:
        """Remove one checkpoint, leaving every other whole. False when there was none."""

    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]: ...

    async def list_checkpoint_ids(self, *, workflow_name: str) -> list[str]: ...

    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None: ...


def latest_id(lineage: Iterable[tuple[str, str | None, str]]) -> str | None:
    """The newest of (id, parent id, timestamp). A descendant wins over its parent even if the clock went back."""
    lineage = list(lineage)
    parents = {parent for _, parent, _ in lineage}
    tips = [(timestamp, order, id) for order, (id, _, timestamp) in enumerate(lineage) if id not in parents]
    return max(tips)[2] if tips else None


def missing_checkpoint(checkpoint_id: str) -> WorkflowCheckpointException:
    return WorkflowCheckpointException(f"No checkpoint has the id '{checkpoint_id}'.")


class InMemoryCheckpointStorage:
    """Checkpoints for the life of the process."""

    def __init__(self) -> None:
        self._checkpoints: dict[str, WorkflowCheckpoint] = {}

    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        self._checkpoints[checkpoint.checkpoint_id] = checkpoint.__copy__()
        return checkpoint.checkpoint_id

    async def load(self, checkpoint_id: str) -> WorkflowCheckpoint:
        if checkpoint_id not in self._checkpoints:
            raise missing_checkpoint(checkpoint_id)
        return self._checkpoints[checkpoint_id].__copy__()

    async def delete(self, checkpoint_id: str) -> bool:
        return self._checkpoints.pop(checkpoint_id, None) is not None

    def _named(self, workflow_name: str) -> list[WorkflowCheckpoint]:
        return [saved for saved in self._checkpoints.values() if saved.workflow_name == workflow_name]

    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]:
        return [saved.__copy__() for saved in self._named(workflow_name)]

    async def list_checkpoint_ids(self, *, workflow_name: str) -> list[str]:
        return [saved.checkpoint_id for saved in self._named(workflow_name)]

    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None:
        newest = latest_id((c.checkpoint_id, c.previous_checkpoint_id, c.timestamp) for c in self._named(workflow_name))
        return None if newest is None else await self.load(newest)
