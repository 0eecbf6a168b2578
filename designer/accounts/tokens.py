"""Secrets that stand for a user or an invitation."""

import hashlib
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from designer.accounts import audit
from designer.accounts.models import Token, User
from designer.common.database import write_transaction
from designer.common.statements import Prepared

_LAST_USE_PRECISION = timedelta(minutes=10)  # so that a busy token does not add a write to every request


def digest_of(secret: str) -> str:
    # The secrets are random and long, so a quick hash is as strong as a slow one.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_token(user: User, name: str, expires_at: datetime | None = None) -> str:
    secret = f"sw_{secrets.token_urlsafe(32)}"
    with write_transaction():
        token = user.tokens.create(name=name, digest=digest_of(secret), ending=secret[-4:], expires_at=expires_at)
        audit.record(user, "token.created", token.public_id, f"Created the API token “{name}”.")
    return secret


def revoke_token(token: Token, by: User) -> None:
    with write_transaction():
        if token.delete()[0]:
            summary = f"Revoked the API token “{token.name}” of {token.user.username}."
            audit.record(by, "token.revoked", token.public_id, summary)


def bearer_secret(authorization: str) -> str | None:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


@Prepared
def _with_digest(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest)


def use_token(secret: str) -> Token | None:
    """The token that `secret` is, if it is still valid."""
    now = timezone.now()
    token = next(iter(_with_digest(digest_of(secret))), None)
    if token is None or not token.user.is_active or (token.expires_at is not None and token.expires_at <= now):
        return None
    if token.last_used_at is None or now - token.last_used_at > _LAST_USE_PRECISION:
        with suppress(OperationalError), write_transaction():  # reading must go on when the disk is full
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token
