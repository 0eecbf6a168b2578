import asyncio
import threading

import pytest

from designer.common.threads import Threads


async def test_calls_beyond_the_threads_wait_their_turn_and_a_cancelled_one_never_begins():
    threads, gate, begun = Threads("test", 1), threading.Event(), []
    first = threads.call(gate.wait)
    calls = [threads.call(lambda n=n: begun.append(n) or n) for n in range(4)]
    calls.pop(1).cancel()
    gate.set()
    assert await asyncio.gather(first, *calls) == [True, 0, 2, 3]
    assert begun == [0, 2, 3]


async def test_calls_run_side_by_side():
    threads, meeting = Threads("test", 3), threading.Barrier(3, timeout=60)
    for _ in range(20):
        assert sorted(await asyncio.gather(*(threads.call(meeting.wait) for _ in range(3)))) == [0, 1, 2]


@pytest.mark.parametrize(("function", "error"), [(lambda: 1 / 0, ZeroDivisionError), (iter(()).__next__, RuntimeError)])
async def test_an_error_reaches_the_caller_and_the_thread_goes_on(function, error):
    threads = Threads("test", 1)
    with pytest.raises(error):
        await threads.call(function)
    assert await threads.call(lambda: "next") == "next"
