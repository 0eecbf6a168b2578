"""Read the annotations of users' functions and classes."""

import inspect
import sys
from collections import ChainMap
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import FrameType, SimpleNamespace
from typing import Any, ForwardRef, get_args, get_origin, get_type_hints

from typing_extensions import Format, get_annotations

from runtime.typecheck import parts, substituted

# What evaluating an annotation raises when it is meant for type checkers only.
UNREADABLE = (NameError, AttributeError, TypeError, SyntaxError, ValueError)


def callable_name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """From Python 3.14, reading a signature evaluates its annotations. Missing names are left for `resolve`."""
    if sys.version_info >= (3, 14):
        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def written_annotations(owner: Any) -> dict[str, Any]:
    return get_annotations(owner, format=Format.FORWARDREF)


def resolve(annotation: Any, function: Callable[..., Any], *, extras: bool = False) -> Any:
    """Evaluate an annotation that is, or contains, text. Call this while `function` is being decorated.

    Classes defined inside a function are visible only in the frames that are applying the decorator.
    """
    module = _globals_of(function)
    with suppress(*UNREADABLE):
        return _evaluated(annotation, module, None, extras)
    scopes: list[Any] = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_globals is module:
            scopes.append(frame.f_locals)
        frame = frame.f_back
    try:
        return _evaluated(annotation, module, ChainMap(*scopes), extras)
    except UNREADABLE as error:
        written = getattr(annotation, "__forward_arg__", annotation)
        raise ValueError(f"{callable_name(function)}: cannot resolve {written!r}: {error}.") from error


def _globals_of(function: Any) -> dict[str, Any]:
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return _globals_of(function.func)
    return getattr(function, "__globals__", None) or getattr(type(function).__call__, "__globals__", {})


def _evaluated(annotation: Any, module: dict[str, Any], names: Mapping[str, Any] | None, extras: bool = False) -> Any:
    if isinstance(annotation, type):
        return annotation
    hint = get_type_hints(SimpleNamespace(__annotations__={"value": annotation}), module, names, extras)["value"]
    parts(hint)  # an alias is evaluated on its first use, which must not be a later one
    return hint


def field_types(cls: Any, args: tuple[Any, ...] = ()) -> dict[str, Any]:
    """The annotated fields of `cls[args]`. Those that name something out of reach are left out."""
    arguments = {cls: args}
    hints: dict[str, Any] = {}
    for owner in cls.__mro__[:-1]:
        bound = arguments.get(owner)
        given = dict(zip(getattr(owner, "__parameters__", ()), bound, strict=False)) if bound else {}
        hints = {name: substituted(hint, given) for name, hint in _own_field_types(owner).items()} | hints
        if "__pydantic_fields__" in vars(owner):
            break  # it has those of its bases
        for base in vars(owner).get("__orig_bases__", ()):
            arguments[get_origin(base)] = tuple(substituted(arg, given) for arg in get_args(base))
    return hints


def _own_field_types(cls: Any) -> dict[str, Any]:
    if "__pydantic_fields__" in vars(cls):
        return {name: field.annotation for name, field in cls.__pydantic_fields__.items()}
    module = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    inner = (each for each in vars(cls).values() if isinstance(each, type))
    names = {each.__name__: each for each in (*inner, *vars(cls).get("__type_params__", ()), cls)}
    hints = {}
    for name, hint in written_annotations(cls).items():
        with suppress(*UNREADABLE):
            written = ForwardRef(hint, is_argument=False, is_class=True) if isinstance(hint, str) else hint
            hints[name] = _evaluated(written, module, names)
    return hints
