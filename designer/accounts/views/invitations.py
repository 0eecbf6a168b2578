from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import invitations, serializers
from designer.accounts.access import Access, caller
from designer.accounts.views.sessions import require_csrf_token, sign_in
from designer.common.api import validated


class InvitationsView(APIView):
    access = {"GET": Access.ADMINISTER, "POST": Access.ADMINISTER}

    @extend_schema(responses=serializers.InvitationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The invitations that can still be used."""
        pending = invitations.pending().select_related("invited_by").prefetch_related("groups").order_by("-pk")
        return Response(serializers.InvitationSerializer(pending, many=True).data)

    @extend_schema(request=serializers.NewInvitationSerializer, responses={201: serializers.LinkSerializer})
    def post(self, request: Request) -> Response:
        """Make a link that creates one account."""
        given = validated(serializers.NewInvitationSerializer, request.data)
        return Response({"path": invitations.invite(invited_by=caller(request), **given)}, 201)


class InvitationView(APIView):
    access = {"DELETE": Access.ADMINISTER}

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Make an invitation's link stop working."""
        invitations.revoke(get_object_or_404(invitations.pending(), pk=pk), caller(request))
        return Response(status=204)


class InvitationCheckView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.InvitationSecretSerializer, responses=serializers.InvitationSecretSerializer)
    def post(self, request: Request) -> Response:
        """The role that an invitation gives, if it is still valid."""
        invitation = invitations.find(validated(serializers.InvitationSecretSerializer, request.data)["secret"])
        return Response({"role": invitation.role, "email": invitation.email})


class JoinView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.JoinSerializer, responses={201: serializers.SessionSerializer})
    def post(self, request: Request) -> Response:
        """Accept an invitation and sign in."""
        require_csrf_token(request)
        return sign_in(request, invitations.accept(**validated(serializers.JoinSerializer, request.data)))
