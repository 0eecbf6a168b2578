from uuid import UUID, uuid4

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from designer.accounts.models import User
from designer.common.fields import JSONTextField
from designer.workflows.models import Version, Workflow


class RunStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


HAS_WORK = (RunStatus.QUEUED, RunStatus.RUNNING)
UNFINISHED = (*HAS_WORK, RunStatus.WAITING)
# Queued until its window has room. The last three terms let SQLite use the partial index.
PARKED = Q(status="queued", window__isnull=False, wake_at__isnull=True, finished_at__isnull=True)
ENDED = (RunStatus.SUCCEEDED, RunStatus.FAILED, RunStatus.CANCELLED)


class Run(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="runs", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    is_test = models.BooleanField(default=False)
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    status = models.CharField(max_length=10, choices=RunStatus.choices, default=RunStatus.QUEUED)
    title = models.CharField(max_length=200, blank=True)
    trigger = models.CharField(max_length=20, default="manual")  # or api, parent, or a kind of trigger
    source_id = models.UUIDField(null=True)  # the trigger or batch that started it
    idempotency_key = models.CharField(max_length=255, null=True)
    error = models.TextField(null=True)
    failed_node = models.CharField(max_length=64, null=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    last_seq = models.PositiveIntegerField(default=0)

    retries = models.PositiveIntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)

    parent = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    root_id = models.UUIDField(null=True)  # of a child: the run at the top of its family
    group = models.ForeignKey(
        "ChildGroup", models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    depth = models.PositiveSmallIntegerField(default=0)
    scope = models.CharField(max_length=64, null=True)  # of an item: the container whose body it runs
    position = models.PositiveIntegerField(default=0)  # in its For each or batch
    window = models.CharField(max_length=64, null=True)
    called_versions = JSONTextField(default=dict)  # workflow id -> version id, as published when the family began

    fence = models.PositiveIntegerField(default=0)  # rises with each lease, and when a cancel ends one
    lease_until = models.DateTimeField(null=True)
    wake_at = models.DateTimeField(null=True)  # when the sweep should send a task, unless one came first
    resends = models.PositiveIntegerField(default=0)
    strikes = models.PositiveIntegerField(default=0)  # leases that expired since a node last finished
    calls_in_flight = JSONTextField(default=dict)  # node id -> visit

    input_ref = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["created_at"], name="runs_by_time"),
            models.Index(fields=["workflow", "created_at"], name="runs_by_workflow"),
            models.Index(fields=["status", "created_at"], name="runs_by_status"),
            models.Index(fields=["source_id", "position"], name="runs_by_source", condition=Q(source_id__isnull=False)),
            models.Index(fields=["root_id"], name="runs_by_family", condition=Q(root_id__isnull=False)),
            models.Index(fields=["parent", "created_at"], name="runs_by_parent", condition=Q(parent__isnull=False)),
            models.Index(fields=["group", "status"], name="runs_by_group", condition=Q(group__isnull=False)),
            models.Index(
                fields=["status", "window", "position", "created_at"],
                name="runs_parked",
                condition=Q(window__isnull=False, wake_at__isnull=True, finished_at__isnull=True),
            ),
            models.Index(fields=["wake_at"], name="runs_with_work", condition=Q(wake_at__isnull=False)),
        ]
        constraints = [
            models.CheckConstraint(
                name="the_sweep_finds_all_work",
                condition=Q(status__in=["queued", "running"], wake_at__isnull=False)
                | Q(status="queued", window__isnull=False, lease_until=None)
                | Q(status__in=["waiting", "succeeded", "failed", "cancelled"], wake_at=None, lease_until=None),
            ),
            models.UniqueConstraint(
                fields=["workflow", "idempotency_key"],
                name="one_run_per_key",
                condition=Q(idempotency_key__isnull=False),
            ),
        ]

    @property
    def family_id(self) -> UUID:
        return self.root_id or self.id


class Window(models.Model):
    key = models.CharField(max_length=64, primary_key=True)
    size = models.PositiveIntegerField()


class EventPage(models.Model):
    """The events of one commit, one JSON object a line."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    first_seq = models.PositiveIntegerField()
    last_seq = models.PositiveIntegerField()
    output_refs = models.TextField(blank=True)  # of its `output` events, one a line
    lines = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "last_seq"], name="one_page_per_seq")]


class Checkpoint(models.Model):
    """A run's first row is a snapshot of its ledger; each later one holds changes."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    entries = models.TextField()


class LargeValue(models.Model):
    """A payload that events and checkpoints refer to, stored once for a run and all its children."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    ref = models.CharField(max_length=80)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "ref"], name="one_value_per_ref")]


class WaitState(models.TextChoices):
    OPEN = "open"
    ANSWERED = "answered"
    CONSUMED = "consumed"  # the answer is in a checkpoint
    CLOSED = "closed"  # the run ended first


class Wait(models.Model):
    id = models.UUIDField(primary_key=True)  # the engine's request id
    run = models.ForeignKey(Run, models.CASCADE, related_name="waits", db_index=False)
    node = models.CharField(max_length=64)
    kind = models.CharField(max_length=30)
    state = models.CharField(max_length=10, choices=WaitState.choices, default=WaitState.OPEN)
    due_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True)
    answer = models.TextField(blank=True)  # JSON, until it is consumed
    retries = models.PositiveIntegerField(default=0)  # the run's count when it was answered

    class Meta:
        indexes = [
            models.Index(fields=["run", "state"], name="waits_by_run"),
            models.Index(fields=["state", "due_at"], name="waits_by_due_time", condition=Q(due_at__isnull=False)),
        ]


class ChildGroup(models.Model):
    """The child runs of one visit to a node."""

    HAS_MORE_TO_CREATE = Q(is_active=True, created__lt=F("total"))

    parent = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    node = models.CharField(max_length=64)
    visit = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    wait = models.OneToOneField(Wait, models.CASCADE)  # the latest attempt's
    is_active = models.BooleanField(default=True)  # its wait is open
    called_workflow = models.UUIDField(null=True)
    total = models.PositiveIntegerField()
    created = models.PositiveIntegerField(default=0)
    concurrency = models.PositiveIntegerField()
    stop_on_failure = models.BooleanField()
    inputs_ref = models.TextField()
    context = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["parent", "visit", "digest"], name="one_group_per_request")]
        indexes = [
            models.Index(fields=["id"], name="groups_with_more", condition=Q(is_active=True, created__lt=F("total")))
        ]
