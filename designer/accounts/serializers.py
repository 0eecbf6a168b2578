from typing import Any

from django.contrib.auth.validators import UnicodeUsernameValidator
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from designer.accounts.access import Access, grants
from designer.accounts.models import Role, User
from designer.common.api import StrictSerializer


class PersonSerializer(serializers.ModelSerializer[User]):
    name = serializers.CharField(source="get_full_name")

    class Meta:
        model = User
        fields = ["id", "username", "name"]


class UserSerializer(PersonSerializer):
    role = serializers.ChoiceField(Role.choices)
    may = serializers.SerializerMethodField()

    class Meta:
        model = User
        fields = [*PersonSerializer.Meta.fields, "role", "may"]

    @extend_schema_field(serializers.ListField(child=serializers.ChoiceField([each.value for each in Access])))
    def get_may(self, user: User) -> list[str]:
        return sorted(access.value for access in grants(user))


class SessionSerializer(serializers.Serializer[Any]):
    user = UserSerializer(allow_null=True)
    needs_first_admin = serializers.BooleanField()


class LoginSerializer(StrictSerializer):
    username = serializers.CharField(max_length=150)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class InvitationSerializer(StrictSerializer):
    role = serializers.ChoiceField(Role.choices)
    path = serializers.CharField(read_only=True, help_text="Append it to the server's address.")


class InvitationSecretSerializer(StrictSerializer):
    secret = serializers.CharField(max_length=200, write_only=True)
    role = serializers.ChoiceField(Role.choices, read_only=True)


class JoinSerializer(LoginSerializer):
    secret = serializers.CharField(max_length=200)
    username = serializers.CharField(max_length=150, validators=[UnicodeUsernameValidator()])
    name = serializers.CharField(max_length=150, allow_blank=True, default="")
