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
    version = serializers.UUIDField(
        required=False, help_text="Start only if this is still the id of the published version; otherwise 409."
    )


class RetrySerializer(StrictSerializer):
    newest = serializers.BooleanField(
        default=False,
        help_text="Go on in the published version or, for a test, the draft. 409, with `problems`, if it does not fit.",
    )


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
    since = serializers.DateTimeField(required=False, help_text="Started at or after this time.")
    until = serializers.DateTimeField(required=False, help_text="Started before this time.")
    trigger = serializers.CharField(
        required=False, max_length=20, help_text="`manual`, `api`, `parent`, or a kind of trigger such as `webhook`."
    )
    failed_node = serializers.CharField(required=False, max_length=64, help_text="The id of the node that failed.")
    test = serializers.BooleanField(required=False, allow_null=True, help_text="Only tests of drafts, or none of them.")
    search = serializers.CharField(
        required=False,
        max_length=255,
        help_text="Part of the title, the error or the workflow's name; or a whole run id or idempotency key.",
    )
    parent = serializers.UUIDField(required=False, help_text="Only this run's children.")  # type: ignore[assignment]
    cursor = serializers.CharField(required=False, max_length=200)
    limit = serializers.IntegerField(default=50, min_value=1, max_value=500)


class RunPageSerializer(serializers.Serializer[Any]):
    results = RunSummarySerializer(many=True)
    next = serializers.CharField(allow_null=True, help_text="Where to read on. Only null means that there are no more.")
    searched_to = serializers.DateTimeField(
        allow_null=True, help_text="The page is short because it looked back only this far; `next` looks further."
    )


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
