from typing import Any

from rest_framework import serializers

from designer.accounts.serializers import PersonSerializer
from designer.common.api import AnyValue, StrictSerializer
from designer.reviews.models import Decision, Review, ReviewStatus


class ChangeSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(allow_null=True)
    before = AnyValue(allow_null=True)
    after = AnyValue(allow_null=True)


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    user = PersonSerializer()
    changes = ChangeSerializer(many=True)

    class Meta:
        model = Decision
        fields = ["id", "review", "user", "outcome", "comment", "changes", "revision", "created_at"]
        read_only_fields = fields


class ReviewSummarySerializer(serializers.ModelSerializer[Review]):
    workflow_name = serializers.CharField(source="workflow.name")
    outcomes = serializers.ListField(child=serializers.CharField())
    decided_by = PersonSerializer(allow_null=True)
    is_test = serializers.SerializerMethodField()

    class Meta:
        model = Review
        fields = [
            "id",
            "run",
            "node",
            "workflow",
            "workflow_name",
            "title",
            "outcomes",
            "status",
            "revision",
            "outcome",
            "decided_by",
            "is_test",
            "created_at",
            "closed_at",
        ]
        read_only_fields = fields

    def get_is_test(self, review: Review) -> bool:
        return review.tester_id is not None


class ReviewSerializer(ReviewSummarySerializer):
    data = AnyValue(allow_null=True)  # type: ignore[assignment]
    editable = serializers.ListField(child=serializers.CharField(), allow_null=True, help_text="Null: every field.")
    decisions = DecisionSerializer(many=True)

    class Meta:
        model = Review
        fields = [*ReviewSummarySerializer.Meta.fields, "instructions", "data", "editable", "decisions"]
        read_only_fields = fields


class ReviewsQuerySerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField([*ReviewStatus.values, "closed"], required=False, help_text="closed: any but open")
    run = serializers.UUIDField(required=False)


class ReviewCountSerializer(serializers.Serializer[Any]):
    open = serializers.IntegerField()


class NewDecisionSerializer(StrictSerializer):
    outcome = serializers.CharField(max_length=64, trim_whitespace=False)
    data = AnyValue(required=False, allow_null=True, help_text="The edited fields.")  # type: ignore[assignment]
    comment = serializers.CharField(required=False, allow_blank=True, max_length=10_000)
    revision = serializers.IntegerField(required=False, help_text="Refuse if the data has changed since.")
