"""Fire schedules from the sweep. A tick's run and the schedule's next time are one transaction."""

import logging
from datetime import datetime, timedelta
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.db.models.functions import Now

from designer.common.database import write_transaction
from designer.common.errors import Refusal
from designer.common.jsontext import storable_text
from designer.common.statements import FromNow
from designer.runs import control, sweep
from designer.triggers import cron, pausing
from designer.triggers.models import Kind, Missed, Trigger

logger = logging.getLogger(__name__)

GRACE = timedelta(minutes=5)  # a tick that is later than this was missed
_PER_ROUND = 50
_BAD_SCHEDULE_PAUSE = 60


def _soonest(count: int) -> list[tuple[UUID, float]]:
    """Ids, each with the seconds until it is due on the database's clock."""
    timed = Trigger.objects.filter(next_at__isnull=False).order_by("next_at").annotate(now=Now())
    return [
        (id, (due - now).total_seconds()) for id, due, now in timed.values_list("pk", "next_at", "now")[:count] if due
    ]


def lag_seconds() -> float:
    """How long the most overdue schedule has been waiting for a worker."""
    return max([0, *(-seconds for _, seconds in _soonest(1))])


def fire_due() -> float:
    soonest = _soonest(_PER_ROUND)
    for id, seconds in soonest:
        if seconds > 0:
            return seconds
        _fire_or_postpone(id)
    return 0 if soonest else sweep.INTERVAL


def _fire_or_postpone(id: UUID) -> None:
    still_due = Trigger.objects.filter(pk=id, next_at__lte=Now())
    try:
        with write_transaction():
            locked = still_due.select_for_update(no_key=True).defer("secret", "signing_secret", "callback_url")
            if (schedule := locked.annotate(now=Now()).first()) is not None:
                _tick(schedule, schedule.now)
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        logger.exception("The schedule %s could not be fired; the others go on", id)
        with write_transaction():
            problem = storable_text(f"The schedule cannot be read. Save it again. {error}", 1000)
            still_due.update(next_at=FromNow(_BAD_SCHEDULE_PAUSE), problem=problem)


def _tick(schedule: Trigger, now: datetime) -> None:
    due = schedule.next_at
    assert due is not None
    changes: dict[str, object] = {"next_at": cron.next_time(schedule.cron, schedule.time_zone, now)}
    was_missed = cron.next_time(schedule.cron, schedule.time_zone, now - GRACE) > now
    try:
        version_id = pausing.version_to_fire(schedule.workflow_id)
        if was_missed and schedule.missed == Missed.SKIP:
            raise Refusal("No worker was running then, and this schedule skips missed times.")
        key = f"{schedule.pk}:{due.isoformat()}"
        control.start(
            schedule.workflow_id,
            version_id,
            schedule.input,
            idempotency_key=key,
            trigger=Kind.SCHEDULE,
            source_id=schedule.pk,
        )
        changes.update(last_fired_at=now, problem="")
    except pausing.Held:
        pass
    except Refusal as refusal:
        changes["problem"] = storable_text(f"No run was started for {due:%Y-%m-%d %H:%M} UTC. {refusal}", 1000)
    Trigger.objects.filter(pk=schedule.pk).update(**changes)
