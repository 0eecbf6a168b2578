"""Tell the workers that a run has work. If the hint is lost, the sweep sends another."""

import logging
from time import monotonic
from uuid import UUID

from celery import current_app

from designer.common.statements import FromNow

logger = logging.getLogger(__name__)

ADVANCE_TASK = "stepwell.advance"
_FIRST_RESEND_SECONDS = 3
_PAUSE_AFTER_BROKER_ERROR = 1

_broker_away_until = 0.0


def first_resend() -> FromNow:
    return FromNow(_FIRST_RESEND_SECONDS)


def send(run_id: UUID) -> None:
    global _broker_away_until
    if monotonic() < _broker_away_until:
        return
    try:
        current_app.send_task(ADVANCE_TASK, [str(run_id)], ignore_result=True)
    except Exception as error:
        _broker_away_until = monotonic() + _PAUSE_AFTER_BROKER_ERROR
        logger.warning("Cannot reach the broker; runs stay queued until it is back: %s", error)
