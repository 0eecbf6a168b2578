"""`@handler` and `@response_handler`: what a method accepts, sends and yields."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, get_args, get_origin, overload

from runtime.annotations import callable_name, resolve, signature_of
from runtime.graph.context import WorkflowContext
from runtime.typecheck import Matcher, has_type_variable, matcher, members, type_name, unwrapped

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


@dataclass(frozen=True)
class Signature:
    accepts: tuple[Any, ...]  # (message,) for a handler, (request, response) for a response handler
    sends: list[Any]
    yields: list[Any]

    @cached_property
    def matchers(self) -> list[Matcher]:
        return [matcher(accepted) for accepted in self.accepts]


def declared(annotation: Any, function: Callable[..., Any]) -> Any:
    resolved = resolve(annotation, function)
    if has_type_variable(resolved):
        raise ValueError(f"{callable_name(function)}: {type_name(resolved)} has an unresolved TypeVar.")
    return resolved


def declared_members(annotation: Any, function: Callable[..., Any]) -> list[Any]:
    return [] if annotation is None else members(declared(annotation, function))


def parameter_type(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    if parameter.annotation is parameter.empty:
        raise ValueError(f"{callable_name(function)}: the parameter '{parameter.name}' needs a type annotation.")
    return declared(parameter.annotation, function)


def context_types(parameter: inspect.Parameter, function: Callable[..., Any]) -> tuple[list[Any], list[Any]]:
    """What a `WorkflowContext[Out, WOut]` parameter declares."""
    annotation = unwrapped(parameter_type(parameter, function))
    if (get_origin(annotation) or annotation) is not WorkflowContext:
        raise ValueError(
            f"{callable_name(function)}: '{parameter.name}' must be a WorkflowContext, not {type_name(annotation)}."
        )
    sends, yields = (*get_args(annotation), None, None)[:2]
    return tuple([] if side in (None, type(None)) else members(side) for side in (sends, yields))  # type: ignore[return-value]


def _marker(accepts: dict[str, Any], output: Any, workflow_output: Any) -> Callable[[FunctionT], FunctionT]:
    def mark(method: FunctionT) -> FunctionT:
        name = callable_name(method)
        parameters = list(signature_of(method).parameters.values())
        if len(parameters) != len(accepts) + 2:
            raise ValueError(f"{name} must take (self, {', '.join(accepts)}, ctx).")
        if not inspect.iscoroutinefunction(method):
            raise ValueError(f"{name} must be an async method.")
        if all(given is None for given in (*accepts.values(), output, workflow_output)):
            accepted = tuple(parameter_type(parameter, method) for parameter in parameters[1:-1])
            signature = Signature(accepted, *context_types(parameters[-1], method))
        elif any(given is None for given in accepts.values()):
            raise ValueError(f"{name}: explicit types must include {' and '.join(accepts)}.")
        else:
            accepted = tuple(declared(given, method) for given in accepts.values())
            signature = Signature(accepted, declared_members(output, method), declared_members(workflow_output, method))
        method._handler_signature = signature  # type: ignore[attr-defined]
        return method

    return mark


@overload
def handler(func: FunctionT) -> FunctionT: ...
@overload
def handler(*, input: Any = ..., output: Any = ..., workflow_output: Any = ...) -> Callable[[FunctionT], FunctionT]: ...
def handler(func: Any = None, *, input: Any = None, output: Any = None, workflow_output: Any = None) -> Any:
    """Mark `async (self, message: T, ctx: WorkflowContext[Out, WOut])` as the receiver of `T` messages."""
    mark = _marker({"input": input}, output, workflow_output)
    return mark if func is None else mark(func)


@overload
def response_handler(func: FunctionT) -> FunctionT: ...
@overload
def response_handler(
    *, request: Any = ..., response: Any = ..., output: Any = ..., workflow_output: Any = ...
) -> Callable[[FunctionT], FunctionT]: ...
def response_handler(
    func: Any = None, *, request: Any = None, response: Any = None, output: Any = None, workflow_output: Any = None
) -> Any:
    """Mark `async (self, original_request: Req, response: Resp, ctx)` as the receiver of answers."""
    mark = _marker({"request": request, "response": response}, output, workflow_output)
    return mark if func is None else mark(func)
