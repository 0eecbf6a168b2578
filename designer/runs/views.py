from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common import jsontext
from designer.common.api import ErrorSerializer, validated
from designer.common.errors import Conflict, InvalidFields
from designer.common.statements import Prepared
from designer.runs import control, events, listing, serializers, upgrading
from designer.runs.holding import Standing, hold_reply, standing_of, wait_seconds
from designer.runs.models import HAS_WORK, Run
from designer.runs.queries import last_seq, run_json
from designer.workflows import drafts
from designer.workflows.models import Workflow

_RUN_OR_CONFLICT: dict[Any, Any] = {200: serializers.RunSerializer, 409: ErrorSerializer}


def _run_reply(request: Request, run_id: UUID, wait: float, code: int = 200, seen: Standing | None = None) -> Response:
    if not wait or (seen := seen or standing_of.one(run_id))[0] not in HAS_WORK:
        return Response(run_json(run_id), code)
    hold_reply(request, run_id, wait, lambda id: (code, run_json(id)), seen=seen)
    return Response({"id": run_id, "status": seen[0]}, code)  # sent only if the database goes away meanwhile


@Prepared
def _workflow_to_run(workflow_id: UUID) -> QuerySet[Workflow]:
    return Workflow.objects.defer("document").filter(id=workflow_id)


def _require_published(workflow: Workflow, version_id: UUID, test: bool, key: str | None) -> None:
    if test:
        raise InvalidFields({"version": "A test runs the draft, so it takes no version."})
    # A repeated call must still learn of the run that it started before the change.
    if version_id != workflow.published_id and not (key and workflow.runs.filter(idempotency_key=key).exists()):
        raise Conflict(
            "That version is no longer the published one, so no run was started.", published=workflow.published_id
        )


class WorkflowRunsView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(
        parameters=[serializers.WaitQuerySerializer],
        request=serializers.NewRunSerializer,
        responses={201: serializers.RunSerializer, 400: ErrorSerializer, 409: ErrorSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Start a run of the published version, or a test of the draft."""
        wait, given = wait_seconds(request), validated(serializers.NewRunSerializer, request.data)
        workflow, key = _workflow_to_run.one(pk), request.headers.get("Idempotency-Key")
        if "version" in given:
            _require_published(workflow, given["version"], given["test"], key)
        version_id = drafts.version_to_run(workflow, caller(request), given["test"])
        run = control.start(
            pk,
            version_id,
            given["input"],
            idempotency_key=key,
            started_by=caller(request),
            is_test=given["test"],
            trigger="api" if "Authorization" in request.headers else "manual",
        )
        return _run_reply(request, run.pk, wait, 201, (run.status, run.last_seq))


class RunsView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(
        operation_id="runs_list", parameters=[serializers.RunsQuerySerializer], responses=serializers.RunPageSerializer
    )
    def get(self, request: Request) -> Response:
        """Runs, the newest first, without their inputs and outputs."""
        runs, cursor, searched_to = listing.page_of(validated(serializers.RunsQuerySerializer, request.query_params))
        more = cursor and replace_query_param(request.build_absolute_uri(), "cursor", str(cursor))
        return Response(serializers.RunPageSerializer({"results": runs, "next": more, "searched_to": searched_to}).data)


class RunView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(parameters=[serializers.WaitQuerySerializer], responses=serializers.RunSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A run and its outputs so far."""
        return _run_reply(request, pk, wait_seconds(request))


class CancelView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=None, responses=_RUN_OR_CONFLICT)
    def post(self, request: Request, pk: UUID) -> Response:
        """Stop a run and close its reviews."""
        control.cancel(pk)
        return Response(run_json(pk))


class RetryView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(
        parameters=[serializers.WaitQuerySerializer], request=serializers.RetrySerializer, responses=_RUN_OR_CONFLICT
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Continue a failed run from the node that failed."""
        wait = wait_seconds(request)
        if validated(serializers.RetrySerializer, request.data)["newest"]:
            upgrading.retry_on_newest(pk, caller(request))
        else:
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
