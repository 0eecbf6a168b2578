from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common.api import ErrorSerializer, NewestFirst, validated
from designer.common.jsontext import storable_text
from designer.nodes.registry import node_kinds
from designer.workflows import drafts, serializers
from designer.workflows.models import Version, Workflow


def _workflows() -> QuerySet[Workflow]:
    return Workflow.objects.select_related("published", "updated_by").defer("published__document")


class LastEditedFirst(NewestFirst):
    ordering = "-updated_at"


@extend_schema(methods=["GET"], parameters=[OpenApiParameter("search", description="Part of the name.")])
class WorkflowsView(ListAPIView[Workflow]):
    """Workflows, the last edited first."""

    access = {"GET": Access.OBSERVE, "POST": Access.DESIGN}
    serializer_class = serializers.WorkflowSummarySerializer
    pagination_class = LastEditedFirst

    def get_queryset(self) -> QuerySet[Workflow]:
        search = storable_text(self.request.query_params.get("search", ""), 200)
        return _workflows().defer("document").filter(name__icontains=search)

    @extend_schema(
        request=serializers.NewWorkflowSerializer, responses={201: serializers.WorkflowSerializer, 400: ErrorSerializer}
    )
    def post(self, request: Request) -> Response:
        """Create a workflow. It may be unfinished; `problems` says what keeps it from being published."""
        document = validated(serializers.NewWorkflowSerializer, request.data)["document"]
        return Response(serializers.WorkflowSerializer(drafts.create(document, caller(request))).data, 201)


class WorkflowView(RetrieveAPIView[Workflow]):
    """A workflow and its draft."""

    access = {"GET": Access.OBSERVE}
    serializer_class = serializers.WorkflowSerializer
    queryset = _workflows()


class DraftView(APIView):
    access = {"PUT": Access.DESIGN}

    @extend_schema(
        request=serializers.DraftSerializer,
        responses={200: serializers.WorkflowSerializer, 400: ErrorSerializer, 409: ErrorSerializer},
    )
    def put(self, request: Request, pk: UUID) -> Response:
        """Save the draft, unless someone else has since `revision`."""
        given = validated(serializers.DraftSerializer, request.data)
        workflow = drafts.save(pk, given["revision"], given["document"], caller(request))
        return Response(serializers.WorkflowSerializer(workflow).data)


class PublishView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(
        request=serializers.PublishSerializer,
        responses={201: serializers.VersionSerializer, 400: serializers.ProblemsSerializer, 409: ErrorSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Make the draft the version that new runs use."""
        revision = validated(serializers.PublishSerializer, request.data).get("revision")
        version = drafts.publish(get_object_or_404(Workflow, pk=pk), caller(request), revision)
        return Response(serializers.VersionSerializer(version).data, 201)


class VersionView(RetrieveAPIView[Version]):
    """A version and its document."""

    access = {"GET": Access.OBSERVE}
    serializer_class = serializers.VersionSerializer
    queryset = Version.objects.select_related("created_by")


class NodeKindsView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses=serializers.NodeKindSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The kinds of node, with their ports and the schema of their settings."""
        return Response(serializers.NodeKindSerializer(list(node_kinds().values()), many=True).data)
