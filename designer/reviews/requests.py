"""What the API accepts about reviews."""

from typing import Any

from rest_framework import serializers

from designer.common.api import AnyValue, StrictSerializer
from designer.nodes.review_request import PRIORITIES
from designer.nodes.review_settings import MAX_NAMES
from designer.reviews.changes import MAX_COMMENT_LENGTH
from designer.reviews.listing import ORDERS, VIEWS
from designer.reviews.models import ReviewStatus

MAX_BULK = 1000


def _comment() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT_LENGTH)


def _names() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=300), default=list, max_length=MAX_NAMES)


class ReviewsQuerySerializer(serializers.Serializer[Any]):
    view = serializers.ChoiceField(VIEWS, required=False, help_text="One of the inbox's tabs.")
    status = serializers.ChoiceField([*ReviewStatus.values, "closed"], required=False, help_text="closed: any but open")
    run = serializers.UUIDField(required=False)
    workflow = serializers.UUIDField(required=False)
    source = serializers.UUIDField(required=False, help_text="A batch or a trigger.")  # type: ignore[assignment]
    priority = serializers.ChoiceField(PRIORITIES, required=False)
    outcome = serializers.CharField(required=False, max_length=64)
    since = serializers.DateTimeField(required=False, help_text="Asked at or after.")
    until = serializers.DateTimeField(required=False, help_text="Asked before.")
    closed_since = serializers.DateTimeField(required=False)
    group = serializers.RegexField(
        r"^(\d{1,9}|anyone|people)$",
        required=False,
        help_text="A group's id; or assigned to anyone, or only to people.",
    )
    overdue = serializers.BooleanField(
        required=False, help_text="Open, and already chased by a reminder or escalation."
    )
    search = serializers.CharField(required=False, allow_blank=True, max_length=200)
    sort = serializers.ChoiceField(list(ORDERS), required=False)


class ReviewExportQuerySerializer(ReviewsQuerySerializer):
    rows = serializers.ChoiceField(["reviews", "history"], default="reviews")


class AssigneesQuerySerializer(serializers.Serializer[Any]):
    search = serializers.CharField(default="", allow_blank=True, max_length=200)


class _AnswerSerializer(StrictSerializer):
    outcome = serializers.CharField(max_length=64, trim_whitespace=False)
    comment = _comment()
    answers = serializers.DictField(child=AnyValue(allow_null=True), required=False, help_text="To the extra fields.")


class NewDecisionSerializer(_AnswerSerializer):
    data = AnyValue(required=False, allow_null=True, help_text="The edited fields.")  # type: ignore[assignment]
    revision = serializers.IntegerField(required=False, help_text="Refuse if the data has changed since.")


class SightingSerializer(StrictSerializer):
    revision = serializers.IntegerField(min_value=1)


class BulkItemSerializer(SightingSerializer):
    id = serializers.UUIDField()


class BulkDecisionSerializer(_AnswerSerializer):
    reviews = serializers.ListField(child=BulkItemSerializer(), allow_empty=False)

    def to_internal_value(self, data: Any) -> Any:
        # A list's own limit is checked only after every item has been.
        if isinstance(data, dict) and isinstance(data.get("reviews"), list) and len(data["reviews"]) > MAX_BULK:
            raise serializers.ValidationError({"reviews": [f"At most {MAX_BULK:,} can be decided in one request."]})
        return super().to_internal_value(data)

    def validate_reviews(self, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if len({item["id"] for item in items}) < len(items):
            raise serializers.ValidationError("A review is listed twice.")
        return items


class ClaimSerializer(StrictSerializer):
    take_over = serializers.BooleanField(default=False, help_text="Even if a colleague has claimed it.")


class ReassignmentSerializer(StrictSerializer):
    people = _names()
    groups = _names()
    comment = _comment()


class NewCommentSerializer(StrictSerializer):
    text = serializers.CharField(max_length=MAX_COMMENT_LENGTH)
