"""What a kind's function can see and do."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar
from uuid import UUID, uuid5

from designer.common.jsontext import Json, Unwritable, storable_text
from designer.connections.links import Link, open_link
from designer.expressions import Expression, ExpressionError, Scope
from designer.nodes.callbacks import Callback
from designer.nodes.errors import NodeError
from designer.nodes.fields import DeclaredField
from designer.nodes.messages import Message, Visit
from designer.nodes.payload import Payload
from designer.nodes.settings import checked_seconds
from designer.nodes.variables import Change, Operation
from runtime import Ledger, WorkflowContext

T = TypeVar("T")

_MAX_LOG_LENGTH = 20_000


class Callee(NamedTuple):
    """A workflow that this run may call."""

    name: str
    description: str
    fields: list[DeclaredField]


class Surroundings(NamedTuple):
    """What a node and its expressions can see of the workflow around it."""

    variables: frozenset[str]
    callback_nodes: tuple[str, ...]
    optional_inputs: frozenset[str]


class RunServices(Protocol):
    """What the server does for the nodes of one run."""

    run_id: UUID
    facts: dict[str, Json]  # `run` in expressions
    inherited_variables: dict[str, Json]  # in an item's run, those of the run around it
    retries: int  # how often a person has retried the run
    ledger: Ledger

    def enter(self, node: str, visit: int, arrived: Payload | None) -> None:
        """A node starts a visit with `arrived`, or goes on after a wait."""

    async def load(self, payloads: list[Payload]) -> None:
        """Give large payloads that came from a checkpoint their text."""

    async def read(self, query: Callable[[], T]) -> T:
        """Use the database. If it is away, the run resumes later; that is no failure of the node."""

    async def callee(self, workflow: UUID) -> Callee:
        """As it was published when this run started."""

    async def commit(self) -> None:
        """Return once the run so far is durable."""

    async def withdraw(self, wait_ids: Collection[str]) -> None:
        """Close these waits. Each that was still open is answered with `WITHDRAWN`."""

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
    __slots__ = ("_calls", "_progress", "_surroundings", "engine", "node_id", "services")

    def __init__(
        self, engine: WorkflowContext[Any, Any], node_id: str, progress: Progress, surroundings: Surroundings
    ) -> None:
        self.engine = engine
        self.services: RunServices = engine.services
        self.node_id = node_id
        self._progress = progress
        self._surroundings = surroundings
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
    def optional_inputs(self) -> frozenset[str]:
        """The start node's fields that are null when they are left empty."""
        return self._surroundings.optional_inputs

    @property
    def variables(self) -> dict[str, Json]:
        return self._variables(None)

    def _variables(self, wanted: Collection[str] | None) -> dict[str, Json]:
        """Those that are not wanted may be large, so they are left unread and show only by name."""
        stored = filter(None, map(self.engine.get_state, sorted(self._surroundings.variables)))
        own = {each.name: each.value if wanted is None or each.name in wanted else None for each in stored}
        return self.services.inherited_variables | own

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
            names["vars"] = self._variables(expression.variables)
        if "run" in expression.roots and self._surroundings.callback_nodes:
            callbacks = {node: self.callback(node).url for node in self._surroundings.callback_nodes}
            names["run"] = {**self.services.facts, "callbacks": callbacks}
        try:
            return expression.evaluate(Scope(names))
        except (ExpressionError, Unwritable) as error:
            raise NodeError(str(error)) from error

    def callback(self, node: str) -> Callback:
        """The next that this message will wait for at `node`. In a loop, each lap has its own."""
        last = self.ancestry.get(node)
        return Callback(self.services.run_id, node, last.order if last else 0)

    async def connection(self, id: UUID) -> Link:
        return await self.services.read(partial(open_link, id, for_test_run=self.services.facts["is_test"]))

    async def seconds(self, setting: Expression) -> float:
        """Evaluate a `Seconds` setting."""
        try:
            return checked_seconds(await self.evaluate(setting))
        except ValueError as error:
            raise NodeError(str(error)) from error

    async def begin_outside_call(self) -> str:
        """Call this before anything leaves the server. It gives the call's idempotency key."""
        self._calls += 1
        await self.services.before_outside_call(self.node_id)
        return self.idempotency_key(f"{self._progress.phase}.{self._calls}")

    def idempotency_key(self, call: object) -> str:
        """For a node that numbers its calls itself, because a repeated attempt may skip some."""
        return str(uuid5(self.services.run_id, f"{self.node_id}/{self.visit}/{call}"))

    def report(self, type: str, data: Json) -> None:
        """Store a small event of this visit, such as a line of a log."""
        self.services.report(self.node_id, type, data)

    def log(self, text: str, **more: Json) -> None:
        self.report("log", {"text": storable_text(text, _MAX_LOG_LENGTH), **more})

    def count_tokens(self, model: str, input_tokens: int, output_tokens: int) -> None:
        self.report("usage", {"model": model, "input_tokens": input_tokens, "output_tokens": output_tokens})

    def stream(self, text: str) -> None:
        self.services.stream(self.node_id, storable_text(text, _MAX_LOG_LENGTH))
