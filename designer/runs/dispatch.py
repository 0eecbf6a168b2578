"""Tell the workers that a run has work. If the hint is lost, the sweep sends another."""

import logging
from datetime import timedelta
from time import monotonic
from typing import Any
from uuid import UUID

from celery import current_app
from django.db.models.functions import Now
from django.shortcuts import get_object_or_404

from designer.common import live
from designer.common.database import after_commit
from designer.runs.models import Run, RunStatus

logger = logging.getLogger(__name__)

ADVANCE_TASK = "stepwell.advance"
_FIRST_RESEND_SECONDS = 3
_PAUSE_AFTER_BROKER_ERROR = 1

_broker_away_until = 0.0


def from_now(seconds: float) -> Any:
    """A moment on the database's clock, which all processes share."""
    return Now() + timedelta(seconds=seconds)


def send(run_id: UUID) -> None:
    global _broker_away_until
    if monotonic() < _broker_away_until:
        return
    try:
        current_app.send_task(ADVANCE_TASK, [str(run_id)], ignore_result=True)
    except Exception as error:
        _broker_away_until = monotonic() + _PAUSE_AFTER_BROKER_ERROR
        logger.warning("Cannot reach the broker; runs stay queued until it is back: %s", error)


def queued_fields(run_id: UUID) -> dict[str, Any]:
    """The columns of a queued run. Its task is sent when the open transaction has committed."""
    after_commit(lambda: send(run_id))
    announce_runs()
    return {"status": RunStatus.QUEUED, "wake_at": from_now(_FIRST_RESEND_SECONDS), "resends": 0}


def announce_runs() -> None:
    after_commit(lambda: live.announce_change("runs"))


def lock_run(run_id: UUID) -> Run:
    """Whatever changes a run or its waits takes this lock first."""
    return get_object_or_404(Run.objects.select_for_update(no_key=True).defer("input_ref"), pk=run_id)
