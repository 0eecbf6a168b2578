"""The "Test" button: the least that shows whether a connection works. No probe changes anything."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar
from uuid import UUID

from designer.common.loop import shared_loop
from designer.connections import mcp_client, outbound, smtp
from designer.connections.chat import Chat
from designer.connections.kinds import ModelConfig
from designer.connections.links import Link, open_link
from designer.connections.outbound import OutboundError
from runtime import Message

T = TypeVar("T")

_SECONDS = 20


class _Answered(Exception):
    """The first word is proof enough, and more would be paid for."""


def _stop_reading(text: str) -> None:
    raise _Answered


async def _model(link: Link) -> str:
    """A real call, because many servers list their models without checking the key."""
    assert isinstance(link.config, ModelConfig)
    chat = Chat(link, link.config.model, on_usage=lambda *_: None)
    question = [Message("user", "Answer with the one word OK.")]
    with suppress(_Answered):
        await chat.complete(question, tools=(), schema=None, options={}, on_text=_stop_reading)
    return f"The model {chat.model} answered."


async def _http(link: Link) -> str:
    reply = await outbound.fetch("GET", link.web.url, timeout=None, max_bytes=10_000_000, client=link.client)
    if reply.status in (404, 405):
        return f"The server answered {reply.status} {reply.reason}. It is there, but may not have read the secret."
    reply.require_success()
    return f"The server answered {reply.status} {reply.reason}."


async def _mcp(link: Link) -> str:
    count = len(await mcp_client.list_tools(link))
    return f"The server has {count} tool{'' if count == 1 else 's'}."


async def _smtp(link: Link) -> str:
    async with smtp.signed_in(link) as client:
        await client.noop()
    return f"The server accepted the {'password' if link.config.needs_secret() else 'connection'}. No mail was sent."


def using(id: UUID, work: Callable[[Link], Awaitable[T]]) -> T:
    """From a request's thread: do `work` on the loop that owns the HTTP client."""

    async def limited(link: Link) -> T:
        try:
            async with asyncio.timeout(_SECONDS):
                return await work(link)
        except TimeoutError:
            raise OutboundError(f"The server did not answer within {_SECONDS} s.") from None

    return asyncio.run_coroutine_threadsafe(limited(open_link(id)), shared_loop()).result()


async def probe(link: Link) -> str:
    return await {"model": _model, "http": _http, "mcp": _mcp, "smtp": _smtp}[link.kind](link)
