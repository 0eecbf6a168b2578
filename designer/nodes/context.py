"""What a kind's function can see and do."""

import asyncio
from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID, uuid5

from designer.common.jsontext import Json, Unwritable
from designer.expressions import Expression, ExpressionError, Scope
from designer.nodes.errors import NodeError
from designer.nodes.messages import Message, Visit
from designer.nodes.payload import Payload
from designer.nodes.settings import checked_seconds
from designer.nodes.variables import Change, Operation
from runtime import WorkflowContext


class RunServices(Protocol):
    """What the server does for the nodes of one run."""

    run_id: UUID
    facts: dict[str, Json]  # `run` in expressions
    inherited_variables: dict[str, Json]  # in an item's run, those of the run around it
    retries: int  # how often a person has retried the run

    def enter(self, node: str, visit: int, arrived: Payload | None) -> None:
        """A node starts a visit with `arrived`, or goes on after a wait."""

    async def load(self, payloads: list[Payload]) -> None:
        """Give large payloads that came from a checkpoint their text."""

    async def before_outside_call(self, node: str) -> None:
        """Return once the run so far is durable, with this call noted as in flight."""

    def report(self, node: str, type: str, data: Json) -> None:
        """Add an event to the node's visit."""

    def stream(self, node: str, text: str) -> None:
        """Show text to those watching. It is not stored."""


@dataclass(slots=True)
class Progress:
    """Where one visit to a node stands."""

    visit: int
    message: Message
    attempt: int = 1
    phase: int = 0  # how many of the node's own waits have been answered
    memo: Payload | None = None


class NodeContext:
    __slots__ = ("_calls", "_progress", "_variables", "engine", "node_id", "services")

    def __init__(
        self, engine: WorkflowContext[Any, Any], node_id: str, progress: Progress, variables: frozenset[str]
    ) -> None:
        self.engine = engine
        self.services: RunServices = engine.services
        self.node_id = node_id
        self._progress = progress
        self._variables = variables
        self._calls = 0

    @property
    def input(self) -> Json:
        """Shared with other nodes: never change it."""
        return self._progress.message.payload.value

    @property
    def visit(self) -> int:
        return self._progress.visit

    @property
    def ancestry(self) -> dict[str, Visit]:
        return self._progress.message.ancestry

    @property
    def memo(self) -> Json:
        """In `resume`: the `memo` of the request that was answered."""
        memo = self._progress.memo
        return memo and memo.value

    @property
    def variables(self) -> dict[str, Json]:
        stored = (self.engine.get_state(name) for name in sorted(self._variables))
        return self.services.inherited_variables | {each.name: each.value for each in stored if each is not None}

    def change_variable(self, name: str, operation: Operation, value: Json) -> None:
        change = Change(name, operation, Payload.of(value).text or "", self.node_id, self.engine.superstep)
        self.engine.set_state(name, change)

    async def evaluate(self, expression: Expression) -> Json:
        ancestry = self.ancestry
        visits = {node: ancestry[node] for node in expression.references if node in ancestry}
        payloads = [self._progress.message.payload, *(p for v in visits.values() for p in (v.output, v.details) if p)]
        large = [payload for payload in payloads if payload.is_large]
        if large:
            await self.services.load(large)
        if large or expression.loops:  # it could take long enough to delay other runs
            return await asyncio.to_thread(self._evaluate, expression, visits)
        return self._evaluate(expression, visits)

    def _evaluate(self, expression: Expression, visits: dict[str, Visit]) -> Json:
        nodes: dict[str, Any] = {
            node: {**(visit.details.value if visit.details else {}), "output": visit.output.value, "port": visit.port}
            for node, visit in visits.items()
        }
        names = {"input": self.input, "nodes": nodes, "run": self.services.facts}
        if "vars" in expression.roots:
            names["vars"] = self.variables
        try:
            return expression.evaluate(Scope(names))
        except (ExpressionError, Unwritable) as error:
            raise NodeError(str(error)) from error

    async def seconds(self, setting: Expression) -> float:
        """Evaluate a `Seconds` setting."""
        try:
            return checked_seconds(await self.evaluate(setting))
        except ValueError as error:
            raise NodeError(str(error)) from error

    async def begin_outside_call(self, number: int | None = None) -> str:
        """Call this before anything leaves the server. It gives the call's idempotency key.

        Calls are counted for you, unless a repeated attempt may skip some: then give each a stable `number`.
        """
        self._calls += 1
        call = f"{self._progress.phase}.{self._calls}" if number is None else number
        await self.services.before_outside_call(self.node_id)
        return str(uuid5(self.services.run_id, f"{self.node_id}/{self.visit}/{call}"))

    def report(self, type: str, data: Json) -> None:
        """Store a small event of this visit, such as a line of a log."""
        self.services.report(self.node_id, type, data)

    def count_tokens(self, model: str, input_tokens: int, output_tokens: int) -> None:
        self.report("usage", {"model": model, "input_tokens": input_tokens, "output_tokens": output_tokens})

    def stream(self, text: str) -> None:
        self.services.stream(self.node_id, text)
