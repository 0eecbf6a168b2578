"""Find the functions and data classes that a workflow's code refers to."""

import dataclasses
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, get_origin

from runtime.annotations import UNREADABLE, resolve, written_annotations
from runtime.typecheck import is_alias, parts

_NOT_FOLLOWED = sys.stdlib_module_names | {"runtime", "pydantic"}
_LARGEST_TABLE = 256  # a bigger container holds data, not handlers


def referred_to(roots: Iterable[Any]) -> Iterator[Any]:
    """Each function, class and alias that is reached by name from `roots`."""
    seen: dict[int, Any] = {}
    unread = list(roots)
    while unread:
        found = unread.pop()
        if id(found) in seen:
            continue
        seen[id(found)] = found
        kind = type(found)  # not isinstance, which would wake lazy objects
        if kind is MethodType:
            unread += [
                found.__func__,
                *(member for cls in type(found.__self__).__mro__ for member in vars(cls).values()),
            ]
            unread += getattr(found.__self__, "__dict__", {}).values()
        elif kind is FunctionType:
            yield found
            unread.append(getattr(found, "__wrapped__", None))
            if _is_programs(found.__globals__.get("__name__", "")):
                unread.extend(_names_in(found))
        elif (
            issubclass(kind, type) or is_alias(found) or (kind.__module__ in ("types", "typing") and get_origin(found))
        ):
            yield found
        elif hasattr(kind, "_named_types"):  # an agent, whose replies hold values of its response format
            unread += found._named_types()
        elif kind in (dict, list, tuple) and len(found) <= _LARGEST_TABLE:
            unread.extend(filter(callable, found.values() if kind is dict else found))


def named_types(roots: Iterable[Any]) -> Iterator[Any]:
    """The annotations and data classes in the code that `roots` reach."""
    for found in referred_to(roots):
        if not isinstance(found, FunctionType):
            if not isinstance(found, type) or _holds_data(found):
                with suppress(*UNREADABLE):
                    yield from parts(found)
        elif _is_programs(found.__module__ or ""):
            yield from annotations_of(found)


def annotations_of(function: Any) -> list[Any]:
    found = []
    for annotation in written_annotations(function).values():
        with suppress(ValueError):  # such as a name for type checkers only
            found.append(resolve(annotation, function))
    return found


def _is_programs(module: str) -> bool:
    return module.partition(".")[0] not in _NOT_FOLLOWED


def _holds_data(cls: type) -> bool:
    if not _is_programs(cls.__module__):
        return False
    marks = ("model_construct", "_asdict", "from_dict", "__required_keys__")
    return dataclasses.is_dataclass(cls) or issubclass(cls, Enum) or any(hasattr(cls, mark) for mark in marks)


def _names_in(function: FunctionType) -> list[Any]:
    names = set(_code_names(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    found += captured(function).values()
    modules = [each for each in found if type(each) is ModuleType and _is_programs(each.__name__)]
    for module in modules:
        members = [vars(module)[name] for name in names if name in vars(module)]
        modules += [each for each in members if type(each) is ModuleType and each not in modules]
        found += members
    return found


def _code_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_names(constant)


def captured(function: Any) -> dict[str, Any]:
    """The variables that a closure takes from the functions around it, as they are now."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            values[name] = cell.cell_contents
    return values
