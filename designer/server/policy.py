"""The Content-Security-Policy header."""

from csp.constants import HEADER
from csp.middleware import CSPMiddleware
from django.http import HttpRequest
from django.http.response import HttpResponseBase


class ContentPolicy(CSPMiddleware):
    """JSON may load nothing at all, which also saves building the pages' policy for each call of the API."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.get("Content-Type") != "application/json":
            return super().process_response(request, response)
        response[HEADER] = "default-src 'none'; frame-ancestors 'none'"
        return response
