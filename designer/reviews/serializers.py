"""What the API says about reviews."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from designer.accounts.models import User
from designer.accounts.serializers import GroupNameSerializer, PersonSerializer
from designer.common.api import AnyValue
from designer.expressions.markdown import with_literals
from designer.nodes.review_request import PRIORITIES
from designer.reviews import history, instructions
from designer.reviews.assignments import Assignment, manages
from designer.reviews.handling import why_not_reassignable
from designer.reviews.models import ANYONE, Action, Decision, Review
from designer.reviews.standing import why_closed, why_not_decidable, why_not_theirs

Plain = serializers.Serializer[Any]


class ChangeSerializer(Plain):
    field = serializers.CharField(allow_null=True)
    before = AnyValue(allow_null=True)
    after = AnyValue(allow_null=True)


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    user = PersonSerializer()
    changes = ChangeSerializer(many=True)
    answers = serializers.DictField(help_text="To the review's extra fields.")

    class Meta:
        model = Decision
        fields = [
            *("id", "review", "user", "outcome", "comment", "changes", "answers"),
            *("revision", "counts", "in_bulk", "created_at"),
        ]
        read_only_fields = fields


class ReviewChoiceSerializer(Plain):
    name = serializers.CharField()
    label = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    needs_comment = serializers.BooleanField()
    needs_fields = serializers.BooleanField()
    veto = serializers.BooleanField()


class ReviewSummarySerializer(serializers.ModelSerializer[Review]):
    workflow_name = serializers.CharField()
    outcomes = serializers.SerializerMethodField()
    outcome_label = serializers.SerializerMethodField()
    priority = serializers.ChoiceField(PRIORITIES)
    decided_by = PersonSerializer(allow_null=True)
    claimed_by = PersonSerializer(allow_null=True)
    is_test = serializers.SerializerMethodField()
    is_waiting = serializers.BooleanField(help_text="You are expected to act on it now.")

    class Meta:
        model = Review
        fields = [
            *("id", "run", "node", "workflow", "workflow_name", "title", "outcomes", "priority", "quorum"),
            *("status", "revision", "outcome", "outcome_label", "decided_by", "claimed_by", "is_test", "is_waiting"),
            *("created_at", "due_at", "closed_at"),
        ]
        read_only_fields = fields

    def get_outcomes(self, review: Review) -> list[str]:
        return [outcome["name"] for outcome in review.outcomes]

    def get_outcome_label(self, review: Review) -> str:
        return review.label_of(review.outcome)

    def get_is_test(self, review: Review) -> bool:
        return review.tester_id is not None


class AskedFieldSerializer(Plain):
    name = serializers.CharField()
    type = serializers.CharField()
    required = serializers.BooleanField()  # type: ignore[assignment]
    label = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    help = serializers.CharField(allow_blank=True)
    choices = serializers.ListField(child=serializers.CharField())


class ReviewRowSerializer(ReviewSummarySerializer):
    choices = ReviewChoiceSerializer(many=True, source="outcomes")
    asks = AskedFieldSerializer(many=True, source="fields")
    data = AnyValue(allow_null=True, source="shown.data", default=None)  # type: ignore[assignment]
    facts = serializers.DictField(source="shown.facts", default=dict)
    answers = serializers.DictField(source="shown_answers")
    is_too_large = serializers.BooleanField(help_text="Its data is left out.")

    class Meta:
        model = Review
        fields = [
            *ReviewSummarySerializer.Meta.fields,
            *("choices", "asks", "allows_bulk", "data", "facts", "answers", "is_too_large"),
        ]
        read_only_fields = fields


class TextPieceSerializer(Plain):
    change = serializers.ChoiceField(["same", "removed", "added"])
    text = serializers.CharField()


class DataDifferenceSerializer(Plain):
    path = serializers.ListField(child=AnyValue(), help_text="Keys and list positions.")
    change = serializers.ChoiceField(["added", "removed", "changed"])
    before = AnyValue(allow_null=True)
    after = AnyValue(allow_null=True)
    pieces = TextPieceSerializer(many=True)


class HistoryEntrySerializer(Plain):
    at = serializers.DateTimeField()
    user = PersonSerializer(allow_null=True)
    action = serializers.ChoiceField([*Action.values, history.DECIDED])
    text = serializers.CharField(allow_blank=True)
    revision = serializers.IntegerField(allow_null=True, help_text="Of the data that this person saw.")
    decision = serializers.IntegerField(source="decision.pk", allow_null=True)
    differences = DataDifferenceSerializer(many=True)


class RoundSerializer(Plain):
    number = serializers.IntegerField()
    id = serializers.UUIDField(source="review.pk")
    outcome_label = serializers.SerializerMethodField()
    decided_by = PersonSerializer(source="review.decided_by", allow_null=True)
    closed_at = serializers.DateTimeField(source="review.closed_at")
    comments = HistoryEntrySerializer(many=True)

    def get_outcome_label(self, round: history.Round) -> str:
        return round.review.label_of(round.review.outcome)


class RoundsSerializer(Plain):
    number = serializers.IntegerField()
    earlier = RoundSerializer(many=True)
    differences = DataDifferenceSerializer(many=True)


class AssigneesSerializer(Plain):
    people = PersonSerializer(many=True)
    groups = GroupNameSerializer(many=True)


class ReviewRightsSerializer(Plain):
    decide = serializers.BooleanField()
    claim = serializers.BooleanField()
    release = serializers.BooleanField()
    reassign = serializers.BooleanField()
    why_not = serializers.CharField(allow_blank=True, help_text="Why you cannot decide.")


class ReviewSerializer(ReviewSummarySerializer):
    choices = ReviewChoiceSerializer(many=True, source="outcomes")
    instructions = serializers.SerializerMethodField()
    instructions_html = serializers.SerializerMethodField()
    data = AnyValue(allow_null=True)  # type: ignore[assignment]
    facts = serializers.DictField()
    editable = serializers.ListField(child=serializers.CharField(), allow_null=True, help_text="Null: every field.")
    asks = AskedFieldSerializer(many=True, source="fields")
    answers = serializers.DictField()
    assignees = serializers.SerializerMethodField()
    may = serializers.SerializerMethodField()
    decisions = DecisionSerializer(many=True)
    history = serializers.SerializerMethodField()
    rounds = serializers.SerializerMethodField()

    class Meta:
        model = Review
        fields = [
            *ReviewSummarySerializer.Meta.fields,
            *("choices", "instructions", "instructions_html", "data", "facts", "editable", "asks", "answers"),
            *("allows_bulk", "assignees", "may", "decisions", "history", "rounds"),
        ]
        read_only_fields = fields

    @property
    def _user(self) -> User:
        user: User = self.context["user"]
        return user

    def to_representation(self, review: Review) -> dict[str, Any]:
        standing = {"data": history.standing_data(review), "answers": history.standing_answers(review)}
        return super().to_representation(review) | standing

    def get_instructions(self, review: Review) -> str:
        return with_literals(review.instructions)

    def get_instructions_html(self, review: Review) -> str:
        return instructions.as_html(review.instructions)

    @extend_schema_field(AssigneesSerializer(allow_null=True, help_text="Null: any reviewer."))
    def get_assignees(self, review: Review) -> Any:
        if review.assignment == ANYONE:
            return None
        assignment = Assignment.load(review.assignment)
        people, groups = sorted(assignment.people, key=User.get_full_name), sorted(assignment.groups, key=str)
        return AssigneesSerializer({"people": people, "groups": groups}).data

    @extend_schema_field(ReviewRightsSerializer)
    def get_may(self, review: Review) -> dict[str, Any]:
        user, obstacle = self._user, why_not_decidable(review, self._user)
        return {
            "decide": obstacle is None,
            "claim": review.claimed_by != user and not (why_closed(review) or why_not_theirs(review, user)),
            "release": review.claimed_by is not None and (review.claimed_by == user or manages(user, review)),
            "reassign": why_not_reassignable(review, user) is None,
            "why_not": str(obstacle or ""),
        }

    @extend_schema_field(HistoryEntrySerializer(many=True))
    def get_history(self, review: Review) -> Any:
        return HistoryEntrySerializer(history.entries(review), many=True).data

    @extend_schema_field(RoundsSerializer(allow_null=True, help_text="Null on the first round."))
    def get_rounds(self, review: Review) -> Any:
        rounds = history.rounds(review, self._user)
        return rounds and RoundsSerializer(rounds).data


class ReviewRevisionSerializer(Plain):
    revision = serializers.IntegerField()
    data = AnyValue(allow_null=True)  # type: ignore[assignment]


class ReviewCountSerializer(Plain):
    open = serializers.IntegerField(help_text="Waiting for you to act.")
    mine = serializers.IntegerField()
    groups = serializers.IntegerField()


class ReviewedWorkflowSerializer(Plain):
    id = serializers.UUIDField()
    name = serializers.CharField()


class BulkResultSerializer(Plain):
    id = serializers.UUIDField()
    status = serializers.IntegerField(help_text="What a single decision would have been answered with.")
    detail = serializers.CharField(allow_blank=True)


class BulkResultsSerializer(Plain):
    results = BulkResultSerializer(many=True)
