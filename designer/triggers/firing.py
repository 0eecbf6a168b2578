"""Start a run for a call to a webhook's or form's secret address."""

import math
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Now
from rest_framework.exceptions import APIException, NotFound, Throttled

from designer.accounts.models import User
from designer.accounts.tokens import digest_of
from designer.common.database import shared_write
from designer.common.errors import Conflict
from designer.common.jsontext import Json
from designer.common.statements import Prepared, update_row
from designer.runs import control, events
from designer.runs.models import Run, RunStatus
from designer.triggers import pausing
from designer.triggers.models import Kind, Trigger

_MINUTE = timedelta(minutes=1)


@Prepared
def _at_address(kind: str, digest: str) -> QuerySet[Trigger]:
    # Each encrypted column costs a decryption, and a call needs only the signing secret.
    return Trigger.objects.filter(kind=kind, secret_digest=digest).defer("secret", "callback_url", "input")


def at_address(kind: Kind, secret: str) -> Trigger:
    for trigger in _at_address(kind, digest_of(secret)):
        return trigger
    raise NotFound(f"There is no {kind} at this address. It may have been replaced or deleted.")


def version_to_fire(trigger: Trigger) -> UUID:
    if not trigger.enabled:
        raise Conflict(f"This {trigger.kind} is switched off.")
    return pausing.version_to_fire(trigger.workflow_id)


@Prepared
def run_of(trigger_id: UUID, run_id: UUID) -> QuerySet[Run]:
    """One row, or none if that trigger did not start the run."""
    return Run.objects.filter(source_id=trigger_id, id=run_id).only(
        "status", "error", "root_id", "last_seq", "started_by"
    )


@Prepared
def _with_key(workflow_id: UUID, key: str) -> QuerySet[Run, UUID]:
    return Run.objects.filter(workflow_id=workflow_id, idempotency_key=key).values_list("id", flat=True)


@Prepared
def _locked_counter(trigger_id: UUID) -> QuerySet[Any, tuple[datetime, int, datetime]]:
    locked = Trigger.objects.select_for_update(no_key=True).filter(id=trigger_id).annotate(now=Now())
    return locked.values_list("minute_began_at", "runs_this_minute", "now")


def fire(trigger: Trigger, input: Json, key: str | None, user: User | None = None) -> UUID:
    """The id of a new run or, for a key that this trigger has seen, of the run that it started."""
    # Scoped, so that whoever holds one address cannot reach a run of another by guessing its key.
    key = f"{trigger.pk}:{digest_of(f'{user.pk if user else 0}:{key}')}" if key else None
    if key and (earlier := _with_key(trigger.workflow_id, key)):
        return earlier[0]
    columns = {"trigger": trigger.kind, "source_id": trigger.pk, "started_by": user, "idempotency_key": key}
    prepared = control.prepare(trigger.workflow_id, version_to_fire(trigger), input, **columns)

    def count_and_launch() -> UUID | APIException:
        """Gives a refusal instead of raising it, which would make the others in the transaction start again."""
        if not (counter := _locked_counter(trigger.pk)):
            return NotFound(f"This {trigger.kind} has been deleted.")
        if key and (earlier := _with_key(trigger.workflow_id, key)):  # it came in while this call waited for the lock
            return earlier[0]
        began, count, now = counter[0]
        now = max(now, began)  # the clock was read before the wait for the lock
        if now >= began + _MINUTE or not count:
            began, count = now, 0
        if count >= trigger.runs_per_minute:
            wait = math.ceil((began + _MINUTE - now).total_seconds())
            return Throttled(wait, f"This {trigger.kind} starts at most {trigger.runs_per_minute} runs a minute.")
        counted = {"minute_began_at": began, "runs_this_minute": count + 1, "last_fired_at": now}
        update_row(Trigger, {"id": trigger.pk}, counted)
        control.launch([prepared])
        return prepared[0].pk

    outcome = shared_write(count_and_launch)
    if isinstance(outcome, APIException):
        raise outcome
    return outcome


def receipt(run: Run, *, with_outputs: bool, with_error: bool) -> dict[str, Json]:
    """What a caller who may not read runs learns of their own."""
    told: dict[str, Json] = {"id": str(run.pk), "status": run.status}
    if with_outputs:
        told["outputs"] = events.outputs(run) if run.status == RunStatus.SUCCEEDED else []
    if with_error:
        told["error"] = run.error
    return told
