"""Find the one agent behind a window's hooks, its MCP calls and the commands in its shell."""

import hashlib
import secrets

import msgspec

from lain_server.agents.processes import is_running, running_process
from lain_server.agents.profiles import rename
from lain_server.agents.roster import Agent, Agents, Session
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_NAME_CHARS
from lain_server.common.text import plain

SHELL_AGENT = "lain-cli"


class Window(msgspec.Struct, frozen=True):
    """What a client says about the sender of one event."""

    kind: str
    session_id: str
    subagent_id: str = ""
    pid: int = 0
    follows_none: bool = False
    """A new session that cannot be an earlier one of its process under a new id."""
    role: str = ""
    """A subagent's type, which is a teammate's name."""
    title: str = ""
    """The session's title, or a teammate's name."""


def window_agent(agents: Agents, window: Window, name: str) -> Agent:
    agent = _session_agent(agents, window, name)
    if window.subagent_id:
        handle = _subagent_handle(window)
        parent, known = agent, agents.by_handle(handle)
        label = window.title or f"{parent.name[:60]}/{_short(window.subagent_id)}"
        agent = known or agents.create(handle, label, parent.kind, parent)
        agent.mode, agent.parent_session_id = "subagent", window.session_id
        agent.role = plain(window.role, MAX_NAME_CHARS) or agent.role
        agents.renew(agent)
    return agent


def is_known(agents: Agents, subagent: Window) -> bool:
    return agents.by_handle(_subagent_handle(subagent)) is not None


def teammate(agents: Agents, window: Window, name: str) -> Agent | None:
    """The subagent that an event names by id, or else by its teammate's name."""
    if known := agents.by_handle(_subagent_handle(window)):
        return known
    session = agents.sessions.get(window.session_id)
    children = agents.table.where("parent", session.agent_id) if session else []
    named = [child for child in children if child.role == plain(name, MAX_NAME_CHARS)]
    return max(named, key=lambda child: child.last_seen, default=None)


def named_agent(agents: Agents, name: str, kind: str, parent_session_id: str = "") -> Agent:
    agent = agents.by_handle(f"name:{name}")
    if agent is None:
        agent = agents.create(f"name:{name}", name, kind, _parent(agents, parent_session_id))
        agent.parent_session_id = parent_session_id
    agents.renew(agent)
    return agent


def tie_to_process(agents: Agents, agent: Agent, pid: int) -> None:
    """Have an agent known only by its name end with the client that it spoke from."""
    if process := running_process(pid):
        agents.sessions.put(Session(f"client:{agent.id}", agent.id, process, identifies=False))


def register(
    agents: Agents, caller: Agent | None, name: str, kind: str, parent_session_id: str, pid: int
) -> Agent:
    """A window that registers stays itself. Two registrations of one name are two agents."""
    agent = caller
    if agent is None:
        namesake = agents.by_handle(f"name:{name}")
        if namesake and namesake.token:
            handle = f"registered:{secrets.token_hex(8)}"
            agent = agents.create(handle, name, kind, _parent(agents, parent_session_id))
            agent.parent_session_id = parent_session_id
        else:
            agent = named_agent(agents, name, kind, parent_session_id)
        if process := running_process(pid):
            agents.sessions.put(Session(f"process:{agent.id}", agent.id, process))
    elif not agent.handle.startswith("name:"):
        rename(agents, agent, plain(name, MAX_NAME_CHARS))
    agent.token = agent.token or secrets.token_urlsafe(24)
    agents.table.put(agent)
    return agent


def token_agent(agents: Agents, agent_id: str, token: str, caller: Agent | None) -> Agent:
    agent = agents.get(agent_id)
    if agent is not None and agent is caller and not token:
        return agent
    if agent is None or (agent.ending == "ended" and not agent.token):
        raise LainError(f"agent_id '{plain(agent_id, 40)}' is unknown. Call register_agent.")
    if not agent.token or not secrets.compare_digest(agent.token.encode(), token.encode()):
        raise LainError("session_token is missing, or is not the one issued for this agent_id.")
    agents.renew(agent)
    return agent


def agent_of_process(agents: Agents, pids: list[int]) -> Agent | None:
    """The agent of the nearest of these processes that is a window."""
    for pid in pids:
        for session in reversed(agents.sessions.where("pid", pid)):
            if session.open and session.process and is_running(session.process):
                return agents.get(session.agent_id)
    return None


def close_window(agents: Agents, session_id: str) -> None:
    session = agents.sessions.get(session_id)
    if session is None or not (agent := agents.get(session.agent_id)):
        return
    session.open = False
    agents.sessions.put(session)
    for child in agents.table.where("parent", agent.id):
        if child.parent_session_id == session_id:
            agents.end(child, "ended")
    if not any(it.open and it.identifies for it in agents.sessions.where("agent", agent.id)):
        agents.end(agent, "ended")


def _session_agent(agents: Agents, window: Window, name: str) -> Agent:
    session = agents.sessions.get(window.session_id)
    agent = agents.get(session.agent_id) if session else None
    known_pid = session.process.pid if session and session.process else 0
    if name and not (agent and agent.handle == f"name:{name}"):
        agent = named_agent(agents, name, window.kind)
    elif session and agent and session.open and window.pid in (0, known_pid):
        agents.renew(agent)
        if session.open:
            return agent
    if agent is None:
        agent = _earlier_self(agents, window) or agents.create(
            f"session:{window.session_id}",
            (not window.subagent_id and window.title)
            or f"{window.kind.removesuffix('-code')}-{_short(window.session_id)}",
            window.kind,
        )
    agents.renew(agent)
    agents.sessions.put(Session(window.session_id, agent.id, running_process(window.pid)))
    return agent


def _earlier_self(agents: Agents, window: Window) -> Agent | None:
    """`/clear` and a fork give a window a new session id, but keep its process."""
    for session in agents.sessions.where("pid", 0 if window.follows_none else window.pid):
        agent = agents.get(session.agent_id)
        if agent and agent.kind == window.kind and session.process and is_running(session.process):
            agents.sessions.delete(session)
            return agent
    return None


def _parent(agents: Agents, parent_session_id: str) -> Agent | None:
    session = agents.sessions.get(parent_session_id)
    return agents.get(session.agent_id if session else parent_session_id)


def _short(identifier: str) -> str:
    """A label that stays distinct when identifiers share their start, as time-ordered ones do."""
    if len(identifier) <= 16:
        return identifier
    is_random_uuid = identifier[8] == "-" and identifier[14] == "4"
    digest = hashlib.sha256(identifier.encode()).hexdigest()
    return (identifier if is_random_uuid else digest)[:8]


def _subagent_handle(window: Window) -> str:
    return f"subagent:{window.session_id}:{window.subagent_id}"
