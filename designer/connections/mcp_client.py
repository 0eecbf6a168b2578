"""Tools on an MCP server, over streamable HTTP. Each operation is a session of its own, so any worker can do it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import httpx2

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.connections import outbound, sdks
from designer.connections.links import Link
from designer.connections.outbound import OutboundError

if TYPE_CHECKING:
    from mcp import Client

T = TypeVar("T")

CALL_SECONDS = 120
MAX_TOOLS = 2000
_MAX_PAGES = 100
_MAX_EVENT_BYTES = 25_000_000  # a result comes twice, as text and as structured content


class ToolListing(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class ToolResult(NamedTuple):
    value: Json
    text: str
    failed: bool


class _Watched(httpx2.AsyncBaseTransport):
    """The SDK reports every HTTP error in the same words. This keeps the last, to say which it was."""

    def __init__(self, link: Link) -> None:
        self._transport = link.transport
        self.refusal: httpx2.Response | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await self._transport.handle_async_request(request)
        if request.method == "POST":
            self.refusal = response if response.is_error else None
        return response


def _failure(link: Link, error: BaseException, refusal: httpx2.Response | None) -> OutboundError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if (failure := outbound.as_failure(error, link.web.url)) is not None:
        return failure
    said = link.redactor.text(str(error))[:1000].rstrip(".") or type(error).__name__
    if refusal is None:
        return OutboundError(f"The call to the MCP server of {link.name!r} failed: {said}.")
    return outbound.status_failure(refusal.status_code, refusal.reason_phrase, refusal.headers, said)


async def _in_session(link: Link, work: Callable[["Client"], Awaitable[T]]) -> T:
    await sdks.load("mcp")
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    watched = _Watched(link)
    transport = streamable_http_client(
        link.web.url, http_client=outbound.client_over(watched), max_sse_event_size=_MAX_EVENT_BYTES
    )
    try:
        async with Client(transport, validate_tool_results=False) as client:
            return await work(client)
    except Exception as error:
        raise _failure(link, error, watched.refusal) from None


async def list_tools(link: Link) -> list[ToolListing]:
    async def work(client: "Client") -> list[ToolListing]:
        tools, cursor = [], None
        for _ in range(_MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += [ToolListing(tool.name, tool.description or "", tool.input_schema) for tool in page.tools]
            if len(tools) > MAX_TOOLS:
                break
            if (cursor := page.next_cursor) is None:
                return tools
        raise OutboundError(f"The server lists more than {MAX_TOOLS:,} tools or {_MAX_PAGES} pages.")

    return await _in_session(link, work)


def _parsed(text: str) -> Json:
    if text.startswith(("{", "[")):
        with suppress(ValueError):
            return jsontext.parse_untrusted(text)
    return text


def _value_of(structured: Json, blocks: list[dict[str, Any]], text: str) -> Json:
    if structured is not None:
        # The SDKs wrap a result that is not an object in this way, but not its copy in the text.
        is_wrapped = isinstance(structured, dict) and list(structured) == ["result"] and _parsed(text) != structured
        return structured["result"] if is_wrapped else structured
    if any(block["type"] != "text" for block in blocks):
        return blocks
    return _parsed(text) if blocks else None


async def call_tool(link: Link, name: str, arguments: dict[str, Json], idempotency_key: str) -> ToolResult:
    meta = cast(Any, {"stepwell/idempotencyKey": idempotency_key})
    result = await _in_session(link, lambda client: client.call_tool(name, arguments, meta=meta))
    blocks = [block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in result.content]
    text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
    try:
        structured = jsontext.parse_untrusted(jsontext.dump(result.structured_content))  # the SDK lets NaN through
    except ValueError as error:
        raise OutboundError(f"The result of {name!r} is not JSON: {str(error).rstrip('.')}.") from None
    return ToolResult(_value_of(structured, blocks, text), text, result.is_error)
