"""Executors made from plain functions."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, overload

from runtime.annotations import callable_name, signature_of
from runtime.calling import call_in_thread
from runtime.graph.context import WorkflowContext
from runtime.graph.executor import Executor, Handler
from runtime.graph.handlers import Signature, context_types, declared, declared_members, parameter_type
from runtime.retry import RetryPolicy


class FunctionExecutor(Executor):
    """Wraps `(message)` or `(message, ctx)`. A synchronous function runs in a thread."""

    def __init__(
        self,
        func: Callable[..., Any],
        id: str | None = None,
        *,
        input: Any = None,
        output: Any = None,
        workflow_output: Any = None,
        retry: RetryPolicy | None = None,
        timeout: float | None = None,
    ) -> None:
        if isinstance(func, staticmethod | classmethod):
            raise ValueError("@executor is for plain functions. For a method, subclass Executor and use @handler.")
        if inspect.isgeneratorfunction(func) or inspect.isasyncgenfunction(func):
            raise ValueError(
                f"{callable_name(func)} is a generator. Use `await ctx.yield_output()` in place of `yield`."
            )
        parameters = list(signature_of(func).parameters.values())
        if len(parameters) not in (1, 2):
            raise ValueError(f"{callable_name(func)} must take (message) or (message, ctx).")
        takes_context = len(parameters) == 2
        explicit = any(given is not None for given in (input, output, workflow_output))
        sends: list[Any] = []
        yields: list[Any] = []
        if takes_context and not (explicit and parameters[1].annotation is inspect.Parameter.empty):
            sends, yields = context_types(parameters[1], func)
        signature = Signature(
            (parameter_type(parameters[0], func) if input is None else declared(input, func),),
            sends if output is None else declared_members(output, func),
            yields if workflow_output is None else declared_members(workflow_output, func),
        )
        self._function = func
        self._only_handler = (_as_handler(func, takes_context), signature)
        super().__init__(callable_name(func) if id is None else id, retry=retry, timeout=timeout)

    def _declared_handlers(self) -> Iterable[tuple[Handler, Signature]]:
        return [self._only_handler]

    def _code(self) -> list[Any]:
        return [self._function]


def _as_handler(func: Callable[..., Any], takes_context: bool) -> Handler:
    is_async = inspect.iscoroutinefunction(func) or inspect.iscoroutinefunction(type(func).__call__)
    if is_async and takes_context:
        return func

    async def handle(message: Any, ctx: WorkflowContext) -> None:
        arguments = (message, ctx) if takes_context else (message,)
        await (func(*arguments) if is_async else call_in_thread(func, *arguments))

    return handle


@overload
def executor(func: Callable[..., Any]) -> FunctionExecutor: ...
@overload
def executor(
    *,
    id: str | None = ...,
    input: Any = ...,
    output: Any = ...,
    workflow_output: Any = ...,
    retry: RetryPolicy | None = ...,
    timeout: float | None = ...,
) -> Callable[[Callable[..., Any]], FunctionExecutor]: ...
def executor(func: Any = None, **options: Any) -> Any:
    """Turn a function into an executor, named after it unless `id` is given."""
    if func is None:
        return lambda function: FunctionExecutor(function, **options)
    return FunctionExecutor(func, **options)
