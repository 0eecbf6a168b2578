"""Whether work is getting done: workers, the queue, the sweep, Redis and notices."""

import os
import socket
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Min
from django.db.models.functions import Now
from django.utils import timezone

from designer.common.database import write_transaction
from designer.dashboard.models import Heartbeat
from designer.notices.models import Message, MessageStatus
from designer.runs.models import PARKED, Run, RunStatus, Wait, WaitState
from designer.runs.tasks import worker
from designer.triggers import schedules

_BEAT_SECONDS = 3
_SILENT_AFTER_SECONDS = 12
_FORGOTTEN_AFTER = timedelta(minutes=15)
_WORRYING_LAG_SECONDS = 30

_started_at = timezone.now()


def _own_name() -> str:
    is_alone = connection.vendor == "sqlite" and not settings.REDIS_URL  # then a restart replaces its row
    return socket.gethostname() if is_alone else f"{socket.gethostname()}:{os.getpid()}"


def beat() -> float:
    """For the sweep, so a worker whose sweep is stuck falls silent."""
    state = {"started_at": _started_at, "seen_at": Now(), "load": worker.load, "capacity": settings.WORKER_CAPACITY}
    with write_transaction():
        if not Heartbeat.objects.filter(pk=_own_name()).update(**state):
            Heartbeat.objects.filter(seen_at__lt=Now() - _FORGOTTEN_AFTER).delete()
            Heartbeat.objects.create(pk=_own_name(), **state)
    return _BEAT_SECONDS


def sign_off() -> None:
    with write_transaction():
        Heartbeat.objects.filter(pk=_own_name()).delete()


@cache
def _redis() -> Any:
    from redis import Redis

    return Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1, retry=None)


def _redis_answers() -> bool | None:
    if not settings.REDIS_URL:
        return None
    from redis import RedisError

    try:
        return bool(_redis().ping())
    except RedisError:
        return False


def _workers() -> list[dict[str, Any]]:
    recent = Heartbeat.objects.filter(seen_at__gte=Now() - _FORGOTTEN_AFTER).order_by("started_at")
    rows = []
    for row in recent.annotate(now=Now()):
        silence = max((row.now - row.seen_at).total_seconds(), 0)
        facts = {"name": row.name, "started_at": row.started_at, "load": row.load, "capacity": row.capacity}
        rows.append({**facts, "silent_seconds": silence, "is_alive": silence < _SILENT_AFTER_SECONDS})
    return rows


def _age(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0


def health() -> dict[str, Any]:
    queued = Run.objects.filter(status=RunStatus.QUEUED, wake_at__isnull=False)
    # A run that has had a turn was queued again at a time that is not kept, so only new ones give the age.
    oldest = queued.filter(last_seq=0).aggregate(at=Min("created_at"))["at"]
    timed = Wait.objects.filter(state=WaitState.OPEN, due_at__isnull=False).order_by("due_at")
    state: dict[str, Any] = {
        "workers": _workers(),
        "queue_depth": queued.count(),
        "queue_age_seconds": _age(oldest),
        "held_back": Run.objects.filter(PARKED).count(),
        "sweep_lag_seconds": max(_age(timed.values_list("due_at", flat=True).first()), schedules.lag_seconds()),
        "failed_notices": Message.objects.filter(status=MessageStatus.FAILED).count(),
        "redis_answers": _redis_answers(),
    }
    return {**state, "warnings": _warnings(state)}


def _warnings(state: dict[str, Any]) -> list[str]:
    warnings = []
    if not any(each["is_alive"] for each in state["workers"]):
        warnings.append("No worker is alive. Runs and decisions are kept, but nothing advances until one starts.")
    elif state["sweep_lag_seconds"] > _WORRYING_LAG_SECONDS:
        warnings.append("Delays and deadlines are firing late. Add a worker, or look at the workers' logs.")
    if state["redis_answers"] is False:
        warnings.append("Redis is away. Runs and decisions are kept, but no worker hears of them until it is back.")
    return warnings
