"""A review opens and closes with its wait, in the run's own transaction."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from designer.accounts.reviewers import find_groups, find_people
from designer.common.errors import Refusal
from designer.common.jsontext import storable_text
from designer.common.statements import insert_rows
from designer.nodes.review_request import Outcome, ReviewRequest
from designer.reviews import notices, staffing, timers
from designer.reviews.assignments import Assignment, require_enough_people
from designer.reviews.changes import announce_reviews, note, note_all
from designer.reviews.models import Action, Review, ReviewStatus
from designer.reviews.search import search_text
from designer.runs import waits
from designer.runs.models import Run, RunStatus, Wait
from designer.runs.waits import NewWait, WaitHandler

_MAX_INSTRUCTIONS = 200_000


def _new_review(run: Run, wait: NewWait, request: ReviewRequest) -> Review:
    outcomes = [Outcome.model_construct(name=each) if isinstance(each, str) else each for each in request.outcomes]
    review = Review(
        id=wait.id,
        run=run,
        workflow_id=run.workflow_id,
        node=wait.node,
        visit=wait.visit,
        barred_id=run.started_by_id if request.bars_starter else None,
        quorum=request.quorum,
        allows_bulk=request.allows_bulk,
        priority=request.priority,
        title=storable_text(request.title.strip(), 300) or "Please review",
        outcomes=[outcome.model_dump() for outcome in outcomes],
        editable=None if request.editable is None else list(request.editable),
        search_text=search_text(request.title, request.data, request.facts),
        fields=[field.model_dump() for field in request.fields],
        instructions=storable_text(request.instructions, _MAX_INSTRUCTIONS),
        facts=request.facts or {},
        data=request.data,
    )
    timers.start(review, request)
    return review


def _assign(review: Review, request: ReviewRequest) -> list[str]:
    """Gives the names that matched nobody, as long as enough others did."""
    people, unknown_people = find_people(list(request.people))
    groups, unknown_groups = find_groups(list(request.groups))
    unknown = unknown_people + unknown_groups
    if unknown and not (people or groups):
        raise Refusal(f"The review is assigned to nobody: no active reviewer or group is named {_listed(unknown)}.")
    assignment = Assignment().plus(people, groups)
    review.assignment = assignment.store()
    require_enough_people(review, assignment)
    if request.escalate_after is not None:
        higher, missing = find_groups(list(request.escalate_to))
        if not higher:
            raise Refusal(f"The review would escalate to nobody: no group is named {_listed(missing or [''])}.")
        review.escalate_to = [group.pk for group in higher]
        unknown += missing
    return unknown


def _listed(names: list[str]) -> str:
    return " or ".join(repr(name[:100]) for name in names[:10])


def _give_to_tester(review: Review, run: Run) -> None:
    """The real assignment has been checked, so that a test shows its faults; but the tester decides alone."""
    assert run.started_by is not None
    review.tester, review.barred, review.quorum = run.started_by, None, 1
    review.assignment = Assignment().plus([run.started_by]).store()
    review.remind_at = review.escalate_at = None


def _close(ids: Sequence[UUID], reason: ReviewStatus, text: str) -> None:
    Review.objects.filter(pk__in=ids).update(status=reason, closed_at=timezone.now(), claimed_by=None)
    note_all(ids, None, Action.CLOSED, text)


class ReviewWaits(WaitHandler):
    def opened(self, run: Run, new: Sequence[NewWait]) -> None:
        reviews = []
        for wait in new:
            assert isinstance(wait.request, ReviewRequest)
            review = _new_review(run, wait, wait.request)
            try:
                unknown = _assign(review, wait.request)
            except Refusal as refusal:
                waits.answer(run, wait.id, {"error": str(refusal)})
                continue
            if run.is_test:
                _give_to_tester(review, run)
            insert_rows([review])
            if unknown:
                note(review, None, Action.ASSIGNED, f"No active reviewer or group is named {_listed(unknown)}.")
            timers.schedule(review)
            reviews.append(review)
        notices.post(notices.WAITING, run, reviews)
        announce_reviews()

    def due(self, run: Run, wait: Wait) -> None:
        assert wait.due_at is not None
        # The database's clock said that it is due, and this machine's may be behind.
        timers.fire(run, Review.objects.get(pk=wait.pk), max(timezone.now(), wait.due_at))

    def closed(self, run: Run, wait_ids: Sequence[UUID], status: RunStatus) -> None:
        if status == RunStatus.FAILED:
            _close(wait_ids, ReviewStatus.RUN_FAILED, "The run failed.")
        else:
            _close(wait_ids, ReviewStatus.RUN_CANCELLED, "The run was cancelled.")

    def withdrawn(self, run: Run, wait_ids: Sequence[UUID]) -> None:
        _close(wait_ids, ReviewStatus.WITHDRAWN, "The run went on without an answer.")

    def reopened(self, run: Run, wait_ids: Sequence[UUID]) -> None:
        closed = Review.objects.filter(pk__in=wait_ids)
        reviews = list(closed.only("created_at", "closed_at", "priority", *timers.COLUMNS))
        closed.update(status=ReviewStatus.OPEN, closed_at=None)
        for review in reviews:
            # Nobody could answer while it was closed, so that time does not count against them.
            timers.postpone(review, timezone.now() - review.closed_at if review.closed_at else timedelta())
        note_all(wait_ids, None, Action.REOPENED, "The run was retried.")
        staffing.report_stranded(closed.filter(tester=None))  # people may have left while it was closed
        notices.post(notices.WAITING, run, reviews)
