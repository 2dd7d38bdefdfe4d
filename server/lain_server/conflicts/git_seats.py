"""The branch that each agent takes its checkout to be on, and word of it when that changes."""

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.presence import Presence
from lain_server.agents.relations import peers_in, relation
from lain_server.agents.roster import Agent, Agents
from lain_server.common.recent import Recent
from lain_server.conflicts.git_makers import Makers, Watch
from lain_server.conflicts.obstacles import Obstacle
from lain_server.notices.git_state import BranchChanged
from lain_server.notices.outbox import Outbox
from lain_server.repo.branches import branch_at
from lain_server.store.database import Database
from lain_server.store.table import Table


class Seat(msgspec.Struct):
    agent_id: str
    root: str
    branch: str
    moved_from: str | None = None
    """The branch that it was on by its own choice, if someone else has moved it since."""
    moved_by: str = ""
    noticed_in: int = 0
    """The batch of tool calls in which that was found."""


class Seats:
    def __init__(
        self, database: Database, agents: Agents, presence: Presence, makers: Makers, outbox: Outbox
    ) -> None:
        self._agents, self._presence, self._makers, self._outbox = agents, presence, makers, outbox
        self._seats = Table(
            database, "seat", Seat, lambda it: [it.agent_id, it.root], agent=lambda it: it.agent_id
        )
        self._movers: Recent[str, tuple[str, str]] = Recent(256)
        """For each checkout, the branch that it was last seen to go to, and who took it there."""

    def look(self, agent: Agent, root: str) -> None:
        branch, seat = branch_at(root), self._seats.get(agent.id, root)
        if seat is None:
            return self._seats.put(Seat(agent.id, root, branch))
        if seat.branch == branch:
            return None
        mover, earlier = self._mover(root, branch), seat.branch
        is_own = relation(self._agents, agent, mover) == "self"
        is_alone = not mover and not peers_in(self._agents, agent, [root])
        notice = BranchChanged(root, earlier, branch, mover and self._agents.name_of(mover))
        is_back = branch == seat.moved_from
        if is_own or is_alone or (is_back and self._outbox.holds(agent.id, notice.key)):
            self._outbox.withdraw(agent.id, notice.key)
            return self._seats.put(Seat(agent.id, root, branch))
        self._outbox.send(agent.id, notice)
        chosen = None if is_back else earlier if seat.moved_from is None else seat.moved_from
        batch = self._presence.of(agent.id).batch
        return self._seats.put(Seat(agent.id, root, branch, chosen, notice.by, batch))

    def after_command(self, watch: Watch) -> None:
        """Asked while the watch is still open, since it tells who moved the checkout."""
        agent = self._agents.get(watch.agent_id)
        if agent and (branch := branch_at(watch.root)) != watch.branch:
            self._mover(watch.root, branch)
            self.look(agent, watch.root)

    def belongs_on(self, agent_id: str, root: str, branch: str) -> bool:
        """Whether a switch to `branch` takes this agent back to where its work began."""
        seat = self._seats.get(agent_id, root)
        return bool(branch and seat and branch == (seat.moved_from or seat.branch))

    def unheard_move(self, caller: Caller, root: str, command: str) -> Obstacle | None:
        """Context would reach the model only after its commit, so the commit is paused."""
        agent = caller.agent
        self.look(agent, root)
        seat = self._seats.get(agent.id, root)
        if not seat or seat.moved_from is None:
            return None
        notice = BranchChanged(root, seat.moved_from, seat.branch, seat.moved_by)
        is_unread = 0 < seat.noticed_in == self._presence.of(agent.id).batch
        if not is_unread and not self._outbox.holds(agent.id, notice.key):
            return None
        return Obstacle(
            f"{notice.key}:{seat.branch}",
            f"{notice.fact} `{command}` would commit there.",
            "Check that your work belongs there.",
            always_passable=True,
            recurs=True,
            on_denied=lambda: self._outbox.withdraw(agent.id, notice.key),
        )

    def forget(self, agent_id: str) -> None:
        self._seats.delete(*self._seats.where("agent", agent_id))

    def _mover(self, root: str, branch: str) -> str:
        """A command that says it switches comes before one that may do anything."""
        watches = [
            it for it in self._makers.watches.values() if it.root == root and it.branch != branch
        ]
        switching = [it for it in watches if not {"switch", "rename"}.isdisjoint(it.actions)]
        known_branch, mover = self._movers.get(root, (None, ""))
        if switching:
            mover = switching[-1].agent_id
        elif known_branch != branch:
            suspects = {watch.agent_id for watch in watches if watch.is_opaque}
            mover = suspects.pop() if len(suspects) == 1 else ""
        self._movers[root] = branch, mover
        return mover
