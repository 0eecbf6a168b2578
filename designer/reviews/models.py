from datetime import datetime
from typing import Any

from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q
from django.utils import timezone

from designer.accounts.models import User
from designer.common.fields import JSONTextField
from designer.nodes.review_request import PRIORITIES
from designer.runs.models import Run
from designer.workflows.models import Workflow

ANYONE = ""  # the assignment of a review that any reviewer may decide

_AFTER_ALL_TIMES = 2**56  # in microseconds


class ReviewStatus(models.TextChoices):
    OPEN = "open"
    DECIDED = "decided"
    TIMED_OUT = "timed_out"
    RUN_CANCELLED = "cancelled"
    RUN_FAILED = "failed"
    WITHDRAWN = "withdrawn"  # the run went on without the answer


def _microseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 10**6)


class Review(models.Model):
    id = models.UUIDField(primary_key=True)  # its wait's id
    run = models.ForeignKey(Run, models.CASCADE, related_name="reviews")
    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="+", db_index=False)
    node = models.CharField(max_length=64)
    visit = models.PositiveIntegerField(default=0)
    tester = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)  # who alone sees it
    status = models.CharField(max_length=10, choices=ReviewStatus.choices, default=ReviewStatus.OPEN)
    revision = models.PositiveIntegerField(default=1)  # of `data` and `answers`
    is_edited = models.BooleanField(default=False)
    outcome = models.CharField(max_length=64, null=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    assignment = models.CharField(max_length=32, blank=True, default=ANYONE)  # see `Assignee`
    barred = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    claimed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    quorum = models.PositiveSmallIntegerField(default=1)
    allows_bulk = models.BooleanField(default=True)
    priority = models.CharField(max_length=10, default="normal")

    due_at = models.DateTimeField(null=True)
    remind_at = models.DateTimeField(null=True)
    remind_every = models.FloatField(null=True)
    escalate_at = models.DateTimeField(null=True)
    escalate_to = JSONTextField(default=list)  # group ids

    # A page's cursor is one column, so each order of the inbox is one number. `rank` sets them.
    due_rank = models.BigIntegerField(default=0)
    priority_rank = models.BigIntegerField(default=0)

    # The long columns come last: SQLite reads a row only as far as it must.
    title = models.CharField(max_length=300)
    outcomes = JSONTextField()  # of `Outcome`s
    editable = JSONTextField()  # field names, or null for all
    search_text = models.TextField(blank=True)
    fields = JSONTextField(default=list)  # of `DeclaredField`s
    answers = JSONTextField(default=dict)  # to `fields`
    instructions = models.TextField(blank=True)
    facts = JSONTextField(default=dict)
    data = JSONTextField()

    class Meta:
        # Each ends with what decides who sees a review, so that others' rows are passed over unread.
        indexes = [
            models.Index(
                fields=["status", "created_at", "assignment", "tester", "barred", "claimed_by", "quorum"],
                name="reviews_by_status",
            ),
            models.Index(fields=["status", "due_rank", "assignment", "tester"], name="reviews_by_due_time"),
            models.Index(fields=["status", "priority_rank", "assignment", "tester"], name="reviews_by_priority"),
            models.Index(fields=["created_at", "assignment", "tester"], name="reviews_by_time"),
            models.Index(
                fields=["closed_at", "assignment", "tester", "workflow"],
                name="reviews_by_closing",
                condition=Q(closed_at__isnull=False),
            ),
        ]

    def rank(self) -> None:
        """The soonest due or the most urgent comes first, and among equals the oldest."""
        age = _microseconds(self.created_at)
        self.due_rank = _microseconds(self.due_at) if self.due_at else _AFTER_ALL_TIMES + age
        self.priority_rank = age - PRIORITIES.index(self.priority) * _AFTER_ALL_TIMES

    def label_of(self, outcome: str | None) -> str:
        return next((each["label"] for each in self.outcomes if each["name"] == outcome), "") or outcome or ""


def protect_while_open(collector: Any, field: Any, assignees: Any, using: str) -> None:
    """A group can be deleted once no open review is assigned to it."""
    waiting = Review.objects.filter(status=ReviewStatus.OPEN, assignment__in=assignees.values("assignment"))
    (models.PROTECT if waiting.exists() else models.CASCADE)(collector, field, assignees, using)


class Assignee(models.Model):
    """One person or group of an assignment.

    Reviews given to the same people and groups share one assignment, named by a digest of them. So a person has few
    assignments however many reviews they have, and the inbox needs no join.
    """

    assignment = models.CharField(max_length=32)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    group = models.ForeignKey(Group, protect_while_open, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "user"], name="one_assignee_per_person"),
            models.UniqueConstraint(fields=["assignment", "group"], name="one_assignee_per_group"),
        ]


class Decision(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="decisions")
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    revision = models.PositiveIntegerField()  # of the data that this person saw
    outcome = models.CharField(max_length=64)
    counts = models.BooleanField(default=True)  # until someone edits the data, or this person chooses again
    in_bulk = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    comment = models.TextField(blank=True)
    answers = JSONTextField(default=dict)
    changes = JSONTextField()  # [{"field", "before", "after"}]; the field is null when the data is one value

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["user", "review"], condition=Q(counts=True), name="one_vote_per_person")
        ]


class Action(models.TextChoices):
    ASSIGNED = "assigned"
    SEEN = "seen"
    CLAIMED = "claimed"
    RELEASED = "released"
    REASSIGNED = "reassigned"
    COMMENTED = "commented"
    REMINDED = "reminded"
    ESCALATED = "escalated"
    STRANDED = "stranded"
    CLOSED = "closed"
    REOPENED = "reopened"


class Activity(models.Model):
    """Whatever happened to a review, other than a decision. One with no user was Stepwell's own doing."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="activities")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    action = models.CharField(max_length=12, choices=Action.choices)
    revision = models.PositiveIntegerField(null=True)  # that was seen
    created_at = models.DateTimeField(default=timezone.now)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["review", "user", "revision"], condition=Q(action="seen"), name="one_sighting_per_revision"
            )
        ]
