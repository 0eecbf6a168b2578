from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import serializers, tokens
from designer.accounts.access import Access, caller, may
from designer.accounts.models import Token, User
from designer.common.api import validated
from designer.common.errors import InvalidFields


def _visible_to(user: User) -> QuerySet[Token]:
    every = Token.objects.select_related("user").order_by("-pk")
    return every if may(user, Access.ADMINISTER) else every.filter(user=user)


class TokensView(APIView):
    access = {"GET": Access.SIGNED_IN, "POST": Access.SIGNED_IN}

    @extend_schema(parameters=[serializers.TokensQuerySerializer], responses=serializers.TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your API tokens."""
        found = _visible_to(caller(request))
        if not validated(serializers.TokensQuerySerializer, request.query_params)["everyone"]:
            found = found.filter(user=caller(request))
        return Response(serializers.TokenSerializer(found, many=True).data)

    @extend_schema(request=serializers.NewTokenSerializer, responses={201: serializers.NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Create an API token that acts as you."""
        given = validated(serializers.NewTokenSerializer, request.data)
        expires_at = given["expires_at"]
        latest = request.auth.expires_at if isinstance(request.auth, Token) else None
        if expires_at is not None and expires_at <= timezone.now():
            raise InvalidFields({"expires_at": "This is in the past."})
        if latest is not None and (expires_at is None or expires_at > latest):
            raise InvalidFields({"expires_at": "A token cannot create one that outlives it."})
        secret = tokens.create_token(caller(request), **given)
        return Response(serializers.NewTokenSerializer({**given, "secret": secret}).data, 201)


class TokenView(APIView):
    access = {"DELETE": Access.SIGNED_IN}

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: UUID) -> Response:
        """Revoke one of your tokens or, as an admin, anyone's."""
        tokens.revoke_token(get_object_or_404(_visible_to(caller(request)), public_id=pk), caller(request))
        return Response(status=204)
