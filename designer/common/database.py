"""How the parts reach the database: ordered write transactions, and calls from event loops."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from designer.common.threads import Threads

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


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.connection: BaseDatabaseWrapper = connections[DEFAULT_DB_ALIAS]
        self.afterwards: list[Callable[[], object]] | None = None


_sqlite_writer = _FairLock()
_local = _ThreadState()


def own_connection() -> BaseDatabaseWrapper:
    """`django.db.connection`, without the look-up that it makes at each use."""
    return _local.connection


@contextmanager
def write_transaction() -> Iterator[None]:
    """Every write goes in one of these. An inner one is part of the outer."""
    if _local.afterwards is not None:
        yield
        return
    afterwards: list[Callable[[], object]] = []
    _local.afterwards = afterwards
    try:
        with _sqlite_writer if _local.connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
            yield
    finally:
        _local.afterwards = None
    for action in afterwards:
        action()


def after_commit(action: Callable[[], object]) -> None:
    """Do `action` once the open `write_transaction` is durable and the next writer may start."""
    assert _local.afterwards is not None
    _local.afterwards.append(action)


def with_connection(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `function` outside a request, replacing this thread's connection if it has broken."""
    _local.connection.close_if_unusable_or_obsolete()
    return function(*args, **kwargs)


_threads = Threads("database", 6)


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run database work off the event loop."""
    return await _threads.call(lambda: with_connection(function, *args, **kwargs))
