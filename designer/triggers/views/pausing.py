from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common.api import StrictSerializer, validated
from designer.triggers import pausing
from designer.workflows.models import Workflow


class TriggerPauseSerializer(StrictSerializer):
    paused = serializers.BooleanField()


class PauseView(APIView):
    access = {"GET": Access.OBSERVE, "PUT": Access.DESIGN}

    @extend_schema(responses=TriggerPauseSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """Whether the workflow's triggers are paused."""
        return Response({"paused": pausing.is_paused(get_object_or_404(Workflow.objects.only("pk"), pk=pk).pk)})

    @extend_schema(request=TriggerPauseSerializer, responses=TriggerPauseSerializer)
    def put(self, request: Request, pk: UUID) -> Response:
        """Pause or resume all of the workflow's triggers."""
        given = validated(TriggerPauseSerializer, request.data)
        pausing.set_paused(pk, given["paused"], caller(request))
        return Response(given)
