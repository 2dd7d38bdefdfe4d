"""The gate's mode for one agent."""

from lain_server.agents.roster import Agent
from lain_server.common.settings import GateMode, Settings
from lain_server.operations.coordinator import Coordinator


def gate_mode(lain: Coordinator, agent: Agent, settings: Settings) -> GateMode:
    parent = lain.agents.get(agent.parent_id)
    return agent.gate_once or agent.gate or (parent and parent.gate) or settings.gate


def set_gate(lain: Coordinator, agent: Agent, mode: GateMode, *, once: bool) -> None:
    agent.gate, agent.gate_once = (agent.gate, mode) if once else (mode, None)
    lain.memory.of(agent.id).once_in_use = False
    lain.agents.table.put(agent)
    lain.agents.log("gate", agent.id, detail=f"{mode} for one edit" if once else mode)


def begin_edit(lain: Coordinator, agent: Agent) -> None:
    """A mode for one edit must not reach a second that begins before the first is reported."""
    memory = lain.memory.of(agent.id)
    if memory.once_in_use:
        spend_once(lain, agent)
    memory.once_in_use = agent.gate_once is not None


def spend_once(lain: Coordinator, agent: Agent) -> None:
    if agent.gate_once:
        agent.gate_once = None
        lain.agents.table.put(agent)
