"""Changes to users and groups. Each is audited, and tells the other parts whose access it changed."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import Group
from django.db import IntegrityError
from django.db.models import ProtectedError, QuerySet, Value
from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404

from designer.accounts import audit
from designer.accounts.models import Invitation, Role, User
from designer.accounts.signals import access_changed
from designer.common.database import write_transaction
from designer.common.errors import Conflict, InvalidFields


def named(username: str) -> User | None:
    # Compared as the unique constraint compares.
    lowered = Lower(Value(User.normalize_username(username)))
    return User.objects.alias(lower=Lower("username")).filter(lower=lowered).first()


def active_admins() -> QuerySet[User]:
    return User.objects.filter(role=Role.ADMIN, is_active=True)


def change(user_id: int, by: User | None, **given: Any) -> User:
    """`given` may hold `name`, `email`, `role`, `is_active` and `groups`."""
    with write_transaction():
        # Locked, so that two admins cannot each remove the other.
        admins = list(active_admins().select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
        user = get_object_or_404(User.objects.select_for_update(no_key=True), pk=user_id)
        groups = given.pop("groups", None)
        changes = {field: value for field, value in given.items() if value != getattr(user, field)}
        for field, value in changes.items():
            action, summary = _describe(user, field, value)
            audit.record(by, action, user.pk, summary)
            setattr(user, field, value)
        user.save(update_fields=changes)
        if user.pk in admins and not (user.is_active and user.role == Role.ADMIN):
            if len(admins) == 1:
                raise Conflict(f"{user.username} is the only admin. Make someone else an admin first.")
            Invitation.objects.filter(invited_by=user).delete()  # or they could let themselves back in
        left_a_group = groups is not None and _set_groups(user, groups, by)
        if left_a_group or changes.keys() & {"role", "is_active"}:
            access_changed.send(User, users=[user])
    return user


def _describe(user: User, field: str, value: Any) -> tuple[str, str]:
    if field == "is_active":
        verb = "reactivated" if value else "deactivated"
        return f"user.{verb}", f"{verb.capitalize()} {user.username}."
    before = getattr(user, field) or "nothing"
    return f"user.{field}_changed", f"Changed the {field} of {user.username} from {before} to {value or 'nothing'}."


def _set_groups(user: User, groups: Collection[Group], by: User | None) -> bool:
    """Whether they left any."""
    before, after = set(user.groups.all()), set(groups)
    for group in after - before:
        _join([user], group, by)
    for group in before - after:
        _leave([user], group, by)
    return not before <= after


def _join(users: Collection[User], group: Group, by: User | None) -> None:
    group.user_set.add(*users)
    added = [(group.pk, f"Added {user.username} to the group {group.name}.") for user in users]
    audit.record_all(by, "group.joined", added)


def _leave(users: Collection[User], group: Group, by: User | None) -> None:
    group.user_set.remove(*users)
    removed = [(group.pk, f"Removed {user.username} from the group {group.name}.") for user in users]
    audit.record_all(by, "group.left", removed)


def create_group(name: str, members: Collection[User], by: User) -> Group:
    taken = InvalidFields({"name": "A group has this name already."})
    try:
        with write_transaction():
            if Group.objects.filter(name__iexact=name).exists():
                raise taken
            group = Group.objects.create(name=name)
            audit.record(by, "group.created", group.pk, f"Created the group {name}.")
            return set_members(group.pk, members, by)
    except IntegrityError as error:
        raise taken from error


def set_members(group_id: int, members: Collection[User], by: User) -> Group:
    with write_transaction():
        group = get_object_or_404(Group.objects.select_for_update(no_key=True), pk=group_id)
        before, after = set(User.objects.filter(groups=group)), set(members)
        _join(after - before, group, by)
        if leaving := before - after:
            _leave(leaving, group, by)
            access_changed.send(User, users=leaving)
    return group


def delete_group(group_id: int, by: User) -> None:
    with write_transaction():
        group = get_object_or_404(Group.objects.select_for_update(), pk=group_id)
        try:
            group.delete()
        except ProtectedError as error:
            raise Conflict(
                f"{group.name} has open reviews or a channel under Notices, so it cannot be deleted."
            ) from error
        audit.record(by, "group.deleted", group_id, f"Deleted the group {group.name}.")
