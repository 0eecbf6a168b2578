"""Live delivery of what a background task produces."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, Generic, Self, TypeVar

ItemT = TypeVar("ItemT")
FinalT = TypeVar("FinalT")


class _Buffer(Generic[ItemT]):
    """Apart from the stream, so that the producer does not keep an abandoned stream alive."""

    def __init__(self) -> None:
        self.items: deque[ItemT] = deque()
        self.waiter: asyncio.Future[None] | None = None

    def push(self, item: ItemT) -> None:
        self.items.append(item)
        if self.waiter is not None:
            self.wake()

    def wake(self, _: object = None) -> None:
        waiter, self.waiter = self.waiter, None
        if waiter is not None and not waiter.done():
            waiter.set_result(None)


class ResponseStream(Generic[ItemT, FinalT]):
    """Items as they are produced, then the final response.

    The work starts with the first read. It is cancelled when its reader is cancelled, or when the
    stream is closed or dropped.
    """

    def __init__(self, produce: Callable[[Callable[[ItemT], None]], Coroutine[Any, Any, FinalT]]) -> None:
        self._produce = produce
        self._buffer = _Buffer[ItemT]()
        self._task: asyncio.Task[FinalT] | None = None

    def _started(self) -> asyncio.Task[FinalT]:
        if self._task is None:
            self._task = asyncio.create_task(self._produce(self._buffer.push))
            self._task.add_done_callback(self._buffer.wake)
        return self._task

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> ItemT:
        buffer = self._buffer
        task = self._task or self._started()  # before looking: an eager task produces as it is made
        while not buffer.items:
            if task.done():
                if not task.cancelled():
                    task.result()
                raise StopAsyncIteration
            buffer.waiter = task.get_loop().create_future()
            try:
                await buffer.waiter
            except asyncio.CancelledError:
                await self.aclose()
                raise
        return buffer.items.popleft()

    async def get_final_response(self) -> FinalT:
        """Wait for the work to end, whether or not its items were read."""
        return await self._started()

    async def aclose(self) -> None:
        """Cancel the work and wait until it has stopped. What it produced can still be read."""
        if self._task is not None and self._task.cancel():
            await asyncio.wait([self._task])

    def __del__(self) -> None:
        if self._task is not None and not self._task.get_loop().is_closed():
            self._task.cancel()
