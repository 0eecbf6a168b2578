from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common import jsontext
from designer.common.api import ErrorSerializer, validated
from designer.common.statements import Prepared
from designer.runs import control, events, serializers
from designer.runs.holding import hold_reply
from designer.runs.models import Run
from designer.runs.queries import last_seq, run_json, runs_for_display
from designer.workflows import drafts
from designer.workflows.models import Workflow

_RUN_OR_CONFLICT: dict[Any, Any] = {200: serializers.RunSerializer, 409: ErrorSerializer}


def _wait_seconds(request: Request) -> float:
    seconds: float = validated(serializers.WaitQuerySerializer, request.query_params)["wait"]
    return seconds


def _run_reply(request: Request, run_id: UUID, wait: float) -> Response:
    reply = Response(run_json(run_id))
    hold_reply(request, run_id, wait, lambda id: (200, run_json(id)))
    return reply


@Prepared
def _workflow_to_run(workflow_id: UUID) -> QuerySet[Workflow]:
    return Workflow.objects.defer("document").filter(id=workflow_id)


class WorkflowRunsView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(
        parameters=[serializers.WaitQuerySerializer],
        request=serializers.NewRunSerializer,
        responses={201: serializers.RunSerializer, 400: ErrorSerializer, 409: ErrorSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Start a run of the published version, or a test of the draft."""
        wait, given = _wait_seconds(request), validated(serializers.NewRunSerializer, request.data)
        workflow = _workflow_to_run.one(pk)
        version_id = drafts.version_to_run(workflow, caller(request), given["test"])
        run = control.start(
            pk,
            version_id,
            given["input"],
            idempotency_key=request.headers.get("Idempotency-Key"),
            started_by=caller(request),
            is_test=given["test"],
            trigger="api" if "Authorization" in request.headers else "manual",
        )
        hold_reply(request, run.pk, wait, lambda id: (201, run_json(id)))
        # A held reply is replaced, unless the database goes away meanwhile.
        return Response({"id": run.pk, "status": run.status} if wait else run_json(run.pk), 201)


@extend_schema(parameters=[serializers.RunsQuerySerializer])
class RunsView(ListAPIView[Run]):
    """Runs, the newest first."""

    access = {"GET": Access.OBSERVE}
    serializer_class = serializers.RunSummarySerializer

    def get_queryset(self) -> QuerySet[Run]:
        return runs_for_display().filter(**validated(serializers.RunsQuerySerializer, self.request.query_params))


class RunView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(parameters=[serializers.WaitQuerySerializer], responses=serializers.RunSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A run and its outputs so far."""
        return _run_reply(request, pk, _wait_seconds(request))


class CancelView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=None, responses=_RUN_OR_CONFLICT)
    def post(self, request: Request, pk: UUID) -> Response:
        """Stop a run and close its reviews."""
        control.cancel(pk)
        return Response(run_json(pk))


class RetryView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(parameters=[serializers.WaitQuerySerializer], request=None, responses=_RUN_OR_CONFLICT)
    def post(self, request: Request, pk: UUID) -> Response:
        """Continue a failed run from the node that failed."""
        wait = _wait_seconds(request)
        control.retry(pk)
        return _run_reply(request, pk, wait)


class EventsView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(
        operation_id="runs_events_list",
        parameters=[serializers.EventsQuerySerializer],
        responses=serializers.EventsSerializer,
    )
    def get(self, request: Request, pk: UUID) -> HttpResponse:
        """A run's events after a sequence number, in order."""
        after = validated(serializers.EventsQuerySerializer, request.query_params)["after"]
        stored = last_seq(pk)
        lines = events.read(pk, after)
        reached = after + len(lines)
        more = request.build_absolute_uri(f"?after={reached}") if reached < stored else None
        body = f'{{"results":[{",".join(lines)}],"next":{jsontext.dump(more)}}}'
        return HttpResponse(body, content_type="application/json")


class EventView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(responses=serializers.EventSerializer)
    def get(self, request: Request, pk: UUID, seq: int) -> Response:
        """One event with all its data, however large."""
        return Response(
            events.read_whole(get_object_or_404(Run.objects.only("root_id"), pk=pk), min(seq, serializers.MAX_SEQ))
        )
