"""Tell a webhook's callback address that a run has ended: after the commit, at least once, with retries."""

import asyncio
import logging
from concurrent.futures import Future
from datetime import timedelta
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone

from designer.common import jsontext
from designer.common.database import after_commit, in_database, write_transaction
from designer.common.loop import shared_loop
from designer.connections.outbound import OutboundError, fetch
from designer.notices.delivery import MAX_ATTEMPTS
from designer.notices.transports import MAX_IN_FLIGHT, Undelivered
from designer.runs import sweep, waits
from designer.runs.models import ENDED, Run
from designer.triggers import firing, webhooks
from designer.triggers.models import Callback, Kind, Trigger

logger = logging.getLogger(__name__)

_TIMEOUT = 15
_LEASE = timedelta(seconds=2 * _TIMEOUT)
_LONGEST_PAUSE = 3600

_in_flight: set[Future[None]] = set()


class _Call(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes


def run_ended(run: Run) -> None:
    if run.trigger != Kind.WEBHOOK or run.source_id is None:
        return
    if Trigger.objects.filter(pk=run.source_id).values_list("callback_url", flat=True).first():
        Callback.objects.create(trigger_id=run.source_id, run_id=run.pk)
        after_commit(waits.sweep_wanted.set)


def withdraw(run: Run) -> None:
    """News of a failure must not arrive after that of the retry's success."""
    if run.trigger == Kind.WEBHOOK:
        Callback.objects.filter(run_id=run.pk).delete()


def send_due() -> float:
    """For the sweep."""
    now = timezone.now()
    due = Callback.objects.filter(send_at__lte=now)
    if not due.exists():
        return sweep.INTERVAL
    with write_transaction():
        taken = list(due.select_for_update(skip_locked=True).order_by("send_at")[: MAX_IN_FLIGHT - len(_in_flight)])
        due.filter(pk__in=[each.pk for each in taken]).update(send_at=now + _LEASE, attempts=F("attempts") + 1)
    for callback in taken:
        callback.attempts += 1
        attempt = asyncio.run_coroutine_threadsafe(_attempt(callback), shared_loop())
        _in_flight.add(attempt)
        attempt.add_done_callback(_in_flight.discard)
    return 0.05


def _call_for(callback: Callback) -> _Call | None:
    webhook = Trigger.objects.filter(pk=callback.trigger_id).first()
    if webhook is None or not webhook.callback_url:
        return None
    if (run := firing.runs_of(webhook).filter(pk=callback.run_id, status__in=ENDED).first()) is None:
        return None
    body = jsontext.dump(firing.receipt(run, with_outputs=True, with_error=True)).encode()
    headers = {"Content-Type": "application/json", "Idempotency-Key": str(callback.pk)}
    if webhook.signing_secret:
        headers[webhook.signature_header] = f"sha256={webhooks.signature_of(webhook.signing_secret, body).hex()}"
    return _Call(webhook.callback_url, headers, body)


async def _send(call: _Call) -> None:
    try:
        reply = await fetch(
            "POST", call.url, timeout=_TIMEOUT, max_bytes=10**6, headers=call.headers, content=call.body
        )
    except OutboundError as error:
        # Viewers read the reason, so it must not quote an address, which may hold a secret.
        reason = "The address is not valid, or redirects." if "://" in str(error) else str(error)
        raise Undelivered(reason, is_final=not error.transient) from error
    if reply.status >= 300:
        is_final = reply.status < 500 and reply.status not in (408, 429)
        raise Undelivered(f"The answer was {reply.status}.", is_final=is_final)


async def _attempt(callback: Callback) -> None:
    failure = None
    try:
        if (call := await in_database(_call_for, callback)) is not None:
            await _send(call)
    except Undelivered as error:
        failure = error
    except Exception as error:
        logger.exception("The callback for run %s could not be sent", callback.run_id)
        failure = Undelivered(f"Unexpected {type(error).__name__}. See the server's log.")
    await in_database(_settle, callback, failure)


def _settle(callback: Callback, failure: Undelivered | None) -> None:
    own = Callback.objects.filter(pk=callback.pk, attempts=callback.attempts)
    webhook = Trigger.objects.filter(pk=callback.trigger_id)
    with write_transaction():
        if failure is None:
            own.delete()
            webhook.exclude(problem="").update(problem="")
            return
        if failure.is_final or callback.attempts >= MAX_ATTEMPTS:
            own.delete()
            outlook = "was given up"
            logger.warning("Gave up on the callback for run %s: %s", callback.run_id, failure)
        else:
            own.update(send_at=timezone.now() + timedelta(seconds=min(3 ** (callback.attempts - 1), _LONGEST_PAUSE)))
            outlook = "will be tried again"
        problem = f"The callback for run {callback.run_id} failed and {outlook}. {failure}"
        webhook.update(problem=jsontext.storable_text(problem, 1000))
