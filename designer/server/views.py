"""Pages and replies that belong to no part."""

import json
from functools import cache
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularJSONAPIView

from designer.accounts.access import Access, DeclaredAccess
from designer.accounts.models import User


@cache
def _bundle() -> dict[str, Any]:
    manifest = json.loads((settings.STATIC_ROOT / "app" / "manifest.json").read_text())
    entry = next(chunk for chunk in manifest.values() if chunk.get("isEntry"))
    imported = [manifest[name] for name in entry.get("imports", [])]
    return {
        "script": entry["file"],
        "preloads": [chunk["file"] for chunk in imported],
        "styles": [style for chunk in (*imported, entry) for style in chunk.get("css", [])],
    }


@require_safe
@never_cache
@ensure_csrf_cookie
def app_page(request: HttpRequest) -> HttpResponse:
    """The same page for every screen. It holds no data, so it needs no login."""
    return render(request, "app.html", {**_bundle(), "request": request})


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        User.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "unavailable", "detail": "The database is away or not migrated."}, status=503)
    return JsonResponse({"status": "ok"})


@extend_schema(exclude=True)
class SchemaView(SpectacularJSONAPIView):
    access = {"GET": Access.SIGNED_IN}
    permission_classes = [DeclaredAccess]


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request is malformed."
    if isinstance(exception, DisallowedHost):
        detail = "This server does not answer to that host name. Set STEPWELL_PUBLIC_URL to the address that you use."
    return JsonResponse({"detail": detail}, status=400)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    hint = "" if request.path.endswith("/") else " API paths end with a slash."
    return JsonResponse({"detail": f"There is nothing at this path.{hint}"}, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"detail": "The server met an error. Its log has the cause."}, status=500)
