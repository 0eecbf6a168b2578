from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import Group
from rest_framework import serializers

from designer.common.api import StrictSerializer
from designer.notices import kinds
from designer.notices.models import Channel, Message


class NoticeChannelSerializer(StrictSerializer):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=100)
    url = serializers.CharField(max_length=2000, write_only=True, required=False, help_text="Kept when left out.")
    host = serializers.CharField(read_only=True)
    kinds = serializers.ListField(child=serializers.CharField(), allow_empty=False, max_length=50)
    group = serializers.SlugRelatedField(
        "name", queryset=Group.objects.all(), allow_null=True, default=None, help_text="Only this group's reviews."
    )

    def validate_kinds(self, names: list[str]) -> list[str]:
        if unknown := [name for name in names if name not in kinds.registry]:
            raise serializers.ValidationError(f"{unknown[0][:50]!r} is not one of: {', '.join(kinds.registry)}.")
        return list(dict.fromkeys(names))

    def validate_url(self, url: str) -> str:
        try:
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and 0 < len(parts.hostname or "") <= 255 and parts.port != 0:
                return url
        except ValueError:
            pass
        raise serializers.ValidationError("This must be an address that starts with https:// or http://.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        for kind in (kinds.registry[name] for name in given["kinds"]):
            if given["group"] is not None and not kind.has_groups:
                fault = f"A group's channel gets only that group's reviews, never “{kind.label}” ({kind.name})."
                raise serializers.ValidationError({"group": f"{fault} Leave out that kind, or the group."})
        return {**given, "host": urlsplit(given["url"]).hostname} if "url" in given else given


class NoticeKindSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    has_groups = serializers.BooleanField(help_text="A channel with a group can ask for it.")


class NoticeSetupSerializer(serializers.Serializer[Any]):
    mail_server = serializers.CharField(allow_blank=True)
    people_without_email = serializers.IntegerField()
    link_base = serializers.CharField()
    kinds = NoticeKindSerializer(many=True)
    channels = NoticeChannelSerializer(many=True)


class NoticeMessageSerializer(serializers.ModelSerializer[Message]):
    to = serializers.SerializerMethodField()

    class Meta:
        model = Message
        fields = ["id", "to", "subject", "status", "attempts", "error", "send_at", "created_at"]
        read_only_fields = fields

    def get_to(self, message: Message) -> str:
        if message.user is not None:
            return message.user.email or message.user.get_full_name()
        return message.channel.name if message.channel else ""


class NoticeTrialSerializer(StrictSerializer):
    channel = serializers.PrimaryKeyRelatedField(
        queryset=Channel.objects.defer("url"),
        pk_field=serializers.UUIDField(),
        required=False,
        help_text="Without one, an e-mail to you.",
    )
