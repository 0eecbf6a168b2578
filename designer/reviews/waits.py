"""A review opens and closes with its wait, in the run's own transaction."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from designer.common import live
from designer.common.database import after_commit
from designer.nodes.review_request import ReviewRequest
from designer.reviews.models import Review, ReviewStatus
from designer.runs.models import Run, RunStatus
from designer.runs.waits import NewWait, WaitHandler


def announce_reviews() -> None:
    after_commit(lambda: live.announce_change("reviews"))


def _review(run: Run, wait: NewWait) -> Review:
    request = wait.request
    assert isinstance(request, ReviewRequest)
    return Review(
        id=wait.id,
        run=run,
        workflow_id=run.workflow_id,
        node=wait.node,
        tester_id=run.started_by_id if run.is_test else None,
        title=request.title,
        instructions=request.instructions,
        data=request.data,
        outcomes=[each if isinstance(each, str) else each.name for each in request.outcomes],
        editable=request.editable,
    )


class ReviewWaits(WaitHandler):
    def opened(self, run: Run, new: Sequence[NewWait]) -> None:
        Review.objects.bulk_create(_review(run, wait) for wait in new)
        announce_reviews()

    def closed(self, run: Run, wait_ids: Sequence[UUID], status: RunStatus) -> None:
        reason = ReviewStatus.RUN_FAILED if status == RunStatus.FAILED else ReviewStatus.RUN_CANCELLED
        Review.objects.filter(pk__in=wait_ids).update(status=reason, closed_at=timezone.now())
        announce_reviews()

    def reopened(self, run: Run, wait_ids: Sequence[UUID]) -> None:
        Review.objects.filter(pk__in=wait_ids).update(status=ReviewStatus.OPEN, closed_at=None)
        announce_reviews()
