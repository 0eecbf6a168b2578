"""Deep copies, quick for the plain data that most messages are."""

import copy
from itertools import chain
from typing import Any, TypeVar

T = TypeVar("T")

IMMUTABLE = frozenset({str, int, float, bool, bytes, type(None)})
_all_immutable = IMMUTABLE.issuperset
_only_dicts = frozenset({dict}).issuperset


def clone(value: T) -> T:
    """A copy that shares nothing mutable with `value`."""
    if type(value) in IMMUTABLE:
        return value
    try:
        copied: T = _clone(value)
    except RecursionError:  # a structure that contains itself
        return copy.deepcopy(value)
    return copied


def snapshot(value: T) -> T:
    """`value` as it is now, for the record. What cannot be copied (a socket, a lock) is shared."""
    if type(value) in IMMUTABLE:
        return value
    try:
        return clone(value)
    except (TypeError, copy.Error):
        return value


def _clone(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        copied = value.copy()
        for key, item in value.items():
            if type(item) not in IMMUTABLE:
                copied[key] = _clone(item)
        return copied
    if kind is list:
        if _all_immutable(map(type, value)):
            return value.copy()
        # A table of flat rows is tested and copied without a Python call per row.
        if _only_dicts(map(type, value)) and _all_immutable(map(type, chain.from_iterable(map(dict.values, value)))):
            return list(map(dict.copy, value))
        return [item if type(item) in IMMUTABLE else _clone(item) for item in value]
    return copy.deepcopy(value)
