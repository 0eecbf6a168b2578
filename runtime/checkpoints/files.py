"""Checkpoints as files: one JSON file each, holding a snapshot or the changes since another.

A file's first line is its header, so that listing a directory reads no run's data.
"""

import asyncio
import json
import os
import re
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from runtime.checkpoints.codec import Json, allow_checkpoint_types
from runtime.checkpoints.ledger import Changes, fold_changes, snapshot_is_due
from runtime.checkpoints.record import WorkflowCheckpoint, new_id
from runtime.checkpoints.storage import latest_id, missing_checkpoint
from runtime.errors import WorkflowCheckpointException

T = TypeVar("T")

_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,199}")
_HEADER_FIELDS = {"checkpoint_id", "previous_checkpoint_id", "workflow_name", "timestamp", "base"}
_REMEMBERED_RUNS = 1024
_CLOCK_SLACK = 2.0  # file times are coarser than the clock, by up to this many seconds


class FileCheckpointStorage:
    """Several processes may share one directory.

    `allowed_checkpoint_types` are classes, or `module:name` of imported ones, that checkpoints may hold
    besides those that the workflow names.
    """

    def __init__(
        self, storage_path: str | os.PathLike[str], *, allowed_checkpoint_types: Iterable[type | str] | None = None
    ) -> None:
        from filelock import FileLock

        self.storage_path = Path(storage_path)
        self.storage_path.mkdir(parents=True, exist_ok=True)
        allow_checkpoint_types(
            [_imported_class(each) if isinstance(each, str) else each for each in allowed_checkpoint_types or ()]
        )
        self._lock = FileLock(self.storage_path / ".lock")
        # For each run's newest checkpoint: the bytes in its snapshot, and in the changes since.
        self._weights: OrderedDict[str, tuple[int, int]] = OrderedDict()
        self._bases: dict[str, str | None] = {}  # what each checkpoint builds on, by its id
        self._last_mark: str | None = None

    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        await self._exclusively(self._save, checkpoint.__copy__())
        return checkpoint.checkpoint_id

    async def load(self, checkpoint_id: str) -> WorkflowCheckpoint:
        return await self._exclusively(self._load, checkpoint_id)

    async def delete(self, checkpoint_id: str) -> bool:
        return await self._exclusively(self._delete, checkpoint_id)

    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]:
        return await self._exclusively(self._load_all, workflow_name)

    async def list_checkpoint_ids(self, *, workflow_name: str) -> list[str]:
        return [header["checkpoint_id"] for header in await self._exclusively(self._named, workflow_name)]

    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None:
        return await self._exclusively(self._load_latest, workflow_name)

    async def _exclusively(self, action: Callable[[Any], T], argument: Any) -> T:
        """Under the lock, because a delete rewrites files that a save builds on and a load reads."""

        def locked() -> T:
            try:
                with self._lock:
                    return action(argument)
            except OSError as error:
                raise WorkflowCheckpointException(
                    f"The checkpoints in {self.storage_path} are out of reach: {error}"
                ) from error

        return await asyncio.to_thread(locked)

    def _path(self, checkpoint_id: str) -> Path:
        if not _PLAIN_NAME.fullmatch(checkpoint_id):
            raise WorkflowCheckpointException(f"A checkpoint id must be a plain file name, not {checkpoint_id!r}.")
        return self.storage_path / f"{checkpoint_id}.json"

    def _save(self, checkpoint: WorkflowCheckpoint) -> None:
        id, base, header = checkpoint.checkpoint_id, checkpoint.previous_checkpoint_id, checkpoint.header()
        if self._path(id).exists():
            self._detach(id)
            base = None
        if base and base in self._weights and checkpoint.changes is not None and self._path(base).exists():
            snapshot_weight, changes_weight = self._weights.pop(base)
            text = _file_text({**header, "base": base}, checkpoint.changes)
            if not snapshot_is_due(snapshot_weight, changes_weight + len(text)):
                self._write(id, text)
                self._weights[id] = snapshot_weight, changes_weight + len(text)
                return
        text = _file_text({**header, "base": None}, checkpoint.entries)
        self._write(id, text)
        self._weights[id] = len(text), 0
        if len(self._weights) > _REMEMBERED_RUNS:
            self._weights.popitem(last=False)

    def _write(self, checkpoint_id: str, text: str) -> None:
        unfinished = self.storage_path / ".unfinished"  # one name, so that a crash leaves no litter
        with unfinished.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self._path(checkpoint_id))
        if os.name == "posix":  # the new name is durable only once its directory is
            directory = os.open(self.storage_path, os.O_RDONLY)
            try:
                os.fsync(directory)
            finally:
                os.close(directory)

    def _read(self, checkpoint_id: str) -> tuple[Json, Changes]:
        path = self._path(checkpoint_id)
        try:
            stored = json.loads(path.read_bytes())
            return _checked(stored["header"], path), dict(stored["entries"])
        except FileNotFoundError:
            raise missing_checkpoint(checkpoint_id) from None
        except (ValueError, KeyError, TypeError) as error:
            raise _unreadable(path, error) from error

    def _load(self, checkpoint_id: str) -> WorkflowCheckpoint:
        header, changes = self._read(checkpoint_id)
        history, base = {checkpoint_id: changes}, header["base"]
        while base is not None:
            if base in history or not self._path(base).exists():
                raise WorkflowCheckpointException(
                    f"Checkpoint '{checkpoint_id}' builds on '{base}', whose file is gone. "
                    "Remove checkpoints with delete()."
                )
            earlier, history[base] = self._read(base)
            base = earlier["base"]
        return WorkflowCheckpoint.from_header(header, [fold_changes(reversed(history.values()))])

    def _load_all(self, workflow_name: str) -> list[WorkflowCheckpoint]:
        loaded: dict[str, WorkflowCheckpoint] = {}
        for listed in self._named(workflow_name):
            header, changes = self._read(id := listed["checkpoint_id"])
            base = loaded.get(header["base"])
            loaded[id] = (
                self._load(id) if base is None else WorkflowCheckpoint.from_header(header, [*base._history, changes])
            )
        return list(loaded.values())

    def _load_latest(self, workflow_name: str) -> WorkflowCheckpoint | None:
        headers = self._named(workflow_name)
        newest = latest_id(
            (each["checkpoint_id"], each["previous_checkpoint_id"], each["timestamp"]) for each in headers
        )
        return None if newest is None else self._load(newest)

    def _headers(self, paths: Iterable[Path]) -> tuple[list[Json], dict[Path, Exception]]:
        headers = []
        damaged: dict[Path, Exception] = {}
        for path in paths:
            try:
                with path.open("rb") as file:
                    first_line = file.readline()
                # A file that was reformatted is still good.
                stored = json.loads(first_line[:-2] + b"}" if first_line.endswith(b"},\n") else path.read_bytes())
                headers.append(_checked(stored["header"], path))
            except (ValueError, KeyError, TypeError) as error:
                damaged[path] = error
        return headers, damaged

    def _named(self, workflow_name: str) -> list[Json]:
        """One workflow's headers, oldest first. A damaged file is an error if it may be that workflow's newest."""
        headers, damaged = self._headers(self.storage_path.glob("*.json"))
        named = sorted(
            (each for each in headers if each["workflow_name"] == workflow_name), key=lambda each: each["timestamp"]
        )
        newest = datetime.fromisoformat(named[-1]["timestamp"]).timestamp() if named else 0
        parents = {each["previous_checkpoint_id"] for each in headers}
        for path, error in damaged.items():
            if path.stem not in parents and path.stat().st_mtime > newest - _CLOCK_SLACK:
                raise _unreadable(path, error)
        return named

    def _delete(self, checkpoint_id: str) -> bool:
        path = self._path(checkpoint_id)
        if not path.exists():
            return False
        self._detach(checkpoint_id)
        path.unlink()
        return True

    def _dependants(self, checkpoint_id: str) -> list[str]:
        """Those that build on a checkpoint which is about to go.

        Only what follows this changes or removes a file, so if the last mark is ours, only new files need reading.
        """
        mark = self.storage_path / ".last-removal"
        if not mark.exists() or mark.read_text() != self._last_mark:
            self._bases.clear()
        self._last_mark = new_id()
        mark.write_text(self._last_mark)
        names = os.listdir(self.storage_path)  # noqa: PTH208 - a Path for each costs several times the listing
        ids = {name.removesuffix(".json") for name in names if name.endswith(".json")}
        headers, _ = self._headers(self.storage_path / f"{id}.json" for id in ids - self._bases.keys())
        self._bases.update((header["checkpoint_id"], header["base"]) for header in headers)
        dependants = [id for id, base in self._bases.items() if base == checkpoint_id]
        for id in (checkpoint_id, *dependants):
            self._bases.pop(id, None)
        return dependants

    def _detach(self, checkpoint_id: str) -> None:
        """Fold a checkpoint into those that build on it."""
        self._weights.pop(checkpoint_id, None)
        for id in self._dependants(checkpoint_id):
            with suppress(WorkflowCheckpointException):  # a damaged file has already broken the dependant
                (header, earlier), (dependant, later) = self._read(checkpoint_id), self._read(id)
                merged = fold_changes([earlier, later]) if header["base"] is None else earlier | later
                self._write(id, _file_text({**dependant, "base": header["base"]}, merged))


def _file_text(header: Json, entries: Changes) -> str:
    return f'{{"header":{json.dumps(header)},\n"entries":{json.dumps(entries, separators=(",", ":"))}}}\n'


def _checked(header: Json, path: Path) -> Json:
    if not _HEADER_FIELDS.issubset(header):
        raise ValueError("its header is incomplete")
    if header["checkpoint_id"] != path.stem:
        raise ValueError(f"it belongs to the checkpoint '{header['checkpoint_id']}'")
    return header


def _unreadable(path: Path, error: Exception) -> WorkflowCheckpointException:
    return WorkflowCheckpointException(
        f"The checkpoint file {path} cannot be read: {error}. Repair it, or delete it to go back to an earlier one."
    )


def _imported_class(name: str) -> Any:
    module, _, qualname = name.partition(":")
    try:
        return reduce(getattr, qualname.split("."), sys.modules[module])
    except (KeyError, AttributeError):
        raise ValueError(f"'{name}' is not the module:name of a class that has been imported.") from None
