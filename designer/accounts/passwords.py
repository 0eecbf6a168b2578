"""Checking, changing and resetting passwords."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.core.mail import send_mail

from designer.accounts import audit, people, throttle
from designer.accounts.models import User
from designer.common.database import with_connection, write_transaction
from designer.common.errors import InvalidFields, Refusal
from designer.common.links import absolute_url

logger = logging.getLogger(__name__)

_RESET_SECRET = re.compile(r"(\d{1,18})\.([\w-]+)(?:\.(\d{1,18}))?", re.ASCII)  # user, token and issuer
_mailer = ThreadPoolExecutor(max_workers=1, thread_name_prefix="reset-mail")


class SpentLink(Refusal):
    def __init__(self) -> None:
        super().__init__("This link has been used or has expired. Ask for a new one.")


def _target(username: str) -> str:
    return f"password:{User.normalize_username(username).casefold()}"


def authenticate(username: str, password: str, address: str) -> User | None:
    throttle.count_attempt(_target(username), address)
    known = people.named(username)
    user = auth.authenticate(username=known.username if known else username, password=password)
    if not isinstance(user, User):
        return None
    throttle.forgive(_target(username), address)
    return user


def choose(user: User, password: str) -> None:
    """Set the password of `user`, unsaved, if it is good enough."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InvalidFields({"password": " ".join(error.messages)}) from error
    user.set_password(password)


def _replace(user: User, password: str, verb: str) -> None:
    """Ends the user's sessions and reset links, which are all bound to the old hash."""
    old_hash = user.password
    choose(user, password)
    with write_transaction():
        if not User.objects.filter(pk=user.pk, password=old_hash).update(password=user.password):
            raise Refusal("The password has just been changed elsewhere.")
        audit.record(user, f"password.{verb}", user.pk, f"{verb.capitalize()} their password.")


def change(user: User, current: str, password: str, address: str) -> User:
    checked = authenticate(user.username, current, address)
    if checked is None:
        raise InvalidFields({"current": "This is not your password."})
    _replace(checked, password, "changed")
    return checked


def _reset_tokens(issuer_id: str) -> PasswordResetTokenGenerator:
    tokens = PasswordResetTokenGenerator()
    tokens.key_salt += issuer_id
    return tokens


def issue_reset_path(user: User, by: User | None) -> str:
    """An admin's link names them, so that it stops working when they are an admin no longer."""
    if not user.is_active:
        raise Refusal(f"{user.username} is deactivated.")
    audit.record(by, "password.link_issued", user.pk, f"Issued a password reset link for {user.username}.")
    issuer_id = str(by.pk) if by else ""
    return f"/reset#{user.pk}.{_reset_tokens(issuer_id).make_token(user)}.{issuer_id}".removesuffix(".")


def find_reset(secret: str) -> User:
    if parts := _RESET_SECRET.fullmatch(secret):
        user_id, token, issuer_id = parts.groups("")
        user = User.objects.filter(pk=user_id, is_active=True).first()
        issuer_stands = not issuer_id or people.active_admins().filter(pk=issuer_id).exists()
        if user and issuer_stands and _reset_tokens(issuer_id).check_token(user, token):
            return user
    raise SpentLink


def reset(secret: str, password: str, address: str) -> User:
    user = find_reset(secret)
    _replace(user, password, "reset")
    throttle.forgive(_target(user.username), address)
    return user


def request_reset(name_or_email: str, address: str) -> None:
    """The work is done aside, so that neither the reply nor its timing tells who has an account."""
    if not settings.EMAIL_HOST:
        raise Refusal("This server sends no e-mail. Ask an admin for a reset link.")
    throttle.count_attempt(f"reset:{name_or_email.casefold()}", address)
    _mailer.submit(with_connection, _mail_reset_links, name_or_email)


def _mail_reset_links(name_or_email: str) -> None:
    try:
        for user in {people.named(name_or_email), *User.objects.filter(email__iexact=name_or_email)}:
            # Someone with single sign-on alone must not gain a way in that outlives their account there.
            if user is not None and user.is_active and user.email and user.has_usable_password():
                body = (
                    f"Open this link within a day to choose a new password for {user.username}:\n\n"
                    f"{absolute_url(issue_reset_path(user, None))}\n\n"
                    "If you did not ask for it, ignore this message: your password has not changed.\n"
                )
                send_mail("Reset your Stepwell password", body, None, [user.email])
    except Exception as error:
        logger.warning("A password reset link could not be sent: %r", error)
