"""What every request meets first: the public address, the keys, and a plain answer when the database is away."""

import logging
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse

from designer.operations import keys

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]

_PROBES = ("/healthz", "/metrics")


def public_address(get_response: View) -> View:
    """Make a request look as it did before the proxy, whichever headers that proxy sets."""
    public = urlsplit(settings.PUBLIC_URL)

    def serve(request: HttpRequest) -> HttpResponse:
        if request.path in _PROBES:  # asked of one process, by whatever name its network gives it
            request.META["HTTP_HOST"] = "localhost"
        elif public.scheme == "https":
            request.get_host()  # refuses a foreign one
            request.META["HTTP_HOST"] = public.netloc
            # Only a proxy that says "http" causes a redirect, so one that says nothing causes no loop.
            is_plain = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip() == "http"
            request.META["wsgi.url_scheme"] = "http" if is_plain else "https"
        return get_response(request)

    return serve


def _unavailable(detail: str) -> HttpResponse:
    return JsonResponse({"status": "unavailable", "detail": detail}, status=503, headers={"Retry-After": "2"})


def matching_keys(get_response: View) -> View:
    """Stops a web process as it starts or, if the database could not be asked then, keeps it from serving."""
    checked = keys.exit_if_wrong()

    def serve(request: HttpRequest) -> HttpResponse:
        nonlocal checked
        if not checked:
            try:
                keys.verify()
            except keys.WrongKey as error:
                return _unavailable(str(error))
            except DatabaseError:
                return _unavailable("The database is away or not migrated.")
            checked = True
        return get_response(request)

    return serve


class DatabaseAway:
    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.warning("The database failed a request: %s", " ".join(str(error).split()))
        return _unavailable("The database is away or cannot be written to. Try again shortly.")
