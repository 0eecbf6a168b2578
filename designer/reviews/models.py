from django.db import models
from django.utils import timezone

from designer.accounts.models import User
from designer.common.fields import JSONTextField
from designer.runs.models import Run
from designer.workflows.models import Workflow


class ReviewStatus(models.TextChoices):
    OPEN = "open"
    DECIDED = "decided"
    RUN_CANCELLED = "cancelled"
    RUN_FAILED = "failed"


class Review(models.Model):
    id = models.UUIDField(primary_key=True)  # its wait's id
    run = models.ForeignKey(Run, models.CASCADE, related_name="reviews")
    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="+")
    node = models.CharField(max_length=64)
    tester = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # who alone sees a test's review
    status = models.CharField(max_length=10, choices=ReviewStatus.choices, default=ReviewStatus.OPEN)
    revision = models.PositiveIntegerField(default=1)  # of `data`
    outcome = models.CharField(max_length=64, null=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    title = models.CharField(max_length=300)
    outcomes = JSONTextField()
    editable = JSONTextField()  # field names, or null for all
    instructions = models.TextField(blank=True)
    data = JSONTextField()

    class Meta:
        indexes = [models.Index(fields=["status", "created_at"], name="reviews_by_status")]


class Decision(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="decisions", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    revision = models.PositiveIntegerField()  # of the data that this person saw
    outcome = models.CharField(max_length=64)
    comment = models.TextField(blank=True)
    changes = JSONTextField()  # [{"field", "before", "after"}]; the field is null when the data is one value
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "user", "revision"], name="one_decision_per_person")]
