from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access
from designer.catalog.templates import templates
from designer.workflows.serializers import DocumentField


class TemplateSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    document = DocumentField()
    needs = serializers.ListField(child=serializers.CharField(), help_text='Such as "A model connection".')


class TemplatesView(APIView):
    access = {"GET": Access.DESIGN}

    @extend_schema(responses=TemplateSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Documents to start a new workflow from."""
        return Response(TemplateSerializer(templates(), many=True).data)
