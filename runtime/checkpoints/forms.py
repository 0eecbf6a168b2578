"""How each kind of value is taken apart for a checkpoint, and put together again."""

import base64
import copyreg
import dataclasses
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo


class Form(NamedTuple):
    tag: str
    split: Callable[[Any], Any]
    join: Callable[[Any], Any]
    # True when `split` gives JSON that nothing will change, so the codec need not walk it.
    is_json: bool = False


def _split_zoned(value: datetime | time) -> list[Any]:
    return [value.isoformat(), getattr(value.tzinfo, "key", None), value.fold]


def _join_zoned(cls: Any, parts: list[Any]) -> Any:
    text, zone, fold = parts
    value = cls.fromisoformat(text).replace(fold=fold)
    return value.replace(tzinfo=ZoneInfo(zone)) if zone else value


def _split_time(value: time) -> str | list[Any]:
    text, zone, fold = parts = _split_zoned(value)
    return parts if zone or fold else text


def _join_time(parts: str | list[Any]) -> Any:
    return time.fromisoformat(parts) if isinstance(parts, str) else _join_zoned(time, parts)


def _pairs(mapping: dict[Any, Any]) -> list[list[Any]]:
    return [[key, item] for key, item in mapping.items()]


_FACTORIES: dict[str, Any] = {repr(each): each for each in (None, list, dict, set, int, float, str, Counter)}


def _split_defaultdict(value: defaultdict[Any, Any]) -> list[Any]:
    if repr(value.default_factory) not in _FACTORIES:
        raise TypeError("its default_factory is not a built-in type")
    return [repr(value.default_factory), _pairs(value)]


STANDARD_FORMS: dict[type, Form] = {
    dict: Form("dict", _pairs, dict),
    OrderedDict: Form("OrderedDict", _pairs, OrderedDict),
    Counter: Form("Counter", _pairs, lambda pairs: Counter(dict(pairs))),
    defaultdict: Form("defaultdict", _split_defaultdict, lambda parts: defaultdict(_FACTORIES[parts[0]], parts[1])),
    deque: Form("deque", lambda value: [list(value), value.maxlen], lambda parts: deque(*parts)),
    tuple: Form("tuple", list, tuple),
    set: Form("set", list, set),
    frozenset: Form("frozenset", list, frozenset),
    float: Form("float", repr, float, True),
    bytes: Form("bytes", lambda value: base64.b64encode(value).decode(), base64.b64decode, True),
    bytearray: Form("bytearray", bytes, bytearray),
    Decimal: Form("Decimal", str, Decimal, True),
    UUID: Form("UUID", str, UUID, True),
    type(Path()): Form("Path", str, Path, True),
    datetime: Form("datetime", _split_zoned, partial(_join_zoned, datetime), True),
    date: Form("date", date.isoformat, date.fromisoformat, True),
    time: Form("time", _split_time, _join_time, True),
    timedelta: Form("timedelta", lambda v: [v.days, v.seconds, v.microseconds], lambda v: timedelta(*v), True),
}


def class_tag(cls: type) -> str:
    """A label to look up among known classes. Nothing is ever imported by it."""
    return f"{cls.__module__}:{cls.__qualname__}"


def is_told_by_text(cls: type) -> bool:
    """Whether `str` gives the whole value, as for a URL or an address. A secret's text is asterisks."""
    package = cls.__module__.partition(".")[0]
    return package in ("pydantic", "pydantic_core", "ipaddress", "fractions") and not hasattr(cls, "get_secret_value")


def class_form(cls: Any, tag: str) -> Form:
    if issubclass(cls, Enum):
        return Form(tag, lambda member: member.value, cls)
    if hasattr(cls, "model_construct"):
        return Form(tag, _split_model, lambda parts: _join_model(cls, parts))
    if issubclass(cls, tuple) and hasattr(cls, "_asdict"):
        return Form(tag, cls._asdict, lambda fields: cls(**fields))
    if not issubclass(cls, list | dict | set) and dataclasses.is_dataclass(cls):  # items are not attributes
        return Form(tag, _attributes, lambda fields: _with_attributes(cls, _dataclass_defaults(cls, fields) | fields))
    if hasattr(cls, "to_dict") and hasattr(cls, "from_dict"):
        return Form(tag, cls.to_dict, cls.from_dict)
    if is_told_by_text(cls):
        return _text_form(cls, tag)
    return Form(tag, _plain_attributes, lambda fields: _with_attributes(cls, fields))


def _split_model(model: Any) -> dict[str, Any]:
    # Field by field, because a dump and a second validation need not give the same model back.
    fields = {name: model.__dict__[name] for name in model.__pydantic_fields__ if name in model.__dict__}
    return {
        "fields": fields,
        "set": sorted(model.model_fields_set),
        "extra": model.__pydantic_extra__,
        "private": model.__pydantic_private__,
    }


def _join_model(cls: Any, parts: dict[str, Any]) -> Any:
    model = cls.__new__(cls)
    stored = parts["fields"]
    fields = {}
    for name, field in cls.__pydantic_fields__.items():
        if name not in stored and field.is_required():
            raise ValueError(f"the field '{name}' is new and has no default")
        fields[name] = stored[name] if name in stored else field.get_default(call_default_factory=True)
    object.__setattr__(model, "__dict__", fields)
    object.__setattr__(model, "__pydantic_fields_set__", set(parts["set"]))
    object.__setattr__(model, "__pydantic_extra__", parts["extra"])
    object.__setattr__(model, "__pydantic_private__", parts["private"])
    return model


def _attributes(value: Any) -> dict[str, Any]:
    state = object.__getstate__(value)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    attributes = {**(in_dict or {}), **(in_slots or {})}
    attributes.pop("__orig_class__", None)
    return attributes


def _plain_attributes(value: Any) -> dict[str, Any]:
    if hasattr(value, "get_secret_value"):
        raise TypeError("it is a secret, which would be stored as plain text")
    maker, arguments, *rest = value.__reduce_ex__(2)
    if maker is not copyreg.__newobj__ or len(arguments) > 1 or any(rest[1:]):  # type: ignore[attr-defined]
        raise TypeError("its attributes are not all of its contents")
    return _attributes(value)


def _dataclass_defaults(cls: Any, stored: dict[str, Any]) -> dict[str, Any]:
    """Values for the fields that were added since the checkpoint was saved."""
    defaults = {}
    for field in dataclasses.fields(cls):
        if field.name in stored:
            continue
        if field.default is not dataclasses.MISSING:
            defaults[field.name] = field.default
        elif field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()
        elif field.init:
            raise ValueError(f"the field '{field.name}' is new and has no default")
    return defaults


def _with_attributes(cls: Any, attributes: dict[str, Any]) -> Any:
    # Not through __init__: __post_init__ has already had its effect on these values.
    value = cls.__new__(cls)
    for name, item in attributes.items():
        object.__setattr__(value, name, item)
    return value


def _text_form(cls: Any, tag: str) -> Form:
    def split(value: Any) -> str:
        if cls(str(value)) != value:
            raise TypeError("its text does not give it back")
        return str(value)

    return Form(tag, split, cls, True)
