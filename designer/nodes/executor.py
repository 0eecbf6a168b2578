"""A node as the engine sees it."""

from collections.abc import Callable
from typing import Any

from designer.common import jsontext
from designer.nodes.context import NodeContext, RunServices
from designer.nodes.errors import NodeError
from designer.nodes.kind import DEFAULT_PORT, NodeKind, Result, Send, Yield
from designer.nodes.messages import Answer, Message, Output, Paused, Visit
from designer.nodes.payload import Payload
from designer.nodes.settings import Settings
from runtime import Executor, WorkflowContext, handler, response_handler

Context = WorkflowContext[Message, Output]


class NodeExecutor(Executor):
    """Holds nothing that changes, so one instance serves every run of its version."""

    def __init__(
        self, id: str, kind: NodeKind[Any], settings: Settings, needed_later: Callable[[str], bool], max_supersteps: int
    ) -> None:
        super().__init__(id, retry=kind.retry(settings) if kind.retry else None)
        self._kind = kind
        self._settings = settings
        self._needed_later = needed_later
        self._max_supersteps = max_supersteps

    @handler
    async def receive(self, message: Message, ctx: Context) -> None:
        node = await self._enter(ctx, ctx.invocation_id, message, resumed=False)
        await self._finish(ctx, node, message, await self._kind.run(self._settings, node))

    @handler
    async def receive_joined(self, messages: list[Message], ctx: Context) -> None:
        ctx.services.enter(self.id, ctx.invocation_id, None)  # so that a failure here is this visit's
        await ctx.services.load([message.payload for message in messages])
        visits = sorted((pair for message in messages for pair in message.ancestry.items()), key=lambda p: p[1].order)
        joined = Payload.of({message.node: message.payload.value for message in messages})
        await self.receive(Message(self.id, DEFAULT_PORT, joined, dict(visits)), ctx)

    @response_handler
    async def resume(self, paused: Paused, answer: Answer, ctx: Context) -> None:
        assert self._kind.resume is not None
        node = await self._enter(ctx, paused.visit, paused.message, resumed=True)
        result = await self._kind.resume(self._settings, node, jsontext.load(answer.text))
        await self._finish(ctx, node, paused.message, result)

    async def _enter(self, ctx: Context, visit: int, message: Message, resumed: bool) -> NodeContext:
        services: RunServices = ctx.services
        services.enter(self.id, visit, None if resumed else message.payload)
        if ctx.superstep > self._max_supersteps:
            raise NodeError(
                f"The run has taken {self._max_supersteps:,} supersteps, its limit. "
                "Look for a loop that never ends, or raise the workflow's max_supersteps."
            )
        if message.payload.text is None:
            await services.load([message.payload])
        return NodeContext(services, self.id, visit, message)

    async def _finish(self, ctx: Context, node: NodeContext, message: Message, result: Result) -> None:
        if not isinstance(result, Send | Yield):
            await ctx.request_info(Paused(node.visit, message, result), Answer)
            return
        payload = message.payload if result.value is node.input else Payload.of(result.value)
        if isinstance(result, Yield):
            await ctx.yield_output(Output(payload))
            return
        details = None if result.details is None else Payload.of(result.details)
        ancestry = {id: visit for id, visit in message.ancestry.items() if self._needed_later(id)}
        if self._needed_later(self.id):
            ancestry[self.id] = Visit(ctx.invocation_id, result.port, payload, details)
        await ctx.send_message(Message(self.id, result.port, payload, ancestry, details))
