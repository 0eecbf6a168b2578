from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.common.api import AnyValue, ErrorSerializer, StrictSerializer, validated
from designer.common.errors import Conflict
from designer.runs.queries import run_json
from designer.runs.serializers import RunSerializer
from designer.trials import previews, single_node
from designer.trials.samples import Samples
from designer.workflows.models import Workflow


class SampleSerializer(serializers.Serializer[Any]):
    value = AnyValue(allow_null=True)
    port = serializers.CharField()
    details = serializers.DictField()


class SamplesSerializer(serializers.Serializer[Any]):
    input = SampleSerializer(allow_null=True)
    output = SampleSerializer(allow_null=True, help_text="What the node last sent in a run.")


class CompletionsSerializer(serializers.Serializer[Any]):
    names = serializers.DictField(help_text="input, nodes, vars and run, with long values cut short.")
    filters = serializers.ListField(child=serializers.CharField())


class ExpressionSerializer(StrictSerializer):
    source = serializers.CharField(allow_blank=True, trim_whitespace=False)  # type: ignore[assignment]
    mode = serializers.ChoiceField(list(previews.MODES))
    setting = serializers.CharField(default="", allow_blank=True, help_text="A dotted path into the node's config.")


class PreviewSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(required=False)
    type = serializers.CharField(required=False)
    error = serializers.CharField(required=False)
    unknown = serializers.CharField(required=False, help_text="Why there is no preview.")
    is_example = serializers.BooleanField(required=False, help_text="The data is made up from declared fields.")


class NodeRunSerializer(StrictSerializer):
    input = AnyValue(allow_null=True)
    vars = serializers.DictField(child=AnyValue(allow_null=True), default=dict)


def _samples(pk: UUID, node: str) -> Samples:
    samples = Samples(get_object_or_404(Workflow, pk=pk))
    if node not in samples.nodes:
        raise Conflict(f"The saved draft has no node {node[:64]!r}.")
    return samples


class SamplesView(APIView):
    access = {"GET": Access.DESIGN}

    @extend_schema(responses={200: SamplesSerializer, 409: ErrorSerializer})
    def get(self, request: Request, pk: UUID, node: str) -> Response:
        """What a node of the draft would receive, and what it last sent."""
        samples = _samples(pk, node)
        return Response(SamplesSerializer({"input": samples.input(node), "output": samples.recorded_output(node)}).data)


class CompletionsView(APIView):
    access = {"GET": Access.DESIGN}

    @extend_schema(responses={200: CompletionsSerializer, 409: ErrorSerializer})
    def get(self, request: Request, pk: UUID, node: str) -> Response:
        """What this node's expressions can refer to."""
        return Response(previews.completions(_samples(pk, node), node))


class PreviewView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(request=ExpressionSerializer, responses={200: PreviewSerializer, 409: ErrorSerializer})
    def post(self, request: Request, pk: UUID, node: str) -> Response:
        """Evaluate an expression on this node's sample data. Nothing is stored."""
        given = validated(ExpressionSerializer, request.data)
        return Response(previews.preview(_samples(pk, node), node, **given))


class NodeRunsView(APIView):
    access = {"POST": Access.DESIGN}

    @extend_schema(
        request=NodeRunSerializer, responses={201: RunSerializer, 400: ErrorSerializer, 409: ErrorSerializer}
    )
    def post(self, request: Request, pk: UUID, node: str) -> Response:
        """Start a test of this node alone."""
        given = validated(NodeRunSerializer, request.data)
        run = single_node.start(_samples(pk, node), node, given["input"], given["vars"], caller(request))
        return Response(run_json(run.pk), 201)
