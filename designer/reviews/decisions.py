"""Deciding reviews. A decision and its run's wake-up are one transaction, under the run's lock."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404

from designer.accounts import audit
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.common.statements import Prepared, update_row
from designer.reviews import notices, staffing
from designer.reviews.assignments import visible_to
from designer.reviews.ballots import Ballot, Verdict, judge
from designer.reviews.changes import announce_reviews
from designer.reviews.models import Decision, Review, ReviewStatus
from designer.reviews.search import search_text
from designer.reviews.standing import for_action, locked
from designer.runs import transitions, waits
from designer.runs.models import Run, RunStatus

_CHUNK = 100


class Unknown(Refusal):
    status = 404

    def __init__(self) -> None:
        super().__init__("No review has this id, or you may not see it.")


@Prepared
def _data_and_facts(review_id: UUID) -> QuerySet[Review, tuple[Json, Json]]:
    return Review.objects.filter(id=review_id).values_list("data", "facts")


def decide(review_id: UUID, user: User, ballot: Ballot) -> Decision:
    with locked(review_id, user) as (run, review):
        if ballot.data is not None:  # only an edit needs them, and they may be large
            review.data, review.facts = _data_and_facts.one(review_id)
        verdict = judge(review, _votes_on([review])[review.pk], user, ballot)
        _record([verdict], {run.pk: run})
    return verdict.decision


def decide_many(ballots: Mapping[UUID, Ballot], user: User) -> dict[UUID, Decision | Refusal]:
    """Each review is decided or refused by itself."""
    results: dict[UUID, Decision | Refusal] = {}
    # One window a transaction, so that two of these never take windows' locks in opposite orders.
    by_window: dict[str | None, list[tuple[UUID, UUID]]] = defaultdict(list)
    for id, run_id, window in Review.objects.filter(pk__in=ballots).values_list("pk", "run_id", "run__window"):
        by_window[window].append((id, run_id))
    for found in by_window.values():
        for start in range(0, len(found), _CHUNK):
            results |= _decide_where_free(dict(found[start : start + _CHUNK]), ballots, user)
    for id in ballots.keys() - results.keys():
        try:
            results[id] = decide(id, user, ballots[id])
        except Refusal as refusal:
            results[id] = refusal
        except Http404:
            results[id] = Unknown()
    return results


def _decide_where_free(
    run_ids: dict[UUID, UUID], ballots: Mapping[UUID, Ballot], user: User
) -> dict[UUID, Decision | Refusal]:
    """Leaves out the reviews whose runs are locked: to wait for one while holding others could deadlock."""
    results: dict[UUID, Decision | Refusal] = {}
    with write_transaction():
        free = Run.objects.select_for_update(no_key=True, skip_locked=True).defer("input_ref")
        runs = free.in_bulk(run_ids.values())
        chosen = visible_to(user).filter(pk__in=[id for id, run_id in run_ids.items() if run_id in runs])
        reviews = list(for_action(chosen, user))
        votes, verdicts = _votes_on(reviews), []
        for review in reviews:
            try:
                verdicts.append(judge(review, votes[review.pk], user, ballots[review.pk]))
            except Refusal as refusal:
                results[review.pk] = refusal
        _queue_together([runs[verdict.review.run_id] for verdict in verdicts if verdict.closes])
        _record(verdicts, runs)
    return results | {verdict.review.pk: verdict.decision for verdict in verdicts}


def _queue_together(runs: list[Run]) -> None:
    """Of one window. Left to their answers, each would look for room in it again, which is most of the work."""
    if waiting := [run for run in runs if run.window is not None and run.status == RunStatus.WAITING]:
        Run.objects.filter(pk__in=[run.pk for run in waiting]).update(**transitions.queued_fields(waiting[0].window))
        transitions.became_queued(waiting)


def _votes_on(reviews: Iterable[Review]) -> dict[UUID, list[Decision]]:
    votes: dict[UUID, list[Decision]] = defaultdict(list)
    if shared := [review for review in reviews if review.quorum > 1]:
        for vote in Decision.objects.filter(review__in=shared, counts=True).select_related("user"):
            votes[vote.review_id].append(vote)
    return votes


def _record(verdicts: Sequence[Verdict], runs: Mapping[UUID, Run]) -> None:
    """The verdicts are one person's."""
    if not verdicts:
        return
    if withdrawn := [vote.pk for verdict in verdicts for vote in verdict.withdrawn]:
        Decision.objects.filter(pk__in=withdrawn).update(counts=False)
    Decision.objects.bulk_create(verdict.decision for verdict in verdicts)
    told = [(each.review.pk, f"Chose {each.decision.outcome} on “{each.review.title}”.") for each in verdicts]
    audit.record_all(verdicts[0].decision.user, "review.decided", told)
    for verdict in verdicts:
        review, run = verdict.review, runs[verdict.review.run_id]
        columns = _columns(verdict)
        update_row(Review, {"id": review.pk}, columns)
        vars(review).update(columns)
        if verdict.closes:
            waits.answer(run, review.pk, _answer(verdict))
        elif any(vote.user_id != verdict.decision.user_id for vote in verdict.withdrawn):
            notices.post(notices.CHANGED, run, [review])
    # The quorum may have rested on the vote of someone who has left, which this one contradicts or resets.
    if unsettled := [each.review.pk for each in verdicts if not each.closes and (each.withdrawn or each.votes[1:])]:
        staffing.report_stranded(Review.objects.filter(pk__in=unsettled))
    announce_reviews()


def _columns(verdict: Verdict) -> dict[str, Json]:
    review, decision = verdict.review, verdict.decision
    columns = {**verdict.revised, "claimed_by_id": None}  # after a vote, it is the others' turn
    if verdict.revised:
        columns["revision"] = review.revision + 1
    if "data" in verdict.revised:
        columns["search_text"] = search_text(review.title, verdict.revised["data"], review.facts)
    if verdict.closes:
        columns |= {"status": ReviewStatus.DECIDED, "outcome": decision.outcome}
        columns |= {"decided_by_id": decision.user_id, "closed_at": decision.created_at}
    return columns


def _told(vote: Decision) -> dict[str, Json]:
    at = vote.created_at.isoformat()
    return {"outcome": vote.outcome, "by": vote.user.username, "comment": vote.comment, "at": at}


def _answer(verdict: Verdict) -> dict[str, Json]:
    review, decision = verdict.review, verdict.decision
    votes = [_told(vote) for vote in verdict.votes]
    told = {**_told(decision), "edited": review.is_edited, "fields": decision.answers, "votes": votes}
    return {"decision": told, **({"data": review.data} if review.is_edited else {})}
