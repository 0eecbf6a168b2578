"""Read the JSON or the form that another system posts to a webhook or a callback address."""

from collections.abc import Collection
from io import BytesIO
from urllib.parse import parse_qs

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError

from designer.common import jsontext
from designer.common.errors import Refusal
from designer.common.jsontext import Json

_MAX_FORM_FIELDS = 1000
_MULTIPART, _URLENCODED = "multipart/form-data", "application/x-www-form-urlencoded"


class UnknownBody(Refusal):
    status = 415


def _type_of(request: HttpRequest) -> str:
    return (request.content_type or "").lower()


def is_json_or_form(request: HttpRequest) -> bool:
    return jsontext.is_media_type(_type_of(request)) or _type_of(request) in (_MULTIPART, _URLENCODED)


def read(request: HttpRequest, lists: Collection[str] = ()) -> Json:
    """In a form, a name gives a list if it is repeated or is one of `lists`, unless it was left empty."""
    if not is_json_or_form(request):
        raise UnknownBody("Send JSON or a form, and name it in Content-Type, such as application/json.")
    if jsontext.is_media_type(_type_of(request)):
        try:
            return jsontext.parse_untrusted(request.body)
        except ValueError as error:
            raise Refusal(f"The body is not valid JSON: {error}.") from error
    try:
        form = _multipart(request) if _type_of(request) == _MULTIPART else _urlencoded(request.body)
    except UnicodeError as error:
        raise Refusal("The form is not encoded in UTF-8.") from error
    return {name: given if len(given) > 1 or (name in lists and given[0]) else given[0] for name, given in form.items()}


def _multipart(request: HttpRequest) -> dict[str, list[str]]:
    try:
        form, files = request.parse_file_upload(request.META, BytesIO(request.body))
    except (MultiPartParserError, SuspiciousOperation) as error:
        raise Refusal(f"The form cannot be read. {error}") from error
    if files:
        raise Refusal(f"This address takes no files, and {next(iter(files))[:100]!r} is one.")
    request.body.decode()  # Django has replaced what it could not decode, without a word
    return dict(form.lists())


def _urlencoded(body: bytes) -> dict[str, list[str]]:
    # This is curl's default type, whatever it is given to send.
    if body.lstrip().startswith((b"{", b"[")):
        raise UnknownBody("The body looks like JSON but is labelled as a form. Send Content-Type: application/json.")
    if body.lstrip().startswith(b"<") or b"=" not in body:
        raise UnknownBody("The body is labelled as a form but is not one. Name its type in Content-Type.")
    if body.count(b"&") >= _MAX_FORM_FIELDS:
        raise Refusal(f"The form has more than {_MAX_FORM_FIELDS} fields.")
    return parse_qs(body.decode(), keep_blank_values=True, errors="strict")
