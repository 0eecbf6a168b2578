"""Notices wait here until a burst of them is over, and then become one message for each person and channel."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone

from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.statements import Prepared, insert_rows
from designer.notices import kinds
from designer.notices.digests import MAX_LINES, digest_of
from designer.notices.kinds import Item, Kind
from designer.notices.models import Channel, Message, Notice
from designer.runs import sweep
from designer.runs.models import HAS_WORK, Run

QUIET = timedelta(seconds=2)
QUIET_BETWEEN_TIMERS = timedelta(seconds=30)
LONGEST_HOLD = timedelta(minutes=1)
LONGEST_HOLD_FOR_SOURCE = timedelta(minutes=15)
_BURSTS_PER_ROUND = 20
_CHUNK = 2000


@Prepared
def _origin(root_id: UUID) -> QuerySet[Run]:
    return Run.objects.only("workflow", "source_id", "trigger").filter(id=root_id)


def post(kind: Kind, run: Run, subject_ids: Sequence[UUID]) -> None:
    """Call it inside the transaction that makes the change. A test tells nobody."""
    if run.is_test or not subject_ids:
        return
    root = run if run.root_id is None else _origin.one(run.root_id)
    source_id = root.source_id if root.trigger == "batch" else run.root_id
    shared = {"kind": kind.name, "workflow_id": root.workflow_id, "source_id": source_id}
    insert_rows([Notice(subject_id=id, **shared) for id in subject_ids])


def _is_at_work(source_id: UUID) -> bool:
    busy = Run.objects.filter(status__in=HAS_WORK)
    started = Run.objects.filter(source_id=source_id).values("pk")
    return busy.filter(Q(source_id=source_id) | Q(root_id=source_id) | Q(root_id__in=started)).exists()


def _is_over(kind: Kind, source_id: UUID | None, first: datetime, last: datetime) -> bool:
    now = timezone.now()
    if source_id is None:
        return now - last >= QUIET or now - first >= LONGEST_HOLD
    if now - first >= LONGEST_HOLD_FOR_SOURCE:
        return True
    return now - last >= (QUIET_BETWEEN_TIMERS if kind.is_timed else QUIET) and not _is_at_work(source_id)


def gather() -> float:
    """For the sweep."""
    bursts = Notice.objects.filter(kind__in=list(kinds.registry)).values_list("kind", "workflow", "source_id")
    written = 0
    for name, workflow_id, source_id, first, last in list(bursts.annotate(Min("created_at"), Max("created_at"))):
        if _is_over(kinds.registry[name], source_id, first, last):
            _write_messages(
                kinds.registry[name], Notice.objects.filter(kind=name, workflow=workflow_id, source_id=source_id)
            )
            if (written := written + 1) == _BURSTS_PER_ROUND:
                return 0.05
    return sweep.INTERVAL


def _write_messages(kind: Kind, burst: QuerySet[Notice]) -> None:
    """The reading is done first, so that a long burst does not keep other writers waiting."""
    notices = dict(burst.order_by("pk").values_list("pk", "subject_id"))
    workflow_name = burst.values_list("workflow__name", flat=True).first()
    if not notices or workflow_name is None:
        return
    messages = _messages(kind, workflow_name, list(dict.fromkeys(notices.values())))
    ids = list(notices)
    with write_transaction():
        # Whichever worker removes the oldest notice sends the burst.
        if Notice.objects.filter(pk=ids[0]).delete()[0]:
            for start in range(1, len(ids), _CHUNK):
                Notice.objects.filter(pk__in=ids[start : start + _CHUNK]).delete()
            Message.objects.bulk_create(messages)


def _messages(kind: Kind, workflow_name: str, subject_ids: list[UUID]) -> list[Message]:
    channels = [channel for channel in Channel.objects.defer("url") if kind.name in channel.kinds]
    if not (channels or settings.EMAIL_HOST):
        return []
    listed: dict[User | Channel, list[Item]] = defaultdict(list)
    counts: Counter[User | Channel] = Counter()
    for start in range(0, len(subject_ids), _CHUNK):
        # Counted by audience, so that the work is not items times people: deadlines and schedules wait for it.
        sizes: Counter[tuple[frozenset[User], frozenset[int]]] = Counter()
        for item in kind.items(subject_ids[start : start + _CHUNK]):
            audience = item.people, item.group_ids
            sizes[audience] += 1
            if sizes[audience] <= MAX_LINES:
                for to in _recipients(*audience, channels):
                    listed[to].append(item)
        for audience, size in sizes.items():
            counts.update(dict.fromkeys(_recipients(*audience, channels), size))
    return [digest_of(kind, workflow_name, items, counts[to]).message_to(to) for to, items in listed.items()]


def _recipients(people: frozenset[User], group_ids: frozenset[int], channels: list[Channel]) -> list[User | Channel]:
    by_mail = (user for user in people if settings.EMAIL_HOST and user.email and user.is_active)
    return [*by_mail, *(channel for channel in channels if channel.group_id is None or channel.group_id in group_ids)]
