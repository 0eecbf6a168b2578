import re
from typing import Any, Literal, Self

import httpx2
from pydantic import Field, model_validator

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.connections.outbound import OutboundError, Reply, fetch
from designer.expressions import as_text
from designer.nodes import payload
from designer.nodes.attempts import AttemptSettings
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Fields, Url, Value, default

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_BREAK = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


class HttpSettings(AttemptSettings):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"] = Field("GET", title="Method")
    url: Url = Field(title="URL", examples=["https://api.example.com/orders/{{ input.id }}"])
    query: Fields = default({}, title="Query parameters")
    headers: Fields = default({}, title="Headers")
    json_body: Value | None = Field(None, alias="json", title="JSON body", examples=["{{ input }}"])

    @model_validator(mode="after")
    def _body_needs_its_method(self) -> Self:
        if self.json_body is not None and self.method in ("GET", "HEAD"):
            raise ValueError(f"A {self.method} request has no body. Choose POST, PUT or PATCH, or clear the body.")
        return self

    def default_retries(self) -> int:
        return 0 if self.method in ("POST", "PATCH") else 2


def _headers(given: dict[str, Json]) -> httpx2.Headers:
    headers = httpx2.Headers(encoding="utf-8")
    for name, value in given.items():
        text = as_text(value).strip(" \t")
        if not _HEADER_NAME.fullmatch(name) or _HEADER_BREAK.search(text):
            raise NodeError(f"The header {name!r} has a line break or another character that a header cannot hold.")
        headers[name] = text
    return headers


def _with_query(url: str, query: dict[str, Json]) -> str:
    pairs = [
        (name, as_text(item))
        for name, value in query.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    ]
    if not pairs:
        return url
    address = url.partition("#")[0]
    return f"{address}{'&' if '?' in address else '?'}{httpx2.QueryParams(tuple(pairs))}"


def _body_of(reply: Reply) -> Json:
    if not reply.body:
        return None
    media_type = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    is_json = media_type.endswith(("/json", "+json"))
    try:
        return jsontext.parse_untrusted(reply.body) if is_json else reply.body.decode(reply.charset)
    except (ValueError, LookupError) as error:
        raise NodeError(
            f"The response ({media_type}) is not valid {'JSON' if is_json else 'text'}: {error}."
        ) from error


async def run(settings: HttpSettings, ctx: NodeContext) -> Send:
    url = _with_query(await ctx.evaluate(settings.url), await ctx.evaluate(settings.query))
    headers = _headers(await ctx.evaluate(settings.headers))
    content: dict[str, Any] = {"headers": headers}
    if settings.json_body is not None:
        headers.setdefault("Content-Type", "application/json")
        content["content"] = jsontext.dump(await ctx.evaluate(settings.json_body))
    headers.setdefault("Idempotency-Key", await ctx.begin_outside_call())
    try:
        reply = await fetch(settings.method, url, timeout=None, max_bytes=payload.MAX_BYTES, **content)
    except OutboundError as error:
        raise NodeError(str(error), transient=error.transient) from error
    if reply.status >= 400:
        said = reply.body[:500].decode(errors="replace").strip()
        message = f"The server answered {reply.status} {reply.reason}".strip() + (f": {said}" if said else ".")
        raise NodeError(message, transient=reply.status in _TRANSIENT_STATUSES)
    shown = {name: value for name, value in reply.headers.items() if name != "set-cookie"}
    return Send(_body_of(reply), details={"status": reply.status, "headers": shown})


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
