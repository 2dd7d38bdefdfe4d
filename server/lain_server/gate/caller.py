"""Who is asking, from where, and with which settings."""

from collections.abc import Mapping
from dataclasses import dataclass

from lain_server.claims.agents import Agent
from lain_server.common.settings import Settings


@dataclass(frozen=True, slots=True)
class Origin:
    """What a request says about its sender."""

    environment: Mapping[str, str]
    cwd: str = ""
    pid: int = 0
    trusted: bool = False
    """It carried the local token."""
    wiring: str = ""
    """Which installed copy of the hooks sent it."""


@dataclass(frozen=True, slots=True)
class Caller:
    agent: Agent
    origin: Origin
    settings: Settings
    tool_use_id: str = ""
