from django.contrib import auth
from django.db.models import Value
from django.db.models.functions import Lower
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import invitations, serializers
from designer.accounts.access import Access, caller
from designer.accounts.authentication import SessionAuthentication
from designer.accounts.models import User
from designer.common.api import validated
from designer.common.database import write_transaction
from designer.common.errors import Refusal


def _session(user: User | None, status: int = 200) -> Response:
    state = {"user": user, "needs_first_admin": user is None and invitations.needs_first_admin()}
    return Response(serializers.SessionSerializer(state).data, status)


def _sign_in(request: Request, user: User) -> Response:
    with write_transaction():
        auth.login(request._request, user)
    return _session(user, 201)


class SessionView(APIView):
    access = {"GET": Access.PUBLIC, "POST": Access.PUBLIC, "DELETE": Access.SIGNED_IN}

    @extend_schema(responses=serializers.SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is signed in. Also sets the CSRF cookie."""
        get_token(request._request)
        return _session(request.user if isinstance(request.user, User) else None)

    @extend_schema(request=serializers.LoginSerializer, responses={201: serializers.SessionSerializer})
    def post(self, request: Request) -> Response:
        """Sign in."""
        SessionAuthentication().enforce_csrf(request)
        given = validated(serializers.LoginSerializer, request.data)
        named = User.objects.alias(lower=Lower("username")).filter(lower=Lower(Value(given["username"])))
        username = named.values_list("username", flat=True).first() or given["username"]
        user = auth.authenticate(request._request, username=username, password=given["password"])
        if not isinstance(user, User):
            raise Refusal("The username or password is wrong.")
        return _sign_in(request, user)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Sign out."""
        with write_transaction():
            auth.logout(request._request)
        return Response(status=204)


class InvitationsView(APIView):
    access = {"POST": Access.ADMINISTER}

    @extend_schema(request=serializers.InvitationSerializer, responses={201: serializers.InvitationSerializer})
    def post(self, request: Request) -> Response:
        """Make a link that creates one account."""
        role = validated(serializers.InvitationSerializer, request.data)["role"]
        return Response({"role": role, "path": invitations.invite(role, caller(request))}, 201)


class InvitationCheckView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.InvitationSecretSerializer, responses=serializers.InvitationSecretSerializer)
    def post(self, request: Request) -> Response:
        """The role that an invitation gives, if it is still valid."""
        secret = validated(serializers.InvitationSecretSerializer, request.data)["secret"]
        return Response({"role": invitations.find(secret).role})


class JoinView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.JoinSerializer, responses={201: serializers.SessionSerializer})
    def post(self, request: Request) -> Response:
        """Accept an invitation and sign in."""
        SessionAuthentication().enforce_csrf(request)
        return _sign_in(request, invitations.accept(**validated(serializers.JoinSerializer, request.data)))


class UsersView(ListAPIView[User]):
    """Everyone with an account."""

    access = {"GET": Access.ADMINISTER}
    serializer_class = serializers.UserSerializer
    queryset = User.objects.order_by("username")
    pagination_class = None
