"""Match the calls of one execution to the records of earlier ones."""

from collections import deque

from runtime.replay.identity import digest
from runtime.replay.journal import CallRecord, Journal
from runtime.replay.scope import CallScope, Scope


class Calls:
    """A call's key is its identity and a number that tells identical calls apart."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._counts: dict[str, int] = {}
        self._recorded = frozenset(journal.calls)
        self._unclaimed: dict[str, dict[str, deque[str]]] = {}  # identity -> branch -> keys
        for key in sorted(journal.calls, key=_numerically):
            by_branch = self._unclaimed.setdefault(key.rpartition("#")[0], {})
            by_branch.setdefault(journal.calls[key].branch, deque()).append(key)

    def begin(self, caller: Scope, name: str, arguments: str, *, interchangeable: bool = True) -> CallScope:
        """Give a call its key, and its record if it has one.

        A branch takes its own records first. Only an `interchangeable` call takes another's, which is
        how work that a pool shares out differently on replay is still done once.
        """
        identity = f"{name}:{digest(caller.call.key + arguments)}"
        by_branch = self._unclaimed.get(identity)
        if by_branch and (interchangeable or caller.branch in by_branch):
            branch = caller.branch if caller.branch in by_branch else next(iter(by_branch))
            key = by_branch[branch].popleft()
            if not by_branch[branch]:
                del by_branch[branch]
            return CallScope(caller.execution, caller, name, identity, key, self._journal.calls.get(key))
        # The lowest free number, so that a call in flight at a crash gets its key again.
        number = self._counts.get(identity, 0)
        while (key := f"{identity}#{number}") in self._recorded:
            number += 1
        self._counts[identity] = number + 1
        return CallScope(caller.execution, caller, name, identity, key, None)

    def pin(self, call: CallScope) -> None:
        """Record that a call has begun, so that its branch finds what is recorded inside it."""
        while call.caller is not None and call.record is None:
            call.record = CallRecord(call.caller.call.key, call.caller.branch)
            self._journal.record(call.key, call.record)
            call = call.caller.call


def _numerically(key: str) -> tuple[int, str]:
    """Puts `#9` before `#10`."""
    return len(key), key
