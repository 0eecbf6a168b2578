"""Tell a webhook's callback address that a run has ended: after the commit, at least once, with retries."""

from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from designer.common import jsontext
from designer.common.database import after_commit, in_database
from designer.common.statements import Prepared
from designer.notices.courier import WEBHOOK_SECONDS, Courier, Undelivered, post
from designer.runs import waits
from designer.runs.models import ENDED, Run
from designer.triggers import firing, webhooks
from designer.triggers.lost_secrets import Lost, lost_message
from designer.triggers.models import Callback, Kind, Trigger


class _Call(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes


@Prepared
def _callback_url(trigger_id: UUID) -> QuerySet[Trigger, str | Lost]:
    return Trigger.objects.filter(id=trigger_id).values_list("callback_url", flat=True)


def run_ended(run: Run) -> None:
    if run.trigger != Kind.WEBHOOK or run.source_id is None:
        return
    if any(_callback_url(run.source_id)):
        Callback.objects.create(trigger_id=run.source_id, run_id=run.pk)
        after_commit(waits.sweep_wanted.set)


def withdraw(run: Run) -> None:
    """News of a failure must not arrive after that of the retry's success."""
    if run.trigger == Kind.WEBHOOK:
        Callback.objects.filter(run_id=run.pk).delete()


def _call_for(callback: Callback) -> _Call | None:
    webhook = Trigger.objects.filter(pk=callback.trigger_id).first()
    if webhook is None or not webhook.callback_url:
        return None
    run = next((each for each in firing.run_of(webhook.pk, callback.run_id) if each.status in ENDED), None)
    if run is None:
        return None
    if isinstance(webhook.callback_url, Lost) or isinstance(webhook.signing_secret, Lost):
        raise Undelivered(lost_message("address or signing secret"), is_final=True)
    body = jsontext.dump(firing.receipt(run, with_outputs=True, with_error=True)).encode()
    headers = {"Content-Type": "application/json", "Idempotency-Key": str(callback.pk)}
    if webhook.signing_secret:
        headers[webhook.signature_header] = f"sha256={webhooks.signature_of(webhook.signing_secret, body).hex()}"
    return _Call(webhook.callback_url, headers, body)


async def _send(callback: Callback) -> None:
    if (call := await in_database(_call_for, callback)) is not None:
        await post(call.url, "The address", headers=call.headers, content=call.body)


def _settle(callback: Callback, failure: Undelivered | None, again_at: datetime | None) -> None:
    own = Callback.objects.filter(pk=callback.pk, attempts=callback.attempts)
    if again_at is None:
        own.delete()
    else:
        own.update(send_at=again_at)
    outlook = "will be tried again" if again_at else "was given up"
    problem = "" if failure is None else f"The callback for run {callback.run_id} failed and {outlook}. {failure}"
    webhook = Trigger.objects.filter(pk=callback.trigger_id)
    webhook.exclude(problem=problem).update(problem=jsontext.storable_text(problem, 1000))


courier = Courier(Callback.objects.all(), _send, _settle, timedelta(seconds=2 * WEBHOOK_SECONDS))
