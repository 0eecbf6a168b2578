"""Sign-in by OpenID Connect: the authorization code flow with PKCE. Authlib checks the ID token.

An identity is its issuer and subject. A matching e-mail address or username never opens an existing account.
"""

import logging
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError

from designer.accounts import audit, invitations, people
from designer.accounts.models import User
from designer.accounts.tokens import digest_of
from designer.common.database import write_transaction
from designer.common.errors import Conflict, Refusal
from designer.common.jsontext import storable_text
from designer.common.links import absolute_url

logger = logging.getLogger(__name__)

CALLBACK_PATH = "/api/session/oidc/callback/"


@dataclass(frozen=True)
class Identity:
    digest: str
    username: str
    name: str
    email: str


@cache
def _provider() -> Any:
    from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
    from authlib.integrations.httpx_client import OAuth2Client

    class Provider(OAuth2Mixin[Any], OpenIDMixin, BaseApp[Any]):
        client_cls = OAuth2Client

    return Provider(
        FrameworkIntegration("oidc"),
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET or None,
        server_metadata_url=f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid profile email", "code_challenge_method": "S256", "timeout": 10},
    )


@contextmanager
def _asking_provider() -> Iterator[Any]:
    from authlib.common.errors import AuthlibBaseError
    from httpx2 import HTTPError

    try:
        yield _provider()
    except (AuthlibBaseError, HTTPError, ValueError) as error:
        logger.warning("Sign-in by OpenID Connect failed: %r", error)
        raise Refusal("The identity provider could not confirm who you are. The server's log has the cause.") from error


def begin() -> dict[str, str]:
    """The `url` to send the browser to, and the secrets that its return must match."""
    if not settings.OIDC_ISSUER:
        raise Refusal("Single sign-on is not set up on this server.")
    with _asking_provider() as provider:
        return dict(provider.create_authorization_url(absolute_url(CALLBACK_PATH)))


def finish(flow: Mapping[str, Any], query: Mapping[str, Any]) -> Identity:
    if not flow or not secrets.compare_digest(flow["state"].encode(), query.get("state", "").encode()):
        raise Refusal("This sign-in did not start in this browser, or has been used. Try again.")
    if not query.get("code"):
        raise Refusal("The identity provider did not let you in.")
    with _asking_provider() as provider:
        token = provider.fetch_access_token(
            absolute_url(CALLBACK_PATH), code=query["code"], code_verifier=flow["code_verifier"]
        )
        claims = provider.parse_id_token(token, flow["nonce"])
        if claims is None:
            raise ValueError("The provider gave no ID token.")
    return _identity(claims)


def _identity(claims: Mapping[str, Any]) -> Identity:
    email = str(claims.get("email") or "") if claims.get("email_verified", True) is True else ""
    try:
        validate_email(email)
    except ValidationError:
        email = ""
    wanted = User.normalize_username(str(claims.get("preferred_username") or email.partition("@")[0]))
    return Identity(
        digest=digest_of(f"{claims['iss']} {claims['sub']}"),
        username=re.sub(r"[^\w.@+-]", "", wanted)[:140] or "user",
        name=storable_text(str(claims.get("name") or ""), 150),
        email=email[:254],
    )


def connect(user: User, identity: Identity) -> None:
    try:
        with write_transaction():
            User.objects.filter(pk=user.pk).update(oidc_identity=identity.digest)
            audit.record(user, "user.connected", user.pk, f"Connected single sign-on as {identity.username}.")
    except IntegrityError as error:
        raise Conflict("That identity is connected to another account.") from error


def user_for(identity: Identity, invitation_id: int | None) -> User:
    user = User.objects.filter(oidc_identity=identity.digest).first()
    if user is None:
        try:
            return _create(identity, invitation_id)
        except IntegrityError as error:
            raise Conflict("Another sign-in got in the way of this one. Try again.") from error
    if not user.is_active:
        raise Refusal("Your account is deactivated. Ask an admin.")
    return user


def _create(identity: Identity, invitation_id: int | None) -> User:
    candidates = (identity.username if n == 1 else f"{identity.username}-{n}" for n in count(1))
    username = next(name for name in candidates if people.named(name) is None)
    user = User(username=username, name=identity.name, email=identity.email, oidc_identity=identity.digest)
    user.set_unusable_password()
    if invitation_id is not None:
        return invitations.spend(invitation_id, user)
    if not settings.OIDC_ROLE:
        raise Refusal(
            "No account here is connected to that identity. Ask an admin for an invite link, "
            "or sign in with your password and connect it on your account page."
        )
    user.role = settings.OIDC_ROLE
    with write_transaction():
        user.save()
        audit.record(user, "user.created", user.pk, f"Joined as {user.role} by single sign-on.")
    return user
