"""An engine workflow inside one visit to a node: an agent's conversation, or an operator's Python workflow.

Its ledger is kept in the run's, so it shares the run's commits, and each of its questions becomes a wait.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Protocol
from uuid import UUID, uuid4

from pydantic_core import to_json

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.connections.outbound import OutboundError
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.payload import Payload
from designer.nodes.schemas import without_typed_dicts
from designer.nodes.waits import WITHDRAWN, WaitRequest, Waits
from runtime import (
    AgentError,
    FunctionalWorkflow,
    Ledger,
    Workflow,
    WorkflowEvent,
    WorkflowException,
    checked_response,
    holds_work,
    open_requests,
)

_PREFIX = "inner:"  # then the visit and, but for its notes, "/" and the name in the workflow's own ledger


class Guest(Protocol):
    """What a kind gives to `advance`. The workflow's code finds `services` as `ctx.services`."""

    workflow: Workflow | FunctionalWorkflow
    services: Any

    async def message(self) -> Any:
        """What starts the workflow. It is asked for once in a visit."""

    def observe(self, event: WorkflowEvent) -> None:
        """Called once for each event, to commit together with what the event is about."""

    def before_pause(self) -> None:
        """May raise, to fail the node instead."""

    async def wait_for(self, question: WorkflowEvent, complaint: str | None) -> WaitRequest:
        """`complaint` says what was wrong with the last answer."""

    def response_to(self, question: WorkflowEvent, answer: Json) -> Any:
        """Raise `ValueError` to have the question asked again."""


class _Entry(NamedTuple):
    json: Json

    def to_entry(self, codec: Any) -> Json:
        return self.json


def _key(ctx: NodeContext) -> str:
    return f"{_PREFIX}{ctx.visit}"


def _stored(ctx: NodeContext) -> dict[str, Json]:
    return ctx.services.ledger.peek_under(f"{_key(ctx)}/")


def _notes(ctx: NodeContext) -> dict[str, Json]:
    return ctx.services.ledger.peek(_key(ctx)) or {}


def stored_by_visit(ledger: Ledger) -> dict[int, tuple[list[str], bool]]:
    """Each visit's keys in a run's ledger, and whether they hold any work."""
    keys: dict[int, list[str]] = {}
    for key in ledger.entries:
        if key.startswith(_PREFIX):
            keys.setdefault(int(key.removeprefix(_PREFIX).partition("/")[0]), []).append(key)
    return {visit: (own, holds_work(key.partition("/")[2] for key in own if "/" in key)) for visit, own in keys.items()}


def _for_forms(question: WorkflowEvent) -> WorkflowEvent:
    response_type = without_typed_dicts(question.response_type)
    return WorkflowEvent.request_info(question.request_id, question.source_executor_id, question.data, response_type)


def as_json(value: Any, fallback: Callable[[Any], str] | None = None) -> Json:
    """Without a `fallback`, an unknown type is a `ValueError`. By way of text, or NaN would stay a float."""
    return jsontext.load(to_json(value, fallback=fallback, bytes_mode="base64", inf_nan_mode="strings").decode())


def decided(answer: Json) -> Json:
    """The decision in a review's answer. Unlike `decision_in`, a failure keeps the visit, and Retry asks again."""
    if "error" in answer:
        raise NodeError(answer["error"])
    return answer["decision"]


class _Host:
    def __init__(self, ctx: NodeContext, guest: Guest, answer: Json, announces_calls: bool) -> None:
        self.ledger = Ledger(_stored(ctx))
        self._ctx, self._guest = ctx, guest
        self._announces_calls = announces_calls
        self._coming_commit: asyncio.Task[None] | None = None
        self._notes = notes = _notes(ctx)
        self.waits: dict[str, str] = dict(notes.get("waits", {}))  # by request id
        self.outputs: list[Json] = list(notes.get("outputs", ()))
        self.complaints: dict[str, str] = {}
        self._events: list[WorkflowEvent] = []
        self._unstorable: NodeError | None = None
        self._answer = answer
        self._answered: str | None = None
        if ctx.memo is not None and self.waits.get(ctx.memo["request"]) == ctx.memo["wait"]:
            self._answered = ctx.memo["request"]

    @property
    def is_answered(self) -> bool:
        return self._answered is not None

    def record(self, events: Sequence[WorkflowEvent]) -> None:
        if not self._events:  # by then the workflow is at an await, where its ledger and its events agree
            asyncio.get_running_loop().call_soon(self._hand_over_events)
        self._events += events

    def _hand_over_events(self) -> None:
        if self._events:
            with suppress(NodeError):  # the workflow's next commit raises it
                self.hand_over()

    def hand_over(self) -> None:
        """Move what has changed into the run's ledger. A value that cannot be stored must not get that far."""
        events, self._events = self._events, []
        if self._unstorable is not None:
            raise self._unstorable
        try:
            changes = self.ledger.take()
            outputs = [as_json(event.data) for event in events if event.type == "output"]
            for value in (*changes.values(), self.outputs + outputs if outputs else None):
                Payload.of(value)
        except (NodeError, WorkflowException, ValueError) as error:
            self._unstorable = NodeError(f"A value cannot be stored. {error}")
            raise self._unstorable from error
        outer, key = self._ctx.services.ledger, _key(self._ctx)
        for name, entry in changes.items():
            if entry is None:
                outer.drop(f"{key}/{name}")
            else:
                outer.put(f"{key}/{name}", _Entry(entry))
        self.outputs += outputs
        if (notes := {"waits": dict(self.waits), "outputs": list(self.outputs)}) != self._notes:
            self._notes = notes
            outer.put(key, _Entry(notes))
        for event in events:
            self._guest.observe(event)

    async def commit(self) -> None:
        self.hand_over()
        if not self._announces_calls:
            await self._ctx.services.commit()
        elif self._coming_commit is None:
            self._coming_commit = asyncio.create_task(self._commit_at_next_await())

    async def _commit_at_next_await(self) -> None:
        """By then a call's result and all that follows from it, often the end of the node, share one commit."""
        self._coming_commit = None
        await self._ctx.services.commit()

    def close(self) -> None:
        """The node's result brings its own commit. One of ours could now come after the run's last."""
        if self._coming_commit is not None:
            self._coming_commit.cancel()

    async def barrier(self) -> Mapping[str, Any] | None:
        id, self._answered = self._answered, None
        if id is None:
            await self.commit()
            return None
        del self.waits[id]
        question = open_requests(self.ledger).get(id)
        if question is None or self._answer == WITHDRAWN:
            return None
        try:
            return {id: checked_response(question, self._guest.response_to(_for_forms(question), self._answer))}
        except ValueError as error:
            self.complaints[id] = str(error)
            return None


async def advance(
    ctx: NodeContext, guest: Guest, answer: Json = None, *, announces_calls: bool = False
) -> Waits | list[Json]:
    """Go on from wherever this visit has got to. Gives the new waits or, at the end, the outputs.

    A guest that `announces_calls` acts outside only right after `ctx.begin_outside_call()`. Any other
    may do so anywhere, so it waits for each commit that its workflow asks for.
    """
    if not announces_calls:
        await ctx.begin_outside_call()
    host = _Host(ctx, guest, answer, announces_calls)
    if ctx.memo is not None and not host.is_answered and (answer == WITHDRAWN or not host.ledger.entries):
        return Waits({})  # the workflow has gone on, or has ended, without this answer
    message = None if host.ledger.entries else await guest.message()
    try:
        await guest.workflow.drive(host, message, services=guest.services)
    except (NodeError, OutboundError):
        raise
    except (AgentError, WorkflowException) as error:
        raise NodeError(str(error)) from error
    except Exception as error:
        raise NodeError(f"{type(error).__name__}: {error}", transient=True) from error
    finally:
        host.close()
        with suppress(NodeError):
            host.hand_over()
    host.hand_over()
    questions = open_requests(host.ledger)
    if not questions:
        return host.outputs
    guest.before_pause()
    if unwanted := host.waits.keys() - questions.keys():
        await ctx.services.withdraw([host.waits[id] for id in unwanted])
    new = {
        id: await guest.wait_for(_for_forms(questions[id]), host.complaints.get(id))
        for id in questions
        if id not in host.waits
    }
    # No await from here on: the notes must name only waits that open with them.
    host.waits = {id: host.waits.get(id) or str(uuid4()) for id in questions}
    host.hand_over()
    return Waits({UUID(host.waits[id]): replace(new[id], memo={"request": id, "wait": host.waits[id]}) for id in new})


async def finish(ctx: NodeContext) -> None:
    """The `finish` of a kind that uses `advance`."""
    ledger, key = ctx.services.ledger, _key(ctx)
    if waits := _notes(ctx).get("waits"):
        await ctx.services.withdraw(list(waits.values()))
    for name in _stored(ctx):
        ledger.drop(f"{key}/{name}")
    ledger.drop(key)
