"""Tools that say who is working."""

from typing import Annotated

import msgspec

from lain_server.agents import identity
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import tool
from lain_server.common.limits import LEASE_SECS, MAX_NAME_CHARS
from lain_server.overview import rows

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_CHARS * 4)]


class Registration(Arguments):
    name: Name
    kind: Name = "other"
    mode: Annotated[str, msgspec.Meta(max_length=40, pattern=r"^[\w -]*$")] = "interactive"
    pid: int = 0
    parent_session_id: Annotated[str, msgspec.Meta(max_length=200)] = ""


@tool(read_only=False, destructive=False)
async def register_agent(call: Call, given: Registration) -> dict[str, object]:
    """Get an agent_id and session_token. Not needed where lain's hooks are installed."""
    lain = call.lain
    agent = identity.register(
        lain.agents, call.known_agent, given.name, given.kind, given.parent_session_id, given.pid
    )
    if agent is not call.known_agent:
        agent.mode = given.mode
    if (given.workspace or call.origin.cwd) and call.find_checkout():
        call.joins(agent)
    expires = int(lain.clock()) + LEASE_SECS
    return {"agent_id": agent.id, "session_token": agent.token, "expires_at_unix": expires}


@tool(read_only=False, destructive=False)
async def heartbeat(call: Call, _: Arguments) -> dict[str, object]:
    """Renew your 600 s lease. Any other call renews it too."""
    call.lain.agents.table.put(call.caller().agent)
    return {"ok": True}


@tool(read_only=False, destructive=True)
async def unregister_agent(call: Call, _: Arguments) -> dict[str, object]:
    """Release all your claims and leave."""
    agent = call.caller().agent
    released = list(dict.fromkeys(claim.place.path for claim in call.lain.claims.of(agent.id)))
    agent.token = ""
    call.lain.agents.end(agent, "ended")
    call.arguments.session_token = ""
    return {"released": released, "removed": True}


@tool(read_only=True)
async def who_am_i(call: Call, _: Arguments) -> dict[str, object]:
    """Your identity and your claims."""
    agent = call.caller().agent
    return {
        "agent_id": agent.id,
        "name": agent.name,
        "kind": agent.kind,
        "parent_session_id": agent.parent_session_id or None,
        "claims": rows.claim_rows(call.lain.overview, call.lain.claims.of(agent.id)),
    }


@tool(read_only=True)
async def list_active_agents(call: Call, _: Arguments) -> list[rows.AgentRow]:
    """The agents that are working in this repository now."""
    agents = rows.agents_in(call.lain.overview, await repository_in_view(call))
    return [rows.agent_row(call.lain.overview, agent, call.origin) for agent in agents]


async def repository_in_view(call: Call) -> str | None:
    """The caller's, with other machines' news of it read. None stands for all of them."""
    named = call.arguments.workspace or call.origin.cwd
    checkout = call.find_checkout() if named else None
    await call.lain.team.catch_up()
    return call.lain.checkouts.repository(checkout) if checkout else None
