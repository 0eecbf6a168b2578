"""A node as the engine sees it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from designer.common import jsontext
from designer.connections.outbound import OutboundError
from designer.nodes.attempts import AttemptSettings
from designer.nodes.context import NodeContext, Progress, Surroundings
from designer.nodes.errors import MAX_ERROR_LENGTH, NodeError, WaitFailed
from designer.nodes.kind import DEFAULT_PORT, ERROR_PORT, NodeKind, Result, Send, Yield
from designer.nodes.messages import Message, Output, Visit
from designer.nodes.pauses import Answer, Paused
from designer.nodes.payload import Payload
from designer.nodes.settings import Settings
from designer.nodes.waits import TimerRequest, WaitRequest, Waits
from runtime import Executor, WorkflowContext, handler, response_handler

Context = WorkflowContext[Message, Output]

_LONGEST_SLEEP = 2  # a longer back-off is a wait, which holds no worker and no barrier
_MESSAGES_PER_SUPERSTEP = 10  # on average: a loop that fans out would fill memory long before its last superstep


@dataclass(frozen=True)
class Placement:
    """What a node needs to know about the workflow around it."""

    dead_ends: dict[str, str]  # the unconnected ports that fail a visit, each with its message
    catches_errors: bool  # its error port is connected
    needed_later: Callable[[str], bool]  # whether a node further on refers to this id
    surroundings: Surroundings
    max_supersteps: int
    pinned: Send | None = None  # in a test, stands in for the node's work


class NodeExecutor(Executor):
    """Holds nothing that changes, so one instance serves every run of its version."""

    def __init__(self, id: str, kind: NodeKind[Any], settings: Settings, placement: Placement) -> None:
        super().__init__(id)
        self._kind = kind
        self._settings = settings
        self._placement = placement
        self._attempts = settings if isinstance(settings, AttemptSettings) else None

    @handler
    async def receive(self, message: Message, ctx: Context) -> None:
        ctx.services.enter(self.id, ctx.invocation_id, message.payload)
        await self._advance(ctx, Progress(ctx.invocation_id, message), None)

    @handler
    async def receive_joined(self, messages: list[Message], ctx: Context) -> None:
        ctx.services.enter(self.id, ctx.invocation_id, None)  # so that a failure here is this visit's
        await ctx.services.load([message.payload for message in messages])
        visits = sorted((pair for message in messages for pair in message.ancestry.items()), key=lambda p: p[1].order)
        joined = Payload.of({message.node: message.payload.value for message in messages})
        await self.receive(Message(self.id, DEFAULT_PORT, joined, dict(visits)), ctx)

    @response_handler
    async def resume(self, paused: Paused, answer: Answer, ctx: Context) -> None:
        progress = paused.progress
        ctx.services.enter(self.id, progress.visit, None)
        if paused.backing_off:
            await self._advance(ctx, progress, paused.answered)
        else:
            stale = answer.retries != ctx.services.retries
            await self._advance(ctx, replace(progress, phase=progress.phase + 1), answer.text, stale)

    async def _advance(self, ctx: Context, progress: Progress, answered: str | None, stale: bool = False) -> None:
        """Attempt the node until it has a result, fails for good, or must back off for long."""
        self._check_limits(ctx)
        if progress.message.payload.text is None or progress.memo is not None:
            await ctx.services.load([progress.message.payload, *filter(None, [progress.memo])])
        while True:
            try:
                return await self._deliver(ctx, progress, await self._attempt(ctx, progress, answered))
            except NodeError as error:
                if isinstance(error, WaitFailed):
                    answered, progress = None, replace(progress, phase=0, memo=None)
                    if stale:  # this answer is why the run failed, and a person has asked for a retry
                        stale = False
                        continue
                pause = self._attempts.pause_after(progress.attempt, error) if self._attempts else None
                if pause is None:
                    return await self._fail(ctx, progress, error)
                told = {"message": _text_of(error), "attempt": progress.attempt, "delay": pause}
            ctx.services.report(self.id, "executor_retrying", told)
            progress = replace(progress, attempt=progress.attempt + 1)
            if pause > _LONGEST_SLEEP:
                return await ctx.request_info(Paused(progress, TimerRequest(due_in=pause), True, answered), Answer)
            await asyncio.sleep(pause)

    def _check_limits(self, ctx: Context) -> None:
        supersteps = self._placement.max_supersteps
        messages = _MESSAGES_PER_SUPERSTEP * supersteps
        if ctx.superstep > supersteps or ctx.invocation_id > messages:
            spent = f"{supersteps:,} supersteps" if ctx.superstep > supersteps else f"{messages:,} messages"
            raise NodeError(
                f"The run has taken {spent}, its limit. "
                "Look for a loop that never ends, or raise the workflow's max_supersteps."
            )

    async def _attempt(self, ctx: Context, progress: Progress, answered: str | None) -> Result:
        if self._placement.pinned is not None and answered is None:
            return self._placement.pinned
        kind, node = self._kind, NodeContext(ctx, self.id, progress, self._placement.surroundings)
        if answered is None:
            work = kind.run(self._settings, node)
        else:
            assert kind.resume is not None
            work = kind.resume(self._settings, node, jsontext.load(answered))
        limit = self._attempts.time_limit if self._attempts else None
        try:
            if limit is None:
                return await work
            async with asyncio.timeout(limit):
                return await work
        except OutboundError as error:
            raise NodeError(str(error), transient=error.transient, retry_after=error.retry_after) from error
        except TimeoutError as error:
            raise NodeError(f"It did not finish within {limit or 0:g} s.", transient=True) from error

    async def _fail(self, ctx: Context, progress: Progress, error: NodeError) -> None:
        if not self._placement.catches_errors:
            raise error
        failure = {"message": _text_of(error), "node": self.id}
        value = {"error": failure, "input": progress.message.payload.value}
        await self._deliver(ctx, progress, Send(value, ERROR_PORT, {"error": failure}))

    async def _deliver(self, ctx: Context, progress: Progress, result: Result) -> None:
        message = progress.message
        if isinstance(result, WaitRequest):
            await _open_wait(ctx, progress, result, None)
            return
        if isinstance(result, Waits):
            for id, request in result.requests.items():
                await _open_wait(ctx, progress, request, str(id))
            return
        payload = message.payload if result.value is message.payload.value else Payload.of(result.value)
        if isinstance(result, Yield):
            await ctx.yield_output(Output(payload))
            return
        if result.port in self._placement.dead_ends:
            raise WaitFailed(self._placement.dead_ends[result.port])
        details = None if result.details is None else Payload.of(result.details)
        if self._kind.finish is not None:
            await self._kind.finish(NodeContext(ctx, self.id, progress, self._placement.surroundings))
        needed_later = self._placement.needed_later
        ancestry = {id: visit for id, visit in message.ancestry.items() if needed_later(id)}
        if needed_later(self.id):
            ancestry[self.id] = Visit(ctx.invocation_id, result.port, payload, details)
        await ctx.send_message(Message(self.id, result.port, payload, ancestry, details))


async def _open_wait(ctx: Context, progress: Progress, request: WaitRequest, id: str | None) -> None:
    memo = None if request.memo is None else Payload.of(request.memo)
    await ctx.request_info(Paused(replace(progress, memo=memo), request), Answer, request_id=id)


def _text_of(error: NodeError) -> str:
    return jsontext.storable_text(str(error), MAX_ERROR_LENGTH)
