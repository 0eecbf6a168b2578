"""Who may do what. A view or socket that declares nothing admits nobody."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, cast

from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from designer.accounts.models import Role, User


class Access(Enum):
    PUBLIC = "public"
    SIGNED_IN = "signed_in"
    OBSERVE = "observe"  # read workflows, runs and the dashboard
    REVIEW = "review"
    DESIGN = "design"  # change workflows; start, cancel and retry runs
    ADMINISTER = "administer"


_GRANTS: dict[str, set[Access]] = {
    Role.ADMIN: {Access.OBSERVE, Access.REVIEW, Access.DESIGN, Access.ADMINISTER},
    Role.DESIGNER: {Access.OBSERVE, Access.REVIEW, Access.DESIGN},
    Role.REVIEWER: {Access.REVIEW},
    Role.VIEWER: {Access.OBSERVE},
}


def grants(user: User) -> set[Access]:
    return _GRANTS[user.role]


def may(user: Any, needed: Access | None) -> bool:
    if needed is Access.PUBLIC:
        return True
    return isinstance(user, User) and (needed is Access.SIGNED_IN or needed in grants(user))


class DeclaredAccess(BasePermission):
    """Reads the view's `access`, a mapping from HTTP method to what it needs."""

    message = "Your role does not allow this."

    def has_permission(self, request: Request, view: Any) -> bool:
        declared: Mapping[str, Access] = getattr(view, "access", {})
        method = "GET" if request.method == "HEAD" else str(request.method)
        if not hasattr(view, method.lower()):
            is_open_to_all = set(declared.values()) == {Access.PUBLIC}
            return is_open_to_all or may(request.user, Access.SIGNED_IN)  # the answer is 405
        return may(request.user, declared.get(method))


def caller(request: Request) -> User:
    """The user of a request that `DeclaredAccess` has admitted."""
    return cast(User, request.user)
