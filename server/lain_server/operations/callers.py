"""Work out which agent is behind a hook, an MCP call or a command."""

import math

from msgspec.structs import replace

from lain_server.agents import identity
from lain_server.agents.caller import Caller
from lain_server.agents.identity import Window
from lain_server.agents.processes import ancestors
from lain_server.agents.roster import Agent
from lain_server.common.errors import LainError
from lain_server.common.origin import Origin
from lain_server.common.settings import Settings, load_settings
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.checkout import checkout_around
from lain_server.repo.locations import Location

_SESSION_VARIABLES = {
    "CLAUDE_CODE_SESSION_ID": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_SESSION_ID": "gemini",
    "COPILOT_AGENT_SESSION_ID": "copilot",
    "OPENCODE_SESSION_ID": "opencode",
}
_PLUGIN_OPTION = "CLAUDE_PLUGIN_OPTION_"
_SAME_EVENT_SECS = 5


def settings_for(origin: Origin, root: str) -> Settings:
    return load_settings(origin.environment, root)


def hook_caller(
    lain: Coordinator, origin: Origin, window: Window, root: str, tool_use_id: str = ""
) -> Caller:
    """`root` is the checkout whose settings count: that of the file, or else of the folder."""
    if options := lain.presence.plugin_options.get(window.session_id):
        origin = replace(origin, environment={**options, **origin.environment})
    settings = settings_for(origin, root)
    if window.session_id:
        agent = identity.window_agent(lain.agents, window, settings.agent_name)
    else:
        agent = command_agent(lain, origin, settings) or shell_agent(lain, origin)
    lain.presence.of(agent.id).origin = origin
    if root and agent.root != root and (checkout := checkout_around(root)):
        lain.agents.works_in(agent, root, lain.checkouts.repository(checkout))
    if root and root not in agent.first_heads and (head := lain.journal.head_of(root)) is not None:
        agent.first_heads[root] = head
        lain.agents.table.put(agent)
    return Caller(agent, origin, settings, tool_use_id)


def located(lain: Coordinator, caller: Caller, path: str) -> Location | None:
    """For a path in a command. One that cannot be named is passed over, never an error."""
    try:
        return lain.checkouts.locate(path, caller.origin)
    except LainError:
        return None


def is_second_delivery(lain: Coordinator, origin: Origin, session_id: str, body: bytes) -> bool:
    """With both the plugin and `lain setup` in place, each event arrives twice."""
    environment = origin.environment
    if options := {k: v for k, v in environment.items() if k.startswith(_PLUGIN_OPTION)}:
        lain.presence.plugin_options[session_id] = options
    event, now = hash(body.strip()), lain.clock()
    wiring, at = lain.presence.deliveries.pop(event, (origin.wiring, now))
    if wiring != origin.wiring and now - at < _SAME_EVENT_SECS:
        return True
    lain.presence.deliveries[event] = origin.wiring, now
    return False


def command_agent(lain: Coordinator, origin: Origin, settings: Settings) -> Agent | None:
    """The window that a command or `lain mcp` runs in, or the agent that it names."""
    environment, agents = origin.environment, lain.agents
    window = enclosing_window(lain, origin)
    if (name := settings.agent_name) and not (window and window.handle == f"name:{name}"):
        kind, parent = environment.get("LAIN_AGENT_KIND"), environment.get("LAIN_PARENT_SESSION_ID")
        agent = identity.named_agent(agents, name, kind or "cli", parent or "")
        if window is None:
            identity.tie_to_process(agents, agent, client_pid(origin))
        return agent
    if window is None:
        return _window_not_met_yet(lain, origin)
    # A subagent's shell has only its parent's session id, but its hook announced the command.
    family = [window, *agents.table.where("parent", window.id)]
    running = [agent for agent in family if lain.presence.of(agent.id).runs_lain is not None]
    agent = running[0] if len(running) == 1 else window
    agents.renew(agent)
    return agent


def shell_agent(lain: Coordinator, origin: Origin) -> Agent:
    kind = origin.environment.get("LAIN_AGENT_KIND", "cli")
    parent = origin.environment.get("LAIN_PARENT_SESSION_ID", "")
    return identity.named_agent(lain.agents, identity.SHELL_AGENT, kind, parent)


def client_pid(origin: Origin, variable: str = "CLAUDE_PID") -> int:
    text = origin.environment.get(variable, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0


def enclosing_window(lain: Coordinator, origin: Origin) -> Agent | None:
    agents = lain.agents
    ids = [each for name in _SESSION_VARIABLES if (each := origin.environment.get(name))]
    sessions = [each for each in map(agents.sessions.get, ids) if each and each.open]
    if len(sessions) > 1:  # One client was started from another's shell. The nearer one counts.
        nearness = {pid: rank for rank, pid in enumerate(ancestors(origin.pid))}
        sessions.sort(key=lambda it: nearness.get(it.process.pid if it.process else 0, math.inf))
    if sessions:
        return agents.get(sessions[0].agent_id)
    # A stdio server keeps its first session id through `/clear`, so ask the process.
    if pid := client_pid(origin):
        return identity.agent_of_process(agents, [pid])
    if origin.environment.get("LAIN_AGENT_NAME") or not origin.pid:
        return None
    return identity.agent_of_process(agents, ancestors(origin.pid))


def _window_not_met_yet(lain: Coordinator, origin: Origin) -> Agent | None:
    for variable, kind in _SESSION_VARIABLES.items():
        if session_id := origin.environment.get(variable):
            window = Window(kind, session_id, pid=client_pid(origin))
            return identity.window_agent(lain.agents, window, "")
    return None
