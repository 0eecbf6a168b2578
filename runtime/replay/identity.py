"""Text that is the same for equal values, in any process."""

import dataclasses
from collections.abc import Mapping
from enum import Enum
from hashlib import blake2b
from typing import Any

from runtime.checkpoints.forms import STANDARD_FORMS, is_told_by_text
from runtime.copying import IMMUTABLE

# Marks a value with no canonical form. `repr` escapes the character, so data cannot imitate it.
OPAQUE = "\0"

_all_scalar = IMMUTABLE.issuperset


def digest(text: str) -> str:
    return blake2b(text.encode(errors="backslashreplace"), digest_size=12).hexdigest()


def canonical(value: Any, *, open_objects: bool = False) -> str:
    """`open_objects` describes ordinary objects by their attributes, instead of as opaque."""
    try:
        return _canonical(value, open_objects)
    except RecursionError:
        return OPAQUE + type(value).__name__


def is_constant(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return OPAQUE not in canonical(value)


def _canonical(value: Any, open_objects: bool) -> str:
    kind = type(value)
    if kind in IMMUTABLE or ((kind is tuple or kind is list) and _all_scalar(map(type, value))):
        return repr(value)
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name}"
    if isinstance(value, list | tuple):
        parts = [_canonical(item, open_objects) for item in value]
    elif isinstance(value, set | frozenset):
        parts = sorted(_canonical(item, open_objects) for item in value)
    elif (fields := _fields(value, open_objects)) is not None:
        # Sorted, because a database may give a stored mapping back in another order.
        parts = sorted(
            f"{_canonical(key, open_objects)}:{_canonical(item, open_objects)}" for key, item in fields.items()
        )
    elif kind in STANDARD_FORMS:
        parts = [_canonical(STANDARD_FORMS[kind].split(value), open_objects)]
    elif isinstance(value, type):
        parts = [value.__name__]
    elif isinstance(value, str | int | float) or is_told_by_text(kind):
        parts = [repr(str(value))]
    else:
        return OPAQUE + kind.__name__
    return f"{kind.__name__}({','.join(parts)})"


def _fields(value: Any, open_objects: bool) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if hasattr(type(value), "__pydantic_fields__") and hasattr(value, "__pydantic_extra__"):
        declared = type(value).__pydantic_fields__
        # Its `__dict__` also has the results of cached properties, which a checkpoint leaves out.
        own = {name: item for name, item in vars(value).items() if name in declared}
        given = {name: item for name, item in own.items() if not _is_default(item, declared[name])}
        return given | (value.__pydantic_extra__ or {})
    if dataclasses.is_dataclass(value):
        items = ((field, getattr(value, field.name, None)) for field in dataclasses.fields(value))
        return {field.name: item for field, item in items if not _is_default(item, field)}
    return getattr(value, "__dict__", None) if open_objects else None


def _is_default(item: Any, field: Any) -> bool:
    """Such fields are left out, so that adding one to a class does not change a paused run's calls and questions."""
    kind = type(item)
    if kind in (list, dict, set) and field.default_factory is kind:
        return not item
    return kind is type(field.default) and (text := canonical(item)) == canonical(field.default) and OPAQUE not in text
