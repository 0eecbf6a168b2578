from typing import Any

from rest_framework import serializers

from designer.common.api import StrictSerializer
from designer.dashboard.tallies import RANGES
from designer.runs.models import RunStatus


class DashboardQuerySerializer(serializers.Serializer[Any]):
    range = serializers.ChoiceField(list(RANGES), default="24h")
    workflow = serializers.UUIDField(default=None)


class RunCountsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {status: serializers.IntegerField() for status in RunStatus.values}


class _Percentiles(serializers.Serializer[Any]):
    p50_seconds = serializers.FloatField(allow_null=True)
    p95_seconds = serializers.FloatField(allow_null=True)


class _RunFigures(_Percentiles):
    runs = RunCountsSerializer()
    success_rate = serializers.FloatField(allow_null=True, help_text="Of the runs that succeeded or failed.")


class WorkflowFiguresSerializer(_RunFigures):
    id = serializers.UUIDField()
    name = serializers.CharField()
    paused = serializers.BooleanField()
    concurrency = serializers.IntegerField(allow_null=True)


class StretchSerializer(serializers.Serializer[Any]):
    start = serializers.DateTimeField()
    runs = RunCountsSerializer()


class _OfWorkflow(serializers.Serializer[Any]):
    workflow = serializers.UUIDField()
    workflow_name = serializers.CharField()


class NodeFiguresSerializer(_OfWorkflow):
    node = serializers.CharField()
    name = serializers.CharField()
    visits = serializers.IntegerField()
    failures = serializers.IntegerField()
    mean_seconds = serializers.FloatField()


class TokenFiguresSerializer(_OfWorkflow):
    model = serializers.CharField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


class _ReviewFigures(_Percentiles):
    open = serializers.IntegerField()
    overdue = serializers.IntegerField()
    timed_out = serializers.IntegerField()
    decided = serializers.IntegerField()


class WorkflowReviewFiguresSerializer(_ReviewFigures):
    id = serializers.UUIDField()
    name = serializers.CharField()


class GroupReviewFiguresSerializer(_ReviewFigures):
    id = serializers.CharField(help_text="As the list of reviews takes it in `group`.")
    name = serializers.CharField()


class ReviewFiguresSerializer(_ReviewFigures):
    by_workflow = WorkflowReviewFiguresSerializer(many=True)
    by_group = GroupReviewFiguresSerializer(many=True)


class DashboardSerializer(_RunFigures):
    since = serializers.DateTimeField(help_text="Runs count if they started at or after this.")
    step_seconds = serializers.IntegerField()
    workflows_with_failures = serializers.IntegerField(help_text="How many workflows the failed `runs` are of.")
    unfinished = RunCountsSerializer(help_text="However long ago they started.")
    series = StretchSerializer(many=True)
    workflows = WorkflowFiguresSerializer(many=True)
    slowest_nodes = NodeFiguresSerializer(many=True)
    failing_nodes = NodeFiguresSerializer(many=True)
    tokens = TokenFiguresSerializer(many=True)
    reviews = ReviewFiguresSerializer()


class WorkerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    started_at = serializers.DateTimeField()
    silent_seconds = serializers.FloatField()
    is_alive = serializers.BooleanField()
    load = serializers.IntegerField()
    capacity = serializers.IntegerField()


class HealthSerializer(serializers.Serializer[Any]):
    warnings = serializers.ListField(child=serializers.CharField())
    workers = WorkerSerializer(many=True)
    queue_depth = serializers.IntegerField()
    queue_age_seconds = serializers.FloatField()
    held_back = serializers.IntegerField(help_text="Runs that wait for room under a concurrency limit.")
    sweep_lag_seconds = serializers.FloatField()
    failed_notices = serializers.IntegerField()
    redis_answers = serializers.BooleanField(allow_null=True, help_text="Null when Redis is not used.")


class WorkflowControlsSerializer(StrictSerializer):
    paused = serializers.BooleanField(required=False, help_text="Whether its triggers are held.")
    concurrency = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=10_000)


class RunSelectionSerializer(StrictSerializer):
    action = serializers.ChoiceField(["retry", "cancel"])
    workflow = serializers.UUIDField(required=False)
    status = serializers.ChoiceField(RunStatus.choices, required=False)
    failed_node = serializers.CharField(max_length=64, required=False)
    since = serializers.DateTimeField(required=False)
    until = serializers.DateTimeField(required=False)
    as_of = serializers.DateTimeField(required=False, help_text="From the last reply, to go on where it stopped.")


class BulkProgressSerializer(serializers.Serializer[Any]):
    done = serializers.IntegerField()
    remaining = serializers.IntegerField()
    as_of = serializers.DateTimeField()
