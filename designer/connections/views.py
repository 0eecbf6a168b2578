from uuid import UUID

from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common.api import ErrorSerializer, validated
from designer.common.errors import Refusal
from designer.common.jsontext import storable_text
from designer.connections import changes, mcp_client, probes, serializers
from designer.connections.models import Connection, Kind
from designer.connections.outbound import OutboundError
from designer.connections.serializers import ConnectionSerializer

_MAX_MESSAGE = 1000


class ConnectionsView(ListAPIView[Connection]):
    """Every connection, by name."""

    access = {"GET": Access.DESIGN, "POST": Access.DESIGN}
    serializer_class = ConnectionSerializer
    pagination_class = None
    queryset = Connection.objects.select_related("owner").order_by(Lower("name"))

    @extend_schema(
        request=serializers.NewConnectionSerializer, responses={201: ConnectionSerializer, 400: ErrorSerializer}
    )
    def post(self, request: Request) -> Response:
        """Add a connection, which every designer can then use."""
        connection = changes.create(validated(serializers.NewConnectionSerializer, request.data), caller(request))
        return Response(self.get_serializer(connection).data, 201)


class ConnectionView(RetrieveAPIView[Connection]):
    """A connection, without its secret."""

    access = {"GET": Access.DESIGN, "PATCH": Access.DESIGN, "DELETE": Access.DESIGN}
    serializer_class = ConnectionSerializer
    queryset = Connection.objects.select_related("owner")

    @extend_schema(
        request=serializers.ConnectionChangeSerializer, responses={200: ConnectionSerializer, 400: ErrorSerializer}
    )
    def patch(self, request: Request, pk: UUID) -> Response:
        """Change it, as an admin or its owner. A new host needs the secret again."""
        given = validated(serializers.ConnectionChangeSerializer, request.data)
        return Response(self.get_serializer(changes.update(pk, given, caller(request))).data)

    @extend_schema(responses={204: None, 409: ErrorSerializer})
    def delete(self, request: Request, pk: UUID) -> Response:
        """Delete it, unless a published workflow or an unfinished run uses it."""
        changes.delete(pk, caller(request))
        return Response(status=204)


class ProbeView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=None, responses=serializers.ProbeSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Try the connection."""
        get_object_or_404(Connection.objects, pk=pk)
        try:
            ok, message = True, probes.using(pk, probes.probe)
        except OutboundError as error:
            ok, message = False, str(error)
        return Response({"ok": ok, "message": storable_text(message, _MAX_MESSAGE)})


class McpToolsView(APIView):
    access = {"GET": Access.DESIGN}

    @extend_schema(responses={200: serializers.McpToolSerializer(many=True), 400: ErrorSerializer})
    def get(self, request: Request, pk: UUID) -> Response:
        """The tools that an MCP connection's server has now."""
        get_object_or_404(Connection.objects, pk=pk, kind=Kind.MCP)
        try:
            tools = probes.using(pk, mcp_client.list_tools)
        except OutboundError as error:
            raise Refusal(storable_text(str(error), _MAX_MESSAGE)) from None
        return Response(serializers.McpToolSerializer(tools, many=True).data)
