"""The one-time address of a "Wait for callback" node."""

from django.core.signing import BadSignature
from django.http import Http404, QueryDict
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access
from designer.common import jsontext
from designer.common.api import ErrorSerializer
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.nodes.callbacks import Callback
from designer.nodes.errors import NodeError
from designer.nodes.payload import Payload
from designer.triggers import incoming_callbacks


def _body_of(request: Request) -> Json:
    media_type = request.content_type.partition(";")[0].strip().lower()
    try:
        if not request.body:
            return None
        if media_type.endswith(("/json", "+json")):
            return Payload.of(jsontext.parse_untrusted(request.body)).value
        if media_type == "application/x-www-form-urlencoded":
            form = QueryDict(request.body)
            return Payload.of({name: given[0] if len(given) == 1 else given for name, given in form.lists()}).value
        return Payload.of(request.body.decode()).value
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
        incoming_callbacks.receive(callback, _body_of(request))
        return Response(status=202)
