from uuid import uuid4

from django.db import models
from django.utils import timezone

from designer.accounts.models import User
from designer.common.fields import JSONTextField


class Workflow(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    name = models.CharField(max_length=200)
    document = JSONTextField()  # the draft
    revision = models.PositiveIntegerField(default=1)
    published = models.ForeignKey("Version", models.SET_NULL, null=True, related_name="+")
    has_changes = models.BooleanField(default=True, help_text="Whether the draft differs from the published version.")
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    updated_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now, db_index=True)
    archived_at = models.DateTimeField(null=True)  # while set, it starts no runs and takes no edits


class Version(models.Model):
    """A draft as it was at one revision. It never changes. One made for a test has no number."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(null=True)
    revision = models.PositiveIntegerField()
    document = JSONTextField()
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workflow", "number"], name="one_version_per_number")]


class Contribution(models.Model):
    """That someone changed one part of the draft since it was last published."""

    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="contributions", db_index=False)
    subject = models.CharField(max_length=700)  # as `changes.Change.subject` writes it
    user = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workflow", "subject", "user"], name="one_contribution_each")]
