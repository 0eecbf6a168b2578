"""One-time links that create accounts."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import QuerySet
from django.utils import timezone

from designer.accounts.models import Invitation, Role, User
from designer.accounts.tokens import digest_of
from designer.common.database import write_transaction
from designer.common.errors import InvalidFields, Refusal

VALID_FOR = timedelta(days=7)


def invite(role: str, invited_by: User | None) -> str:
    """The path of a new invitation. The secret is in the fragment, which reaches no log."""
    secret = secrets.token_urlsafe(32)
    with write_transaction():
        Invitation.objects.create(
            digest=digest_of(secret), role=role, invited_by=invited_by, expires_at=timezone.now() + VALID_FOR
        )
    return f"/join#{secret}"


def needs_first_admin() -> bool:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    return not admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def invite_first_admin() -> str | None:
    """A path that replaces any earlier one, or None when an admin can already sign in."""
    with write_transaction():
        Invitation.objects.filter(invited_by=None).delete()
        return invite(Role.ADMIN, None) if needs_first_admin() else None


def _valid(secret: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())


def _spent() -> Refusal:
    return Refusal("This link has been used or has expired. Ask for a new one.")


def find(secret: str) -> Invitation:
    invitation = _valid(secret).first()
    if invitation is None:
        raise _spent()
    return invitation


def accept(secret: str, username: str, name: str, password: str) -> User:
    user = User(username=User.normalize_username(username), name=name, role=find(secret).role)
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InvalidFields({"password": " ".join(error.messages)}) from error
    user.set_password(password)
    try:
        with write_transaction():
            if not _valid(secret).delete()[0]:
                raise _spent()
            user.save()
    except IntegrityError as error:
        raise InvalidFields({"username": "This username is taken."}) from error
    return user
