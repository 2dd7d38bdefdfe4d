"""Agents that were denied a file: its holder hears of them, and they hear when it is free."""

from collections.abc import Callable

from lain_server.agents.roster import Agents
from lain_server.claims.rules import Claim, Clash
from lain_server.claims.store import Claims
from lain_server.notices.claims import Awaited, AwaitedThisTurn, FileFree
from lain_server.notices.outbox import Outbox
from lain_server.notices.waking import Waker
from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table


class BlockedAgents:
    def __init__(
        self,
        database: Database,
        agents: Agents,
        claims: Claims,
        is_held: Callable[[Claim], bool],
        outbox: Outbox,
        waker: Waker,
    ) -> None:
        self._agents, self._claims, self._is_held = agents, claims, is_held
        self._outbox, self._waker = outbox, waker
        self._wanted = Table(
            database,
            "wanted",
            Claim,
            lambda claim: [claim.agent_id, claim.place.file],
            agent=lambda claim: claim.agent_id,
        )
        agents.wait_checks.append(lambda agent_id: any(self._held(agent_id)))
        agents.on_end.append(lambda agent: self.forget(agent.id))
        waker.reasons.append(lambda agent_id: not all(self._held(agent_id)))
        for kind in (Awaited, AwaitedThisTurn):
            outbox.withdraw_when(kind, self._is_over)

    def add(self, clash: Clash) -> None:
        self._wanted.put(clash.wanted)
        self.tell_holder(clash)

    def tell_holder(self, clash: Clash) -> None:
        """A claim for one edit is over before its holder could hear."""
        held, waiter = clash.held, clash.wanted.agent_id
        if held.hold != "edit":
            kind = Awaited if held.hold == "deliberate" else AwaitedThisTurn
            name, path = self._agents.name_of(waiter), clash.wanted.place.path
            self._outbox.send(held.agent_id, kind(waiter, name, path, held.place, held.claimed_at))

    def discard(self, agent_id: str, place: Location) -> None:
        self._wanted.delete(Claim(agent_id, place, 0))
        self._outbox.withdraw(agent_id, FileFree(place).key)

    def forget(self, agent_id: str) -> None:
        self._wanted.delete(*self._wanted.where("agent", agent_id))

    def announce_free(self, agent_id: str) -> None:
        """Asked just before the agent is told, so that the news is still true."""
        for claim in self._wanted.where("agent", agent_id):
            if not self._is_held(claim):
                self._wanted.delete(claim)
                self._outbox.send(agent_id, FileFree(claim.place))

    def wake_the_freed(self) -> None:
        for claim in self._wanted.one_of_each("agent"):
            self._waker.ring_if_due(claim.agent_id)

    def _held(self, agent_id: str) -> list[bool]:
        return [self._is_held(claim) for claim in self._wanted.where("agent", agent_id)]

    def _is_over(self, holder: str, notice: Awaited) -> bool:
        still_holds = any(claim.place == notice.claimed for claim in self._claims.of(holder))
        return not still_holds or not any(it(notice.waiter_id) for it in self._agents.wait_checks)
