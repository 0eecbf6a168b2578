from typing import Any

from django.contrib.auth.models import Group
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from designer.accounts.access import Access, grants
from designer.accounts.models import AuditEntry, Invitation, Role, Token, User
from designer.common.api import StrictSerializer


class RowsById(serializers.ListField):
    """A list of ids, read as their rows in one query."""

    def __init__(self, rows: QuerySet[Any], **options: Any) -> None:
        super().__init__(child=serializers.IntegerField(min_value=1, max_value=2**31 - 1), max_length=10_000, **options)
        self.rows = rows

    def to_internal_value(self, data: Any) -> list[Any]:
        ids = set(super().to_internal_value(data))
        found = self.rows.in_bulk(ids)
        if missing := ids - found.keys():
            raise serializers.ValidationError(f"Nothing has the id {min(missing)}.")
        return list(found.values())


def _password() -> serializers.CharField:
    return serializers.CharField(max_length=1000, trim_whitespace=False)


class PersonSerializer(serializers.ModelSerializer[User]):
    name = serializers.CharField(source="get_full_name")

    class Meta:
        model = User
        fields = ["id", "username", "name"]


class GroupNameSerializer(serializers.ModelSerializer[Group]):
    class Meta:
        model = Group
        fields = ["id", "name"]


class UserSerializer(PersonSerializer):
    role = serializers.ChoiceField(Role.choices)
    may = serializers.SerializerMethodField()
    groups = GroupNameSerializer(many=True)
    has_password = serializers.BooleanField(source="has_usable_password")
    has_single_sign_on = serializers.SerializerMethodField()

    class Meta:
        model = User
        read_only_fields = ["email", "is_active", "last_login"]
        fields = [
            *PersonSerializer.Meta.fields,
            *read_only_fields,
            *("role", "may", "groups", "has_password", "has_single_sign_on"),
        ]

    @extend_schema_field(serializers.ListField(child=serializers.ChoiceField([each.value for each in Access])))
    def get_may(self, user: User) -> list[str]:
        return sorted(access.value for access in (Access.SIGNED_IN, *grants(user)))

    def get_has_single_sign_on(self, user: User) -> bool:
        return user.oidc_identity is not None


class ProfileSerializer(StrictSerializer):
    name = serializers.CharField(max_length=150, allow_blank=True, required=False)
    email = serializers.EmailField(max_length=254, allow_blank=True, required=False)


class UserChangeSerializer(ProfileSerializer):
    role = serializers.ChoiceField(Role.choices, required=False)
    is_active = serializers.BooleanField(required=False)
    groups = RowsById(Group.objects.all(), required=False)


class GroupSerializer(GroupNameSerializer):
    members = PersonSerializer(many=True, source="user_set")

    class Meta:
        model = Group
        fields = ["id", "name", "members"]


class MembersSerializer(StrictSerializer):
    members = RowsById(User.objects.all())


class NewGroupSerializer(StrictSerializer):
    name = serializers.CharField(max_length=150)
    members = RowsById(User.objects.all(), default=list)


class SessionSerializer(serializers.Serializer[Any]):
    user = UserSerializer(allow_null=True)
    needs_first_admin = serializers.BooleanField()


class SignInOptionsSerializer(serializers.Serializer[Any]):
    single_sign_on = serializers.CharField(allow_null=True, help_text="The provider's name, if one is set up.")
    resets_by_email = serializers.BooleanField()
    failure = serializers.CharField(allow_null=True, help_text="Why this browser's last single sign-on failed.")


class SingleSignOnSerializer(StrictSerializer):
    next = serializers.CharField(max_length=2000, default="/", write_only=True)
    invitation = serializers.CharField(max_length=200, required=False, write_only=True)
    connect = serializers.BooleanField(default=False, write_only=True, help_text="Link it to the signed-in account.")
    url = serializers.CharField(read_only=True)


class LoginSerializer(StrictSerializer):
    username = serializers.CharField(max_length=150)
    password = _password()


class LinkSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(help_text="Append it to the server's address.")


class NewInvitationSerializer(StrictSerializer):
    role = serializers.ChoiceField(Role.choices)
    email = serializers.EmailField(max_length=254, allow_blank=True, default="")
    groups = RowsById(Group.objects.all(), default=list)


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    invited_by = PersonSerializer(allow_null=True)
    groups = GroupNameSerializer(many=True)

    class Meta:
        model = Invitation
        read_only_fields = ["email"]
        fields = ["id", "role", "email", "groups", "invited_by", "expires_at"]


class InvitationSecretSerializer(StrictSerializer):
    secret = serializers.CharField(max_length=200, write_only=True)
    role = serializers.ChoiceField(Role.choices, read_only=True)
    email = serializers.CharField(read_only=True)


class JoinSerializer(LoginSerializer):
    secret = serializers.CharField(max_length=200)
    username = serializers.CharField(max_length=150, validators=[UnicodeUsernameValidator()])
    name = serializers.CharField(max_length=150, allow_blank=True, default="")
    email = serializers.EmailField(max_length=254, allow_blank=True, default="")


class PasswordChangeSerializer(StrictSerializer):
    current = _password()
    password = _password()


class ForgottenPasswordSerializer(StrictSerializer):
    username = serializers.CharField(max_length=254, help_text="Or an e-mail address.")


class ResetSecretSerializer(StrictSerializer):
    secret = serializers.CharField(max_length=200, write_only=True)
    username = serializers.CharField(read_only=True)


class ResetSerializer(StrictSerializer):
    secret = serializers.CharField(max_length=200)
    password = _password()


class TokenSerializer(serializers.ModelSerializer[Token]):
    id = serializers.UUIDField(source="public_id")
    user = PersonSerializer()

    class Meta:
        model = Token
        read_only_fields = ["ending", "expires_at", "last_used_at"]
        fields = ["id", "name", "user", "created_at", *read_only_fields]


class TokensQuerySerializer(serializers.Serializer[Any]):
    everyone = serializers.BooleanField(default=False, help_text="For admins: every user's tokens.")


class NewTokenSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100)
    expires_at = serializers.DateTimeField(allow_null=True, default=None)
    secret = serializers.CharField(read_only=True, help_text="Shown only this once.")


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    user = PersonSerializer(allow_null=True)

    class Meta:
        model = AuditEntry
        fields = ["id", "user", "action", "subject_id", "summary", "created_at"]


class AuditQuerySerializer(serializers.Serializer[Any]):
    search = serializers.CharField(max_length=200, allow_blank=True, default="", help_text="Every word must occur.")
    action = serializers.CharField(max_length=50, required=False, help_text='Such as "token" or "token.revoked".')
    user = serializers.IntegerField(min_value=1, max_value=2**31 - 1, required=False)
    since = serializers.DateTimeField(required=False)
    until = serializers.DateTimeField(required=False)
