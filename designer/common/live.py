"""Hints that something has changed. Any of them may be lost, so whoever listens also reads the database.

With Redis they go through the channel layer. Without it there is one process, and they go straight to its listeners.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from time import monotonic
from typing import Any

from django.conf import settings

from designer.common.loop import shared_loop
from designer.common.relay import Hint, Relay

CHANGES = "changes"  # the topic that says which lists have changed
_CHANGES_INTERVAL = 0.1
_BACKLOG = 1000


class Listener:
    def __init__(self) -> None:
        self.hints: asyncio.Queue[Hint] = asyncio.Queue(_BACKLOG)

    async def next(self, timeout: float) -> Hint | None:
        try:
            async with asyncio.timeout(timeout):
                return await self.hints.get()
        except TimeoutError:
            return None


_listeners: dict[str, set[Listener]] = {}
_listening_loop: asyncio.AbstractEventLoop | None = None
# By a topic's hash, so that it stays small. A collision only costs a listener one more read.
_published_at = [0.0] * 4096


def _deliver(topic: str, hint: Hint) -> None:
    for listener in _listeners.get(topic, ()):
        with suppress(asyncio.QueueFull):
            listener.hints.put_nowait(hint)


_relay = Relay(_deliver) if settings.REDIS_URL else None


def _soon(callback: Callable[..., object], *args: Any) -> None:
    with suppress(RuntimeError):  # the loop has closed: the process is stopping
        (_listening_loop or shared_loop()).call_soon_threadsafe(callback, *args)


def publish(topic: str, hint: Hint) -> None:
    """Send from any thread, without waiting."""
    if _relay is not None:
        _soon(_relay.send, topic, hint)
        return
    # In this order: a listener that comes too late for the hint then learns that it missed one.
    _published_at[hash(topic) % len(_published_at)] = monotonic()
    if topic in _listeners:
        _soon(_deliver, topic, hint)


def silent_since(topic: str, moment: float) -> bool:
    """Whether it is certain that a listener has missed nothing that was published since `moment`, a `monotonic()`."""
    return _relay is None and _published_at[hash(topic) % len(_published_at)] < moment


@asynccontextmanager
async def listen(topic: str) -> AsyncIterator[Listener]:
    """All of a process's listeners must be on one loop."""
    global _listening_loop
    _listening_loop = asyncio.get_running_loop()
    listener = Listener()
    _listeners.setdefault(topic, set()).add(listener)
    try:
        if _relay is not None:
            await _relay.join(topic)
        yield listener
    finally:
        _listeners[topic].discard(listener)
        if not _listeners[topic]:
            del _listeners[topic]
            if _relay is not None:
                await _relay.leave(topic)


class _Changes:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._names: set[str] = set()
        self._is_scheduled = False

    def note(self, name: str) -> None:
        with self._guard:
            self._names.add(name)
            was_scheduled, self._is_scheduled = self._is_scheduled, True
        if not was_scheduled:
            _soon(self._announce)

    def _announce(self) -> None:
        with self._guard:
            names, self._names = self._names, set()
            self._is_scheduled = bool(names)
        if names:
            publish(CHANGES, {"changed": sorted(names)})
            asyncio.get_running_loop().call_later(_CHANGES_INTERVAL, self._announce)


_changes = _Changes()


def announce_change(name: str) -> None:
    """Tell open pages that a list ("runs", "reviews") has changed. A burst becomes one hint."""
    _changes.note(name)
