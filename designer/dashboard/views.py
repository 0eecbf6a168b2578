from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access
from designer.dashboard.figures import figures
from designer.runs.models import RunStatus


class RunCountsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {status: serializers.IntegerField() for status in RunStatus.values}


class WorkflowFiguresSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    runs = RunCountsSerializer()


class DashboardSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(help_text="Ended runs are counted if they started this recently.")
    runs = RunCountsSerializer()
    open_reviews = serializers.IntegerField()
    workflows = WorkflowFiguresSerializer(many=True)


class DashboardView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses=DashboardSerializer)
    def get(self, request: Request) -> Response:
        """Runs by status and workflow, and open reviews."""
        return Response(DashboardSerializer(figures()).data)
