"""Notice when a step that has a recorded result was edited or removed."""

import dis
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Ledger, entries_under
from runtime.errors import ReplayMismatchError
from runtime.replay.identity import canonical, digest

STEP = "step:"
_PYTHON = sys.implementation.cache_tag


@lru_cache(maxsize=4096)
def code_version(code: CodeType) -> str:
    """The same after a change to comments, docstrings, layout or position in the file."""
    return digest("\n".join(_instructions(code)))[:8]


def _instructions(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            yield from _instructions(instruction.argval)
        elif isinstance(instruction.argval, slice):  # a constant from Python 3.14
            yield repr(instruction.argval)
        elif instruction.opname not in ("NOP", "EXTENDED_ARG"):
            yield instruction.opname + ("" if instruction.opcode in dis.hasjrel else canonical(instruction.argval))


class _Recorded(NamedTuple):
    versions: list[str]  # more than one where different functions share a name
    python: str
    named: bool  # whether the workflow's code referred to the step by name

    def to_entry(self, codec: Codec) -> Json:
        return self._asdict()


class StepVersions:
    def __init__(self, ledger: Ledger, named_steps: Mapping[str, set[str]]) -> None:
        self._ledger = ledger
        self._named = named_steps
        self._recorded = {name: _Recorded(**entry) for name, entry in entries_under(ledger.entries, STEP)}
        self._in_use = {version for versions in named_steps.values() for version in versions}
        for name, recorded in self._recorded.items():
            if recorded.named and name not in named_steps:
                raise _touched(name, "been removed or renamed")
            if recorded.named and recorded.python == _PYTHON and named_steps[name].isdisjoint(recorded.versions):
                raise _touched(name, "changed")

    def recorded_as(self, name: str, version: str) -> str:
        """The version under which this run records a step's calls."""
        self._in_use.add(version)
        recorded = self._recorded.get(name)
        if recorded is None or version in recorded.versions:
            return version
        if recorded.python != _PYTHON:  # compiled code cannot be compared across releases of Python
            return recorded.versions[0] if len(recorded.versions) == 1 else version
        if self._in_use.isdisjoint(recorded.versions):
            raise _touched(name, "changed")
        return version

    def note_result(self, name: str, version: str) -> None:
        recorded = self._recorded.get(name) or _Recorded([], _PYTHON, version in self._named.get(name, ()))
        if version not in recorded.versions:
            self._recorded[name] = recorded = recorded._replace(versions=[*recorded.versions, version])
            self._ledger.put(STEP + name, recorded)


def _touched(name: str, how: str) -> ReplayMismatchError:
    return ReplayMismatchError(
        f"The step '{name}' has {how} since this run recorded its result. "
        "Resume with the earlier code, or start a new run."
    )
