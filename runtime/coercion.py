"""Turn an answer, usually JSON, into the type that its request declared."""

import dataclasses
import reprlib
from collections.abc import Mapping
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from typing_extensions import is_typeddict

from runtime.annotations import field_types, written_annotations
from runtime.typecheck import is_union, matcher, parts, type_name, unwrapped


def coerce(value: Any, annotation: Any) -> Any:
    """Give `value` as the declared type, or raise `ValueError`. Text is never read as a number."""
    annotation = unwrapped(annotation)
    has_keys_to_check = type(value) in (dict, list, tuple) and any(map(is_typeddict, parts(annotation)))
    if not has_keys_to_check and matcher(annotation)(value):
        return value
    reasons = []  # why the members of a union that came close did not fit
    if is_union(annotation):
        for member in get_args(annotation):
            try:
                return coerce(value, member)
            except _OtherType:
                continue
            except ValueError as error:
                reasons.append(f" As {type_name(member)}: {error}")
    else:
        try:
            return _convert(value, get_origin(annotation) or annotation, get_args(annotation))
        except _NoConversion:
            pass
        except (TypeError, KeyError, OverflowError) as error:
            raise ValueError(f"Not a valid {type_name(annotation)}: {error}") from error
    got = reprlib.repr(value) if get_origin(annotation) is Literal else type(value).__name__
    raise _OtherType(f"Expected {type_name(annotation)}, got {got}.{''.join(reasons)}")


def _coerce_at(place: Any, value: Any, annotation: Any) -> Any:
    try:
        return coerce(value, annotation)
    except ValueError as error:
        raise ValueError(f"At {place!r}: {error}") from error


class _OtherType(ValueError):
    pass


class _NoConversion(Exception):
    pass


def _convert(value: Any, cls: Any, args: tuple[Any, ...]) -> Any:
    if not isinstance(cls, type):
        raise _NoConversion
    if is_typeddict(cls):
        return _typed_dict(value, cls, args)
    if cls is float and type(value) is int:
        return float(value)
    if issubclass(cls, Enum):
        return cls(value)
    if isinstance(value, str) and hasattr(cls, "from_text"):
        return cls.from_text(value)
    if isinstance(value, bool) and hasattr(cls, "from_bool"):
        return cls.from_bool(value)
    if isinstance(value, Mapping):
        return _from_mapping(value, cls, args)
    if isinstance(value, list | tuple | set | frozenset):
        return _from_items(list(value), cls, args)
    raise _NoConversion


def _typed_dict(value: Any, cls: Any, args: tuple[Any, ...]) -> dict[Any, Any]:
    """Keys that it does not declare are kept, as type checkers allow them."""
    if not isinstance(value, Mapping):
        raise _NoConversion
    for name in sorted(cls.__required_keys__ - value.keys()):
        # Where annotations are text, `__required_keys__` does not see this mark.
        if "NotRequired[" not in str(written_annotations(cls)[name]):
            raise ValueError(f"Not a valid {type_name(cls)}: the key '{name}' is missing.")
    return _fields(value, cls, args)


def _fields(value: Mapping[Any, Any], cls: type, args: tuple[Any, ...]) -> dict[Any, Any]:
    hints = field_types(cls, args)
    return {name: _coerce_at(name, item, hints.get(name, Any)) for name, item in value.items()}


def _from_mapping(value: Mapping[Any, Any], cls: type, args: tuple[Any, ...]) -> Any:
    if hasattr(cls, "model_validate"):
        return cls.model_validate(value)
    if hasattr(cls, "from_dict"):
        return cls.from_dict(dict(value))
    if dataclasses.is_dataclass(cls):
        return cls(**_fields(value, cls, args))
    if issubclass(dict, cls):
        key_type, item_type = args or (Any, Any)
        return {_coerce_at(key, key, key_type): _coerce_at(key, item, item_type) for key, item in value.items()}
    raise _NoConversion


def _from_items(items: list[Any], cls: type, args: tuple[Any, ...]) -> Any:
    if cls is tuple and args and args[-1] is not Ellipsis:
        if len(items) != len(args):
            raise ValueError(f"Expected {len(args)} items, got {len(items)}.")
        return tuple(map(_coerce_at, range(len(items)), items, args))
    for container in (list, tuple, set, frozenset):
        if issubclass(container, cls):
            return container(_coerce_at(index, item, args[0] if args else Any) for index, item in enumerate(items))
    raise _NoConversion
