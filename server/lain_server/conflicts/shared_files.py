"""Tell agents, when they first have lines in one file, which commands take only their own."""

from lain_server.agents.relations import relation
from lain_server.agents.roster import Agents
from lain_server.changes.journal import Journal, Observed
from lain_server.common.text import plain
from lain_server.notices.notice import Notice, Priority
from lain_server.notices.outbox import Outbox
from lain_server.repo.locations import Location


class FileShared(Notice, frozen=True):
    priority = Priority.NEWS
    place: Location
    peer_id: str
    peer: str

    @property
    def key(self) -> str:
        return "sharing"

    @property
    def topics(self) -> list[str]:
        return [self.key]

    def text(self) -> str:
        return (
            f"lain: {self.peer} also has uncommitted lines in {plain(self.place.path)}. "
            "`lain diff`, `lain run -- COMMAND` and `lain commit -m MSG` take only yours."
        )


class SharedFiles:
    def __init__(self, agents: Agents, journal: Journal, outbox: Outbox) -> None:
        self._agents, self._histories, self._outbox = agents, journal.histories, outbox
        outbox.withdraw_when(FileShared, lambda _, it: it.peer_id not in self._workers(it.place))

    def take_up(self, observed: Observed) -> None:
        """Not for what a tool such as a package manager writes: a commit's denial will say it."""
        agents, place, workers = self._agents, observed.place, self._workers(observed.place)
        is_edit = any(change.result.step.kind == "named" for _, change in observed.changes)
        if not is_edit or not place.root or len(workers) < 2:
            return
        for agent in filter(None, map(agents.heir_of, workers)):
            if peer := next((it for it in workers if relation(agents, agent, it) == "peer"), None):
                self._outbox.send(agent.id, FileShared(place, peer, agents.name_of(peer)))

    def _workers(self, place: Location) -> frozenset[str]:
        history = self._histories.get(place)
        return history.workers if history else frozenset()
