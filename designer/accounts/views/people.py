from django.contrib.auth.models import Group
from django.db.models.functions import Lower
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts import people, serializers
from designer.accounts.access import Access, caller
from designer.accounts.models import User
from designer.common.api import ErrorSerializer, validated
from designer.common.errors import InvalidFields


class UsersView(ListAPIView[User]):
    """Everyone with an account."""

    access = {"GET": Access.ADMINISTER}
    serializer_class = serializers.UserSerializer
    queryset = User.objects.prefetch_related("groups").order_by(Lower("username"))
    pagination_class = None


class UserView(APIView):
    access = {"PATCH": Access.ADMINISTER}

    @extend_schema(
        request=serializers.UserChangeSerializer, responses={200: serializers.UserSerializer, 409: ErrorSerializer}
    )
    def patch(self, request: Request, pk: int) -> Response:
        """Change a user's details, role or groups, or deactivate them."""
        given = validated(serializers.UserChangeSerializer, request.data)
        return Response(serializers.UserSerializer(people.change(pk, caller(request), **given)).data)


class AccountView(APIView):
    access = {"PATCH": Access.SIGNED_IN}

    @extend_schema(request=serializers.ProfileSerializer, responses=serializers.UserSerializer)
    def patch(self, request: Request) -> Response:
        """Change your own name or e-mail address."""
        user, given = caller(request), validated(serializers.ProfileSerializer, request.data)
        if "email" in given and request.auth is not None:
            raise InvalidFields({"email": "Reset links go to this address, so an API token cannot change it."})
        return Response(serializers.UserSerializer(people.change(user.pk, user, **given)).data)


class GroupsView(APIView):
    access = {"GET": Access.REVIEW, "POST": Access.ADMINISTER}

    @extend_schema(responses=serializers.GroupSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The groups that reviews can be assigned to."""
        groups = Group.objects.prefetch_related("user_set").order_by(Lower("name"))
        return Response(serializers.GroupSerializer(groups, many=True).data)

    @extend_schema(request=serializers.NewGroupSerializer, responses={201: serializers.GroupSerializer})
    def post(self, request: Request) -> Response:
        """Create a group. Workflows refer to it by name, so it cannot be renamed."""
        group = people.create_group(**validated(serializers.NewGroupSerializer, request.data), by=caller(request))
        return Response(serializers.GroupSerializer(group).data, 201)


class GroupView(APIView):
    access = {"PUT": Access.ADMINISTER, "DELETE": Access.ADMINISTER}

    @extend_schema(request=serializers.MembersSerializer, responses=serializers.GroupSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Set a group's members."""
        members = validated(serializers.MembersSerializer, request.data)["members"]
        return Response(serializers.GroupSerializer(people.set_members(pk, members, caller(request))).data)

    @extend_schema(responses={204: None, 409: ErrorSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a group."""
        people.delete_group(pk, caller(request))
        return Response(status=204)
