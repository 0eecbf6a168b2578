"""One-time links that create accounts."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import Group
from django.db import IntegrityError
from django.db.models import QuerySet
from django.utils import timezone

from designer.accounts import audit, passwords, people
from designer.accounts.models import Invitation, Role, User
from designer.accounts.tokens import digest_of
from designer.common.database import write_transaction
from designer.common.errors import InvalidFields

VALID_FOR = timedelta(days=7)


def invite(role: str, invited_by: User | None, email: str = "", groups: Collection[Group] = ()) -> str:
    """The path of a new invitation. The secret is in the fragment, which reaches no log."""
    secret = secrets.token_urlsafe(32)
    with write_transaction():
        invitation = Invitation.objects.create(
            digest=digest_of(secret),
            role=role,
            invited_by=invited_by,
            email=email,
            expires_at=timezone.now() + VALID_FOR,
        )
        invitation.groups.set(groups)
        audit.record(invited_by, "invitation.created", invitation.pk, f"Invited {email or 'someone'} as {role}.")
    return f"/join#{secret}"


def revoke(invitation: Invitation, by: User) -> None:
    with write_transaction():
        summary = f"Revoked the invitation of {invitation.email or 'someone'} as {invitation.role}."
        audit.record(by, "invitation.revoked", invitation.pk, summary)
        invitation.delete()


def needs_first_admin() -> bool:
    unable = {"password__startswith": UNUSABLE_PASSWORD_PREFIX, "oidc_identity__isnull": True}
    return not people.active_admins().exclude(**unable).exists()


def invite_first_admin() -> str | None:
    """A path that replaces any earlier one, or None when an admin can already sign in."""
    with write_transaction():
        Invitation.objects.filter(invited_by=None, role=Role.ADMIN).delete()
        return invite(Role.ADMIN, None) if needs_first_admin() else None


def pending() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find(secret: str) -> Invitation:
    invitation = pending().filter(digest=digest_of(secret)).first()
    if invitation is None:
        raise passwords.SpentLink
    return invitation


def accept(secret: str, username: str, name: str, email: str, password: str) -> User:
    invitation = find(secret)
    user = User(username=User.normalize_username(username), name=name, email=email)
    passwords.choose(user, password)
    try:
        return spend(invitation.pk, user)
    except IntegrityError as error:
        raise InvalidFields({"username": "This username is taken."}) from error


def spend(invitation_id: int, user: User) -> User:
    """Save the new `user` with the invitation's role and groups."""
    with write_transaction():
        invitation = pending().select_for_update().filter(pk=invitation_id).first()
        if invitation is None:
            raise passwords.SpentLink
        user.role, user.email = invitation.role, user.email or invitation.email
        user.save()
        user.groups.set(invitation.groups.all())
        inviter = invitation.invited_by.username if invitation.invited_by else "the server's operator"
        audit.record(user, "user.created", user.pk, f"Joined as {user.role}, invited by {inviter}.")
        invitation.delete()
    return user
