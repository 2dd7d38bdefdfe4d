"""Code that a first claim does not need is imported after the coordinator starts to answer."""

import asyncio
import importlib

from lain_server.operations.coordinator import Coordinator

TOOL_CATALOG = "lain_server.api.tools.catalog"
_DEFERRED = (
    "psutil",
    "lain_server.gate.advice",
    "lain_server.shell.analysis",
    "lain_server.operations.command_plans",
    "lain_server.impact.suite.selection",
    "lain_server.impact.suite.commands",
    TOOL_CATALOG,
)
_DELAY_SECS = 0.25
_loaded: set[str] = set()


async def load(module: str) -> None:
    """In a thread, so that claims go on. `sys.modules` also lists what is only half imported."""
    if module not in _loaded:
        await asyncio.to_thread(importlib.import_module, module)
        _loaded.add(module)


async def warm_up(lain: Coordinator) -> None:
    await asyncio.sleep(_DELAY_SECS)
    while lain.checkouts.is_indexing():
        await asyncio.sleep(_DELAY_SECS)
    for module in _DEFERRED:
        await load(module)
