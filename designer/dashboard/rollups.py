"""Fold facts and decided reviews into rollups, each exactly once, and read the two back as one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from time import time
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import BigIntegerField, Count, Func, Q, QuerySet
from django.utils import timezone

from designer.common.database import write_transaction
from designer.dashboard import tallies
from designer.dashboard.models import Fact, Folding, Rollup
from designer.dashboard.tallies import RANGES, Range, Tally
from designer.reviews.models import Review, ReviewStatus
from designer.runs.models import UNFINISHED, Run

ALL_TIME = 0

_CHUNK = 2000
_PAUSE = 2.0
_MAX_UNFOLDED_READ = 10_000
_BEGINNING = datetime.fromtimestamp(0, UTC)
# Reviews are found by their closing time, so they are folded only once no transaction can still commit an earlier one.
_SETTLING = timedelta(seconds=60)


class Entry(NamedTuple):
    workflow_id: str
    at: float
    tally: Tally


class _Epoch(Func):
    """Whole seconds since 1970. Django's own date functions call Python for every row on SQLite."""

    output_field = BigIntegerField()
    template = "FLOOR(EXTRACT(EPOCH FROM %(expressions)s))::bigint"

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        seconds = "CAST(STRFTIME('%%%%s', SUBSTR(%(expressions)s, 1, 19)) AS INTEGER)"
        return self.as_sql(compiler, connection, template=seconds)


def _closed_after(moment: datetime) -> QuerySet[Review]:
    return Review.objects.filter(closed_at__isnull=False, closed_at__gt=moment, tester=None).order_by("closed_at")


def _decisions(closed: QuerySet[Review]) -> Iterator[Entry]:
    # The status is compared here because in SQL it would lure SQLite to the wrong index.
    for workflow_id, assignment, status, opened, at in closed.values_list(
        "workflow", "assignment", "status", "created_at", "closed_at"
    ):
        assert at is not None
        if status == ReviewStatus.TIMED_OUT:
            yield Entry(str(workflow_id), at.timestamp(), {tallies.TIMED_OUT: {assignment: 1}})
        elif status == ReviewStatus.DECIDED:
            taken = {tallies.bin_of((at - opened).total_seconds()): 1.0}
            yield Entry(str(workflow_id), at.timestamp(), {tallies.DECISION_TIMES + assignment: taken})


def _reviews_folded_until() -> datetime:
    return Folding.objects.values_list("reviews_until", flat=True).first() or _BEGINNING


def fold() -> float:
    """For the sweep."""
    settled = timezone.now() - _SETTLING
    if not Fact.objects.exists() and not _closed_after(_reviews_folded_until()).filter(closed_at__lte=settled).exists():
        return _PAUSE
    with write_transaction():
        if not Folding.objects.exists():
            Folding.objects.bulk_create([Folding(reviews_until=_BEGINNING)], ignore_conflicts=True)
        folding = Folding.objects.select_for_update(skip_locked=True).first()
        if folding is None:
            return _PAUSE
        facts = dict(Fact.objects.order_by("pk").values_list("pk", "entry")[:_CHUNK])
        closed = _closed_after(folding.reviews_until).filter(closed_at__lte=settled)
        until = closed.values_list("closed_at", flat=True)[_CHUNK:].first() or settled
        store([*(Entry(*entry) for entry in facts.values()), *_decisions(closed.filter(closed_at__lte=until))])
        # By id, not by range: on PostgreSQL a fact with a lower id may not have committed yet.
        Fact.objects.filter(pk__in=facts).delete()
        Folding.objects.update(reviews_until=max(until, folding.reviews_until))
    return 0.02 if len(facts) == _CHUNK or until < settled else _PAUSE


def store(entries: Iterable[Entry]) -> None:
    """Add to the rollups of every range, and drop those that have passed out of theirs."""
    finest = min(RANGES.values())
    merged: dict[tuple[str, int], Tally] = defaultdict(dict)
    for workflow_id, at, tally in entries:
        tallies.add(merged[workflow_id, finest.start_of(at)], tally)
    oldest = {span: span.starts(time())[0] for span in RANGES.values()}
    sums: dict[tuple[int, int, UUID], Tally] = defaultdict(dict)
    for (workflow_id, at), tally in merged.items():
        stretches = [(span.seconds, span.start_of(at)) for span in oldest if at >= oldest[span]]
        for seconds, start in [(ALL_TIME, 0), *stretches]:
            tallies.add(sums[seconds, start, UUID(workflow_id)], tally)
    stored = Rollup.objects.filter(
        seconds__in={key[0] for key in sums},
        start__in={key[1] for key in sums},
        workflow_id__in={key[2] for key in sums},
    )
    for rollup in stored:
        if (key := (rollup.seconds, rollup.start, rollup.workflow_id)) in sums:
            tallies.add(sums[key], rollup.tally)
    Rollup.objects.bulk_create(
        (Rollup(seconds=seconds, start=start, workflow_id=id, tally=sum) for (seconds, start, id), sum in sums.items()),
        update_conflicts=True,
        unique_fields=["seconds", "start", "workflow_id"],
        update_fields=["tally"],
    )
    passed = (Q(seconds=span.seconds, start__lt=start) for span, start in oldest.items())
    Rollup.objects.filter(Q(*passed, _connector=Q.OR)).delete()


def unfinished_runs(seconds: int) -> Iterator[Entry]:
    """These have told no fact yet, so they are counted where they are, in stretches of `seconds`."""
    runs = Run.objects.filter(status__in=UNFINISHED, is_test=False, scope=None)
    groups = runs.values_list("workflow", "status", "depth", _Epoch("created_at") / seconds).annotate(Count("status"))
    for workflow_id, status, depth, stretch, count in groups:
        metric = tallies.CALLED + tallies.RUNS if depth else tallies.RUNS
        yield Entry(str(workflow_id), stretch * seconds, {metric: {status: count}})


def read(span: Range | None, now: float) -> Iterator[Entry]:
    """Everything in a range, or ever, folded or not. Call it in a `read_snapshot`."""
    since = span.starts(now)[0] if span else 0
    rollups = Rollup.objects.filter(seconds=span.seconds if span else ALL_TIME, start__gte=since)
    for workflow_id, start, tally in rollups.values_list("workflow_id", "start", "tally"):
        yield Entry(str(workflow_id), start, tally)
    facts = (
        Entry(*entry) for entry in Fact.objects.order_by("pk").values_list("entry", flat=True)[:_MAX_UNFOLDED_READ]
    )
    decisions = _decisions(_closed_after(_reviews_folded_until())[:_MAX_UNFOLDED_READ])
    yield from (entry for entry in (*facts, *decisions) if entry.at >= since)
