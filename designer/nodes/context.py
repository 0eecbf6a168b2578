"""What a kind's function can see and do."""

import asyncio
from typing import Any, Protocol
from uuid import UUID, uuid5

from designer.common.jsontext import Json, Unwritable
from designer.expressions import Expression, ExpressionError, Scope
from designer.nodes.errors import NodeError
from designer.nodes.messages import Message, Visit
from designer.nodes.payload import Payload
from designer.nodes.settings import checked_seconds


class RunServices(Protocol):
    """What the server does for the nodes of one run."""

    run_id: UUID
    facts: dict[str, Json]  # `run` in expressions

    def enter(self, node: str, visit: int, arrived: Payload | None) -> None:
        """A node starts an attempt with `arrived`, or goes on after a wait."""

    async def load(self, payloads: list[Payload]) -> None:
        """Give large payloads that came from a checkpoint their text."""

    async def before_outside_call(self, node: str) -> None:
        """Return once the run so far is durable, with this call noted as in flight."""


class NodeContext:
    __slots__ = ("_calls", "_message", "_services", "node_id", "visit")

    def __init__(self, services: RunServices, node_id: str, visit: int, message: Message) -> None:
        self._services = services
        self._message = message
        self._calls = 0
        self.node_id = node_id
        self.visit = visit

    @property
    def input(self) -> Json:
        """Shared with other nodes: never change it."""
        return self._message.payload.value

    async def evaluate(self, expression: Expression) -> Json:
        ancestry = self._message.ancestry
        visits = {node: ancestry[node] for node in expression.references if node in ancestry}
        payloads = [self._message.payload, *(p for v in visits.values() for p in (v.output, v.details) if p)]
        large = [payload for payload in payloads if payload.is_large]
        if large:
            await self._services.load(large)
        if large or expression.loops:  # it could take long enough to delay other runs
            return await asyncio.to_thread(self._evaluate, expression, visits)
        return self._evaluate(expression, visits)

    def _evaluate(self, expression: Expression, visits: dict[str, Visit]) -> Json:
        nodes: dict[str, Any] = {
            node: {**(visit.details.value if visit.details else {}), "output": visit.output.value, "port": visit.port}
            for node, visit in visits.items()
        }
        try:
            return expression.evaluate(
                Scope({"input": self.input, "nodes": nodes, "vars": {}, "run": self._services.facts})
            )
        except (ExpressionError, Unwritable) as error:
            raise NodeError(str(error)) from error

    async def seconds(self, setting: Expression) -> float:
        """Evaluate a `Seconds` setting."""
        try:
            return checked_seconds(await self.evaluate(setting))
        except ValueError as error:
            raise NodeError(str(error)) from error

    async def begin_outside_call(self) -> str:
        """Call this before anything leaves the server. It gives the call's idempotency key."""
        self._calls += 1
        await self._services.before_outside_call(self.node_id)
        return str(uuid5(self._services.run_id, f"{self.node_id}/{self.visit}/{self._calls}"))
