"""Carry hints between processes over the channel layer, and never fail for it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

Hint = dict[str, Any]

_TIMEOUT = 2
_BACKLOG = 1000


def _layer() -> Any:
    return get_channel_layer()


async def _quietly(operation: Awaitable[None]) -> None:
    try:
        async with asyncio.timeout(_TIMEOUT):
            await operation
    except Exception as error:
        logger.debug("The channel layer is away: %r", error)


class Relay:
    """One channel serves all of a process's listeners."""

    def __init__(self, deliver: Callable[[str, Hint], None]) -> None:
        self._deliver = deliver
        self._sending: set[asyncio.Task[None]] = set()
        self._channel = ""
        self._opening = asyncio.Lock()
        self._receiving: asyncio.Task[None] | None = None

    def send(self, topic: str, hint: Hint) -> None:
        if len(self._sending) < _BACKLOG:
            task = asyncio.create_task(_quietly(_layer().group_send(topic, {"type": "hint", "topic": topic, **hint})))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)

    async def join(self, topic: str) -> None:
        await _quietly(self._join(topic))

    async def leave(self, topic: str) -> None:
        await _quietly(_layer().group_discard(topic, self._channel))

    async def _join(self, topic: str) -> None:
        async with self._opening:
            if self._receiving is None:
                self._channel = await _layer().new_channel()
                self._receiving = asyncio.create_task(self._pass_on())
        await _layer().group_add(topic, self._channel)

    async def _pass_on(self) -> None:
        try:
            while True:
                hint = await _layer().receive(self._channel)
                self._deliver(hint["topic"], hint)
        finally:
            self._receiving = None
