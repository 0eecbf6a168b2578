from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils import timezone

from designer.accounts.models import User
from designer.common.fields import JSONTextField
from designer.runs.models import Run
from designer.triggers.lost_secrets import LosableField
from designer.workflows.models import Version, Workflow


class Pause(models.Model):
    """Holds all of a workflow's triggers, and leaves each one's own switch as it was."""

    workflow = models.OneToOneField(Workflow, models.CASCADE, primary_key=True, related_name="trigger_pause")
    paused_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    paused_at = models.DateTimeField(default=timezone.now)


class Kind(models.TextChoices):
    WEBHOOK = "webhook"
    SCHEDULE = "schedule"
    FORM = "form"


class Missed(models.TextChoices):
    RUN_ONCE = "run_once"
    SKIP = "skip"


class Trigger(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="triggers")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    name = models.CharField(max_length=200, blank=True)
    enabled = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_fired_at = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)  # why its last tick started no run, or its last callback failed

    # Webhooks and forms
    secret = LosableField(default="")  # the last part of its address
    secret_digest = models.CharField(max_length=64, null=True, unique=True)
    returns_output = models.BooleanField(default=False)
    runs_per_minute = models.PositiveIntegerField(default=600)
    minute_began_at = models.DateTimeField(default=timezone.now)
    runs_this_minute = models.PositiveIntegerField(default=0)

    # Webhooks
    wait_seconds = models.PositiveIntegerField(default=30)
    max_kilobytes = models.PositiveIntegerField(default=1000)
    idempotency_header = models.CharField(max_length=100, default="Idempotency-Key")
    signature_header = models.CharField(max_length=100, default="X-Signature-256")
    signing_secret = LosableField(default="")
    callback_url = LosableField(default="")

    # Forms
    description = models.TextField(blank=True)
    is_public = models.BooleanField(default=False)

    # Schedules
    cron = models.CharField(max_length=200, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    input = JSONTextField(default=dict)
    missed = models.CharField(max_length=10, choices=Missed.choices, default=Missed.RUN_ONCE)
    next_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["next_at"], name="schedules_by_next_time", condition=Q(next_at__isnull=False))]


class Callback(models.Model):
    """The end of a webhook's run, written in the same transaction and removed once it has been told."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    trigger_id = models.UUIDField()  # no foreign key: deleting a webhook must not make a run's commit fail
    run_id = models.UUIDField(unique=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    send_at = models.DateTimeField(default=timezone.now, db_index=True)  # during an attempt: when to give up on it


class CallbackState(models.Model):
    """One callback address, from its first POST or its node's first wait, whichever comes first."""

    id = models.UUIDField(primary_key=True)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    visit = models.PositiveIntegerField(null=True)
    wait_id = models.UUIDField(null=True)
    received_at = models.DateTimeField(null=True)
    early_body = JSONTextField(default=None)  # until its node waits


class Chore(models.TextChoices):
    CANCEL = "cancel"
    RETRY = "retry"


class Batch(models.Model):
    """One run for each row of a file. A run's `position` is its row's number in that file."""

    HAS_ROWS_TO_LAUNCH = Q(launched__lt=models.F("total"), cancelled_at__isnull=True)

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="batches")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    called_versions = JSONTextField(default=dict)
    name = models.CharField(max_length=200)
    idempotency_key = models.CharField(max_length=64, null=True)
    inputs = JSONTextField(default=list)  # the names in each row's input
    concurrency = models.PositiveSmallIntegerField()
    total = models.PositiveIntegerField()
    launched = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    skipped_rows = JSONTextField(default=list)  # [row, cells by input name, why]
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    cancelled_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)  # why its remaining rows could not become runs

    # What has been asked for and is done a few runs at a time.
    chore = models.CharField(max_length=10, choices=Chore.choices, null=True)
    retry_asked_at = models.DateTimeField(null=True)
    retried_up_to = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workflow", "idempotency_key"], name="one_batch_per_key")]
        indexes = [
            models.Index(fields=["chore"], name="batches_with_chores", condition=Q(chore__isnull=False)),
            models.Index(
                fields=["created_at"],
                name="batches_with_rows",
                condition=Q(launched__lt=models.F("total"), cancelled_at__isnull=True),
            ),
        ]


class PendingRows(models.Model):
    """Rows that are not runs yet. The transaction that creates their runs deletes this."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="pending")
    rows = JSONTextField()  # [row, input]
