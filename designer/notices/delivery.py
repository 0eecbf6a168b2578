"""Send the messages that are due, and try again those that fail. One in flight at a crash is sent again."""

import asyncio
import logging
from concurrent.futures import Future
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from designer.common.database import in_database, write_transaction
from designer.common.errors import Conflict
from designer.common.jsontext import storable_text
from designer.common.loop import shared_loop
from designer.notices import transports
from designer.notices.models import Message, MessageStatus
from designer.notices.transports import MAX_IN_FLIGHT, Undelivered
from designer.runs import sweep

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 12
KEPT_FOR = timedelta(days=14)
_LEASE = timedelta(minutes=2)
_LONGEST_PAUSE = 3600
_BUSY_PAUSE = 0.1

_in_flight: set[Future[None]] = set()


def send_due() -> float:
    """For the sweep."""
    now = timezone.now()
    due = Message.objects.filter(send_at__lte=now)
    if not due.exists():
        return sweep.INTERVAL
    if len(_in_flight) >= MAX_IN_FLIGHT:
        return _BUSY_PAUSE
    with write_transaction():
        free = due.select_for_update(skip_locked=True).order_by("send_at").values_list("pk", flat=True)
        taken = Message.objects.filter(pk__in=list(free[: MAX_IN_FLIGHT - len(_in_flight)]))
        taken.update(send_at=now + _LEASE, attempts=F("attempts") + 1)
        Message.objects.filter(created_at__lt=now - KEPT_FOR, send_at=None).delete()
    for message in taken.select_related("user", "channel"):
        attempt = asyncio.run_coroutine_threadsafe(_attempt(message), shared_loop())
        _in_flight.add(attempt)
        attempt.add_done_callback(_in_flight.discard)
    return _BUSY_PAUSE


async def _attempt(message: Message) -> None:
    failure = None
    try:
        await transports.send(message)
    except Undelivered as error:
        failure = error
    except Exception as error:
        logger.exception("The message %s could not be sent", message.pk)
        failure = Undelivered(f"Unexpected {type(error).__name__}. See the server's log.")
    await in_database(_settle, message, failure)


def _settle(message: Message, failure: Undelivered | None) -> None:
    status, send_at = MessageStatus.SENT, None
    if failure is not None and (failure.is_final or message.attempts >= MAX_ATTEMPTS):
        status = MessageStatus.FAILED
        logger.warning("Gave up on the message %s: %s", message.pk, failure)
    elif failure is not None:
        pause = min(max(3.0 ** (message.attempts - 1), failure.retry_after), _LONGEST_PAUSE)
        status, send_at = MessageStatus.PENDING, timezone.now() + timedelta(seconds=pause)
    with write_transaction():
        Message.objects.filter(pk=message.pk, attempts=message.attempts).update(
            status=status, send_at=send_at, error=storable_text(str(failure or ""), 500)
        )


def send_again(message: Message) -> None:
    with write_transaction():
        failed = Message.objects.filter(pk=message.pk, status=MessageStatus.FAILED)
        if not failed.update(status=MessageStatus.PENDING, attempts=0, send_at=timezone.now()):
            raise Conflict("Only a message that has failed can be sent again.")
