"""How the parts reach the database: ordered write transactions, and calls from event loops."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import ParamSpec, TypeVar

from django.db import close_old_connections, connection, transaction

P = ParamSpec("P")
T = TypeVar("T")


class _FairLock:
    """First come, first served. SQLite's own busy wait sleeps and lets latecomers overtake."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._queue: deque[threading.Lock] = deque()

    def __enter__(self) -> None:
        turn = threading.Lock()
        with self._guard:
            if self._queue:
                turn.acquire()
            self._queue.append(turn)
        turn.acquire()

    def __exit__(self, *_: object) -> None:
        with self._guard:
            self._queue.popleft()
            if self._queue:
                self._queue[0].release()


_sqlite_writer = _FairLock()
_local = threading.local()


@contextmanager
def write_transaction() -> Iterator[None]:
    """Every write goes in one of these. An inner one is part of the outer."""
    if getattr(_local, "afterwards", None) is not None:
        yield
        return
    afterwards: list[Callable[[], object]] = []
    _local.afterwards = afterwards
    try:
        with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
            yield
    finally:
        _local.afterwards = None
    for action in afterwards:
        action()


def after_commit(action: Callable[[], object]) -> None:
    """Do `action` once the open `write_transaction` is durable and the next writer may start."""
    _local.afterwards.append(action)


def with_connection(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `function` outside a request, replacing this thread's connection if it has broken."""
    close_old_connections()
    return function(*args, **kwargs)


_threads = ThreadPoolExecutor(max_workers=6, thread_name_prefix="database")


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run database work off the event loop."""
    return await asyncio.get_running_loop().run_in_executor(
        _threads, lambda: with_connection(function, *args, **kwargs)
    )
