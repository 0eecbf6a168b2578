"""A browsable page of the HTTP API: Swagger UI, from its Python package."""

from importlib.resources import files

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from django.views.static import serve

_ASSETS = ("swagger-ui-bundle.js", "swagger-ui.css")


@require_safe
@never_cache
@ensure_csrf_cookie
def page(request: HttpRequest) -> HttpResponse:
    """It holds no data; the schema that it fetches needs a login."""
    return render(request, "reference.html", {"request": request})


@require_safe
@cache_control(no_cache=True)
def asset(request: HttpRequest, name: str) -> HttpResponseBase:
    if name not in _ASSETS:
        raise Http404
    folder = files("drf_spectacular_sidecar") / "static" / "drf_spectacular_sidecar" / "swagger-ui-dist"
    return serve(request, name, str(folder))
