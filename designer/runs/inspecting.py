"""The routes that the run view reads besides events."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access
from designer.common.api import NewestFirst, validated
from designer.runs import family, upgrading
from designer.runs.models import Run, RunStatus, WaitState
from designer.runs.queries import runs_for_display
from designer.runs.serializers import MAX_SEQ, RunSummarySerializer


class AncestorSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    node = serializers.CharField(help_text="Its node that started the next run down.")
    visit = serializers.IntegerField()


class OpenWaitSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    due_at = serializers.DateTimeField(allow_null=True, help_text="When the server next acts on it unasked.")


class RunOutlineSerializer(RunSummarySerializer):
    ancestors = serializers.SerializerMethodField(help_text="The runs that it is part of, from the outermost in.")
    open_waits = serializers.SerializerMethodField()
    has_newer_version = serializers.SerializerMethodField(help_text="It has failed, and its workflows have changed.")

    class Meta:
        model = Run
        fields = [*RunSummarySerializer.Meta.fields, "last_seq", "ancestors", "open_waits", "has_newer_version"]
        read_only_fields = fields

    @extend_schema_field(AncestorSerializer(many=True))
    def get_ancestors(self, run: Run) -> list[dict[str, Any]]:
        return family.ancestors(run)

    @extend_schema_field(OpenWaitSerializer(many=True))
    def get_open_waits(self, run: Run) -> list[Any]:
        return list(run.waits.filter(state=WaitState.OPEN).values("id", "due_at"))

    def get_has_newer_version(self, run: Run) -> bool:
        return run.status == RunStatus.FAILED and run.parent_id is None and upgrading.has_newer_version(run)


class OutlineView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses=RunOutlineSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A run without its outputs, and the runs that it is part of."""
        return Response(RunOutlineSerializer(get_object_or_404(runs_for_display(), pk=pk)).data)


class ChildrenQuerySerializer(serializers.Serializer[Any]):
    visit = serializers.IntegerField(min_value=0, max_value=MAX_SEQ, help_text="From the node's events.")
    status = serializers.ChoiceField(RunStatus.choices, required=False)
    cursor = serializers.CharField(required=False)


class ChildRunsSerializer(serializers.Serializer[Any]):
    results = RunSummarySerializer(many=True)
    next = serializers.CharField(allow_null=True)
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Of all of them, by status.")


class _OldestFirst(NewestFirst):
    ordering = ("created_at", "position")


class ChildrenView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(
        operation_id="runs_children_list", parameters=[ChildrenQuerySerializer], responses=ChildRunsSerializer
    )
    def get(self, request: Request, pk: UUID) -> Response:
        """The child runs that one visit to a node started, in order."""
        given, paging = validated(ChildrenQuerySerializer, request.query_params), _OldestFirst()
        runs, counts = family.children(get_object_or_404(Run.objects.only("pk"), pk=pk).pk, given["visit"])
        page = paging.paginate_queryset(runs.filter(status=given["status"]) if "status" in given else runs, request)
        return Response(ChildRunsSerializer({"results": page, "next": paging.get_next_link(), "counts": counts}).data)
