"""Which asyncio lock or semaphore a task queues for, and which it may hold. asyncio records neither."""

import asyncio
import gc
from collections.abc import Iterator
from types import CoroutineType, MethodType
from typing import Any


def _coroutines(task: asyncio.Task[Any]) -> Iterator[Any]:
    """From the task's own to the innermost that it awaits."""
    awaited: Any = task.get_coro()
    while isinstance(awaited, CoroutineType):
        yield awaited
        awaited = awaited.cr_await


def queues_for(task: asyncio.Task[Any]) -> object | None:
    for coroutine in _coroutines(task):
        if coroutine.__qualname__ in ("Lock.acquire", "Semaphore.acquire"):
            lock: object = coroutine.cr_frame.f_locals.get("self")
            return lock
    return None


def may_hold(task: asyncio.Task[Any]) -> set[object]:
    """The locks in the task's variables and open `async with` blocks, but for the one that it queues for."""
    in_use = (each.__self__ if type(each) is MethodType else each for each in gc.get_referents(*_coroutines(task)))
    return {each for each in in_use if issubclass(type(each), asyncio.Lock | asyncio.Semaphore)} - {queues_for(task)}
