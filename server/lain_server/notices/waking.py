"""Wake an idle window: its client watches a file, and runs a hook when that file changes."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lain_server.agents.roster import Agents
from lain_server.common.home import MAILBOX
from lain_server.notices.notice import Notice
from lain_server.notices.outbox import Outbox

log = logging.getLogger(__name__)


class Waker:
    def __init__(self, home: Path, agents: Agents, outbox: Outbox) -> None:
        self._folder, self._agents, self._outbox = home.absolute() / "windows", agents, outbox
        self._owed: dict[str, set[str]] = {}
        """The keys of the notices that are worth waking each agent for."""
        self._hushed: set[str] = set()
        self._rings = 0
        self.reasons: list[Callable[[str], bool]] = [self._is_owed]
        """Each says whether what the agent with this id waits for has come."""

    def wake(self, agent_id: str, notice: Notice) -> None:
        """Send `notice`. If its reader is idle, or goes idle before it hears, wake its window."""
        self._outbox.send(agent_id, notice)
        self._owed.setdefault(agent_id, set()).add(notice.key)
        self.ring_if_due(agent_id)

    def is_due(self, agent_id: str) -> bool:
        agent = self._agents.get(agent_id)
        if not agent or agent.ending or agent.state != "idle" or agent_id in self._hushed:
            return False
        return any(has_come(agent_id) for has_come in self.reasons)

    def ring_if_due(self, agent_id: str) -> None:
        """The file holds no news. The hook asks for that, so that it is still true when told."""
        sessions = self._agents.sessions.where("agent", agent_id) if self.is_due(agent_id) else []
        for mailbox in (self._mailbox(session.id) for session in sessions if session.open):
            self._rings += 1
            with suppress(OSError), mailbox.open("r+") as file:  # Only one that is watched exists.
                file.write(f"{self._rings}\n")

    def hush(self, agent_id: str, hushed: bool) -> None:
        """A window that its user has stopped stays stopped until the next prompt."""
        (self._hushed.add if hushed else self._hushed.discard)(agent_id)

    def open_mailbox(self, session_id: str) -> list[str]:
        """The paths for the client to watch."""
        mailbox = self._mailbox(session_id)
        try:
            mailbox.parent.mkdir(0o700, parents=True, exist_ok=True)
            mailbox.open("a").close()
        except OSError as error:
            log.warning("a window cannot be woken: %s", error)
            return []
        return [str(mailbox)]

    def trim(self) -> None:
        watched = {self._mailbox(session.id) for session in self._agents.sessions if session.open}
        for mailbox in set(self._folder.glob(f"*/{MAILBOX}")) - watched:
            with suppress(OSError):
                mailbox.unlink()
                mailbox.parent.rmdir()
        self._owed = {each: keys for each, keys in self._owed.items() if self._is_owed(each)}
        self._hushed &= {agent.id for agent in self._agents.table if not agent.ending}

    def _is_owed(self, agent_id: str) -> bool:
        return any(self._outbox.holds(agent_id, key) for key in self._owed.get(agent_id, ()))

    def _mailbox(self, session_id: str) -> Path:
        name = hashlib.sha256(session_id.encode(errors="replace")).hexdigest()[:16]
        return self._folder / name / MAILBOX
