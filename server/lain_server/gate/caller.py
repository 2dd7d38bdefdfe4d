"""Who is asking, from where, and with which settings."""

from collections.abc import Mapping

import msgspec

from lain_server.claims.agents import Agent
from lain_server.common.settings import Settings


class Origin(msgspec.Struct, frozen=True):
    """What a request says about its sender."""

    environment: Mapping[str, str]
    cwd: str = ""
    pid: int = 0
    trusted: bool = False
    """It carried the local token."""
    wiring: str = ""
    """Which installed copy of the hooks sent it."""


class Caller(msgspec.Struct, frozen=True):
    agent: Agent
    origin: Origin
    settings: Settings
    tool_use_id: str = ""
