"""Windows bound how many runs of one batch, For each or workflow have work at once.

A run that must wait its turn is *parked*: queued, with no `wake_at` and no task.
"""

from contextlib import suppress
from functools import cache, partial
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet

from designer.common.database import after_commit, write_transaction
from designer.common.statements import Prepared, update_row
from designer.runs import dispatch
from designer.runs.models import PARKED, Run, Window

_WINDOWS_PER_SWEEP = 200


def of_workflow(workflow_id: object) -> str:
    return f"workflow:{workflow_id}"


def of_called(callers_window: str | None, workflow_id: UUID) -> str | None:
    """A sub-workflow takes the place that its caller gives up, or bulk work would escape its window through it.

    A workflow's limit is on its own runs only.
    """
    is_limit = callers_window is not None and callers_window.startswith(of_workflow(""))
    return of_workflow(workflow_id) if is_limit else callers_window


@Prepared
def size_of(key: str) -> QuerySet[Window, int]:
    """One row, or none when there is no such window."""
    return Window.objects.filter(key=key).values_list("size", flat=True)


@Prepared
def _locked_size(key: str) -> QuerySet[Window, int]:
    return Window.objects.select_for_update().filter(key=key).values_list("size", flat=True)


@Prepared
def _locked_size_if_free(key: str) -> QuerySet[Window, int]:
    return Window.objects.select_for_update(skip_locked=True).filter(key=key).values_list("size", flat=True)


@Prepared
def _windows_of_admitted() -> QuerySet[Run, str | None]:
    return Run.objects.filter(window__isnull=False, wake_at__isnull=False).values_list("window", flat=True)


@cache
def _first_parked(count: int) -> Prepared[UUID]:
    def of_window(key: str) -> QuerySet[Run, UUID]:
        parked = Run.objects.filter(PARKED, window=key).order_by("position", "created_at")
        return parked.select_for_update(no_key=True, skip_locked=True).values_list("id", flat=True)[:count]

    return Prepared(of_window)


def _shared_room(admitted: list[str | None]) -> int:
    """All windows together leave half of a worker's capacity to runs that someone is waiting for."""
    return int(settings.WORKER_CAPACITY // 2 - len(admitted))


def set_size(key: str, size: int | None) -> None:
    """Make, resize or, with None, remove a window. Runs in a window that does not exist are not held back."""
    with write_transaction():
        if size is None:
            Window.objects.filter(pk=key).delete()
        else:
            Window.objects.update_or_create(pk=key, defaults={"size": size})
        admit(key)


def admit(key: str) -> None:
    """Send as many parked runs as there is room for.

    It never waits for the window while holding other locks: a parent and its child reach their two windows in
    opposite orders.
    """
    size = _locked_size_if_free(key)
    if size or not size_of(key):
        _fill(key, size)
    else:
        after_commit(partial(_admit_when_free, key))


def _admit_when_free(key: str) -> None:
    # The caller's change is committed, so it must not hear of a failure. The sweep makes up for one.
    with suppress(OperationalError, InterfaceError), write_transaction():
        _fill(key, _locked_size(key))


def _fill(key: str, size: list[int]) -> None:
    admitted = _windows_of_admitted()
    room = min(_shared_room(admitted), size[0] - admitted.count(key)) if size else _shared_room(admitted)
    for run_id in _first_parked(room)(key) if room > 0 else ():
        update_row(Run, {"id": run_id}, {"wake_at": dispatch.first_resend()})
        after_commit(partial(dispatch.send, run_id))


def admit_everywhere() -> float:
    """For the sweep: room can appear in one window when a run in another goes idle."""
    parked, last = Run.objects.filter(PARKED).order_by("window").values_list("window", flat=True), ""
    for _ in range(_WINDOWS_PER_SWEEP):
        key = parked.filter(window__gt=last).first()
        if key is None or _shared_room(_windows_of_admitted()) <= 0:
            break
        with write_transaction():
            admit(key)
        last = key
    return 0.25 if last else 1.0
