"""A team behind `LAIN_STORE`: what this machine shares, and what it does with the others' news."""

import logging
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from lain_server.agents.events import Event
from lain_server.agents.roster import Agent
from lain_server.breaks.records import Break
from lain_server.claims.inbox import Notice
from lain_server.claims.rules import Claim, Verdict
from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.operations import alerts
from lain_server.operations.coordinator import Coordinator
from lain_server.store.database import UnsavedStateError
from lain_server.store.table import Table
from lain_server.team.link import Link
from lain_server.team.rows import Row, RowKey, claim_key, exported, row_key
from lain_server.team.solo import Team

log = logging.getLogger(__name__)
Shared = TypeVar("Shared")
_HOOK_PATIENCE_SECS, _TOOL_PATIENCE_SECS = 0.7, 3
_HEARTBEAT_STEP_SECS = 30
_encode = msgspec.json.encode


class _Membership(msgspec.Struct):
    machine: str
    cursors: dict[str, int] = {}


class _News(msgspec.Struct, omit_defaults=True):
    event: Event | None = None
    notice: Notice | None = None


class SharedTeam(Team):
    def __init__(self, lain: Coordinator, url: str) -> None:
        super().__init__()
        self.is_shared, self._lain, self._host = True, lain, socket.gethostname().partition(".")[0]
        self._table = Table(lain.database, "membership", _Membership, lambda _: ["self"])
        self._membership = self._table.get("self") or _Membership(secrets.token_hex(8))
        self._table.put(self._membership)
        self.machine, self.cursors = self._membership.machine, self._membership.cursors
        self._link = Link(url, self, lain.clock)
        self._known_breaks: dict[bytes, Break] = {}
        lain.agents.elsewhere = self.agents
        lain.events.listeners.append(self._share_event)
        lain.inbox.forward = self._forward

    async def confirm(self, wanted: Sequence[Claim], earlier: Sequence[Claim]) -> Verdict:
        shared = [claim for claim in wanted if claim.place.root]
        exclusive = any(claim.scope == "repository" for claim in shared)
        patience = _TOOL_PATIENCE_SECS if exclusive else _HOOK_PATIENCE_SECS
        with self._link.undecided(shared):
            verdict = await self._link.arbitrate(shared, patience)
            if verdict.conflicts if verdict else exclusive:
                self._lain.claims.roll_back(wanted, earlier)
        if verdict:
            return verdict
        self._link.went_away("it did not answer in time")
        if exclusive:
            raise LainError(
                "The team database is away, so a claim with scope `repository` cannot be granted. "
                "Try again, or claim the file for this checkout."
            )
        return Verdict()

    async def catch_up(self, patience: float = 1) -> None:
        await self._link.arbitrate((), patience)

    async def run(self) -> None:
        await self._link.run()

    def problems(self) -> list[str]:
        return [self._link.problem] if self._link.problem else []

    def repositories(self) -> list[str]:
        return self._lain.checkouts.repositories()

    def own_rows(self) -> dict[RowKey, Row]:
        """Names, paths and signatures. Never a token, and never a file's content."""
        lain, rows = self._lain, {}
        for agent in lain.agents.table:
            for repository in () if agent.ending else agent.repositories or [""]:
                seen = agent.last_seen - agent.last_seen % _HEARTBEAT_STEP_SECS
                shown = replace(
                    agent, token="", handle="", turn=0, root=self._at(agent.root), last_seen=seen
                )
                rows[row_key("agent", agent.id, repository)] = Row(repository, _encode(shown))
        for claim in lain.claims.recorded():
            if claim.place.root:
                value = _encode(replace(claim, place=exported(claim.place, self._host)))
                rows[claim_key(claim)] = Row(claim.place.repository, value, claim.expires_at)
        for row in lain.breaks.table:
            if row.alerting:
                value = _encode(replace(row, place=exported(row.place, self._host)))
                key = row_key("break", row.agent_id, row.topic, row.change.old_signature)
                rows[key] = Row(row.place.repository, value)
        return rows

    def take_rows(self, rows: Sequence[tuple[str, bytes]]) -> list[Claim]:
        self.claims = _decoded(Claim, [value for kind, value in rows if kind == "claim"])
        self.agents.clear()
        for agent in _decoded(Agent, [value for kind, value in rows if kind == "agent"]):
            self.agents[agent.id] = replace(agent, name=plain(agent.name))
        known, self._known_breaks, new = self._known_breaks, {}, []
        for value in (value for kind, value in rows if kind == "break"):
            for row in [known[value]] if value in known else _decoded(Break, [value]):
                self._known_breaks[value] = row
                new += [] if value in known else [self._lain.breaks.numbered(row)]
        self.breaks = list(self._known_breaks.values())
        if new:
            self._lain.memory.run_aside(self._tell_authors(new))
        return self.claims

    def take_messages(self, messages: Sequence[tuple[str, int, bytes]]) -> None:
        lain = self._lain
        for machine, number, value in messages:
            self.cursors[machine] = number
            for news in _decoded(_News, [value]):
                if news.event:
                    lain.events.adopt(news.event)
                if (notice := news.notice) and lain.agents.get(notice.agent_id):
                    lain.inbox.send(notice.agent_id, notice.topic, notice.text)
        if messages:
            self._table.put(self._membership)
            with suppress(UnsavedStateError):
                lain.database.commit()

    def rejoined(self) -> None:
        """Claims made on both sides of an absence both stand, so their holders must know."""
        self._lain.events.adopt(Event(0, self._lain.clock(), "rejoined", "", self._host))
        with suppress(UnsavedStateError):
            self._lain.database.commit()
        for clash in self.judge(self._lain.claims.standing()).conflicts:
            place, other = clash.wanted.place, self._lain.agents.name_of(clash.held.agent_id)
            text = (
                f"lain: {other} on another machine also holds {plain(place.path)}, claimed while "
                "the team database was away. Agree on who goes first."
            )
            self._lain.inbox.send(clash.wanted.agent_id, f"shared:{place.file}", text)

    async def _tell_authors(self, breaks: Sequence[Break]) -> None:
        for row in breaks:
            for line in await alerts.affected_peers(self._lain, [row], used_in=()):
                if self._lain.inbox.first_time(
                    row.agent_id, topic := f"affects:{row.topic}:{line}"
                ):
                    self._lain.inbox.send(row.agent_id, topic, f"lain: on {self._host}, {line}")

    def _share_event(self, event: Event) -> None:
        if event.repository or not event.path:
            shown = replace(event, workspace=self._at(event.workspace))
            self._link.send(event.repository, _encode(_News(event=shown)))

    def _forward(self, notice: Notice) -> bool:
        if is_elsewhere := notice.agent_id in self.agents:
            self._link.send("", _encode(_News(notice=notice)))
        return is_elsewhere

    def _at(self, root: str) -> str:
        return root and f"{self._host}:{root}"


def _decoded(kind: type[Shared], values: Sequence[bytes]) -> list[Shared]:
    """A row that this release cannot read must not stop it from sharing the rest."""
    decode, found = msgspec.json.Decoder(kind).decode, []
    for value in values:
        try:
            found.append(decode(value))
        except msgspec.DecodeError as error:
            log.debug("a shared %s was passed over: %s", kind.__name__, error)
    return found
