"""The checkpoint: one moment of a run, for graph and functional workflows alike."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from time import time
from typing import Any, Self

from runtime.checkpoints.codec import Codec, InspectingCodec, Json
from runtime.checkpoints.ledger import Changes, Entries, entries_under, fold_changes
from runtime.copying import clone
from runtime.errors import WorkflowCheckpointException
from runtime.events import WorkflowEvent

FORMAT_VERSION = "1.0"

# Prefixes of entry names that both kinds of workflow use.
STATE, REQUEST, INVOCATION = "state:", "request:", "invocation:"


def new_id() -> str:
    return os.urandom(16).hex()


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
        "_delta",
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
        messages: Mapping[str, Sequence[Any]] | None = None,
        state: Mapping[str, Any] | None = None,
        pending_request_info_events: Mapping[str, WorkflowEvent] | None = None,
        iteration_count: int = 0,
        metadata: Mapping[str, Any] | None = None,
        version: str = FORMAT_VERSION,
    ) -> None:
        if version != FORMAT_VERSION:
            raise WorkflowCheckpointException(
                f"The checkpoint has format {version!r}; this release reads {FORMAT_VERSION!r}."
            )
        self.workflow_name = workflow_name
        self.graph_signature_hash = graph_signature_hash
        self.checkpoint_id = checkpoint_id or new_id()
        self.previous_checkpoint_id = previous_checkpoint_id
        self._time: str | float = timestamp or time()  # formatted on demand, which costs more than a step
        self.iteration_count = iteration_count
        self.metadata: dict[str, Any] = dict(metadata or {})
        self._codec: Codec = InspectingCodec()
        encode = self._codec.encode
        entries: Changes = {STATE + key: {"value": encode(value)} for key, value in (state or {}).items()}
        for id, event in (pending_request_info_events or {}).items():
            entries[REQUEST + id] = request_entry(event, self._codec)
        for number, (source, sent) in enumerate((messages or {}).items(), 1):
            entries[f"{INVOCATION}{number}"] = {
                "executor": source,
                "sent": [[encode(each), None] for each in sent],
                "writes": [],
            }
        self._history: list[Changes] = [entries]
        self._length = 1
        self._delta: tuple[str | None, Changes] | None = None

    def followed_by(self, history: list[Changes], changes: Changes | None, iteration_count: int) -> Self:
        """The next checkpoint of the same run, which sees `history` as it is now."""
        later = object.__new__(type(self))
        later.workflow_name, later.graph_signature_hash = self.workflow_name, self.graph_signature_hash
        later.checkpoint_id, later.previous_checkpoint_id = new_id(), self.checkpoint_id
        later._time, later.iteration_count, later.metadata = time(), iteration_count, {}
        later._codec, later._history, later._length = self._codec, history, len(history)
        later._delta = None if changes is None else (self.checkpoint_id, changes)
        return later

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
        """What differs from the previous checkpoint, or None if that is not known."""
        return self._delta[1] if self._delta and self._delta[0] == self.previous_checkpoint_id else None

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
        twin._delta = self._delta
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
        if not isinstance(data.get("entries"), dict):
            raise WorkflowCheckpointException("The checkpoint lacks its 'entries' field.")
        return cls.from_header(data, [clone(data["entries"])])

    @classmethod
    def from_header(cls, header: Mapping[str, Json], history: list[Changes]) -> Self:
        """The checkpoint that `header()` described, given a snapshot and the changes since."""
        names = (
            "workflow_name",
            "graph_signature_hash",
            "checkpoint_id",
            "previous_checkpoint_id",
            "timestamp",
            "iteration_count",
            "version",
        )
        try:
            checkpoint = cls(**{name: header[name] for name in names})
            checkpoint.metadata = checkpoint._codec.decode(header["metadata"])
        except KeyError as error:
            raise WorkflowCheckpointException(f"The checkpoint lacks its {error} field.") from error
        checkpoint._history, checkpoint._length = history, len(history)
        return checkpoint
