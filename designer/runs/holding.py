"""`?wait=`: hold a reply until its run ends or waits, with no thread and no database connection."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError
from django.db.models import QuerySet
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request

from designer.common import live
from designer.common.database import in_database
from designer.common.statements import Prepared
from designer.runs import events
from designer.runs.masking import masked_for
from designer.runs.models import HAS_WORK, UNFINISHED, Run

_HOLD = "stepwell.hold"
_POLL_SECONDS = 1

Asgi = Callable[[Any, Any, Any], Awaitable[None]]
# Gives the status and the JSON of the reply, in a database thread.
Render = Callable[[UUID], tuple[int, Any]]


def hold_reply(request: Request, run_id: UUID, seconds: float, render: Render, *, until_ended: bool = False) -> None:
    """Have the view's reply replaced by `render`'s once the run is idle (or has ended), or after `seconds`."""
    if seconds > 0:
        request.META["asgi.scope"][_HOLD] = (
            request.user,
            run_id,
            seconds,
            render,
            UNFINISHED if until_ended else HAS_WORK,
        )


@Prepared
def standing_of(run_id: UUID) -> QuerySet[Run, tuple[str, int]]:
    return Run.objects.filter(id=run_id).values_list("status", "last_seq")


async def _while_status_in(run_id: UUID, statuses: Collection[str]) -> None:
    async with live.listen(events.topic(run_id)) as listener:
        while True:
            status, last_seq = await in_database(standing_of.one, run_id)
            if status not in statuses:
                return
            while hint := await listener.next(_POLL_SECONDS):
                # A late hint may tell of a pause or a failure that the run has since left.
                if hint["status"] not in statuses and hint["last"] > last_seq:
                    return


def with_held_replies(application: Asgi) -> Asgi:
    async def serve(scope: Any, receive: Any, send: Any) -> None:
        held: list[Any] = []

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
            held = await _final_reply(held[0], *scope[_HOLD])
        for message in held:
            await send(message)

    return serve


async def _final_reply(
    start: Any, user: Any, run_id: UUID, seconds: float, render: Render, statuses: Collection[str]
) -> list[Any]:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await _while_status_in(run_id, statuses)
    status, value = await in_database(render, run_id)
    body = masked_for(user, JSONRenderer().render(value))
    headers = [header for header in start["headers"] if header[0] != b"content-length"]
    headers.append((b"content-length", str(len(body)).encode()))
    return [{**start, "status": status, "headers": headers}, {"type": "http.response.body", "body": body}]
