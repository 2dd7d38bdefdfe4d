"""How two agents are related. Every rule about whose work something is asks this."""

from collections.abc import Container
from typing import Literal

from lain_server.agents.roster import Agent, Agents
from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain

OUTSIDER = ""
"""The author of whatever no agent is known to have written: a person, a hook, git, a rewind."""
Relation = Literal["self", "family", "peer", "departed", "outsider"]


def relation(agents: Agents, agent: Agent, other_id: str) -> Relation:
    """A finished subagent is its parent. Parent and subagent are family, and siblings are peers."""
    if other_id == OUTSIDER:
        return "outsider"
    if other_id == agent.id:
        return "self"
    other = agents.get(other_id)
    if other and other.parent_id == agent.id:
        return "family" if agents.is_live(other) else "self"
    heir = agents.heir_of(other_id)
    if agent.parent_id and agent.parent_id in (other_id, heir and heir.id):
        return "family"
    return "peer" if heir or other_id in agents.elsewhere else "departed"


def peers_in(agents: Agents, agent: Agent, roots: Container[str]) -> list[Agent]:
    """The live peers that last worked in one of these checkouts."""
    near = (other for other in agents.table if other.root in roots and agents.is_live(other))
    return [other for other in near if relation(agents, agent, other.id) == "peer"]


def named_with_subagents(agents: Agents, name: str) -> list[Agent]:
    """Every agent, live or ended, with this name or id, and their finished subagents."""
    named = [agent for agent in agents.table if name in (agent.name, agent.id)]
    if not named:
        known = listed(sorted({agent.name for agent in agents.table}), 20) or "none"
        raise LainError(f"There is no agent named '{plain(name, 80)}'. Agents: {known}.")
    return [each for it in named for each in filter(None, map(agents.get, own_ids(agents, it)))]


def own_ids(agents: Agents, agent: Agent) -> set[str]:
    """The agent and its finished subagents, whose work is its own."""
    children = (child.id for child in agents.table.where("parent", agent.id))
    return {agent.id, *(each for each in children if relation(agents, agent, each) == "self")}
