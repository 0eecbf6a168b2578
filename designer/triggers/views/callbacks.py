"""The one-time address of a "Wait for callback" node."""

from django.core.signing import BadSignature
from django.http import Http404, HttpRequest
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access
from designer.common.api import ErrorSerializer
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.nodes.callbacks import Callback
from designer.nodes.errors import NodeError
from designer.nodes.payload import Payload
from designer.triggers import bodies, incoming_callbacks


def _body_of(request: HttpRequest) -> Json:
    if not request.body:
        return None
    try:
        return Payload.of(bodies.read(request) if bodies.is_json_or_form(request) else request.body.decode()).value
    except (ValueError, NodeError) as error:
        raise Refusal(f"The body cannot be read: {str(error).rstrip('.')}.") from error


class CallbackView(APIView):
    access = {"POST": Access.PUBLIC}
    authentication_classes = ()  # the caller's own Authorization header, if any, is not for us

    @extend_schema(request=OpenApiTypes.ANY, responses={202: None, 409: ErrorSerializer, 410: ErrorSerializer})
    def post(self, request: Request, token: str) -> Response:
        """Answer a "Wait for callback" node, once, with JSON, a form or text."""
        try:
            callback = Callback.from_token(token)
        except BadSignature:
            raise Http404 from None
        incoming_callbacks.receive(callback, _body_of(request._request))
        return Response(status=202)
