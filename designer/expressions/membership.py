"""Find a value among many without comparing it with each."""

from collections.abc import Hashable
from sys import hash_info
from typing import Any

from designer.expressions.scope import Scope

_FEW = 20  # items, or searches of one list, that are not worth making a set for
_MOST_KEPT = 4  # lists at a time, which bounds the memory that their sets take


def hashable(scope: Scope, value: Any) -> Hashable:
    """Equal for two values just when they are equal."""
    # Such whole numbers can all have one hash, which makes a set slow.
    if isinstance(value, list | dict) or (type(value) is int and abs(value) >= hash_info.modulus):
        scope.tick()
    if isinstance(value, list):
        return tuple(hashable(scope, item) for item in value)
    if isinstance(value, dict):
        return frozenset((key, hashable(scope, item)) for key, item in value.items())
    plain: Hashable = value
    return plain


def is_among(scope: Scope, item: Any, items: list[Any]) -> bool:
    if len(items) <= _FEW:
        return item in items
    _, searches, members = scope.searched.pop(id(items), (items, 0, None))
    if searches == _FEW:
        members = {hashable(scope, each) for each in items}
    if len(scope.searched) == _MOST_KEPT:
        del scope.searched[next(iter(scope.searched))]
    scope.searched[id(items)] = items, searches + 1, members  # held, so that no other list gets its id
    return item in items if members is None else hashable(scope, item) in members
