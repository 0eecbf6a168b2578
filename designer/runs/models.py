from uuid import uuid4

from django.db import models
from django.db.models import Q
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
ENDED = (RunStatus.SUCCEEDED, RunStatus.FAILED, RunStatus.CANCELLED)


class Run(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="runs", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    is_test = models.BooleanField(default=False)
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    status = models.CharField(max_length=10, choices=RunStatus.choices, default=RunStatus.QUEUED)
    error = models.TextField(null=True)
    failed_node = models.CharField(max_length=64, null=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    last_seq = models.PositiveIntegerField(default=0)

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
            models.Index(fields=["wake_at"], name="runs_with_work", condition=Q(wake_at__isnull=False)),
        ]
        constraints = [
            models.CheckConstraint(
                name="the_sweep_finds_all_work",
                condition=Q(status__in=["queued", "running"], wake_at__isnull=False)
                | Q(status__in=["waiting", "succeeded", "failed", "cancelled"], wake_at=None, lease_until=None),
            )
        ]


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
    """A payload that events and checkpoints refer to, stored once however often it is passed on."""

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

    class Meta:
        indexes = [
            models.Index(fields=["run", "state"], name="waits_by_run"),
            models.Index(fields=["state", "due_at"], name="waits_by_due_time", condition=Q(due_at__isnull=False)),
        ]
