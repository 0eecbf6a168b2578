"""Start a run for a call to a webhook's or form's secret address."""

import math
from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Now
from rest_framework.exceptions import NotFound, Throttled

from designer.accounts.models import User
from designer.accounts.tokens import digest_of
from designer.common.database import write_transaction
from designer.common.errors import Conflict
from designer.common.jsontext import Json
from designer.runs import control, events
from designer.runs.models import Run, RunStatus
from designer.triggers import pausing
from designer.triggers.models import Kind, Trigger

_MINUTE = timedelta(minutes=1)


def at_address(kind: Kind, secret: str) -> Trigger:
    try:
        return Trigger.objects.get(kind=kind, secret_digest=digest_of(secret))
    except Trigger.DoesNotExist:
        raise NotFound(f"There is no {kind} at this address. It may have been replaced or deleted.") from None


def version_to_fire(trigger: Trigger) -> UUID:
    if not trigger.enabled:
        raise Conflict(f"This {trigger.kind} is switched off.")
    return pausing.version_to_fire(trigger.workflow_id)


def runs_of(trigger: Trigger) -> QuerySet[Run]:
    return Run.objects.filter(source_id=trigger.pk).only("status", "error", "root_id")


def fire(trigger: Trigger, input: Json, key: str | None, user: User | None = None) -> UUID:
    """The id of a new run or, for a key that this trigger has seen, of the run that it started."""
    # Scoped, so that whoever holds one address cannot reach a run of another by guessing its key.
    key = f"{trigger.pk}:{digest_of(f'{user.pk if user else 0}:{key}')}" if key else None
    earlier = Run.objects.filter(workflow=trigger.workflow_id, idempotency_key=key).values_list("pk", flat=True)
    if key and (run_id := earlier.first()):
        return run_id
    columns = {"trigger": trigger.kind, "source_id": trigger.pk, "started_by": user, "idempotency_key": key}
    prepared = control.prepare(trigger.workflow_id, version_to_fire(trigger), input, **columns)
    with write_transaction():
        own = Trigger.objects.filter(pk=trigger.pk)
        locked = own.select_for_update(no_key=True).annotate(now=Now())
        counter = locked.values_list("minute_began_at", "runs_this_minute", "now").first()
        if counter is None:
            raise NotFound(f"This {trigger.kind} has been deleted.")
        if key and (run_id := earlier.first()):  # it came in while this call waited for the lock
            return run_id
        began, count, now = counter
        if now >= began + _MINUTE or not count:
            began, count = now, 0
        if count >= trigger.runs_per_minute:
            wait = math.ceil((began + _MINUTE - now).total_seconds())
            raise Throttled(wait, f"This {trigger.kind} starts at most {trigger.runs_per_minute} runs a minute.")
        own.update(minute_began_at=began, runs_this_minute=count + 1, last_fired_at=now)
        control.launch([prepared])
    return prepared[0].pk


def receipt(run: Run, *, with_outputs: bool, with_error: bool) -> dict[str, Json]:
    """What a caller who may not read runs learns of their own."""
    told: dict[str, Json] = {"id": str(run.pk), "status": run.status}
    if with_outputs:
        told["outputs"] = events.outputs(run) if run.status == RunStatus.SUCCEEDED else []
    if with_error:
        told["error"] = run.error
    return told
