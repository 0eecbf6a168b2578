"""Hints over the channel layer. Any of them may be lost, so whoever listens also reads the database."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import Any

from channels.layers import get_channel_layer

from designer.common.loop import shared_loop

logger = logging.getLogger(__name__)

Hint = dict[str, Any]

CHANGES = "changes"  # the topic that says which lists have changed
_CHANGES_INTERVAL = 0.1
_LAYER_TIMEOUT = 2
_BACKLOG = 1000


def _layer() -> Any:
    return get_channel_layer()


async def _quietly(operation: Awaitable[None]) -> None:
    try:
        async with asyncio.timeout(_LAYER_TIMEOUT):
            await operation
    except Exception as error:
        logger.debug("The channel layer is away: %r", error)


class _Publisher:
    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self._sending: set[asyncio.Task[None]] = set()
        self._changed: set[str] = set()
        self._pausing = False

    def soon(self, callback: Any, *args: Any) -> None:
        with suppress(RuntimeError):  # the loop has closed: the process is stopping
            (self.loop or shared_loop()).call_soon_threadsafe(callback, *args)

    def send(self, topic: str, hint: Hint) -> None:
        if len(self._sending) < _BACKLOG:
            task = asyncio.create_task(_quietly(_layer().group_send(topic, {"type": "hint", "topic": topic, **hint})))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)

    def note_change(self, name: str) -> None:
        self._changed.add(name)
        if not self._pausing:
            self._send_changes()

    def _send_changes(self) -> None:
        self._pausing = bool(self._changed)
        if self._changed:
            self.send(CHANGES, {"changed": sorted(self._changed)})
            self._changed.clear()
            asyncio.get_running_loop().call_later(_CHANGES_INTERVAL, self._send_changes)


_publisher = _Publisher()


def publish_on(loop: asyncio.AbstractEventLoop) -> None:
    """The in-memory layer is not thread-safe, so a process that has listeners sends on their loop."""
    _publisher.loop = loop


def publish(topic: str, hint: Hint) -> None:
    """Send from any thread, without waiting."""
    _publisher.soon(_publisher.send, topic, hint)


def announce_change(name: str) -> None:
    """Tell open pages that a list ("runs", "reviews") has changed. A burst becomes one hint."""
    _publisher.soon(_publisher.note_change, name)


class Listener:
    def __init__(self) -> None:
        self.hints: asyncio.Queue[Hint] = asyncio.Queue(_BACKLOG)

    async def next(self, timeout: float) -> Hint | None:
        try:
            async with asyncio.timeout(timeout):
                return await self.hints.get()
        except TimeoutError:
            return None


class _Receiver:
    """One channel serves all of a process's listeners."""

    def __init__(self) -> None:
        self.listeners: dict[str, set[Listener]] = {}
        self.channel = ""
        self._opening = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None

    async def join(self, topic: str) -> None:
        async with self._opening:
            if self._task is None:
                self.channel = await _layer().new_channel()
                self._task = asyncio.create_task(self._pass_on())
        await _layer().group_add(topic, self.channel)

    async def _pass_on(self) -> None:
        try:
            while True:
                hint = await _layer().receive(self.channel)
                for listener in self.listeners.get(hint["topic"], ()):
                    with suppress(asyncio.QueueFull):
                        listener.hints.put_nowait(hint)
        finally:
            self._task = None


_receiver = _Receiver()


@asynccontextmanager
async def listen(topic: str) -> AsyncIterator[Listener]:
    listener = Listener()
    _receiver.listeners.setdefault(topic, set()).add(listener)
    try:
        await _quietly(_receiver.join(topic))
        yield listener
    finally:
        _receiver.listeners[topic].discard(listener)
        if not _receiver.listeners[topic]:
            del _receiver.listeners[topic]
            await _quietly(_layer().group_discard(topic, _receiver.channel))
