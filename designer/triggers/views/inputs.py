"""A start node's declared fields, as pages show them."""

from typing import Any, get_args
from uuid import UUID

from rest_framework import serializers

from designer.nodes.fields import DeclaredField, FieldType
from designer.workflows.compiler import compiled_version


class InputFieldSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    type = serializers.ChoiceField(get_args(FieldType))
    required = serializers.BooleanField()  # type: ignore[assignment]
    label = serializers.CharField()  # type: ignore[assignment]
    help = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())


def input_fields(version_id: UUID) -> list[DeclaredField]:
    return compiled_version(version_id).start.fields
