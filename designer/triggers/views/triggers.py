from itertools import islice
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller, may
from designer.common.api import AnyValue, ErrorSerializer, StrictSerializer, validated
from designer.common.errors import Refusal
from designer.common.links import absolute_url
from designer.triggers import cron, editing, pausing
from designer.triggers.lost_secrets import Lost, lost_message
from designer.triggers.models import Kind, Missed, Trigger
from designer.triggers.views.inputs import InputFieldSerializer, input_fields
from designer.workflows.models import Workflow

_PREVIEWED_TIMES = 5


def _header_name() -> serializers.RegexField:
    problem = {"invalid": "A header's name has only letters, digits and hyphens."}
    return serializers.RegexField(r"^[A-Za-z0-9-]+\Z", max_length=100, required=False, error_messages=problem)


class TriggerSettingsSerializer(StrictSerializer):
    name = serializers.CharField(max_length=200, allow_blank=True, required=False)
    enabled = serializers.BooleanField(required=False)
    returns_output = serializers.BooleanField(required=False, help_text="Webhook, form: give the run's output.")
    runs_per_minute = serializers.IntegerField(min_value=1, max_value=100_000, required=False)
    wait_seconds = serializers.IntegerField(min_value=1, max_value=300, required=False)
    max_kilobytes = serializers.IntegerField(min_value=1, max_value=10_000, required=False)
    idempotency_header = _header_name()
    signature_header = _header_name()
    signing_secret = serializers.CharField(max_length=500, allow_blank=True, required=False, help_text="Write-only.")
    callback_url = serializers.RegexField(
        r"^https?://[^\s/?#]+\S*\Z",
        max_length=2000,
        allow_blank=True,
        required=False,
        error_messages={"invalid": "This must be an http:// or https:// address."},
    )
    description = serializers.CharField(max_length=2000, allow_blank=True, required=False)
    is_public = serializers.BooleanField(required=False, help_text="Form: it needs no sign-in.")
    cron = serializers.CharField(max_length=200, required=False)
    time_zone = serializers.CharField(max_length=64, required=False)
    input = AnyValue(allow_null=True, required=False)
    missed = serializers.ChoiceField(Missed.choices, required=False)


class NewTriggerSerializer(TriggerSettingsSerializer):
    kind = serializers.ChoiceField(Kind.choices)


class TriggerSerializer(serializers.ModelSerializer[Trigger]):
    """Settings of the other kinds have their defaults. Addresses are null for those who may not start runs."""

    url = serializers.SerializerMethodField()
    callback_url = serializers.SerializerMethodField()
    problem = serializers.SerializerMethodField()
    is_signed = serializers.SerializerMethodField()
    cron_in_words = serializers.SerializerMethodField()
    input = AnyValue(allow_null=True)

    class Meta:
        model = Trigger
        exclude = ["secret", "secret_digest", "signing_secret", "minute_began_at", "runs_this_minute"]
        read_only_fields = [field.name for field in Trigger._meta.fields]

    def get_url(self, trigger: Trigger) -> str | None:
        if trigger.kind == Kind.SCHEDULE or isinstance(trigger.secret, Lost) or not self.context["with_addresses"]:
            return None
        return absolute_url(
            f"/forms/{trigger.secret}" if trigger.kind == Kind.FORM else f"/api/hooks/{trigger.secret}/"
        )

    def get_callback_url(self, trigger: Trigger) -> str | None:
        if not self.context["with_addresses"]:
            return None
        return "" if isinstance(trigger.callback_url, Lost) else str(trigger.callback_url)

    def get_problem(self, trigger: Trigger) -> str:
        if trigger.kind == Kind.WEBHOOK and isinstance(trigger.signing_secret, Lost):
            return f"{lost_message('signing secret')} It refuses calls until you enter or remove that secret."
        if trigger.kind == Kind.WEBHOOK and isinstance(trigger.callback_url, Lost):
            return f"{lost_message('callback address')} Enter it again, or save it empty."
        if trigger.kind != Kind.SCHEDULE and isinstance(trigger.secret, Lost):
            return trigger.problem or f"{lost_message('address')} It still works, but only a new one can be shown."
        return trigger.problem

    def get_is_signed(self, trigger: Trigger) -> bool:
        return bool(trigger.signing_secret)

    def get_cron_in_words(self, trigger: Trigger) -> str:
        try:
            return cron.in_words(trigger.cron) if trigger.cron else ""
        except Refusal:  # the list is where a broken schedule is mended
            return trigger.cron


class WorkflowTriggersSerializer(serializers.Serializer[Any]):
    workflow_name = serializers.CharField()
    paused = serializers.BooleanField()
    archived = serializers.BooleanField()
    version_number = serializers.IntegerField(allow_null=True, help_text="Of the published version.")
    inputs = InputFieldSerializer(many=True)
    results = TriggerSerializer(many=True)


class CronSerializer(serializers.Serializer[Any]):
    cron = serializers.CharField(max_length=200)
    time_zone = serializers.CharField(max_length=64, default="UTC")


class CronPreviewSerializer(serializers.Serializer[Any]):
    in_words = serializers.CharField()
    times = serializers.ListField(child=serializers.DateTimeField())


def _reply(trigger: Trigger, status: int = 200) -> Response:
    return Response(TriggerSerializer(trigger, context={"with_addresses": True}).data, status)


class TriggersView(APIView):
    access = {"GET": Access.OBSERVE, "POST": Access.DESIGN}

    @extend_schema(operation_id="workflows_triggers_list", responses=WorkflowTriggersSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A workflow's triggers, and the inputs that its published version takes."""
        workflows = Workflow.objects.select_related("published").defer("document", "published__document")
        workflow = get_object_or_404(workflows, pk=pk)
        found = {
            "workflow_name": workflow.name,
            "paused": pausing.is_paused(pk),
            "archived": workflow.archived_at is not None,
            "version_number": workflow.published and workflow.published.number,
            "inputs": input_fields(workflow.published_id) if workflow.published_id else [],
            "results": workflow.triggers.order_by("created_at"),
        }
        context = {"with_addresses": may(request.user, Access.DESIGN)}
        return Response(WorkflowTriggersSerializer(found, context=context).data)

    @extend_schema(request=NewTriggerSerializer, responses={201: TriggerSerializer, 400: ErrorSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Add a webhook, a schedule or a form."""
        settings = validated(NewTriggerSerializer, request.data)
        return _reply(editing.create(pk, settings.pop("kind"), settings, caller(request)), 201)


class TriggerView(APIView):
    access = {"PATCH": Access.DESIGN, "DELETE": Access.DESIGN}

    @extend_schema(request=TriggerSettingsSerializer, responses={200: TriggerSerializer, 400: ErrorSerializer})
    def patch(self, request: Request, pk: UUID) -> Response:
        """Change the settings that are given."""
        return _reply(editing.change(pk, validated(TriggerSettingsSerializer, request.data), caller(request)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: UUID) -> Response:
        """Delete a trigger. Its runs stay."""
        editing.delete(pk, caller(request))
        return Response(status=204)


class AddressView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=None, responses=TriggerSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Give a webhook or form a new secret address. The old one stops working at once."""
        return _reply(editing.replace_address(pk, caller(request)))


class CronPreviewView(APIView):
    access = {"GET": Access.OBSERVE}

    @extend_schema(parameters=[CronSerializer], responses={200: CronPreviewSerializer, 400: ErrorSerializer})
    def get(self, request: Request) -> Response:
        """What a cron expression means, and its next times."""
        given = validated(CronSerializer, request.query_params)
        first = cron.next_time(given["cron"], given["time_zone"], timezone.now())
        times = [first, *islice(cron.times_after(given["cron"], given["time_zone"], first), _PREVIEWED_TIMES - 1)]
        return Response(CronPreviewSerializer({"in_words": cron.in_words(given["cron"]), "times": times}).data)
