"""Run a designer's Python in Monty, an interpreter in its own processes with no files, network or environment."""

import asyncio
import os
import re
from collections.abc import Callable
from datetime import date, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.nodes import payload
from designer.nodes.errors import NodeError

if TYPE_CHECKING:
    from pydantic_monty import AsyncMonty, ResourceLimits

MAX_MEMORY_BYTES = 256_000_000
_PROCESSES = min(max(os.cpu_count() or 1, 2), 4)
_MAX_PRINTED = 1_000_000
_MOST_SOUGHT = 20  # each search reads the whole input
# What Monty cannot hand over, such as a range, it hands over as its repr, with nothing to tell that from text.
_REPR = re.compile(
    r"<[\w.]+ object(>|; span=.*>)|<function \S+ at 0x\w+>|dict_(keys|values|items)\(\[.*\]\)|range\([-\d, ]+\)",
    re.DOTALL,
)

_opening = asyncio.Lock()
_pools: list["AsyncMonty"] = []


async def _pool() -> "AsyncMonty":
    async with _opening:
        if not _pools:
            from pydantic_monty import AsyncMonty

            _pools.append(await AsyncMonty(min_processes=0, max_processes=_PROCESSES).__aenter__())
    return _pools[0]


async def _feed(code: str, inputs: dict[str, Any], seconds: float, on_print: Callable[[str], None]) -> Any:
    printed, loop = 0, asyncio.get_running_loop()

    def note(stream: str, text: str) -> None:
        nonlocal printed
        printed += len(text)
        if printed <= _MAX_PRINTED:
            on_print(text)
        else:  # raising here would let the code run on to its end
            loop.call_soon_threadsafe(feeding.cancel)

    limits: ResourceLimits = {
        "max_feed_duration_secs": seconds,
        "max_total_sleep_secs": seconds,
        "max_memory": MAX_MEMORY_BYTES,
    }
    async with (await _pool()).checkout(limits=limits) as session:
        feeding = asyncio.ensure_future(session.feed_run(code, inputs=inputs, print_callback=note))
        try:
            await asyncio.wait([feeding])
        finally:
            feeding.cancel()
    if printed > _MAX_PRINTED:
        raise NodeError(f"The code printed more than {_MAX_PRINTED:,} characters.")
    return feeding.result()


def _explained(error: Any) -> str:
    exception = error.exception()
    said = jsontext.storable_text(str(exception), 1000)
    lines = [frame.line for frame in error.traceback()] if hasattr(error, "traceback") else []
    if isinstance(exception, MemoryError):
        said = f"the code may use at most {MAX_MEMORY_BYTES // 10**6} MB"
    callers = f" (called from line {', '.join(map(str, lines[-2:-7:-1]))})" if len(lines) > 1 else ""
    place = f"Line {lines[-1]}{callers}: " if lines else ""
    return f"{place}{type(exception).__name__}: {said}".removesuffix(": ")


def _require_plain(value: Any, inputs: dict[str, Json]) -> None:
    """A list that holds one large value a million times, or itself, is small only until it is written out."""
    room, unseen, reprs = payload.MAX_BYTES, [value], set()
    while unseen and room >= 0:
        item = unseen.pop()
        if isinstance(item, str | bytes):
            room -= len(item)
            if isinstance(item, str) and _REPR.fullmatch(item):
                reprs.add(item)
        elif isinstance(item, int):
            room -= item.bit_length() // 4
        elif isinstance(item, dict | list | tuple | set | frozenset):
            room -= 2 * len(item)
            if room >= 0:
                unseen += [*item, *item.values()] if isinstance(item, dict) else item
        elif isinstance(item, Decimal):
            room -= len(str(item))
        elif not isinstance(item, float | date | time | None):
            raise NodeError("The result is not JSON: it may hold only text, numbers, lists, dicts, dates and None.")
    if room < 0:
        raise NodeError(f"The result is larger than {payload.MAX_BYTES // 10**6} MB, the limit for a message.")
    if reprs:
        _require_given(reprs, inputs)


def _require_given(reprs: set[str], inputs: dict[str, Json]) -> None:
    """What looks like a repr is only text if it came in as text."""
    given = jsontext.dump(inputs)
    for text in sorted(reprs)[:_MOST_SOUGHT]:
        if jsontext.dump(text)[1:-1] not in given:
            raise NodeError(
                f"The result is not JSON: it holds {text[:60]}. Put list() around it, or take a part of it."
            )


def _as_json(value: Any, inputs: dict[str, Json]) -> Json:
    _require_plain(value, inputs)
    try:
        return jsontext.parse_untrusted(jsontext.dump(value))
    except ValueError as error:
        raise NodeError(f"The result is not JSON: {str(error).rstrip('.')}.") from None


async def evaluate(code: str, inputs: dict[str, Json], seconds: float, on_print: Callable[[str], None]) -> Json:
    """What the code returns, or else the value of its last line."""
    from pydantic_monty import MontyError

    try:
        value = await _feed(code, inputs, seconds, on_print)
    except MontyError as error:
        raise NodeError(_explained(error)) from None
    return await asyncio.to_thread(_as_json, value, inputs)
