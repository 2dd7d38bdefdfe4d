"""The gate's mode for one agent."""

from lain_server.agents.roster import Agent, Agents
from lain_server.common.settings import GateMode, Settings
from lain_server.gate.state import Gate


def gate_mode(agents: Agents, agent: Agent, settings: Settings) -> GateMode:
    parent = agents.get(agent.parent_id)
    return agent.gate_once or agent.gate or (parent and parent.gate) or settings.gate


def set_gate(gate: Gate, agent: Agent, mode: GateMode, *, once: bool) -> None:
    agent.gate, agent.gate_once = (agent.gate, mode) if once else (mode, None)
    gate.of(agent.id).once_in_use = False
    gate.agents.table.put(agent)
    gate.agents.log("gate", agent.id, detail=f"{mode} for one edit" if once else mode)


def begin_edit(gate: Gate, agent: Agent) -> None:
    """A mode for one edit must not reach a second that begins before the first is reported."""
    standing = gate.of(agent.id)
    if standing.once_in_use:
        spend_once(gate, agent)
    standing.once_in_use = agent.gate_once is not None


def spend_once(gate: Gate, agent: Agent) -> None:
    if agent.gate_once:
        agent.gate_once = None
        gate.agents.table.put(agent)
