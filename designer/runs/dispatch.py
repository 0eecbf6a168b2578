"""Tell the workers that a run has work. If the hint is lost, the sweep sends another."""

import logging
from time import monotonic
from uuid import UUID, uuid4

from django.conf import settings

from designer.celery import app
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
        _publish(run_id)
    except Exception as error:
        _broker_away_until = monotonic() + _PAUSE_AFTER_BROKER_ERROR
        logger.warning("Cannot reach the broker; runs stay queued until it is back: %s", error)


def _publish(run_id: UUID) -> None:
    """The least that Celery's message protocol 2 asks for. `send_task` costs several times as much."""
    with app.producer_pool.acquire(block=True) as producer:
        producer.publish(
            f'[["{run_id}"],{{}},{{}}]',
            routing_key=settings.CELERY_TASK_DEFAULT_QUEUE,
            headers={"task": ADVANCE_TASK, "id": str(uuid4())},
            content_type="application/json",
            content_encoding="utf-8",
        )
