"""Find a value among many without comparing it with each."""

from collections.abc import Hashable
from typing import Any

from designer.expressions.scope import Scope

_LONGEST_SCANNED = 20
_MOST_KEPT = 4  # lists at a time, which bounds the memory that their sets take


def hashable(scope: Scope, value: Any) -> Hashable:
    """Equal for two values just when they are equal."""
    scope.tick()
    if isinstance(value, list):
        return tuple(hashable(scope, item) for item in value)
    if isinstance(value, dict):
        return frozenset((key, hashable(scope, item)) for key, item in value.items())
    plain: Hashable = value
    return plain


def is_among(scope: Scope, item: Any, items: list[Any]) -> bool:
    """A list gets a set when it is searched for the second time."""
    if len(items) <= _LONGEST_SCANNED:
        return item in items
    searched, members = scope.searched.pop(id(items), (None, None))
    if searched is not None and members is None:
        members = {hashable(scope, each) for each in items}
    if len(scope.searched) == _MOST_KEPT:
        del scope.searched[next(iter(scope.searched))]
    scope.searched[id(items)] = items, members  # held, so that no other list gets its id
    return item in items if members is None else hashable(scope, item) in members
