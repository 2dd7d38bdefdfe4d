"""Learn who an agent is from its hooks, and tell a new session who else is at work."""

from lain_server.agents import profiles
from lain_server.agents.caller import Caller
from lain_server.agents.relations import relation
from lain_server.agents.roster import Agent
from lain_server.common.text import counted, plain
from lain_server.notices.notice import Briefing
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import HookEvent

_MAX_PEERS = 5


def take_note(lain: Coordinator, caller: Caller, event: HookEvent) -> None:
    agents, agent = lain.agents, caller.agent
    if event.window.title != agent.title or event.kind == "start":
        profiles.take_title(agents, agent, event.window.title)
    if event.kind == "cleared" or not caller.settings.tasks:
        profiles.forget_task(agents, agent)
    elif event.prompt:
        profiles.take_task(agents, agent, event.prompt)
    if event.kind in ("start", "cleared"):
        profiles.set_state(agents, agent, "idle")
    elif event.kind in ("turn_end", "refusal"):
        profiles.set_state(agents, agent, "idle" if event.prompt is None else "working")
        lain.waker.hush(agent.id, event.prompt is None)
    elif event.kind not in ("compacted", "gate_command"):
        profiles.set_state(agents, agent, "working")
    if event.kind in ("start", "cleared", "compacted"):
        _brief(lain, caller)


def _brief(lain: Coordinator, caller: Caller) -> None:
    """Those in the caller's own checkout come first, and of them the busy ones."""
    agents, agent = lain.agents, caller.agent
    everyone = [*agents.live(), *agents.elsewhere.values()]
    peers = [other for other in everyone if _is_worth_knowing(lain, agent, other)]
    peers.sort(key=lambda it: (it.root != agent.root, it.state == "idle", -it.last_seen))
    lines = [
        f"- {profiles.who(agents, peer.id, caller.origin)}, in "
        + ("this checkout" if peer.root == agent.root else plain(peer.root, 120))
        for peer in peers[:_MAX_PEERS]
    ]
    if len(peers) > _MAX_PEERS:
        lines.append(f"- and {len(peers) - _MAX_PEERS} more, which `lain status` lists")
    if peers:
        head = f"you are {agent.name}. This repository has {counted(len(peers), 'other agent')}:"
        lain.outbox.send(agent.id, Briefing("briefing", "\n".join([head, *lines])))


def _is_worth_knowing(lain: Coordinator, agent: Agent, other: Agent) -> bool:
    """A window speaks for its passing subagents. A shell counts only while it holds something."""
    if not set(agent.repositories[-1:]) & set(other.repositories):
        return False
    if other.mode == "subagent" and not other.title:
        return False
    if other.kind == "cli" and not lain.claims.of(other.id):
        return False
    return relation(lain.agents, agent, other.id) == "peer"
