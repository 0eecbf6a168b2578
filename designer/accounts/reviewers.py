"""Find the people and groups that a review can be given to."""

from django.contrib.auth.models import Group
from django.db.models import Q, QuerySet

from designer.accounts.access import Access, may
from designer.accounts.models import Role, User
from designer.common.jsontext import storable_text


def reviewers() -> QuerySet[User]:
    """Everyone who may decide reviews."""
    return User.objects.filter(is_active=True, role__in=[role for role in Role if may(User(role=role), Access.REVIEW)])


def _matching(column: str, names: list[str]) -> Q:
    return Q(*((f"{column}__iexact", storable_text(name, 300)) for name in names), _connector=Q.OR)


def find_people(names: list[str]) -> tuple[list[User], list[str]]:
    """The reviewers with these user names or e-mail addresses, and the names that match none, or several."""
    if not names:
        return [], []
    candidates = list(reviewers().filter(_matching("username", names) | _matching("email", names)))
    found: dict[int, User] = {}
    missing = []
    for name in names:
        named = [user for user in candidates if user.username.lower() == name.lower()]
        named = named or [user for user in candidates if user.email.lower() == name.lower()]
        if len(named) == 1:
            found[named[0].pk] = named[0]
        else:
            missing.append(name)
    return list(found.values()), missing


def find_groups(names: list[str]) -> tuple[list[Group], list[str]]:
    """The groups with these names, and the names that match none."""
    groups = list(Group.objects.filter(_matching("name", names))) if names else []
    known = {group.name.lower() for group in groups}
    return groups, [name for name in names if name.lower() not in known]
