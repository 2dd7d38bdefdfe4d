"""Tell an agent that was denied a file when it becomes free."""

from collections.abc import Callable

from lain_server.claims.inbox import Inbox
from lain_server.claims.rules import Claim
from lain_server.common.text import plain


class BlockedAgents:
    def __init__(self, is_held: Callable[[Claim], bool], inbox: Inbox) -> None:
        self._is_held, self._inbox = is_held, inbox
        self._wanted: dict[str, dict[str, Claim]] = {}

    def add(self, wanted: Claim) -> None:
        self._wanted.setdefault(wanted.agent_id, {})[wanted.place.file] = wanted

    def discard(self, agent_id: str, file: str) -> None:
        self._wanted.get(agent_id, {}).pop(file, None)
        self._inbox.withdraw(agent_id, f"free:{file}")

    def forget(self, agent_id: str) -> None:
        self._wanted.pop(agent_id, None)

    def announce_free(self, agent_id: str) -> None:
        """Asked just before the agent is told, so that the news is still true."""
        wanted = self._wanted.get(agent_id, {})
        for file, claim in list(wanted.items()):
            if not self._is_held(claim):
                del wanted[file]
                text = f"lain: {plain(claim.place.path)} is free now. Read it again, then edit it."
                self._inbox.send(agent_id, f"free:{file}", text)
