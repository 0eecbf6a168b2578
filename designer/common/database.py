"""How the parts reach the database: ordered write transactions, and calls from event loops."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, ParamSpec, TypeVar, cast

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
    """Every write goes in one of these, or in a `shared_write`. An inner one is part of the outer."""
    if _local.afterwards is not None:
        yield
        return
    afterwards = _local.afterwards = []
    try:
        with _sqlite_writer if _local.connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
            yield
    finally:
        _local.afterwards = None
    for action in afterwards:
        action()


class _Write:
    def __init__(self, function: Callable[[], Any]) -> None:
        self.function = function
        self.afterwards: list[Callable[[], object]] = []
        self.result: Any = None
        self.error: BaseException | None = None
        self.unfinished = threading.Lock()
        self.unfinished.acquire()


_gathering: list[_Write] = []  # the first one's thread queues for the lock, and then does them all
_gathering_guard = threading.Lock()


def shared_write(function: Callable[[], T]) -> T:
    """Call `function` in a write transaction, which on SQLite it shares with others that are waiting to write.

    If one of them fails, all are rolled back and each is called again alone, so it may change only the database.
    """
    if _local.afterwards is not None or _local.connection.vendor != "sqlite":
        with write_transaction():
            return function()
    own = _Write(function)
    with _gathering_guard:
        _gathering.append(own)
        leads = len(_gathering) == 1
    if leads:
        with _sqlite_writer:
            with _gathering_guard:
                writes, _gathering[:] = _gathering[:], []
            _perform(writes)
        for write in writes:
            write.unfinished.release()
    own.unfinished.acquire()
    if own.error is not None:
        raise own.error
    for action in own.afterwards:
        action()
    return cast(T, own.result)


def _perform(writes: list[_Write]) -> None:
    try:
        with transaction.atomic():
            for write in writes:
                write.afterwards = _local.afterwards = []
                write.result = write.function()
                _local.connection.validate_no_broken_transaction()  # or all would be rolled back in silence
    except BaseException as error:
        if len(writes) == 1:
            writes[0].error = error
        else:
            for write in writes:
                _perform([write])
    finally:
        _local.afterwards = None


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
