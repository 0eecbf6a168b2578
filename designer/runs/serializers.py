from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from designer.accounts.serializers import PersonSerializer
from designer.common.api import AnyValue, StrictSerializer
from designer.runs import events
from designer.runs.models import Run, RunStatus

MAX_WAIT_SECONDS = 300
MAX_SEQ = 2**31 - 1


class RunSummarySerializer(serializers.ModelSerializer[Run]):
    workflow_name = serializers.CharField(source="workflow.name")
    version_number = serializers.IntegerField(source="version.number", allow_null=True)
    started_by = PersonSerializer(allow_null=True)

    class Meta:
        model = Run
        fields = [
            "id",
            "title",
            "status",
            "error",
            "failed_node",
            "workflow",
            "workflow_name",
            "version",
            "version_number",
            "is_test",
            "trigger",
            "parent",
            "scope",
            "position",
            "input_tokens",
            "output_tokens",
            "started_by",
            "created_at",
            "finished_at",
        ]
        read_only_fields = fields


class RunSerializer(RunSummarySerializer):
    outputs = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = [*RunSummarySerializer.Meta.fields, "outputs", "last_seq"]
        read_only_fields = fields

    @extend_schema_field(serializers.ListField(child=AnyValue()))
    def get_outputs(self, run: Run) -> list[Any]:
        return events.outputs(run) if run.last_seq else []


class NewRunSerializer(StrictSerializer):
    input = AnyValue(allow_null=True, default=dict)
    test = serializers.BooleanField(default=False, help_text="Run the draft. Only you see its reviews.")


class WaitQuerySerializer(serializers.Serializer[Any]):
    wait = serializers.FloatField(
        default=0,
        min_value=0,
        max_value=MAX_WAIT_SECONDS,
        help_text="Seconds to hold the reply until the run ends or waits.",
    )


class RunsQuerySerializer(serializers.Serializer[Any]):
    workflow = serializers.UUIDField(required=False)
    status = serializers.ChoiceField(RunStatus.choices, required=False)
    parent = serializers.UUIDField(default=None, help_text="List this run's children instead of top-level runs.")  # type: ignore[assignment]


class EventsQuerySerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(default=0, min_value=0, max_value=MAX_SEQ - 10_000)


class EventSerializer(serializers.Serializer[Any]):
    seq = serializers.IntegerField(help_text="Counts from 1 in each run, without gaps.")
    type = serializers.CharField()
    node = serializers.CharField(allow_null=True)
    data = AnyValue(allow_null=True)  # type: ignore[assignment]
    at = serializers.FloatField(help_text="Seconds since 1970.")
    visit = serializers.IntegerField(required=False, help_text="The same in all events of one visit to a node.")
    superstep = serializers.IntegerField(required=False)
    port = serializers.CharField(required=False)
    details = serializers.DictField(required=False)
    omitted_bytes = serializers.IntegerField(
        required=False, help_text="The data is large: fetch this event by its seq."
    )


class EventsSerializer(serializers.Serializer[Any]):
    results = EventSerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Where to read on, if there are more.")
