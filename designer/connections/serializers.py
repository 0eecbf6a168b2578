from typing import Any

from rest_framework import serializers

from designer.accounts.serializers import PersonSerializer
from designer.common.api import StrictSerializer
from designer.connections import changes
from designer.connections.models import Connection, Kind

_CONFIG_HELP = (
    "model: url, model, auth, auth_name. http: url, other_urls, auth, auth_name. mcp: url, auth, auth_name. "
    "smtp: host, port, security, username, sender."
)


class ConnectionSerializer(serializers.ModelSerializer[Connection]):
    config = serializers.DictField(help_text=_CONFIG_HELP)
    owner = PersonSerializer()
    can_change = serializers.SerializerMethodField()

    class Meta:
        model = Connection
        fields = ["id", "name", "kind", "config", "has_secret", "allowed_in_tests", "owner", "can_change", "updated_at"]
        read_only_fields = fields

    def get_can_change(self, connection: Connection) -> bool:
        return changes.may_change(self.context["request"].user, connection)


class ConnectionChangeSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100, required=False)
    config = serializers.DictField(required=False, help_text=_CONFIG_HELP)
    secret = serializers.CharField(
        max_length=8000, required=False, allow_blank=True, help_text="Never given back. Empty removes it."
    )
    allowed_in_tests = serializers.BooleanField(required=False, help_text="Only an admin may change it.")


class NewConnectionSerializer(ConnectionChangeSerializer):
    name = serializers.CharField(max_length=100)
    kind = serializers.ChoiceField(Kind.choices)
    config = serializers.DictField(help_text=_CONFIG_HELP)


class ProbeSerializer(serializers.Serializer[Any]):
    ok = serializers.BooleanField()
    message = serializers.CharField()


class McpToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField()
    schema = serializers.DictField(help_text="JSON Schema of the tool's arguments.")
