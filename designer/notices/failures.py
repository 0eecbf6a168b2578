"""A failed run is reported to its workflow's owner."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from designer.accounts.access import Access, may
from designer.common.jsontext import storable_text
from designer.notices import outbox
from designer.notices.kinds import Item, Kind
from designer.runs.models import Run, RunStatus


def _items(run_ids: Sequence[UUID]) -> Iterator[Item]:
    """A run that has been retried meanwhile is not mentioned."""
    runs = Run.objects.filter(pk__in=run_ids).select_related("workflow__owner").defer("input_ref", "workflow__document")
    for run in runs.order_by("created_at"):
        if run.status == RunStatus.FAILED:
            cause = storable_text(run.error or "", 300)
            owner = run.workflow.owner  # who may have become a reviewer since, and then may not read runs
            people = frozenset([owner] if may(owner, Access.OBSERVE) else [])
            yield Item(run.title or run.workflow.name, f"/runs/{run.pk}", cause, people)


RUN_FAILED = Kind(
    "run.failed", "A run fails", "Run failed", "runs failed", "/runs?status=failed", _items, has_groups=False
)


def run_ended(run: Run) -> None:
    # A child's failure is its parent's to handle.
    if run.status == RunStatus.FAILED and run.parent_id is None:
        outbox.post(RUN_FAILED, run, [run.pk])
