"""The checkpoint: one moment of a run, for graph and functional workflows alike."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from time import time
from typing import Any, Self

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Changes, Entries, entries_under, fold_changes
from runtime.copying import clone
from runtime.errors import WorkflowCheckpointException
from runtime.events import WorkflowEvent

FORMAT_VERSION = "1.0"

# Prefixes of entry names that both kinds of workflow use.
STATE, REQUEST, INVOCATION = "state:", "request:", "invocation:"


def request_entry(event: WorkflowEvent, codec: Codec) -> Json:
    return {
        "executor": event.source_executor_id,
        "data": codec.encode(event.data),
        "response_type": codec.encode_type(event.response_type),
    }


def request_event(request_id: str, entry: Json, codec: Codec) -> WorkflowEvent:
    data, response_type = codec.decode(entry["data"]), codec.decode_type(entry["response_type"])
    return WorkflowEvent.request_info(request_id, entry["executor"], data, response_type)


class WorkflowCheckpoint:
    """`state`, `messages` and `pending_request_info_events` are decoded afresh at each reading.

    Consecutive checkpoints share one append-only history, a snapshot followed by changes, and each
    sees its own length of it. So making one costs only its changes, and none depends on another.
    """

    __slots__ = (
        "_codec",
        "_history",
        "_length",
        "_time",
        "checkpoint_id",
        "graph_signature_hash",
        "iteration_count",
        "metadata",
        "previous_checkpoint_id",
        "workflow_name",
    )
    version = FORMAT_VERSION

    def __init__(
        self,
        workflow_name: str,
        graph_signature_hash: str,
        checkpoint_id: str | None = None,
        previous_checkpoint_id: str | None = None,
        timestamp: str | None = None,
        iteration_count: int = 0,
        metadata: Mapping[str, Any] | None = None,
        state: Mapping[str, Any] | None = None,
        history: list[Changes] | None = None,
        codec: Codec | None = None,
    ) -> None:
        self.workflow_name = workflow_name
        self.graph_signature_hash = graph_signature_hash
        self.checkpoint_id = checkpoint_id or os.urandom(16).hex()
        self.previous_checkpoint_id = previous_checkpoint_id
        self._time: str | float = timestamp or time()  # formatted on demand, which costs more than a step
        self.iteration_count = iteration_count
        self._codec = codec or Codec()
        self.metadata: dict[str, Any] = dict(metadata) if metadata else {}
        self._history = history or [
            {STATE + key: {"value": self._codec.encode(value)} for key, value in (state or {}).items()}
        ]
        self._length = len(self._history)

    @property
    def timestamp(self) -> str:
        if isinstance(self._time, str):
            return self._time
        return datetime.fromtimestamp(self._time, UTC).isoformat(timespec="microseconds")

    @property
    def entries(self) -> Entries:
        """The whole run as JSON. The values are shared with other checkpoints: do not change them."""
        return fold_changes(self._history[: self._length])

    @property
    def changes(self) -> Changes | None:
        """What differs from the previous checkpoint; None when this one is a snapshot."""
        return self._history[self._length - 1] if self._length > 1 else None

    @property
    def state(self) -> dict[str, Any]:
        return {key: self._codec.decode(entry["value"]) for key, entry in entries_under(self.entries, STATE)}

    @property
    def messages(self) -> dict[str, list[Any]]:
        """The messages that await delivery, by the id of their source."""
        messages: dict[str, list[Any]] = {}
        for _, entry in entries_under(self.entries, INVOCATION):
            if "sent" in entry:
                messages.setdefault(entry["executor"], []).extend(self._codec.decode(m[0]) for m in entry["sent"])
            elif "suspended" not in entry:
                messages.setdefault(entry["sources"][0], []).append(self._codec.decode(entry["data"]))
        return messages

    @property
    def pending_request_info_events(self) -> dict[str, WorkflowEvent]:
        return {id: request_event(id, entry, self._codec) for id, entry in entries_under(self.entries, REQUEST)}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.workflow_name, twin.graph_signature_hash = self.workflow_name, self.graph_signature_hash
        twin.checkpoint_id, twin.previous_checkpoint_id = self.checkpoint_id, self.previous_checkpoint_id
        twin._time, twin.iteration_count = self._time, self.iteration_count
        twin._codec, twin._history, twin._length = self._codec, self._history, self._length
        twin.metadata = self._codec.decode(self._codec.encode(self.metadata)) if self.metadata else {}
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_dict, (self.to_dict(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WorkflowCheckpoint) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(self.checkpoint_id)

    def __repr__(self) -> str:
        return f"WorkflowCheckpoint({self.workflow_name!r}, id={self.checkpoint_id!r}, at={self.iteration_count})"

    def header(self) -> dict[str, Json]:
        """Everything but the entries, as JSON."""
        return {
            "version": self.version,
            "workflow_name": self.workflow_name,
            "graph_signature_hash": self.graph_signature_hash,
            "checkpoint_id": self.checkpoint_id,
            "previous_checkpoint_id": self.previous_checkpoint_id,
            "timestamp": self.timestamp,
            "iteration_count": self.iteration_count,
            "metadata": self._codec.encode(self.metadata),
        }

    def to_dict(self) -> dict[str, Json]:
        """The whole checkpoint as JSON."""
        return {**self.header(), "entries": clone(self.entries)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Json]) -> Self:
        if data.get("version") != FORMAT_VERSION:
            raise WorkflowCheckpointException(
                f"The checkpoint has format {data.get('version')!r}; this release reads {FORMAT_VERSION!r}."
            )
        try:
            return cls(
                data["workflow_name"],
                data["graph_signature_hash"],
                data["checkpoint_id"],
                data["previous_checkpoint_id"],
                data["timestamp"],
                data["iteration_count"],
                Codec().decode(data["metadata"]),
                history=[clone(data["entries"])],
            )
        except KeyError as error:
            raise WorkflowCheckpointException(f"The checkpoint lacks its {error} field.") from error
