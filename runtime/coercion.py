"""Turn an answer, usually JSON, into the type that its request declared."""

import dataclasses
from collections.abc import Mapping
from enum import Enum
from typing import Any, get_args, get_origin, get_type_hints

from typing_extensions import is_typeddict

from runtime.typecheck import is_union, matcher, type_name, unwrapped


def coerce(value: Any, annotation: Any) -> Any:
    """Give `value` as the declared type, or raise `ValueError`. Text is never read as a number."""
    annotation = unwrapped(annotation)
    has_keys_to_check = type(value) in (dict, list, tuple) and _mentions_typeddict(annotation)
    if not has_keys_to_check and matcher(annotation)(value):
        return value
    if is_union(annotation):
        for member in get_args(annotation):
            try:
                return coerce(value, member)
            except ValueError:
                continue
    else:
        try:
            return _convert(value, get_origin(annotation) or annotation, get_args(annotation))
        except _NoConversion:
            pass
        except (TypeError, KeyError, OverflowError) as error:
            raise ValueError(f"Not a valid {type_name(annotation)}: {error}") from error
    raise ValueError(f"Expected {type_name(annotation)}, got {type(value).__name__}.")


def _mentions_typeddict(annotation: Any) -> bool:
    annotation = unwrapped(annotation)
    return is_typeddict(get_origin(annotation) or annotation) or any(map(_mentions_typeddict, get_args(annotation)))


class _NoConversion(Exception):
    pass


def _convert(value: Any, cls: Any, args: tuple[Any, ...]) -> Any:
    if not isinstance(cls, type):
        raise _NoConversion
    if is_typeddict(cls):
        return _typed_dict(value, cls)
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


def _typed_dict(value: Any, cls: Any) -> dict[Any, Any]:
    """Keys that it does not declare are kept, as type checkers allow them."""
    if not isinstance(value, Mapping):
        raise _NoConversion
    for name in sorted(cls.__required_keys__ - value.keys()):
        # Where annotations are text, `__required_keys__` does not see this mark.
        if "NotRequired[" not in str(cls.__annotations__[name]):
            raise ValueError(f"Not a valid {type_name(cls)}: the key '{name}' is missing.")
    hints = field_types(cls)
    return {name: coerce(item, hints.get(name, Any)) for name, item in value.items()}


def _from_mapping(value: Mapping[Any, Any], cls: type, args: tuple[Any, ...]) -> Any:
    if hasattr(cls, "model_validate"):
        return cls.model_validate(value)
    if hasattr(cls, "from_dict"):
        return cls.from_dict(dict(value))
    if dataclasses.is_dataclass(cls):
        hints = field_types(cls)
        return cls(**{name: coerce(item, hints.get(name, Any)) for name, item in value.items()})
    if issubclass(dict, cls):
        key_type, item_type = args or (Any, Any)
        return {coerce(key, key_type): coerce(item, item_type) for key, item in value.items()}
    raise _NoConversion


def _from_items(items: list[Any], cls: type, args: tuple[Any, ...]) -> Any:
    if cls is tuple and args and args[-1] is not Ellipsis:
        if len(items) != len(args):
            raise ValueError(f"Expected {len(args)} items, got {len(items)}.")
        return tuple(map(coerce, items, args))
    for container in (list, tuple, set, frozenset):
        if issubclass(container, cls):
            return container(coerce(item, args[0] if args else Any) for item in items)
    raise _NoConversion


def field_types(cls: type) -> dict[str, Any]:
    """A class's annotated fields. Those that name something out of reach are left out."""
    if hasattr(cls, "__pydantic_fields__"):
        return {name: field.annotation for name, field in cls.__pydantic_fields__.items()}
    try:
        return get_type_hints(cls, localns={cls.__name__: cls})
    except (NameError, TypeError):
        declared = getattr(cls, "__annotations__", {})
        return {name: hint for name, hint in declared.items() if not isinstance(hint, str)}
