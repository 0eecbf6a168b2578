from secrets import compare_digest
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.accounts.tokens import bearer_secret, digest_of
from designer.common.api import validated
from designer.dashboard import controls, serializers
from designer.dashboard.figures import figures
from designer.dashboard.health import health


class DashboardView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(parameters=[serializers.DashboardQuerySerializer], responses=serializers.DashboardSerializer)
    def get(self, request: Request) -> Response:
        """Figures about runs, nodes, tokens and reviews."""
        given = validated(serializers.DashboardQuerySerializer, request.query_params)
        return Response(serializers.DashboardSerializer(figures(given["range"], given["workflow"])).data)


class HealthView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses=serializers.HealthSerializer)
    def get(self, request: Request) -> Response:
        """Workers, the queue, and whatever is wrong with them."""
        return Response(serializers.HealthSerializer(health()).data)


class WorkflowControlsView(APIView):
    access = {"PATCH": Access.DESIGN}

    @extend_schema(request=serializers.WorkflowControlsSerializer, responses=serializers.WorkflowControlsSerializer)
    def patch(self, request: Request, pk: UUID) -> Response:
        """Pause a workflow's triggers, or limit how many of its runs are advanced at once."""
        given = validated(serializers.WorkflowControlsSerializer, request.data)
        return Response(controls.change(pk, caller(request), given))


def _selection(data: Any) -> dict[str, Any]:
    return {"as_of": timezone.now(), **validated(serializers.RunSelectionSerializer, data)}


def _progress(selection: dict[str, Any], done: int) -> Response:
    progress = {"done": done, "remaining": controls.affected(**selection).count(), "as_of": selection["as_of"]}
    return Response(serializers.BulkProgressSerializer(progress).data)


class BulkView(APIView):
    access = {"GET": Access.DESIGN, "POST": Access.DESIGN}

    @extend_schema(parameters=[serializers.RunSelectionSerializer], responses=serializers.BulkProgressSerializer)
    def get(self, request: Request) -> Response:
        """How many runs a bulk retry or cancel would touch."""
        return _progress(_selection(request.query_params), 0)

    @extend_schema(request=serializers.RunSelectionSerializer, responses=serializers.BulkProgressSerializer)
    def post(self, request: Request) -> Response:
        """Retry failed runs, or cancel unfinished ones. Repeat it with `as_of` until none remain."""
        selection = _selection(request.data)
        return _progress(
            selection, controls.apply(selection["action"], controls.affected(**selection), caller(request))
        )


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    from designer.dashboard.metrics import exposition  # few installations need the library loaded

    secret = bearer_secret(request.headers.get("Authorization", "")) or ""
    if not settings.METRICS_TOKEN or not compare_digest(digest_of(secret), digest_of(settings.METRICS_TOKEN)):
        detail = "Metrics need the bearer token that STEPWELL_METRICS_TOKEN sets."
        return JsonResponse({"detail": detail}, status=403 if secret else 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(*exposition())
