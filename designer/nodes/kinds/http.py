import re
from typing import Literal, Self
from urllib.parse import urlencode

import httpx2
from django.utils.http import parse_header_parameters
from pydantic import Field, model_validator

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.connections.links import Link
from designer.connections.outbound import HEADER_NAME, Reply, fetch
from designer.expressions import as_text
from designer.nodes import payload
from designer.nodes.attempts import AttemptSettings
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Send
from designer.nodes.payload import Payload
from designer.nodes.settings import Fields, HttpConnection, LongText, Url, Value, default

_HEADER_BREAK = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class HttpSettings(AttemptSettings):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"] = Field("GET", title="Method")
    url: Url = Field(title="URL", examples=["https://api.example.com/orders/{{ input.id }}"])
    connection: HttpConnection | None = Field(None, title="Authentication", description="From an HTTP connection.")
    query: Fields = default({}, title="Query parameters")
    headers: Fields = default({}, title="Headers")
    json_body: Value | None = Field(None, alias="json", title="JSON body", examples=["{{ input }}"])
    form: Fields | None = Field(None, title="Form body", description="Sent as application/x-www-form-urlencoded.")
    text: LongText | None = Field(None, title="Text body", description="Set Content-Type if it is not plain text.")
    max_megabytes: float = Field(10, gt=0, le=payload.MAX_BYTES / 10**6, title="Largest response, in MB")

    @model_validator(mode="after")
    def _body_needs_its_method(self) -> Self:
        bodies = sum((self.json_body is not None, self.has_form, self.text is not None))
        if bodies > 1:
            raise ValueError("A request has one body. Set only one of the JSON, form and text bodies.")
        if bodies and self.method in ("GET", "HEAD"):
            raise ValueError(f"A {self.method} request has no body. Choose POST, PUT or PATCH, or clear the body.")
        return self

    @property
    def has_form(self) -> bool:
        return self.form is not None and bool(self.form.source)

    def default_retries(self) -> int:
        return 0 if self.method in ("POST", "PATCH") else 2


def _headers(given: dict[str, Json]) -> httpx2.Headers:
    headers = httpx2.Headers(encoding="utf-8")
    for name, value in given.items():
        text = as_text(value).strip(" \t")
        if not HEADER_NAME.fullmatch(name) or _HEADER_BREAK.search(text):
            raise NodeError(f"The header {name!r} has a line break or another character that a header cannot hold.")
        headers[name] = text
    return headers


def _encoded(fields: dict[str, Json]) -> str:
    """A list repeats its name, and null is left out."""
    return urlencode(
        [
            (name, as_text(item))
            for name, value in fields.items()
            for item in (value if isinstance(value, list) else [value])
            if item is not None
        ]
    )


def _with_query(url: str, query: str) -> str:
    address = url.partition("#")[0]
    return f"{address}{'&' if '?' in address else '?'}{query}" if query else url


async def _request_body(settings: HttpSettings, ctx: NodeContext) -> tuple[str, str] | None:
    """Its media type and its text."""
    if settings.json_body is not None:
        return "application/json", Payload.of(await ctx.evaluate(settings.json_body)).text or ""
    if settings.form is not None and settings.has_form:
        return "application/x-www-form-urlencoded", _encoded(await ctx.evaluate(settings.form))
    if settings.text is not None:
        return "text/plain; charset=utf-8", await ctx.evaluate(settings.text)
    return None


def _in_charset(text: str, content_type: str) -> bytes:
    charset = parse_header_parameters(content_type)[1].get("charset", "utf-8").lower()
    try:
        return text.encode(charset)
    except (ValueError, LookupError) as error:
        raise NodeError(f"The body cannot be written in {charset}, as its Content-Type asks: {error}.") from error


def _body_of(reply: Reply, link: Link | None) -> Json:
    if not reply.body:
        return None
    media_type = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    is_json = jsontext.is_media_type(media_type)
    try:
        # JSON is always UTF-8 (RFC 8259). Excel's CSV begins with a byte-order mark.
        text = reply.body.decode("utf-8" if is_json else reply.charset).removeprefix("\ufeff")
        if link is not None:  # in UTF-16, say, the transport would not have recognised it
            text = link.redactor.text(text)
        if is_json:
            return jsontext.parse_untrusted(text) if text.strip() else None
        return text
    except (ValueError, LookupError) as error:
        raise NodeError(
            f"The response ({media_type}) is not valid {'JSON' if is_json else 'text'}: {error}."
        ) from error


async def run(settings: HttpSettings, ctx: NodeContext) -> Send:
    url = _with_query(await ctx.evaluate(settings.url), _encoded(await ctx.evaluate(settings.query)))
    headers = _headers(await ctx.evaluate(settings.headers))
    content = None
    if (body := await _request_body(settings, ctx)) is not None:
        media_type, text = body
        content = _in_charset(text, headers.setdefault("Content-Type", media_type))
    link = await ctx.connection(settings.connection) if settings.connection else None
    if link is not None:
        link.require_bound_to(url)
    headers.setdefault("Idempotency-Key", await ctx.begin_outside_call())
    reply = await fetch(
        settings.method,
        url,
        timeout=None,
        max_bytes=round(settings.max_megabytes * 10**6),
        client=link.client if link else None,
        headers=headers,
        content=content,
    )
    reply.require_success()
    shown = {name: text for name, text in reply.headers.items() if name != "set-cookie"}
    return Send(_body_of(reply, link), details={"status": reply.status, "headers": shown})


KIND = NodeKind(
    name="http",
    label="HTTP request",
    description="Calls a web service and sends the response body on.",
    group="Services",
    icon="globe",
    settings=HttpSettings,
    run=run,
    can_fail=True,
    summary=("method", "url"),
)
