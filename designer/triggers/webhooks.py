"""What a call to a webhook must be, and the input that it holds."""

import base64
import hmac
from io import BytesIO
from urllib.parse import parse_qs

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError

from designer.common import jsontext
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.nodes.fields import DeclaredField
from designer.triggers.lost_secrets import Lost, lost_message
from designer.triggers.models import Trigger

_MAX_FORM_FIELDS = 1000


class BadSignature(Refusal):
    status = 401


class TooLarge(Refusal):
    status = 413


class UnknownBody(Refusal):
    status = 415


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
    content_type = (request.content_type or "").lower()
    if not request.body:
        return {}
    if content_type == "application/json" or content_type.endswith("+json"):
        try:
            return jsontext.parse_untrusted(request.body)
        except ValueError as error:
            raise Refusal(f"The body is not valid JSON: {error}.") from error
    lists = {field.name for field in fields if field.type == "list"}
    form = _form(request, content_type)
    return {name: values if len(values) > 1 or name in lists else values[0] for name, values in form.items()}


def _form(request: HttpRequest, content_type: str) -> dict[str, list[str]]:
    if content_type == "multipart/form-data":
        try:
            form, files = request.parse_file_upload(request.META, BytesIO(request.body))
        except (MultiPartParserError, SuspiciousOperation) as error:
            raise Refusal(f"The form cannot be read. {error}") from error
        if files:
            raise Refusal(f"A webhook takes no files, and {next(iter(files))[:100]!r} is one.")
        return dict(form.lists())
    if content_type != "application/x-www-form-urlencoded":
        raise UnknownBody("Send JSON or a form, and name it in Content-Type, such as application/json.")
    if request.body.lstrip().startswith((b"{", b"[")):  # curl's default type
        raise UnknownBody("The body looks like JSON but is labelled as a form. Send Content-Type: application/json.")
    try:
        return parse_qs(request.body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FORM_FIELDS)
    except UnicodeError as error:
        raise Refusal("The form is not encoded in UTF-8.") from error
    except ValueError as error:
        raise Refusal(f"The form has more than {_MAX_FORM_FIELDS} fields.") from error
