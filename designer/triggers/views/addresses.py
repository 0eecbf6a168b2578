"""The secret addresses of webhooks and forms."""

from typing import Any
from uuid import UUID

from django.http import Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller, may
from designer.accounts.models import User
from designer.common.api import AnyValue, ErrorSerializer, StrictSerializer, validated
from designer.common.errors import InvalidFields
from designer.common.jsontext import Json
from designer.runs.holding import hold_reply
from designer.runs.models import Run, RunStatus
from designer.triggers import firing, pausing, webhooks
from designer.triggers.models import Kind, Trigger
from designer.triggers.views.inputs import InputFieldSerializer, input_fields
from designer.workflows.compiler import compiled_version

IDEMPOTENCY_KEY = OpenApiParameter("Idempotency-Key", location="header", description="A repeat starts nothing new.")
_STATUS_CODES: dict[str, int] = {RunStatus.SUCCEEDED: 200, RunStatus.FAILED: 500, RunStatus.CANCELLED: 500}
_MAX_FORM_BYTES = 1_000_000


class ReceiptSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(RunStatus.choices)
    outputs = serializers.ListField(child=AnyValue(), required=False)
    error = serializers.CharField(allow_null=True, required=False)


class FormSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    description = serializers.CharField()
    inputs = InputFieldSerializer(many=True)


class SubmissionSerializer(StrictSerializer):
    input = serializers.DictField(child=AnyValue(allow_null=True))


def _webhook_receipt(webhook: Trigger, run: Run) -> Json:
    return firing.receipt(run, with_outputs=webhook.returns_output, with_error=webhook.returns_output)


class WebhookView(APIView):
    access = {"POST": Access.PUBLIC}
    authentication_classes = ()  # a sender's own Authorization header means nothing here

    @extend_schema(
        parameters=[IDEMPOTENCY_KEY],
        request=OpenApiTypes.ANY,
        responses={200: ReceiptSerializer, 202: ReceiptSerializer, 400: ErrorSerializer, 500: ReceiptSerializer},
    )
    def post(self, request: Request, secret: str) -> Response:
        """Start a run with the body, which is JSON or a form, as its input."""
        webhook = firing.at_address(Kind.WEBHOOK, secret)
        webhooks.admit(webhook, request._request)
        published = pausing.standing_of.one(webhook.workflow_id).published_id
        input = webhooks.input_of(request._request, input_fields(published) if published else [])
        run_id = firing.fire(webhook, input, request.headers.get(webhook.idempotency_header))

        def render(id: UUID) -> tuple[int, Json]:
            run = firing.run_of.one(webhook.pk, id)
            return _STATUS_CODES.get(run.status, 202), _webhook_receipt(webhook, run)

        run = firing.run_of.one(webhook.pk, run_id)
        if webhook.returns_output:
            hold_reply(request, run_id, webhook.wait_seconds, render, until_ended=True, seen=(run.status, run.last_seq))
        return Response(_webhook_receipt(webhook, run), 202)


class WebhookRunView(APIView):
    access = {"GET": Access.PUBLIC}
    authentication_classes = ()

    @extend_schema(responses=ReceiptSerializer)
    def get(self, request: Request, secret: str, pk: UUID) -> Response:
        """How a run that this webhook started is getting on."""
        webhook = firing.at_address(Kind.WEBHOOK, secret)
        return Response(_webhook_receipt(webhook, firing.run_of.one(webhook.pk, pk)))


def _form_and_user(request: Request, secret: str) -> tuple[Trigger, User | None]:
    form = firing.at_address(Kind.FORM, secret)
    if may(request.user, Access.SIGNED_IN):
        return form, caller(request)
    if not form.is_public:
        raise NotAuthenticated("Sign in to use this form.")
    return form, None


def _form_receipt(form: Trigger, run: Run) -> Json:
    return firing.receipt(run, with_outputs=form.returns_output, with_error=False)


class FormView(APIView):
    access = {"GET": Access.PUBLIC, "POST": Access.PUBLIC}

    @extend_schema(responses={200: FormSerializer, 409: ErrorSerializer})
    def get(self, request: Request, secret: str) -> Response:
        """What a form asks for."""
        form, _ = _form_and_user(request, secret)
        version = compiled_version(firing.version_to_fire(form))
        shown = {"title": form.name or version.name, "description": form.description, "inputs": version.start.fields}
        return Response(FormSerializer(shown).data)

    @extend_schema(
        parameters=[IDEMPOTENCY_KEY],
        request=SubmissionSerializer,
        responses={201: ReceiptSerializer, 400: ErrorSerializer, 409: ErrorSerializer},
    )
    def post(self, request: Request, secret: str) -> Response:
        """Send a form, which starts a run."""
        form, user = _form_and_user(request, secret)
        if int(request.headers["Content-Length"]) > _MAX_FORM_BYTES:
            raise webhooks.TooLarge(f"A form takes at most {_MAX_FORM_BYTES // 10**6} MB.")
        input = validated(SubmissionSerializer, request.data)["input"]
        # Whoever fills in a form must not set values, such as "approved", that it does not ask for.
        if unasked := input.keys() - {field.name for field in input_fields(firing.version_to_fire(form))}:
            raise InvalidFields({min(unasked)[:100]: "The form does not ask for this. Reload the page."})
        run_id = firing.fire(form, input, request.headers.get("Idempotency-Key"), user)
        return Response(_form_receipt(form, firing.run_of.one(form.pk, run_id)), 201)


class FormRunView(APIView):
    access = {"GET": Access.PUBLIC}

    @extend_schema(responses=ReceiptSerializer)
    def get(self, request: Request, secret: str, pk: UUID) -> Response:
        """How a run that this form started is getting on. This starts nothing."""
        form, user = _form_and_user(request, secret)
        run = firing.run_of.one(form.pk, pk)
        if not form.is_public and run.started_by_id != (user and user.pk):
            raise Http404
        return Response(_form_receipt(form, run))
