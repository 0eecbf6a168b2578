from typing import IO, Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common.api import ErrorSerializer, NewestFirst, validated
from designer.common.errors import Refusal
from designer.common.jsontext import storable_text
from designer.nodes.registry import node_kinds
from designer.workflows import drafts, files, serializers
from designer.workflows.changes import changes_between, unpublished_changes
from designer.workflows.document import Document, read_document
from designer.workflows.models import Version, Workflow
from designer.workflows.renaming import renamed


def _workflows() -> QuerySet[Workflow]:
    return Workflow.objects.select_related("published", "updated_by").defer("published__document")


class LastEditedFirst(NewestFirst):
    ordering = "-updated_at"


@extend_schema(
    methods=["GET"],
    parameters=[OpenApiParameter("search", description="Part of the name."), serializers.WorkflowsQuerySerializer],
)
class WorkflowsView(ListAPIView[Workflow]):
    """Workflows, the last edited first."""

    access = {"GET": Access.OBSERVE, "POST": Access.DESIGN}
    serializer_class = serializers.WorkflowSummarySerializer
    pagination_class = LastEditedFirst

    def get_queryset(self) -> QuerySet[Workflow]:
        search = storable_text(self.request.query_params.get("search", ""), 200)
        archived = validated(serializers.WorkflowsQuerySerializer, self.request.query_params)["archived"]
        return _workflows().defer("document").filter(name__icontains=search, archived_at__isnull=not archived)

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


class ArchivedView(APIView):
    access = {"PUT": Access.DESIGN}

    @extend_schema(request=serializers.ArchivedSerializer, responses=serializers.ArchivedSerializer)
    def put(self, request: Request, pk: UUID) -> Response:
        """Archive a workflow, or bring it back."""
        given = validated(serializers.ArchivedSerializer, request.data)
        drafts.set_archived(get_object_or_404(Workflow, pk=pk), given["archived"], caller(request))
        return Response(given)


class ExportView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses=Document)
    def get(self, request: Request, pk: UUID) -> HttpResponse:
        """The draft as a file, in a stable order."""
        document = get_object_or_404(Workflow, pk=pk).document
        headers = {"Content-Disposition": content_disposition_header(True, f"{files.stem_of(document)}.json")}
        return HttpResponse(files.text_of(document), "application/json; charset=utf-8", headers=headers)


class FileParser(BaseParser):
    media_type = "*/*"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        return stream.read(files.MAX_BYTES + 1)


class ImportView(APIView):
    access = {"POST": Access.DESIGN}
    parser_classes = [FileParser]

    @extend_schema(
        request={"application/json": Document}, responses={201: serializers.WorkflowSerializer, 400: ErrorSerializer}
    )
    def post(self, request: Request) -> Response:
        """Create a workflow from an exported file, sent as the body."""
        content: Any = request.data  # an empty body reaches no parser
        try:
            document = files.document_in(content or b"")
        except Refusal as refusal:
            raise Refusal(f"The file cannot be imported. {refusal}", **refusal.extra) from refusal
        return Response(serializers.WorkflowSerializer(drafts.create(document, caller(request))).data, 201)


class RenamingView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=serializers.RenamingSerializer, responses={200: Document, 400: ErrorSerializer})
    def post(self, request: Request) -> Response:
        """The given document with nodes or ports renamed in its edges and expressions. Nothing is stored."""
        given = validated(serializers.RenamingSerializer, request.data)
        return Response(renamed(given["document"], given["ids"], given["ports"]))


class ComparisonView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(parameters=[serializers.ComparisonQuerySerializer], responses=serializers.ComparisonSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """What differs between two versions, or between one and the draft."""
        numbers = validated(serializers.ComparisonQuerySerializer, request.query_params)
        workflow = get_object_or_404(Workflow.objects.select_related("published", "updated_by"), pk=pk)
        live = workflow.published
        versions = {side: get_object_or_404(workflow.versions, number=number) for side, number in numbers.items()}
        before, after = versions.get("before", live), versions.get("after", workflow)
        if before is None or (before == live and after is workflow):
            changes = unpublished_changes(workflow)
        else:
            changes = list(changes_between(read_document(before.document), read_document(after.document)))
        about = {"revision": workflow.revision, "saved_by": workflow.updated_by, "changes": changes}
        sides = {"before": before and before.document, "after": after.document}
        return Response(serializers.ComparisonSerializer(about | sides).data)


class HighestNumberFirst(NewestFirst):
    ordering = "-number"


class VersionsView(ListAPIView[Version]):
    """A workflow's published versions, the newest first."""

    access = {"GET": Access.OBSERVE}
    serializer_class = serializers.VersionEntrySerializer
    pagination_class = HighestNumberFirst

    def get_queryset(self) -> QuerySet[Version]:
        workflow = get_object_or_404(Workflow.objects.only("id"), pk=self.kwargs["pk"])
        return workflow.versions.exclude(number=None).select_related("created_by").defer("document")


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
