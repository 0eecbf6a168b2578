"""Deliver an outbox's rows, and try again those that fail. One in flight at a crash is sent again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from designer.common.database import in_database, write_transaction
from designer.common.loop import shared_loop
from designer.connections.outbound import OutboundError, fetch, retry_after
from designer.runs import sweep

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 12
MAX_IN_FLIGHT = 8
WEBHOOK_SECONDS = 15
_LONGEST_PAUSE = 3600
_BUSY_PAUSE = 0.05


class Undelivered(Exception):
    def __init__(self, reason: str, *, is_final: bool = False, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.is_final = is_final
        self.retry_after = retry_after


class Courier:
    """The rows have `attempts` and `send_at`, which during an attempt says when to give up on that attempt.

    `settle(row, failure, again_at)` records the outcome inside a transaction.
    """

    def __init__(
        self,
        rows: QuerySet[Any],
        send: Callable[[Any], Awaitable[None]],
        settle: Callable[[Any, Undelivered | None, datetime | None], None],
        lease: timedelta,
    ) -> None:
        self._rows = rows
        self._send = send
        self._settle = settle
        self._lease = lease
        self._in_flight: set[Future[None]] = set()

    def send_due(self) -> float:
        """For the sweep."""
        now, room = timezone.now(), MAX_IN_FLIGHT - len(self._in_flight)
        due = self._rows.filter(send_at__lte=now)
        if not due.exists():
            return sweep.INTERVAL
        if room <= 0:
            return _BUSY_PAUSE
        with write_transaction():
            free = due.select_for_update(skip_locked=True).order_by("send_at").values_list("pk", flat=True)
            taken = self._rows.filter(pk__in=list(free[:room]))
            taken.update(send_at=now + self._lease, attempts=F("attempts") + 1)
        for row in taken:
            attempt = asyncio.run_coroutine_threadsafe(self._attempt(row), shared_loop())
            self._in_flight.add(attempt)
            attempt.add_done_callback(self._in_flight.discard)
        return _BUSY_PAUSE

    async def _attempt(self, row: Any) -> None:
        failure = None
        try:
            await self._send(row)
        except Undelivered as error:
            failure = error
        except Exception as error:
            logger.exception("%s could not be sent", row)
            failure = Undelivered(f"Unexpected {type(error).__name__}. See the server's log.")
        await in_database(self._record, row, failure)

    def _record(self, row: Any, failure: Undelivered | None) -> None:
        again_at = None
        if failure is not None and (failure.is_final or row.attempts >= MAX_ATTEMPTS):
            logger.warning("Gave up on %s: %s", row, failure)
        elif failure is not None:
            pause = min(max(3.0 ** (row.attempts - 1), failure.retry_after), _LONGEST_PAUSE)
            again_at = timezone.now() + timedelta(seconds=pause)
        with write_transaction():
            self._settle(row, failure, again_at)


async def post(url: str, name: str, **content: Any) -> None:
    """One attempt at a webhook. Its address may hold a secret, so a failure calls it `name` and quotes none."""
    try:
        reply = await fetch("POST", url, timeout=WEBHOOK_SECONDS, max_bytes=1_000_000, **content)
    except OutboundError as error:
        reason = f"{name} redirected the call, or is not a valid address." if "://" in str(error) else str(error)
        raise Undelivered(reason, is_final=not error.transient) from error
    if reply.status >= 300:
        raise Undelivered(
            f"{name} answered {reply.status} {reply.reason}.",
            is_final=reply.status < 500 and reply.status not in (408, 429),
            retry_after=retry_after(reply.headers),
        )
