"""Windows bound how many runs of one batch, For each or workflow have work at once.

A run that must wait its turn is *parked*: queued, with no `wake_at` and no task.
"""

from functools import partial

from django.conf import settings
from django.db.models import QuerySet

from designer.common.database import after_commit, write_transaction
from designer.common.statements import Prepared
from designer.runs import dispatch
from designer.runs.models import PARKED, Run, Window

_WINDOWS_PER_SWEEP = 200


def of_workflow(workflow_id: object) -> str:
    return f"workflow:{workflow_id}"


@Prepared
def size_of(key: str) -> QuerySet[Window, int]:
    """One row, or none when there is no such window."""
    return Window.objects.filter(key=key).values_list("size", flat=True)


def _admitted() -> QuerySet[Run]:
    return Run.objects.filter(window__isnull=False, wake_at__isnull=False)


def set_size(key: str, size: int | None) -> None:
    """Make, resize or, with None, remove a window. Runs in a window that does not exist are not held back."""
    with write_transaction():
        if size is None:
            Window.objects.filter(pk=key).delete()
        else:
            Window.objects.update_or_create(pk=key, defaults={"size": size})
        admit(key)


def admit(key: str) -> None:
    """Send as many parked runs as there is room for. This lock comes after any run's."""
    size = Window.objects.select_for_update().filter(pk=key).values_list("size", flat=True).first()
    admitted = list(_admitted().values_list("window", flat=True))
    # All windows together leave half of a worker's threads to runs that someone is waiting for.
    room = settings.WORKER_THREADS // 2 - len(admitted)
    if size is not None:
        room = min(room, size - admitted.count(key))
    if room <= 0:
        return
    parked = Run.objects.filter(PARKED, window=key).order_by("position", "created_at")
    chosen = list(parked.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True)[:room])
    if chosen:
        Run.objects.filter(pk__in=chosen).update(wake_at=dispatch.first_resend())
    for run_id in chosen:
        after_commit(partial(dispatch.send, run_id))


def admit_everywhere() -> float:
    """For the sweep: room can appear in one window when a run in another goes idle."""
    parked, last = Run.objects.filter(PARKED).order_by("window").values_list("window", flat=True), ""
    for _ in range(_WINDOWS_PER_SWEEP):
        key = parked.filter(window__gt=last).first()
        if key is None or _admitted().count() >= settings.WORKER_THREADS // 2:
            break
        with write_transaction():
            admit(key)
        last = key
    return 0.25 if last else 1.0
