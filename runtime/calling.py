"""Call a user's function that is not declared async."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any


async def call_in_thread(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """A lambda or a decorator around an async function looks synchronous, and returns the work still to do."""
    result = await asyncio.to_thread(function, *args, **kwargs)
    return await result if inspect.isawaitable(result) else result
