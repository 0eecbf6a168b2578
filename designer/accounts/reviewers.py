"""Find the people and groups that a review can be given to."""

from typing import TypeVar

from django.contrib.auth.models import Group
from django.db.models import Model, Q, QuerySet

from designer.accounts.access import Access, may
from designer.accounts.models import Role, User
from designer.common.jsontext import storable_text

RowT = TypeVar("RowT", bound=Model)


def reviewers() -> QuerySet[User]:
    """Everyone who may decide reviews."""
    return User.objects.filter(is_active=True, role__in=[role for role in Role if may(User(role=role), Access.REVIEW)])


def _named(rows: QuerySet[RowT], column: str, names: list[str]) -> tuple[list[RowT], list[str]]:
    terms = [(f"{column}__iexact", storable_text(name, 300)) for name in names]
    found = list(rows.filter(Q(*terms, _connector=Q.OR)))
    known = {getattr(row, column).lower() for row in found}
    return found, [name for name in names if name.lower() not in known]


def find_people(names: list[str]) -> tuple[list[User], list[str]]:
    """The reviewers with these user names, and the names that match none.

    An e-mail address would not do: people choose their own, so they could take a colleague's reviews.
    """
    return _named(reviewers(), "username", names) if names else ([], [])


def find_groups(names: list[str]) -> tuple[list[Group], list[str]]:
    """The groups with these names, and the names that match none."""
    return _named(Group.objects.all(), "name", names) if names else ([], [])
