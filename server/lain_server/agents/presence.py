"""What agents' hooks have lately said of them. A restart forgets it until the next hook."""

import msgspec

from lain_server.agents.caller import Caller
from lain_server.common.origin import Origin
from lain_server.common.recent import Recent
from lain_server.common.settings import Settings, load_settings


class Latest(msgspec.Struct):
    origin: Origin | None = None
    """Its latest hook, whose settings also count for its MCP calls."""
    batch: int = 0
    """How many batches of tool calls have ended; 0 for a client that does not say."""
    runs_lain: str | None = None
    """The id of its shell call that is running a `lain` command now."""


class Presence:
    def __init__(self) -> None:
        self._latest: dict[str, Latest] = {}
        self.announced_calls: Recent[str, Caller] = Recent(1000)
        """MCP calls that a hook has announced, by tool-use id."""
        self.deliveries: Recent[int, tuple[str, float]] = Recent(256)
        self.plugin_options: Recent[str, dict[str, str]] = Recent(1000)

    def of(self, agent_id: str) -> Latest:
        return self._latest.get(agent_id) or self._latest.setdefault(agent_id, Latest())

    def settings_of(self, agent_id: str, root: str) -> Settings:
        origin = self.of(agent_id).origin
        return load_settings(origin.environment if origin else {}, root)

    def forget(self, agent_id: str) -> None:
        self._latest.pop(agent_id, None)
