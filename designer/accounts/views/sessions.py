from django.conf import settings
from django.contrib import auth
from django.http import HttpResponseRedirect
from django.middleware.csrf import get_token
from django.utils.http import url_has_allowed_host_and_scheme
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import invitations, oidc, passwords, serializers
from designer.accounts.access import Access
from designer.accounts.authentication import SessionAuthentication
from designer.accounts.models import User
from designer.accounts.throttle import client_address
from designer.common.api import ErrorSerializer, validated
from designer.common.database import write_transaction
from designer.common.errors import InvalidFields, Refusal

_FLOW, _FAILURE = "oidc_flow", "oidc_failure"
_STRANGERS_SESSION_SECONDS = 1800  # anyone can make one, so it must not stay for long


def _session(user: User | None, status: int = 200) -> Response:
    state = {"user": user, "needs_first_admin": user is None and invitations.needs_first_admin()}
    return Response(serializers.SessionSerializer(state).data, status)


def sign_in(request: Request, user: User) -> Response:
    with write_transaction():
        auth.login(request._request, user)
        request.session.set_expiry(None)
    return _session(user, 201)


def require_csrf_token(request: Request) -> None:
    """For callers who are not signed in yet: another site must not sign them in to an account of its choice."""
    SessionAuthentication().enforce_csrf(request)


class SessionView(APIView):
    access = {"GET": Access.PUBLIC, "POST": Access.PUBLIC, "DELETE": Access.SIGNED_IN}

    @extend_schema(responses=serializers.SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is signed in. Also sets the CSRF cookie."""
        get_token(request._request)
        return _session(request.user if isinstance(request.user, User) else None)

    @extend_schema(
        request=serializers.LoginSerializer, responses={201: serializers.SessionSerializer, 429: ErrorSerializer}
    )
    def post(self, request: Request) -> Response:
        """Sign in."""
        require_csrf_token(request)
        given = validated(serializers.LoginSerializer, request.data)
        user = passwords.authenticate(**given, address=client_address(request))
        if user is None:
            raise Refusal("The username or password is wrong.")
        return sign_in(request, user)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Sign out."""
        with write_transaction():
            auth.logout(request._request)
        return Response(status=204)


class SignInOptionsView(APIView):
    access = {"GET": Access.PUBLIC}

    @extend_schema(responses=serializers.SignInOptionsSerializer)
    def get(self, request: Request) -> Response:
        """The ways to sign in that this server offers."""
        return Response(
            {
                "single_sign_on": settings.OIDC_NAME if settings.OIDC_ISSUER else None,
                "resets_by_email": bool(settings.EMAIL_HOST),
                "failure": request.session.get(_FAILURE),
            }
        )


class SingleSignOnView(APIView):
    access = {"POST": Access.PUBLIC}

    @extend_schema(request=serializers.SingleSignOnSerializer, responses=serializers.SingleSignOnSerializer)
    def post(self, request: Request) -> Response:
        """Begin a sign-in by OpenID Connect. Send the browser to `url`."""
        require_csrf_token(request)
        given = validated(serializers.SingleSignOnSerializer, request.data)
        if not given["next"].startswith("/") or not url_has_allowed_host_and_scheme(given["next"], None):
            raise InvalidFields({"next": "This must be a path on this server."})
        if given["connect"] and (request.auth is not None or not request.user.is_authenticated):
            raise Refusal("Sign in with your password first.")
        purpose = {
            "next": given["next"],
            "invitation": invitations.find(given["invitation"]).pk if "invitation" in given else None,
            "connect": request.user.pk if given["connect"] else None,
        }
        flow = oidc.begin()
        request.session[_FLOW] = {**flow, **purpose}
        if not request.user.is_authenticated:
            request.session.set_expiry(_STRANGERS_SESSION_SECONDS)
        return Response({"url": flow["url"]})


class SingleSignOnCallbackView(APIView):
    access = {"GET": Access.PUBLIC}

    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponseRedirect:
        flow = request.session.pop(_FLOW, {})
        try:
            identity = oidc.finish(flow, request.query_params)
            if flow["connect"] is None:
                sign_in(request, oidc.user_for(identity, flow["invitation"]))
            elif isinstance(request.user, User) and request.user.pk == flow["connect"]:
                oidc.connect(request.user, identity)
        except Refusal as refusal:
            if flow:  # a stray visit is worth no session row
                request.session[_FAILURE] = str(refusal)
            return HttpResponseRedirect("/sign-in-failed")
        request.session.pop(_FAILURE, None)
        return HttpResponseRedirect(flow["next"])
