from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import audit
from designer.accounts.access import Access, caller
from designer.accounts.reviewers import reviewers
from designer.common.api import validated
from designer.common.database import write_transaction
from designer.common.errors import InvalidFields, Refusal
from designer.common.links import absolute_url
from designer.notices import delivery, digests, kinds, serializers
from designer.notices.models import Channel, Message
from designer.notices.serializers import NoticeChannelSerializer, NoticeMessageSerializer


class SetupView(APIView):
    access = {"GET": Access.ADMINISTER}

    @extend_schema(responses=serializers.NoticeSetupSerializer)
    def get(self, request: Request) -> Response:
        """Where notices go."""
        setup = {
            "mail_server": settings.EMAIL_HOST,
            "people_without_email": reviewers().filter(email="").count(),
            "link_base": absolute_url(""),
            "kinds": list(kinds.registry.values()),
            "channels": Channel.objects.select_related("group").defer("url").order_by("created_at"),
        }
        return Response(serializers.NoticeSetupSerializer(setup).data)


class ChannelsView(APIView):
    access = {"POST": Access.ADMINISTER}

    @extend_schema(request=NoticeChannelSerializer, responses={201: NoticeChannelSerializer})
    def post(self, request: Request) -> Response:
        """Add an outgoing webhook. Its address is never shown again."""
        given = validated(NoticeChannelSerializer, request.data)
        if "url" not in given:
            raise InvalidFields({"url": "This is required."})
        with write_transaction():
            channel = Channel.objects.create(**given)
            audit.record(caller(request), "channel.added", channel.pk, f"Added the notice channel {channel.name}.")
        return Response(NoticeChannelSerializer(channel).data, 201)


class ChannelView(APIView):
    access = {"PUT": Access.ADMINISTER, "DELETE": Access.ADMINISTER}

    @extend_schema(request=NoticeChannelSerializer, responses=NoticeChannelSerializer)
    def put(self, request: Request, pk: UUID) -> Response:
        """Change an outgoing webhook."""
        given = validated(NoticeChannelSerializer, request.data)
        with write_transaction():
            Channel.objects.filter(pk=pk).update(**given)
            channel = get_object_or_404(Channel.objects.defer("url"), pk=pk)
            audit.record(caller(request), "channel.changed", pk, f"Changed the notice channel {channel.name}.")
        return Response(NoticeChannelSerializer(channel).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: UUID) -> Response:
        """Remove an outgoing webhook, with its messages."""
        with write_transaction():
            channel = get_object_or_404(Channel.objects.defer("url"), pk=pk)
            audit.record(caller(request), "channel.removed", pk, f"Removed the notice channel {channel.name}.")
            channel.delete()
        return Response(status=204)


class MessagesView(ListAPIView[Message]):
    """Recent messages, the newest first."""

    access = {"GET": Access.ADMINISTER, "POST": Access.ADMINISTER}
    serializer_class = NoticeMessageSerializer

    def get_queryset(self) -> QuerySet[Message]:
        return Message.objects.select_related("user", "channel").defer("digest", "channel__url")

    @extend_schema(request=serializers.NoticeTrialSerializer, responses={201: NoticeMessageSerializer})
    def post(self, request: Request) -> Response:
        """Send a test message."""
        channel, user = validated(serializers.NoticeTrialSerializer, request.data).get("channel"), caller(request)
        if channel is None and not settings.EMAIL_HOST:
            raise Refusal("No mail server is set. Set STEPWELL_EMAIL_URL and restart.")
        if channel is None and not user.email:
            raise Refusal("Your account has no e-mail address.")
        message = digests.trial().message_to(channel or user)
        with write_transaction():
            message.save(force_insert=True)
        return Response(NoticeMessageSerializer(message).data, 201)


class ResendView(APIView):
    access = {"POST": Access.ADMINISTER}

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: UUID) -> Response:
        """Send a failed message again."""
        delivery.send_again(get_object_or_404(Message, pk=pk))
        return Response(status=204)
