"""Read the signatures of workflow functions and steps."""

import inspect
from collections.abc import Callable
from typing import Any

from runtime.annotations import callable_name, resolve, signature_of
from runtime.functional.context import RunContext
from runtime.typecheck import members


def require_async(function: Callable[..., Any], decorator: str) -> None:
    if not inspect.iscoroutinefunction(function):
        raise TypeError(f"{decorator} needs an async function; write `async def {callable_name(function)}`.")


def declared_type(annotation: Any, function: Callable[..., Any]) -> Any:
    """`Any` where there is no annotation, or only type checkers can read it."""
    try:
        return Any if annotation is inspect.Parameter.empty else resolve(annotation, function)
    except ValueError:
        return Any


def context_parameter(function: Callable[..., Any]) -> str | None:
    """The parameter that takes the `RunContext`: by its annotation, or else by the name `ctx`."""
    parameters = signature_of(function).parameters
    for name, parameter in parameters.items():
        if RunContext in members(declared_type(parameter.annotation, function)):
            return name
    return "ctx" if "ctx" in parameters else None
