"""The claims that stand on this machine. No method yields, so each one is atomic."""

from collections.abc import Callable, Container, Iterable, Sequence

import msgspec

from lain_server.agents.roster import Agent, Agents
from lain_server.claims.patterns import Shape, overlap
from lain_server.claims.rules import Claim, Verdict, judge, widened
from lain_server.common.clock import Clock
from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table

_ENDINGS = {
    "ended": "the session ended",
    "gone": "the process was gone",
    "lapsed": "the lease lapsed",
}


def _key(claim: Claim) -> tuple[str, ...]:
    return claim.agent_id, claim.place.root, claim.place.key, claim.hold


class Claims:
    def __init__(self, database: Database, clock: Clock, agents: Agents) -> None:
        self._clock, self._agents = clock, agents
        self._table = Table(
            database,
            "claim",
            Claim,
            _key,
            agent=lambda claim: claim.agent_id,
            file=lambda claim: claim.place.key if claim.shape == "file" else None,
        )
        self.on_release: list[Callable[[], object]] = []
        self.on_revoke: Callable[[Claim, str], None] = lambda *_: None
        agents.on_end.append(self._release_ended)

    def judge(self, wanted: Sequence[Claim]) -> Verdict:
        verdict = Verdict()
        for claim in wanted:
            found = judge([claim], self._near(claim.place.key, claim.shape))
            verdict.conflicts += found.conflicts
            verdict.advisories += found.advisories
        clashes = verdict.conflicts + verdict.advisories
        # Dropping a lapsed claim may hand the file to a waiter, so look again.
        if not all([self._stands(clash.held) for clash in clashes]):  # noqa: C419
            return self.judge(wanted)
        return verdict

    def grant(self, wanted: Sequence[Claim]) -> Verdict:
        """Grant all of `wanted`, or none of it."""
        verdict = self.judge(wanted)
        for claim in () if verdict.conflicts else wanted:
            held = self._table.get(*_key(claim))
            self._table.put(widened(held, claim) if held and not self._expired(held) else claim)
            self._log("claimed", claim, ", ".join(filter(None, [*claim.symbols, claim.reason])))
        return verdict

    def roll_back(self, wanted: Sequence[Claim], earlier: Sequence[Claim]) -> None:
        """Undo a grant that cannot be acknowledged. `earlier` is what the agent held before."""
        kept = {_key(claim): claim for claim in earlier}
        for claim in wanted:
            if previous := kept.get(_key(claim)):
                self._table.put(previous)
        self.release([claim for claim in wanted if _key(claim) not in kept])

    def release(self, claims: Iterable[Claim]) -> None:
        self._drop(claims, "released", "")

    def give_back(self, claim: Claim, symbols: Sequence[str]) -> None:
        """Release some of a claim's symbols, or all of it when none is named or left."""
        kept = tuple(each for each in claim.symbols if symbols and each not in symbols)
        if not kept:
            return self.release([claim])
        self._table.put(msgspec.structs.replace(claim, symbols=kept))
        self._agents.log("released", claim.agent_id, claim.place, ", ".join(symbols))
        for listener in self.on_release:
            listener()

    def revoke(self, claims: Sequence[Claim], reason: str) -> None:
        """Take claims away from their holders, who are told if they had asked for them."""
        for claim in claims:
            if claim.hold == "deliberate":
                self.on_revoke(claim, reason)
        self._drop(claims, "revoked", reason)

    def move_to_repository(self, roots: Container[str], repository: str) -> None:
        for claim in self._table:
            if claim.place.root in roots:
                place = msgspec.structs.replace(claim.place, repository=repository)
                self._table.put(msgspec.structs.replace(claim, place=place))

    def of(self, agent_id: str) -> list[Claim]:
        held = self._table.where("agent", agent_id)
        expired = [claim for claim in held if self._expired(claim)]
        self.revoke(expired, "its time ran out")
        return self._table.where("agent", agent_id) if expired else held

    def on(self, place: Location, shape: Shape = "file") -> list[Claim]:
        """Standing claims that cover `place`, in any checkout of its repository."""
        return [
            claim
            for claim in self._near(place.key, shape)
            if place.repository == claim.place.repository or place.root == claim.place.root
            if overlap(place.key, shape, claim.place.key, claim.shape) and self._stands(claim)
        ]

    def holders_of(self, place: Location) -> list[Claim]:
        """The claims to edit a file, in its own checkout."""
        return [it for it in self.on(place) if it.intent == "edit" and it.place.root == place.root]

    def recorded(self) -> Iterable[Claim]:
        """Without asking whether each still stands, which takes a system call."""
        return self._table

    def standing(self) -> list[Claim]:
        return [claim for claim in self._table if self._stands(claim)]

    def _near(self, key: str, shape: Shape) -> Iterable[Claim]:
        if shape != "file":
            return self._table
        near = self._table.where("file", None)
        while key:  # A claim on a folder that did not exist yet looks like one on a file.
            near += self._table.where("file", key)
            key = key.rpartition("/")[0]
        return near

    def _expired(self, claim: Claim) -> bool:
        return claim.expires_at is not None and claim.expires_at <= self._clock()

    def _stands(self, claim: Claim) -> bool:
        agent = self._agents.get(claim.agent_id)
        self._agents.is_live(agent)
        if self._table.get(*_key(claim)) is claim and (agent is None or self._expired(claim)):
            self.revoke([claim], "its time ran out")
        return self._table.get(*_key(claim)) is claim

    def _release_ended(self, agent: Agent) -> None:
        claims = self._table.where("agent", agent.id)
        if agent.ending == "lapsed":
            claims = [each for each in claims if each.hold != "deliberate" or not each.expires_at]
        if agent.ending == "ended":
            self._drop(claims, "released", _ENDINGS["ended"])
        elif agent.ending:
            self.revoke(claims, _ENDINGS[agent.ending])

    def _log(self, event: str, claim: Claim, detail: str) -> None:
        routine = claim.hold != "deliberate" and event != "revoked"
        self._agents.log(event, claim.agent_id, claim.place, detail, routine=routine)

    def _drop(self, claims: Iterable[Claim], event: str, reason: str) -> None:
        dropped = [claim for claim in claims if self._table.get(*_key(claim))]
        self._table.delete(*dropped)
        for claim in dropped:
            self._log(event, claim, reason)
        for listener in self.on_release if dropped else ():
            listener()
