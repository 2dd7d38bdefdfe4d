"""A team behind `LAIN_STORE`: what this machine shares, and what it does with the others' news."""

import logging
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from lain_server.agents.events import Event, EventLog
from lain_server.agents.profiles import profile_of
from lain_server.agents.roster import Agent, Agents
from lain_server.breaks.alerts import Alerts
from lain_server.breaks.records import Break, Breaks
from lain_server.claims.rules import Claim, Verdict
from lain_server.claims.store import Claims
from lain_server.common.clock import Clock
from lain_server.common.errors import LainError
from lain_server.common.tasks import Background
from lain_server.common.text import plain
from lain_server.index.checkouts import Checkouts
from lain_server.notices.notice import Note, Once
from lain_server.notices.outbox import Letter, Outbox
from lain_server.store.database import Database, UnsavedStateError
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
    notice: Letter | None = None


@dataclass(frozen=True, slots=True)
class Machine:
    """This machine's stores, as far as they are shared."""

    clock: Clock
    database: Database
    events: EventLog
    agents: Agents
    claims: Claims
    checkouts: Checkouts
    breaks: Breaks
    alerts: Alerts
    outbox: Outbox
    background: Background


class SharedTeam(Team):
    def __init__(self, here: Machine, url: str) -> None:
        super().__init__()
        self.is_shared, self._here, self._host = True, here, socket.gethostname().partition(".")[0]
        self._table = Table(here.database, "membership", _Membership, lambda _: ["self"])
        self._membership = self._table.get("self") or _Membership(secrets.token_hex(8))
        self._table.put(self._membership)
        self.machine, self.cursors = self._membership.machine, self._membership.cursors
        self._link = Link(url, self, here.clock)
        self._known_breaks: dict[bytes, Break] = {}
        here.agents.elsewhere, here.breaks.is_shared = self.agents, True
        here.events.listeners.append(self._share_event)
        here.outbox.forward = self._forward

    async def confirm(self, wanted: Sequence[Claim], earlier: Sequence[Claim]) -> Verdict:
        shared = [claim for claim in wanted if claim.place.root]
        exclusive = any(claim.scope == "repository" for claim in shared)
        patience = _TOOL_PATIENCE_SECS if exclusive else _HOOK_PATIENCE_SECS
        with self._link.undecided(shared):
            verdict = await self._link.arbitrate(shared, patience)
            if verdict.conflicts if verdict else exclusive:
                self._here.claims.roll_back(wanted, earlier)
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
        return self._here.checkouts.repositories()

    def own_rows(self) -> dict[RowKey, Row]:
        """Names, paths and signatures. Never a token, a prompt or a file's content."""
        here, rows = self._here, {}
        for agent in here.agents.table:
            for repository in () if agent.ending else agent.repositories or [""]:
                seen = agent.last_seen - agent.last_seen % _HEARTBEAT_STEP_SECS
                profile = profile_of(here.agents, agent)
                shown = replace(
                    agent,
                    token="",
                    handle="",
                    turn=0,
                    gate=None,
                    gate_once=None,
                    first_heads={},
                    task="",
                    branch=profile.branch,
                    state=profile.state,
                    root=self._at(agent.root),
                    last_seen=seen,
                )
                rows[row_key("agent", agent.id, repository)] = Row(repository, _encode(shown))
        for claim in here.claims.recorded():
            if claim.place.root:
                value = _encode(replace(claim, place=exported(claim.place, self._host)))
                rows[claim_key(claim)] = Row(claim.place.repository, value, claim.expires_at)
        for row in here.breaks.table:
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
                new += [] if value in known else [self._here.breaks.numbered(row)]
        self._here.breaks.elsewhere = list(self._known_breaks.values())
        if new:
            self._here.background.start(self._tell_authors(new))
        return self.claims

    def take_messages(self, messages: Sequence[tuple[str, int, bytes]]) -> None:
        here = self._here
        for machine, number, value in messages:
            self.cursors[machine] = number
            for news in _decoded(_News, [value]):
                if news.event:
                    here.events.adopt(news.event)
                if (notice := news.notice) and here.agents.get(notice.agent_id):
                    here.outbox.post(notice)
        if messages:
            self._table.put(self._membership)
            with suppress(UnsavedStateError):
                here.database.commit()

    def rejoined(self) -> None:
        """Claims made on both sides of an absence both stand, so their holders must know."""
        self._here.events.adopt(Event(0, self._here.clock(), "rejoined", "", self._host))
        with suppress(UnsavedStateError):
            self._here.database.commit()
        for clash in self.judge(self._here.claims.standing()).conflicts:
            place, other = clash.wanted.place, self._here.agents.name_of(clash.held.agent_id)
            words = (
                f"{other} on another machine also holds {plain(place.path)}, claimed while "
                "the team database was away. Agree on who goes first."
            )
            self._here.outbox.send(clash.wanted.agent_id, Note(f"shared:{place.file}", words))

    async def _tell_authors(self, breaks: Sequence[Break]) -> None:
        for row in breaks:
            for line in await self._here.alerts.affected_peers([row]):
                notice = Once(f"affects:{row.topic}:{line}", f"on {self._host}, {line}")
                self._here.outbox.send(row.agent_id, notice)

    def _share_event(self, event: Event) -> None:
        if event.repository or not event.path:
            shown = replace(event, workspace=self._at(event.workspace))
            self._link.send(event.repository, _encode(_News(event=shown)))

    def _forward(self, notice: Letter) -> bool:
        if is_elsewhere := notice.agent_id in self.agents:
            self._link.send("", _encode(_News(notice=replace(notice, kind="", fields={}))))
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
