"""Deep copies, quick for the plain data that most messages are."""

import copy
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

T = TypeVar("T")
CopyOther = Callable[[Any], Any]  # copies a value that has no short cut

IMMUTABLE = frozenset({str, int, float, bool, bytes, type(None)})
_all_immutable = IMMUTABLE.issuperset
_only_dicts = frozenset({dict}).issuperset
_COPY_HOOKS = ("__deepcopy__", "__setstate__", "__getnewargs__", "__getnewargs_ex__")
_OBJECT_HOOKS = ("__new__", "__reduce__", "__reduce_ex__", "__getstate__")

_LARGE = 64  # items in a list or dict
_REMEMBERED = 8


@dataclass
class _Sighting:
    container: Any  # kept alive, so that no other object takes its id
    fingerprint: bytes | None = None
    copied: Any = None
    changes: bool = False


class Reuse:
    """Lets snapshots share one copy of a large list or dict that is passed on unchanged.

    Python cannot say whether a container was written to, so each hop still reads it all. It does so
    in C and builds no objects: a pickle, never stored or loaded, serves as the fingerprint, because
    unlike `==` it tells 1 from True and notices a change of order.
    """

    def __init__(self) -> None:
        self._sightings: dict[int, _Sighting] = {}
        self.encodings: dict[int, Any] = {}  # by the id of each shared copy, for `Codec.encode`

    def copy(self, container: Any, make_copy: Callable[[Any, None, CopyOther], Any], other: CopyOther) -> Any:
        sighting = self._sightings.get(id(container))
        if sighting is None:  # most containers are sent once, and must not pay for a fingerprint
            if len(self._sightings) >= _REMEMBERED:
                oldest = self._sightings.pop(next(iter(self._sightings)))
                self.encodings.pop(id(oldest.copied), None)
            self._sightings[id(container)] = _Sighting(container)
        elif not sighting.changes:
            fingerprint = _fingerprint(container)
            if sighting.fingerprint is None:
                sighting.fingerprint, sighting.copied = fingerprint, make_copy(container, None, other)
                sighting.changes = fingerprint is None
                if not sighting.changes:
                    self.encodings[id(sighting.copied)] = None
                return sighting.copied
            if fingerprint == sighting.fingerprint:
                return sighting.copied
            sighting.changes = True
        return make_copy(container, None, other)

    def forget(self) -> None:
        self._sightings.clear()
        self.encodings.clear()


def _fingerprint(container: Any) -> bytes | None:
    try:
        return pickle.dumps(container, pickle.HIGHEST_PROTOCOL)
    except Exception:  # whatever a class's own __reduce__ raises
        return None


def clone(value: T, reuse: Reuse | None = None, other: CopyOther = copy.deepcopy) -> T:
    """A copy that shares nothing mutable with `value`."""
    try:
        copied: T = _clone(value, reuse, other)
    except RecursionError:  # a structure that contains itself
        copied = other(value)
    return copied


def snapshot(value: T, reuse: Reuse | None = None) -> T:
    """`value` as it is now, for the record. A part that cannot be copied (a socket, a lock) is shared."""
    if type(value) in IMMUTABLE:
        return value
    try:
        return clone(value, reuse, _copy_or_share)
    except Exception:  # such as a dict that another thread is changing
        return value


def _copy_or_share(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:  # each class refuses in its own way
        return value


def _clone(value: Any, reuse: Reuse | None, other: CopyOther) -> Any:
    kind: Any = type(value)
    if kind is dict or kind is list:
        make_copy = _clone_dict if kind is dict else _clone_list
        if reuse is None or len(value) < _LARGE:
            return make_copy(value, reuse, other)
        return reuse.copy(value, make_copy, other)
    if kind in IMMUTABLE:
        return value
    if kind is tuple:
        return value if _all_immutable(map(type, value)) else tuple([_clone(item, reuse, other) for item in value])
    how = _copy_style(kind)
    if how == "attributes":
        copied = object.__new__(kind)
        copied.__dict__.update(_clone_dict(value.__dict__, reuse, other))
        return copied
    if how == "model" and not value.__pydantic_extra__ and not value.__pydantic_private__:
        copied = value.__copy__()
        object.__setattr__(copied, "__dict__", _clone_dict(value.__dict__, reuse, other))
        return copied
    return other(value)


def _clone_dict(value: dict[Any, Any], reuse: Reuse | None, other: CopyOther) -> dict[Any, Any]:
    copied = value.copy()
    for key, item in value.items():
        if type(item) not in IMMUTABLE:
            copied[key] = _clone(item, reuse, other)
    return copied


def _clone_list(value: list[Any], reuse: Reuse | None, other: CopyOther) -> list[Any]:
    if _all_immutable(map(type, value)):
        return value.copy()
    # A table of flat rows is tested and copied without a Python call per row.
    if _only_dicts(map(type, value)) and _all_immutable(map(type, chain.from_iterable(map(dict.values, value)))):
        return list(map(dict.copy, value))
    return [item if type(item) in IMMUTABLE else _clone(item, reuse, other) for item in value]


@lru_cache(maxsize=1024)
def _copy_style(cls: Any) -> str | None:
    """Which short cut gives what `deepcopy` would. None if the class has a say in how it is copied."""
    if getattr(getattr(cls, "__deepcopy__", None), "__module__", None) == "pydantic.main":
        return "model"
    customised = any(hasattr(cls, hook) for hook in _COPY_HOOKS) or any(
        getattr(base, "__slots__", ()) for base in cls.__mro__
    )
    standard = all(getattr(cls, hook) is getattr(object, hook) for hook in _OBJECT_HOOKS)
    return (
        "attributes"
        if hasattr(cls, "__dataclass_fields__") and cls.__dictoffset__ and standard and not customised
        else None
    )
