"""Read the annotations of users' functions."""

import inspect
import sys
from collections import ChainMap
from collections.abc import Callable
from types import FrameType, SimpleNamespace
from typing import Any, get_type_hints


def callable_name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def resolve(annotation: Any, function: Callable[..., Any], *, extras: bool = False) -> Any:
    """Evaluate an annotation that is, or contains, text. Call this while `function` is being decorated.

    Classes defined inside a function are visible only in the frames that are applying the decorator.
    """
    if isinstance(annotation, type):
        return annotation
    module = getattr(inspect.unwrap(function), "__globals__", {})
    holder = SimpleNamespace(__annotations__={"value": annotation})
    try:
        return get_type_hints(holder, module, include_extras=extras)["value"]
    except NameError:
        pass
    scopes: list[Any] = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_globals is module:
            scopes.append(frame.f_locals)
        frame = frame.f_back
    try:
        return get_type_hints(holder, module, ChainMap(*scopes), extras)["value"]
    except NameError as error:
        raise ValueError(f"{callable_name(function)}: cannot resolve {annotation!r}: {error}.") from error
