from django.contrib.auth import update_session_auth_hash
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import passwords, serializers
from designer.accounts.access import Access, caller
from designer.accounts.models import User
from designer.accounts.throttle import client_address
from designer.accounts.views.sessions import require_csrf_token, sign_in
from designer.common.api import ErrorSerializer, validated
from designer.common.database import write_transaction


class PasswordView(APIView):
    access = {"POST": Access.SIGNED_IN}

    @extend_schema(request=serializers.PasswordChangeSerializer, responses={204: None, 429: ErrorSerializer})
    def post(self, request: Request) -> Response:
        """Change your password. Your other sessions end."""
        given = validated(serializers.PasswordChangeSerializer, request.data)
        user = passwords.change(caller(request), **given, address=client_address(request))
        if request.auth is None:
            with write_transaction():
                update_session_auth_hash(request._request, user)
        return Response(status=204)


class ResetLinkView(APIView):
    access = {"POST": Access.ADMINISTER}

    @extend_schema(request=None, responses={201: serializers.LinkSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Make a one-time link with which a user chooses a new password."""
        return Response({"path": passwords.issue_reset_path(get_object_or_404(User, pk=pk), caller(request))}, 201)


class ForgottenPasswordView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.ForgottenPasswordSerializer, responses={204: None, 429: ErrorSerializer})
    def post(self, request: Request) -> Response:
        """Have a reset link e-mailed. The reply is the same whether or not the account exists."""
        given = validated(serializers.ForgottenPasswordSerializer, request.data)
        passwords.request_reset(given["username"], client_address(request))
        return Response(status=204)


class ResetCheckView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.ResetSecretSerializer, responses=serializers.ResetSecretSerializer)
    def post(self, request: Request) -> Response:
        """Whose password a reset link is for, if it is still valid."""
        secret = validated(serializers.ResetSecretSerializer, request.data)["secret"]
        return Response({"username": passwords.find_reset(secret).username})


class ResetView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.ResetSerializer, responses={201: serializers.SessionSerializer})
    def post(self, request: Request) -> Response:
        """Choose a new password with a reset link, and sign in."""
        require_csrf_token(request)
        given = validated(serializers.ResetSerializer, request.data)
        return sign_in(request, passwords.reset(**given, address=client_address(request)))
