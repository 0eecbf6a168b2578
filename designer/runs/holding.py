"""`?wait=`: hold a reply until its run ends or waits, with no thread and no database connection."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple
from uuid import UUID

from django.db import Error as DatabaseError
from django.db.models import QuerySet
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

from designer.common import live
from designer.common.api import validated
from designer.common.database import in_database
from designer.common.statements import Prepared
from designer.runs import events
from designer.runs.masking import masked_for
from designer.runs.models import HAS_WORK, UNFINISHED, Run
from designer.runs.serializers import WaitQuerySerializer

_HOLD = "stepwell.hold"
_POLL_SECONDS = 1

Asgi = Callable[[Any, Any, Any], Awaitable[None]]
# Gives the status and the JSON of the reply, in a database thread.
Render = Callable[[UUID], tuple[int, Any]]
Standing = tuple[str, int]  # a run's status and its last event's number


class _Hold(NamedTuple):
    user: Any
    run_id: UUID
    seconds: float
    render: Render
    statuses: Collection[str]
    seen: Standing | None


def wait_seconds(request: Request) -> float:
    seconds: float = validated(WaitQuerySerializer, request.query_params)["wait"]
    return seconds


def hold_reply(
    request: Request,
    run_id: UUID,
    seconds: float,
    render: Render,
    *,
    until_ended: bool = False,
    seen: Standing | None = None,
) -> None:
    """Have the view's reply replaced by `render`'s once the run is idle (or has ended), or after `seconds`.

    `seen` is how the run stood at some moment of this request. Giving it can save a read.
    """
    if seconds > 0:
        statuses = UNFINISHED if until_ended else HAS_WORK
        request.META["asgi.scope"][_HOLD] = _Hold(request.user, run_id, seconds, render, statuses, seen)


@Prepared
def standing_of(run_id: UUID) -> QuerySet[Run, Standing]:
    return Run.objects.filter(id=run_id).values_list("status", "last_seq")


async def _until_settled(hold: _Hold, asked_at: float) -> None:
    topic = events.topic(hold.run_id)
    async with live.listen(topic) as listener:
        known = hold.seen if live.silent_since(topic, asked_at) else None
        while True:
            status, last_seq = known or await in_database(standing_of.one, hold.run_id)
            if status not in hold.statuses:
                return
            while hint := await listener.next(_POLL_SECONDS):
                # A late hint may tell of a pause or a failure that the run has since left.
                if hint["status"] not in hold.statuses and hint["last"] > last_seq:
                    return
            known = None


def with_held_replies(application: Asgi) -> Asgi:
    async def serve(scope: Any, receive: Any, send: Any) -> None:
        asked_at, held = monotonic(), list[Any]()

        async def send_unless_held(message: Any) -> None:
            if _HOLD in scope:
                held.append(message)
            else:
                await send(message)

        await application(scope, receive, send_unless_held)
        if not held:
            return
        # The run was accepted, so even with the database away the caller must learn its id.
        with suppress(DatabaseError):
            held = await _final_reply(held[0], scope[_HOLD], asked_at)
        for message in held:
            await send(message)

    return serve


async def _final_reply(start: Any, hold: _Hold, asked_at: float) -> list[Any]:
    with suppress(TimeoutError):
        async with asyncio.timeout(hold.seconds):
            await _until_settled(hold, asked_at)
    status, value = await in_database(hold.render, hold.run_id)
    body = masked_for(hold.user, JSONRenderer().render(value))
    headers = [header for header in start["headers"] if header[0] != b"content-length"]
    headers.append((b"content-length", str(len(body)).encode()))
    return [{**start, "status": status, "headers": headers}, {"type": "http.response.body", "body": body}]
