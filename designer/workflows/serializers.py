from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from designer.accounts.serializers import PersonSerializer
from designer.common.api import AnyValue, StrictSerializer
from designer.nodes.kind import NodeKind
from designer.workflows.dependencies import problems_of
from designer.workflows.document import Document
from designer.workflows.models import Version, Workflow


@extend_schema_field(Document)  # type: ignore[arg-type]
class DocumentField(AnyValue):
    pass


class ProblemSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()
    node = serializers.CharField(allow_null=True)
    edge = serializers.DictField(child=serializers.CharField(), allow_null=True, help_text="from, port and to")
    setting = serializers.CharField(allow_null=True, help_text="A dotted path into the node's config.")


class ProblemsSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()
    problems = ProblemSerializer(many=True)


class VersionSummarySerializer(serializers.ModelSerializer[Version]):
    number = serializers.IntegerField(allow_null=True, help_text="Null for a test of the draft.")

    class Meta:
        model = Version
        fields = ["id", "number", "revision", "created_at"]
        read_only_fields = fields


class VersionEntrySerializer(VersionSummarySerializer):
    created_by = PersonSerializer()

    class Meta:
        model = Version
        fields = [*VersionSummarySerializer.Meta.fields, "created_by"]
        read_only_fields = fields


class VersionSerializer(VersionEntrySerializer):
    document = DocumentField()

    class Meta:
        model = Version
        fields = [*VersionSummarySerializer.Meta.fields, "workflow", "created_by", "document"]
        read_only_fields = fields


class WorkflowSummarySerializer(serializers.ModelSerializer[Workflow]):
    published = VersionSummarySerializer(allow_null=True)
    updated_by = PersonSerializer()

    class Meta:
        model = Workflow
        fields = [
            "id",
            "name",
            "revision",
            "published",
            "has_changes",
            "updated_by",
            "updated_at",
            "created_at",
            "archived_at",
        ]
        read_only_fields = fields


class WorkflowSerializer(WorkflowSummarySerializer):
    document = DocumentField()
    problems = serializers.SerializerMethodField()

    class Meta:
        model = Workflow
        fields = [*WorkflowSummarySerializer.Meta.fields, "document", "problems"]
        read_only_fields = fields

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, workflow: Workflow) -> list[dict[str, Any]]:
        return [asdict(problem) for problem in problems_of(workflow.document)]


class NewWorkflowSerializer(StrictSerializer):
    document = DocumentField()


class DraftSerializer(NewWorkflowSerializer):
    revision = serializers.IntegerField(help_text="The revision that this edit started from.")


class PublishSerializer(StrictSerializer):
    revision = serializers.IntegerField(required=False, help_text="Refuse if the draft has been saved since.")


class WorkflowsQuerySerializer(serializers.Serializer[Any]):
    archived = serializers.BooleanField(default=False, help_text="List the archived workflows instead.")


class ArchivedSerializer(StrictSerializer):
    archived = serializers.BooleanField()


class RenamingSerializer(NewWorkflowSerializer):
    ids = serializers.DictField(child=serializers.CharField(), default=dict, help_text="New node ids, by the old.")
    ports = serializers.DictField(
        # A name may be blank while it is being changed, and expressions must follow it there and back.
        child=serializers.DictField(child=serializers.CharField(allow_blank=True, trim_whitespace=False)),
        default=dict,
        help_text="By node id, ports' new names by the old. Only expressions are changed for these.",
    )


class ComparisonQuerySerializer(serializers.Serializer[Any]):
    before = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=2**31 - 1,
        help_text="A version's number. Unless given, the published one.",
    )
    after = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31 - 1, help_text="A version's number. Unless given, the draft."
    )


class DifferenceSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(["added", "removed", "changed", "moved"])
    node = serializers.CharField(allow_null=True)
    edge = serializers.DictField(child=serializers.CharField(), allow_null=True, help_text="from, port and to")
    setting = serializers.CharField(allow_null=True, help_text="Of the workflow or the node, or config.NAME.")
    before = AnyValue(allow_null=True)
    after = AnyValue(allow_null=True)
    authors = PersonSerializer(many=True, help_text="Known only from the published version to the draft.")


class ComparisonSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="Of the draft.")
    saved_by = PersonSerializer()
    before = DocumentField(allow_null=True)
    after = DocumentField()
    changes = DifferenceSerializer(many=True)


class PortsSerializer(serializers.Serializer[Any]):
    fixed = serializers.ListField(child=serializers.CharField())
    setting = serializers.CharField(allow_null=True)
    key = serializers.CharField(allow_null=True)


class NodeKindSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    description = serializers.CharField()
    group = serializers.CharField()
    icon = serializers.CharField()
    inlet = serializers.ChoiceField(["each", "join", "none"])
    shape = serializers.ChoiceField(["node", "container", "note"])
    ports = PortsSerializer()
    can_fail = serializers.BooleanField(help_text="It also has a port named error.")
    summary = serializers.ListField(child=serializers.CharField())
    initial_config = serializers.DictField(source="initial")
    schema = serializers.SerializerMethodField(help_text="JSON Schema of the node's config.")

    def get_schema(self, kind: NodeKind[Any]) -> dict[str, Any]:
        schema: dict[str, Any] = kind.settings.model_json_schema()
        return schema
