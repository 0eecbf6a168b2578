"""Secrets that stand for a user or an invitation."""

import hashlib
import secrets

from designer.accounts.models import Token, User
from designer.common.database import write_transaction


def digest_of(secret: str) -> str:
    # The secrets are random and long, so a quick hash is as strong as a slow one.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_token(user: User, name: str) -> str:
    secret = f"sw_{secrets.token_urlsafe(32)}"
    with write_transaction():
        Token.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def bearer_secret(authorization: str) -> str | None:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def token_user(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest_of(secret), is_active=True).first()
