"""The model and MCP SDKs are loaded at first use: each takes up to a second, and much memory."""

import asyncio
import gc
import importlib

_loaded: set[str] = set()
_loading = asyncio.Lock()


async def load(name: str) -> None:
    if name in _loaded:
        return
    async with _loading:
        if name not in _loaded:
            await asyncio.to_thread(importlib.import_module, name)
            gc.freeze()  # as after start-up, or every full collection would stop all runs to walk it again
            _loaded.add(name)
