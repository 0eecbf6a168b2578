"""Give parallel branches their recorded results and answers in the order in which they first came.

Otherwise a race would have another winner on replay, and a list that branches append to another order.
"""

import asyncio
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from math import inf

from runtime.replay.activity import QUIET_TURNS

NEW = inf  # the place of a call without a record: after all that have one

# Turns of the loop in which a result reaches the code that waits for it. Short of what counts as rest.
_GAP = QUIET_TURNS // 2


class Playback:
    def __init__(self, loop: asyncio.AbstractEventLoop, note_progress: Callable[[], None]) -> None:
        self._loop = loop
        self._note_progress = note_progress
        self._arrivals = count()
        self.waiting: list[tuple[float, int, asyncio.Future[None]]] = []

    def turn(self, place: float) -> asyncio.Future[None]:
        if not self.waiting:
            self._loop.call_soon(self._count_down, _GAP)
        turn = self._loop.create_future()
        heappush(self.waiting, (place, next(self._arrivals), turn))
        self._note_progress()
        return turn

    def _count_down(self, turns_left: int) -> None:
        if not turns_left:
            self._release_next()
        if self.waiting:
            self._loop.call_soon(self._count_down, turns_left - 1 if turns_left else _GAP)

    def _release_next(self) -> None:
        self._note_progress()
        while self.waiting:
            place, _, turn = heappop(self.waiting)
            if not turn.done():
                turn.set_result(None)
                if place != NEW:  # new calls start together
                    return
