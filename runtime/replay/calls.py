"""Match the calls of one execution to the records of earlier ones."""

from collections import deque
from typing import NamedTuple

from runtime.replay.journal import CallRecord, Journal
from runtime.replay.scope import CallScope, Scope


class Wanted(NamedTuple):
    """A call that has no key yet.

    `setting` tells apart calls of one identity by what may, unlike the identity, differ on replay.
    """

    caller: Scope
    name: str
    identity: str
    setting: str


class Calls:
    """A call's key is its identity and a number that tells identical calls apart."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._counts: dict[str, int] = {}
        self._recorded = dict(journal.calls)
        self.unclaimed: dict[str, dict[str, dict[str, deque[str]]]] = {}  # identity -> setting -> branch -> keys
        for key in sorted(journal.calls, key=_numerically):
            record = journal.calls[key]
            by_branch = self.unclaimed.setdefault(key.rpartition("#")[0], {}).setdefault(record.setting, {})
            by_branch.setdefault(record.branch, deque()).append(key)

    def best_record(self, wanted: Wanted, interchangeable: bool) -> CallRecord | None:
        """The branch's own next record, unless only another branch has one in this setting.

        Taking another's is how work that a pool shares out differently on replay is still done once.
        """
        by_setting, branch = self.unclaimed.get(wanted.identity, {}), wanted.caller.branch
        alike = by_setting.get(wanted.setting, {})
        if alike and interchangeable and branch not in alike:
            return self._recorded[next(iter(alike.values()))[0]]
        own = [by_branch[branch][0] for by_branch in by_setting.values() if branch in by_branch]
        return self._recorded[min(own, key=_numerically)] if own else None

    def claim(self, wanted: Wanted, record: CallRecord) -> CallScope:
        by_setting, setting, branch = self.unclaimed[wanted.identity], record.setting, record.branch
        key = by_setting[setting][branch].popleft()
        if not by_setting[setting][branch]:
            del by_setting[setting][branch]
        if not by_setting[setting]:
            del by_setting[setting]
        if not by_setting:
            del self.unclaimed[wanted.identity]
        return CallScope(wanted.caller.execution, *wanted, key, self._journal.calls.get(key))

    def new(self, caller: Scope, name: str, identity: str, setting: str) -> CallScope:
        # The lowest free number, so that a call in flight at a crash gets its key again.
        number = self._counts.get(identity, 0)
        while (key := f"{identity}#{number}") in self._recorded:
            number += 1
        self._counts[identity] = number + 1
        return CallScope(caller.execution, caller, name, identity, setting, key, None)

    def made_afresh(self) -> set[str]:
        """The names of the calls that were made anew, while an earlier result of theirs went unused."""
        new = {identity.rpartition(":")[0] for identity in self._counts}
        unused = (
            (identity.rpartition(":")[0], self._recorded[keys[0]])
            for identity, by_setting in self.unclaimed.items()
            for by_branch in by_setting.values()
            for keys in by_branch.values()
        )
        return {name for name, record in unused if name in new and record.result and not record.parent}

    def pin(self, call: CallScope) -> None:
        """Record that a call has begun, so that its branch finds what is recorded inside it."""
        while call.caller is not None and call.record is None:
            call.record = CallRecord(call.caller.call.key, call.caller.branch, call.setting)
            self._journal.record(call.key, call.record)
            call = call.caller.call


def _numerically(key: str) -> tuple[int, str]:
    """Puts `#9` before `#10`."""
    return len(key), key
