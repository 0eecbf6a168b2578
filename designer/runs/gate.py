"""Lets one run have a worker to itself, to learn whether it is the one that kills workers."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager


class Gate:
    def __init__(self) -> None:
        self._door = asyncio.Lock()
        self._inside = 0
        self._empty = asyncio.Event()
        self._empty.set()

    @property
    def occupied(self) -> bool:
        return bool(self._inside)

    @asynccontextmanager
    async def enter(self, *, alone: bool) -> AsyncIterator[Callable[[], None]]:
        """Gives a function that lets others in again."""
        await self._door.acquire()
        holding = True

        def let_others_in() -> None:
            nonlocal holding
            if holding:
                holding = False
                self._door.release()

        try:
            if alone:
                await self._empty.wait()
            else:
                let_others_in()
            self._inside += 1
            self._empty.clear()
            try:
                yield let_others_in
            finally:
                self._inside -= 1
                if not self._inside:
                    self._empty.set()
        finally:
            let_others_in()
