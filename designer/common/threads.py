"""Blocking calls from an event loop, without the second future and the conditions of `run_in_executor`.

The thread that was idle last goes first, so a quiet server keeps using one database connection and its warm cache.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_Job = tuple[Callable[[], Any], asyncio.Future[Any]]


class Threads:
    def __init__(self, name: str, most: int) -> None:
        self._name, self._unstarted = name, most
        self._guard = threading.Lock()
        self._idle: list[SimpleQueue[_Job]] = []
        self._backlog: deque[_Job] = deque()

    def call(self, function: Callable[[], T]) -> asyncio.Future[T]:
        """Cancelling the future drops a call that has not begun."""
        job = (function, asyncio.get_running_loop().create_future())
        with self._guard:
            if self._idle:
                self._idle.pop().put(job)
            elif self._unstarted:
                threading.Thread(target=self._work, args=job, name=self._name, daemon=True).start()
                self._unstarted -= 1
            else:
                self._backlog.append(job)
        return job[1]

    def _work(self, function: Callable[[], Any], future: asyncio.Future[Any]) -> None:
        inbox: SimpleQueue[_Job] = SimpleQueue()
        while True:
            result, error = None, None
            try:
                result = None if future.cancelled() else function()
            except BaseException as raised:
                error = raised
            with self._guard:
                if self._backlog:
                    inbox.put(self._backlog.popleft())
                else:
                    self._idle.append(inbox)
            with suppress(RuntimeError):  # the loop has closed: the process is stopping
                future.get_loop().call_soon_threadsafe(_settle, future, result, error)
            del function, future, result, error  # an idle thread keeps nothing large alive
            function, future = inbox.get()


def _settle(future: asyncio.Future[Any], result: Any, error: BaseException | None) -> None:
    if future.cancelled():
        return
    if error is None:
        future.set_result(result)
    else:
        future.set_exception(RuntimeError(error) if isinstance(error, StopIteration) else error)
