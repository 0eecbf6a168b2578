"""`@step`: a call whose result is recorded, so that it finishes once in a run."""

import asyncio
import dis
import functools
import inspect
from collections.abc import Awaitable, Callable
from types import ModuleType
from typing import Any, TypeVar, overload

from runtime.annotations import callable_name, signature_of
from runtime.copying import snapshot
from runtime.discovery import annotations_of, captured
from runtime.errors import ReplayMismatchError
from runtime.events import FRAMEWORK, WorkflowErrorDetails, WorkflowEvent
from runtime.functional.context import RunContext
from runtime.functional.parameters import context_parameter, require_async
from runtime.functional.run import FunctionalRun
from runtime.functional.versions import code_version
from runtime.replay.identity import OPAQUE, canonical, is_constant
from runtime.replay.scope import CallScope, Scope, active_scope

StepT = TypeVar("StepT", bound=Callable[..., Awaitable[Any]])
Arguments = tuple[Any, ...]
Keywords = dict[str, Any]


class Step:
    def __init__(self, function: Callable[..., Any], name: str | None, replay_key: Callable[..., str] | None) -> None:
        require_async(function, "@step")
        self.function = function
        self.name = name or callable_name(function)
        self.annotations = annotations_of(function)
        self._replay_key = replay_key
        self._inner = inner = inspect.unwrap(function)
        self.version = code_version(inner.__code__) if hasattr(inner, "__code__") else ""
        self._origin = f"{self.name} {self.annotations}"
        signature = signature_of(function)
        self._context_name = context_parameter(function)
        self._full_signature = signature
        parameters = [each for each in signature.parameters.values() if each.name != self._context_name]
        self._signature = signature.replace(parameters=parameters)
        plain = all(each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD) for each in parameters)
        self._plain_count = len(parameters) if plain else -1
        # What a step defined inside a run captures is that run's data, and is read at each call.
        scope = active_scope()
        self._is_local = self._at_top = False
        if scope is not None and isinstance(scope.execution.stage, FunctionalRun):
            self._is_local, self._at_top = True, scope is scope.execution.root
            scope.execution.stage.closures[self.version] += 1
        self._read_only = _read_only_captures(inner)
        self._captures = self._describe_captures()

    def _describe_captures(self) -> tuple[str, bool]:
        """The captured constants, which count as arguments, and whether anything else is captured."""
        if not self._read_only:
            return "", False
        values = [(name, value) for name, value in captured(self._inner).items() if name in self._read_only]
        values = [each for each in values if not isinstance(each[1], ModuleType | RunContext)]
        constants = [each for each in values if is_constant(each[1])]
        return canonical(constants) if constants else "", len(constants) < len(values)

    def _without_context(self, args: Arguments, kwargs: Keywords) -> tuple[Arguments, Keywords]:
        args = tuple(each for each in args if not isinstance(each, RunContext))
        return args, {name: value for name, value in kwargs.items() if name != self._context_name}

    def _bind(self, args: Arguments, kwargs: Keywords) -> dict[str, Any]:
        try:
            bound = self._signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self.name}(): {error}") from None
        bound.apply_defaults()
        return bound.arguments

    async def _begin(
        self, scope: Scope, run: FunctionalRun, version: str, args: Arguments, kwargs: Keywords
    ) -> CallScope:
        values = args if not kwargs and len(args) == self._plain_count else tuple(self._bind(args, kwargs).values())
        constants, captures_more = self._describe_captures() if self._is_local else self._captures
        arguments = canonical(values)
        opaque = OPAQUE in arguments
        # Closures of one function may differ in objects that have no canonical form.
        only_closure = run.closures[self.version] == 1 if self._at_top else run.knows_by_name(self)
        known = not opaque and (only_closure or not captures_more)
        call = await scope.execution.begin(scope, self.name, version + constants + arguments, interchangeable=known)
        if opaque and any(other.identity == call.identity for other in scope.execution.activity.running):
            raise ValueError(
                f"Concurrent calls of the step '{self.name}' differ only in arguments that have no canonical form, "
                "so a replay could not tell them apart. Give the step a replay_key."
            )
        return call

    async def _begin_keyed(self, scope: Scope, run: FunctionalRun, version: str, key: Any) -> CallScope:
        if not isinstance(key, str) or not key:
            raise ValueError(f"The replay_key of the step '{self.name}' must give a non-empty string, not {key!r}.")
        call = await scope.execution.begin(scope, self.name, f"{version} {key}")
        if call.identity in run.keys_in_use:
            raise ValueError(f"The replay_key of the step '{self.name}' gave '{key}' for two calls.")
        run.keys_in_use.add(call.identity)
        return call

    async def call(self, scope: Scope, run: FunctionalRun, given_args: Arguments, given_kwargs: Keywords) -> Any:
        name, execution = self.name, scope.execution
        try:
            version = run.versions.recorded_as(name, self.version)
        except ReplayMismatchError as error:
            await execution.abort(error)
        run.ledger.codec.learn_once(self._origin, self.annotations)
        args, kwargs = (
            self._without_context(given_args, given_kwargs) if self._context_name else (given_args, given_kwargs)
        )
        if self._replay_key is None:
            call = await self._begin(scope, run, version, args, kwargs)
        else:
            call = await self._begin_keyed(scope, run, version, self._replay_key(*given_args, **given_kwargs))
        if call.record is not None and call.record.result is not None:
            return await run.bypass(call)

        def work() -> Any:
            shown = {"args": tuple(map(snapshot, args)), "kwargs": snapshot(kwargs)} if args or kwargs else None
            run.announce(WorkflowEvent("executor_invoked", shown, name, FRAMEWORK))
            if self._context_name is None:
                return self.function(*args, **kwargs)
            bound = self._full_signature.bind_partial()
            bound.arguments.update(self._bind(args, kwargs), **{self._context_name: run.context})
            return self.function(*bound.args, **bound.kwargs)

        def finished(result: Any) -> None:
            run.versions.note_result(name, version)
            run.count_step()
            run.announce(WorkflowEvent("executor_completed", result, name, FRAMEWORK))

        try:
            result = await execution.perform(call, work, finished)
        except BaseException as error:
            run.keys_in_use.discard(call.identity)  # the function may try again
            if isinstance(error, Exception):
                run.step_failed(name, error, WorkflowErrorDetails.from_exception(error, executor_id=name))
            raise
        if run.call.should_yield(run.steps_done):
            await asyncio.sleep(0)
        return result


def _read_only_captures(function: Any) -> frozenset[str]:
    if not getattr(function, "__closure__", None):
        return frozenset()
    assigned = {each.argval for each in dis.get_instructions(function) if each.opname == "STORE_DEREF"}
    return frozenset(function.__code__.co_freevars) - assigned


@overload
def step(func: StepT) -> StepT: ...
@overload
def step(*, name: str | None = ..., replay_key: Callable[..., str] | None = ...) -> Callable[[StepT], StepT]: ...
def step(func: Any = None, *, name: str | None = None, replay_key: Callable[..., str] | None = None) -> Any:
    """Record an async function's results inside a functional workflow. Elsewhere it is unchanged.

    A call is recognised by its arguments, or by what `replay_key` gives for them.
    """
    if func is None:
        return functools.partial(step, name=name, replay_key=replay_key)
    definition = Step(func, name, replay_key)

    @functools.wraps(func)
    async def call(*args: Any, **kwargs: Any) -> Any:
        scope = active_scope()
        if scope is None or not isinstance(run := scope.execution.stage, FunctionalRun):
            return await func(*args, **kwargs)
        return await definition.call(scope, run, args, kwargs)

    vars(call).update(name=definition.name, _step=definition)
    return call
