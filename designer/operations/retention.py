"""Remove what has had its time. Whatever refers to a run goes with it, by cascade."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from designer.accounts import throttle
from designer.accounts.models import Attempt, Invitation
from designer.common.database import write_transaction
from designer.operations.models import Removal
from designer.runs.models import ENDED, Run
from designer.runs.transitions import announce_runs
from designer.triggers import batches
from designer.triggers.models import Batch

_CHUNK = 100
_BUSY_PAUSE = 0.1
_IDLE_PAUSE = 60


def remove_old_runs() -> float:
    # A family is finished off even if retention has been switched off meanwhile.
    if _remove_descendants():
        return _BUSY_PAUSE
    if not settings.RETENTION_DAYS:
        return _IDLE_PAUSE
    kept_for = timedelta(days=settings.RETENTION_DAYS)
    cutoff = timezone.now() - kept_for
    _remove_batches(cutoff)
    return _BUSY_PAUSE if _remove_roots(cutoff) else min(_IDLE_PAUSE, kept_for.total_seconds())


def _still_wanted(cutoff: datetime) -> QuerySet[Run]:
    return Run.objects.filter(Q(finished_at__isnull=True) | Q(finished_at__gte=cutoff))


def _remove_batches(cutoff: datetime) -> None:
    """A batch's counts come from its runs, so they all stay until it can go."""
    old = Batch.objects.filter(created_at__lt=cutoff, chore__isnull=True).exclude(Batch.HAS_ROWS_TO_LAUNCH)
    expired = old.exclude(Exists(_still_wanted(cutoff).filter(source_id=OuterRef("pk"))))
    if found := list(expired.values_list("pk", flat=True)[:_CHUNK]):
        with write_transaction():
            locked = list(expired.filter(pk__in=found).select_for_update(skip_locked=True).values_list("pk", flat=True))
            batches.remove(list(expired.filter(pk__in=locked).values_list("pk", flat=True)))


def _remove_roots(cutoff: datetime) -> bool:
    expired = (
        Run.objects.filter(status__in=ENDED, created_at__lt=cutoff, finished_at__lt=cutoff, root_id__isnull=True)
        .exclude(Exists(_still_wanted(cutoff).filter(root_id=OuterRef("pk"))))
        .exclude(Exists(Batch.objects.filter(pk=OuterRef("source_id"))))
    )
    found = list(expired.values_list("pk", flat=True)[:_CHUNK])
    if not found:
        return False
    # The root goes first, under the lock that Retry takes, so that half a family can never be revived.
    with write_transaction():
        # Not `expired` again, which SQLite would answer by reading the whole backlog while it holds the write lock.
        not_retried = Run.objects.filter(pk__in=found, finished_at__lt=cutoff)
        locked = list(not_retried.select_for_update(skip_locked=True).values_list("pk", flat=True))
        families = Run.objects.filter(root_id__in=locked).values_list("root_id", flat=True).distinct()
        Removal.objects.bulk_create(Removal(pk=root_id) for root_id in families)
        _delete(Run.objects.filter(pk__in=locked))
    return True


def _remove_descendants() -> bool:
    if not Removal.objects.exists():
        return False
    with write_transaction():
        roots = list(Removal.objects.select_for_update(skip_locked=True).values_list("pk", flat=True)[:_CHUNK])
        found = list(Run.objects.filter(root_id__in=roots).values_list("pk", flat=True)[:_CHUNK])
        _delete(Run.objects.filter(pk__in=found))
        if len(found) < _CHUNK:
            Removal.objects.filter(pk__in=roots).delete()
    return True


def _delete(runs: QuerySet[Run]) -> None:
    runs.only("pk").delete()
    announce_runs()


def remove_expired_credentials() -> float:
    now = timezone.now()
    with write_transaction():
        Session.objects.filter(expire_date__lt=now).delete()
        Invitation.objects.filter(expires_at__lt=now).delete()
        Attempt.objects.filter(created_at__lt=now - throttle.WINDOW).delete()
    return throttle.WINDOW.total_seconds()
