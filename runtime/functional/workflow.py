"""`@workflow`: an async function as a workflow."""

import functools
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

from runtime.annotations import callable_name, signature_of
from runtime.checkpoints.codec import Codec
from runtime.checkpoints.ledger import Ledger
from runtime.checkpoints.record import WorkflowCheckpoint
from runtime.checkpoints.storage import CheckpointStorage
from runtime.discovery import annotations_of, named_types, referred_to
from runtime.errors import ReplayMismatchError
from runtime.functional.context import RunContext
from runtime.functional.parameters import context_parameter, declared_type, require_async
from runtime.functional.run import FunctionalRun
from runtime.replay.identity import digest
from runtime.runnable import NO_INPUT, Runnable
from runtime.typecheck import members

if TYPE_CHECKING:
    from runtime.agents.workflow_agent import FunctionalWorkflowAgent

WorkflowFunction = Callable[..., Awaitable[Any]]


class FunctionalWorkflowDefinition:
    """A workflow function with no state. `build()` gives something to run."""

    def __init__(self, func: WorkflowFunction, name: str | None = None, description: str | None = None) -> None:
        require_async(func, "@workflow")
        functools.update_wrapper(self, func, updated=())  # type: ignore[arg-type]
        self.name = name or callable_name(func)
        self.description = description
        self._function = func
        signature = signature_of(func)
        self._parameters = list(signature.parameters.values())
        self._context_name = context_parameter(func)
        inputs = [each for each in self._parameters if each.name != self._context_name]
        if len(inputs) > 1:
            names = ", ".join(each.name for each in inputs)
            raise ValueError(f"The workflow '{self.name}' can take one message and a RunContext, not ({names}).")
        self._input_types = [declared_type(each.annotation, func) for each in inputs]
        self._output_types = [
            each for each in members(declared_type(signature.return_annotation, func)) if each is not type(None)
        ]
        self._own_annotations = annotations_of(func)
        self._codec = Codec.for_workflow(self._annotations())

    def build(self, checkpoint_storage: CheckpointStorage | None = None) -> "FunctionalWorkflow":
        """A workflow for one caller. Build another for each independent run."""
        return FunctionalWorkflow(self, checkpoint_storage)

    def _call(self, message: Any, context: RunContext) -> Awaitable[Any]:
        args, kwargs = [], {}
        for parameter in self._parameters:
            value = context if parameter.name == self._context_name else message
            if parameter.kind is parameter.KEYWORD_ONLY:
                kwargs[parameter.name] = value
            else:
                args.append(value)
        return self._function(*args, **kwargs)

    def _steps(self) -> list[Any]:
        return [found._step for found in referred_to([self._function]) if "_step" in getattr(found, "__dict__", ())]

    @functools.cached_property
    def _named_steps(self) -> dict[str, set[str]]:
        """The versions, by name, of the steps that the function refers to."""
        named: dict[str, set[str]] = {}
        for found in self._steps():
            named.setdefault(found.name, set()).add(found.version)
        return named

    @functools.cached_property
    def _only_of_their_code(self) -> set[Any]:
        steps = set(self._steps())
        counts = Counter((found.name, found.version) for found in steps)
        return {found for found in steps if counts[found.name, found.version] == 1}

    def _annotations(self) -> Iterable[Any]:
        yield from self._own_annotations
        for found in self._steps():
            yield from found.annotations
        yield from named_types([self._function])


class FunctionalWorkflow(Runnable):
    """A workflow function and the run that is paused in it, if any."""

    _overlap_error = RuntimeError
    _continues_run = False

    def __init__(self, definition: FunctionalWorkflowDefinition, checkpoint_storage: CheckpointStorage | None) -> None:
        super().__init__(definition.name, definition.description, checkpoint_storage)
        self._definition = definition

    @property
    def input_types(self) -> list[Any]:
        """The type of the message; empty if the function takes none."""
        return list(self._definition._input_types)

    @property
    def output_types(self) -> list[Any]:
        return list(self._definition._output_types)

    @property
    def _signature(self) -> str:
        return digest(f"functional:{self.name}")  # the code is checked step by step

    def _annotations(self) -> Iterable[Any]:
        return self._definition._annotations()

    def _check_message(self, message: Any) -> None:
        if message is None and self._definition._input_types:
            raise ValueError(NO_INPUT)
        if message is not None and not self._definition._input_types:
            raise ValueError(f"The workflow '{self.name}' has no parameter to take a message.")

    async def _open(self, ledger: Ledger) -> FunctionalRun:
        return FunctionalRun(self._definition, ledger)

    async def _restore(self, checkpoint: WorkflowCheckpoint) -> FunctionalRun:
        if checkpoint.graph_signature_hash != self._signature:
            raise ReplayMismatchError(
                f"Checkpoint '{checkpoint.checkpoint_id}' was saved by another workflow "
                f"('{checkpoint.workflow_name}'), not by the function '{self.name}'."
            )
        run = await self._open(Ledger(checkpoint.entries))
        run.finished = False  # a finished run replays to its output
        return run

    def as_agent(
        self, name: str | None = None, description: str | None = None, context_providers: Sequence[Any] | None = None
    ) -> "FunctionalWorkflowAgent":
        from runtime.agents.workflow_agent import FunctionalWorkflowAgent

        return FunctionalWorkflowAgent(self, name, description, context_providers)


@overload
def workflow(func: WorkflowFunction) -> FunctionalWorkflowDefinition: ...
@overload
def workflow(
    *, name: str | None = ..., description: str | None = ...
) -> Callable[[WorkflowFunction], FunctionalWorkflowDefinition]: ...
def workflow(func: Any = None, *, name: str | None = None, description: str | None = None) -> Any:
    """Turn `async def f(message, ctx)` into a workflow. Both parameters are optional."""
    if func is None:
        return functools.partial(workflow, name=name, description=description)
    return FunctionalWorkflowDefinition(func, name, description)
