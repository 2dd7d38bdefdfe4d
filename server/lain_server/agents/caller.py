"""Who is asking, from where, and with which settings."""

import msgspec

from lain_server.agents.roster import Agent
from lain_server.common.origin import Origin
from lain_server.common.settings import Settings


class Caller(msgspec.Struct, frozen=True):
    agent: Agent
    origin: Origin
    settings: Settings
    tool_use_id: str = ""
