"""Tell an agent that was denied a file when it becomes free."""

from collections.abc import Callable

from lain_server.claims.rules import Claim
from lain_server.notices.claims import FileFree
from lain_server.notices.outbox import Outbox
from lain_server.repo.locations import Location


class BlockedAgents:
    def __init__(self, is_held: Callable[[Claim], bool], outbox: Outbox) -> None:
        self._is_held, self._outbox = is_held, outbox
        self._wanted: dict[str, dict[str, Claim]] = {}

    def add(self, wanted: Claim) -> None:
        self._wanted.setdefault(wanted.agent_id, {})[wanted.place.file] = wanted

    def discard(self, agent_id: str, place: Location) -> None:
        self._wanted.get(agent_id, {}).pop(place.file, None)
        self._outbox.withdraw(agent_id, FileFree(place).key)

    def forget(self, agent_id: str) -> None:
        self._wanted.pop(agent_id, None)

    def is_waiting(self, agent_id: str) -> bool:
        return any(map(self._is_held, list(self._wanted.get(agent_id, {}).values())))

    def announce_free(self, agent_id: str) -> None:
        """Asked just before the agent is told, so that the news is still true."""
        wanted = self._wanted.get(agent_id, {})
        for file, claim in list(wanted.items()):
            if not self._is_held(claim):
                del wanted[file]
                self._outbox.send(agent_id, FileFree(claim.place))
