"""Who is working, and whether they are still there."""

import secrets
from collections.abc import Callable, Mapping
from typing import Literal

import msgspec

from lain_server.agents.events import EventLog
from lain_server.agents.processes import Process, is_running
from lain_server.common.clock import Clock
from lain_server.common.limits import LEASE_SECS, MAX_NAME_CHARS
from lain_server.common.settings import GateMode
from lain_server.common.text import plain
from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table

Ending = Literal["ended", "gone", "lapsed"]
State = Literal["working", "idle", "waiting"]
_HEARTBEAT_SAVE_SECS = 5
REHEARSAL = "lain-doctor-"
"""Starts the names of the agents that `lain doctor` plays, which the log leaves out."""


class Agent(msgspec.Struct, omit_defaults=True):
    id: str
    handle: str
    """What it is found by: a chosen name, a session or a subagent."""
    name: str
    kind: str
    started_at: float
    last_seen: float
    mode: str = "interactive"
    parent_id: str = ""
    parent_turn: int = 0
    """The turn of its parent that started it."""
    parent_session_id: str = ""
    token: str = ""
    root: str = ""
    """The checkout that it last worked in."""
    repositories: list[str] = []
    turn: int = 0
    gate: GateMode | None = None
    gate_once: GateMode | None = None
    ending: Ending | None = None
    context: int = 0
    """Grows when its model's context is cleared or compacted."""
    first_heads: dict[str, str] = {}
    """The commit that each checkout was at when it came there, or when it last moved HEAD."""
    role: str = ""
    """A subagent's type, which is a teammate's name."""
    is_teammate: bool = False
    """A subagent that goes idle between its turns, and does not end."""
    title: str = ""
    """What its client calls it. `name` has a number as well, if that was taken."""
    task: str = ""
    """From a prompt, so it never leaves this machine. `profiles` says who may see it."""
    state: State = "working"
    branch: str = ""
    """Set only for an agent on another machine. `profiles` gives anyone's branch and state."""


class Session(msgspec.Struct, omit_defaults=True):
    """One window or registered process. Windows that share a name share one agent."""

    id: str
    agent_id: str
    process: Process | None = None
    open: bool = True
    identifies: bool = True
    """Whether another caller inside `process` is this agent too."""


class Agents:
    def __init__(self, database: Database, clock: Clock, events: EventLog) -> None:
        self._clock, self._events = clock, events
        self.table = Table(
            database,
            "agent",
            Agent,
            lambda agent: [agent.id],
            handle=lambda agent: agent.handle,
            parent=lambda agent: agent.parent_id,
        )
        self.sessions = Table(
            database,
            "session",
            Session,
            lambda session: [session.id],
            agent=lambda session: session.agent_id,
            pid=lambda session: (
                session.process.pid if session.process and session.identifies else None
            ),
        )
        self.elsewhere: Mapping[str, Agent] = {}
        """Agents on other machines."""
        self.on_end: list[Callable[[Agent], None]] = []
        self.wait_checks: list[Callable[[str], bool]] = []
        """Each says whether the agent with this id waits for something of a peer's."""

    def get(self, agent_id: str) -> Agent | None:
        return self.table.get(agent_id)

    def name_of(self, agent_id: str) -> str:
        agent = self.get(agent_id) or self.elsewhere.get(agent_id)
        return agent.name if agent else "an unknown writer"

    def by_handle(self, handle: str) -> Agent | None:
        return next(iter(self.table.where("handle", handle)), None)

    def create(self, handle: str, name: str, kind: str, parent: Agent | None = None) -> Agent:
        now = self._clock()
        name, kind = plain(name, MAX_NAME_CHARS), plain(kind, MAX_NAME_CHARS)
        agent = Agent(secrets.token_hex(8), handle, name, kind, now, now)
        if parent:
            agent.parent_id, agent.parent_turn = parent.id, parent.turn
        self.table.put(agent)
        self.log("joined", agent.id)
        return agent

    def renew(self, agent: Agent) -> None:
        now = self._clock()
        if not agent.ending and now - agent.last_seen > LEASE_SECS:
            self.is_live(agent)  # What lapsed stays lapsed, whether or not anyone noticed in time.
        if agent.ending:
            agent.ending = None
            self.log("joined", agent.id)
            self.table.put(agent)
        if now // _HEARTBEAT_SAVE_SECS != agent.last_seen // _HEARTBEAT_SAVE_SECS:
            self.table.put(agent)
        agent.last_seen = now
        if agent.parent_id and (parent := self.get(agent.parent_id)) and not parent.ending:
            self.renew(parent)

    def works_in(self, agent: Agent, root: str, repository: str) -> None:
        if root and (agent.root != root or repository not in agent.repositories):
            agent.root = root
            agent.repositories = list(dict.fromkeys([*agent.repositories, repository]))
            self.table.put(agent)

    def is_live(self, agent: Agent | None) -> bool:
        """Ends an agent that turns out to be gone, so that nobody waits for a sweep."""
        if agent is None or agent.ending:
            return False
        running = self._has_running_process(agent)
        if running is False:
            self.end(agent, "gone")
        elif running is None and self._clock() - agent.last_seen > LEASE_SECS:
            self.end(agent, "lapsed")
        return not agent.ending

    def live(self, repository: str | None = None) -> list[Agent]:
        return [
            agent
            for agent in self.table
            if not agent.ending
            and (not repository or not agent.repositories or repository in agent.repositories)
            and self.is_live(agent)
        ]

    def heir_of(self, agent_id: str) -> Agent | None:
        """The live agent that answers for this one's work: itself, or else its parent."""
        agent = self.get(agent_id)
        parent = agent and self.get(agent.parent_id)
        return next(filter(self.is_live, (agent, parent)), None)

    def end(self, agent: Agent, ending: Ending) -> None:
        if agent.ending not in (None, "lapsed") or agent.ending == ending:
            return
        agent.ending = ending
        self.table.put(agent)
        for session in self.sessions.where("agent", agent.id):
            session.open = False
            self.sessions.put(session)
        for listener in self.on_end:
            listener(agent)
        self.log("left", agent.id, detail=ending)
        for child in self.table.where("parent", agent.id):
            if child.handle.startswith("subagent:"):
                self.end(child, ending)

    def forget(self, agent: Agent) -> None:
        self.sessions.delete(*self.sessions.where("agent", agent.id))
        self.table.delete(agent)

    def log(
        self,
        event: str,
        agent_id: str,
        place: Location | None = None,
        detail: str = "",
        *,
        routine: bool = False,
    ) -> None:
        if self.name_of(agent_id).startswith(REHEARSAL):
            return
        self._events.add(event, agent_id, self.name_of(agent_id), place, detail, routine=routine)

    def _has_running_process(self, agent: Agent) -> bool | None:
        """None when there is no process to ask about, so that the lease decides."""
        owner = agent.parent_id if agent.handle.startswith("subagent:") else agent.id
        processes = [each.process for each in self.sessions.where("agent", owner) if each.open]
        if any(process and is_running(process) for process in processes):
            return True
        return False if processes and all(processes) else None
