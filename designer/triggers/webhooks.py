"""What a call to a webhook must be, and the input that it holds."""

import base64
import hmac

from django.http import HttpRequest

from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.nodes.fields import DeclaredField
from designer.triggers import bodies
from designer.triggers.lost_secrets import Lost, lost_message
from designer.triggers.models import Trigger


class BadSignature(Refusal):
    status = 401


class TooLarge(Refusal):
    status = 413


class CannotVerify(Refusal):
    status = 503


def signature_of(secret: str, body: bytes) -> bytes:
    return hmac.digest(secret.encode(), body, "sha256")


def admit(webhook: Trigger, request: HttpRequest) -> None:
    if len(request.body) > webhook.max_kilobytes * 1000:
        raise TooLarge(f"This webhook takes bodies of at most {webhook.max_kilobytes:,} kB.")
    if isinstance(webhook.signing_secret, Lost):
        raise CannotVerify(f"This webhook cannot check signatures. {lost_message('signing secret')}")
    if not webhook.signing_secret:
        return
    given = request.headers.get(webhook.signature_header, "").strip().removeprefix("sha256=").encode()
    if not given:
        raise BadSignature(f"This webhook needs a signature in the header {webhook.signature_header}.")
    expected = signature_of(webhook.signing_secret, request.body)
    is_hex = hmac.compare_digest(given.lower(), expected.hex().encode())
    if not is_hex and not hmac.compare_digest(given, base64.b64encode(expected)):
        raise BadSignature(f"{webhook.signature_header} is not the HMAC-SHA256 of this body, in hex or Base64.")


def input_of(request: HttpRequest, fields: list[DeclaredField]) -> Json:
    if not request.body:
        return {}
    return bodies.read(request, lists={field.name for field in fields if field.type == "list"})
