from pathlib import PurePath
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.accounts.serializers import PersonSerializer
from designer.common.api import ErrorSerializer, NewestFirst, validated
from designer.common.csvfile import csv_response
from designer.common.jsontext import Json
from designer.runs.models import Run, RunStatus
from designer.triggers import batches, results
from designer.triggers.models import Batch
from designer.triggers.progress import BatchStatus, batches_for_display, progress_of


class BatchCountsSerializer(serializers.Serializer[Any]):
    queued = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    succeeded = serializers.IntegerField()
    failed = serializers.IntegerField()
    cancelled = serializers.IntegerField()


class BatchSerializer(serializers.ModelSerializer[Batch]):
    workflow_name = serializers.CharField(source="workflow.name")
    version_number = serializers.IntegerField(source="version.number")
    started_by = PersonSerializer()
    status = serializers.SerializerMethodField()
    counts = serializers.SerializerMethodField()

    class Meta:
        model = Batch
        fields = [
            "id",
            "name",
            "workflow",
            "workflow_name",
            "version_number",
            "status",
            "total",
            "counts",
            "skipped",
            "concurrency",
            "error",
            "started_by",
            "created_at",
        ]
        read_only_fields = fields

    @extend_schema_field(serializers.ChoiceField(BatchStatus.choices))
    def get_status(self, batch: Batch) -> str:
        return str(self.context["progress"][batch.pk].status)

    @extend_schema_field(BatchCountsSerializer)
    def get_counts(self, batch: Batch) -> Json:
        return self.context["progress"][batch.pk].counts


class BatchRowSerializer(serializers.ModelSerializer[Run]):
    row = serializers.IntegerField(source="position", help_text="Its number in the file.")

    class Meta:
        model = Run
        fields = ["id", "row", "title", "status", "error"]
        read_only_fields = fields


class BatchesQuerySerializer(serializers.Serializer[Any]):
    workflow = serializers.UUIDField(required=False)


class RowsQuerySerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(RunStatus.choices, required=False)


def batch_json(batch_id: UUID) -> Json:
    batch = get_object_or_404(batches_for_display(), pk=batch_id)
    return BatchSerializer(batch, context={"progress": progress_of([batch])}).data


class _FewNewestFirst(NewestFirst):
    page_size = 10  # each one's runs are counted
    max_page_size = 50


class _InFileOrder(NewestFirst):
    ordering = "position"


@extend_schema(parameters=[BatchesQuerySerializer])
class BatchesView(ListAPIView[Batch]):
    """Batches, the newest first."""

    access = {"GET": Access.OBSERVE}
    serializer_class = BatchSerializer
    pagination_class = _FewNewestFirst

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        wanted = validated(BatchesQuerySerializer, request.query_params)
        page = self.paginate_queryset(batches_for_display().filter(**wanted)) or []
        return self.get_paginated_response(
            BatchSerializer(page, many=True, context={"progress": progress_of(page)}).data
        )


class BatchView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses=BatchSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A batch, with the count of its rows in each status."""
        return Response(batch_json(pk))


@extend_schema(parameters=[RowsQuerySerializer])
class RowsView(ListAPIView[Run]):
    """The rows that have become runs, in the file's order."""

    access = {"GET": Access.OBSERVE}
    serializer_class = BatchRowSerializer
    pagination_class = _InFileOrder

    def get_queryset(self) -> QuerySet[Run]:
        batch = get_object_or_404(Batch.objects.only("pk"), pk=self.kwargs["pk"])
        wanted = validated(RowsQuerySerializer, self.request.query_params)
        return batches.runs_of(batch.pk).filter(**wanted).only("position", "title", "status", "error")


class CancelView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=None, responses={200: BatchSerializer, 409: ErrorSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Start no more rows, and cancel the runs that have not ended."""
        batches.cancel(pk, caller(request))
        return Response(batch_json(pk))


class RetryView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=None, responses={200: BatchSerializer, 409: ErrorSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Continue the failed rows from the nodes that failed."""
        batches.retry_failed(pk, caller(request))
        return Response(batch_json(pk))


class ResultsView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, pk: UUID) -> HttpResponseBase:
        """Every row with its status, error and output, as CSV."""
        batch = get_object_or_404(Batch, pk=pk)
        return csv_response(f"{PurePath(batch.name).stem}-results.csv", results.table(batch))
