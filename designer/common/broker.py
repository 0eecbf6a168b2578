"""Celery's in-memory broker, woken by each message instead of polling for it."""

import threading
from queue import Empty
from typing import Any

from kombu.transport import memory

_arrived = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        super()._put(queue, message, **kwargs)
        _arrived.set()

    def basic_qos(self, *args: Any, **kwargs: Any) -> None:
        """There is no other worker to leave messages to, so the one worker takes them all."""


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        assert self.cycle is not None
        while True:
            _arrived.clear()
            try:
                self.cycle.get(self._deliver, timeout=timeout)
            except Empty:
                if not _arrived.wait(timeout):
                    raise TimeoutError from None
            else:
                return
