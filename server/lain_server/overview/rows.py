"""Agents and claims as rows for tools, `lain status` and the board."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import msgspec

from lain_server.agents.profiles import profile_of
from lain_server.agents.roster import Agent, State
from lain_server.claims.patterns import Shape
from lain_server.claims.rules import Claim
from lain_server.common.origin import Origin
from lain_server.overview.sources import Sources
from lain_server.repo.branches import branch_at
from lain_server.repo.locations import Location


class AgentRow(msgspec.Struct):
    agent_id: str
    name: str
    kind: str
    mode: str
    started_at: int
    last_heartbeat: int
    claims_count: int
    parent_id: str | None
    workspace: str
    branch: str | None
    state: State | Literal["ended"]
    task: str | msgspec.UnsetType | None
    """Left out for a reader who may not see prompts."""


class ClaimRow(msgspec.Struct):
    path: str
    symbols: Sequence[str]
    intent: str
    claimed_at: int
    agent_id: str
    name: str
    scope: str
    hold: str
    expires_at: int | None
    workspace: str
    reason: str


def agents_in(sources: Sources, repository: str | None) -> list[Agent]:
    """On this machine and on others; in every repository when none is named."""
    others = [
        agent
        for agent in sources.team.agents.values()
        if not repository or not agent.repositories or repository in agent.repositories
    ]
    return sources.agents.live(repository) + others


def claims_in(sources: Sources, repository: str | None) -> list[Claim]:
    claims = sources.claims.standing() + sources.team.claims
    return [claim for claim in claims if repository in (None, claim.place.repository)]


def claims_on(sources: Sources, place: Location, shape: Shape = "file") -> list[Claim]:
    others = sources.team.judge([Claim("-", place, 0, shape=shape)])
    return sources.claims.on(place, shape) + [c.held for c in others.conflicts + others.advisories]


def agent_row(
    sources: Sources, agent: Agent, reader: Origin, branch_of: Callable[[str], str] = branch_at
) -> AgentRow:
    profile = profile_of(sources.agents, agent, reader, branch_of)
    claims = sources.claims.of(agent.id) or [
        c for c in sources.team.claims if c.agent_id == agent.id
    ]
    return AgentRow(
        agent.id,
        agent.name,
        agent.kind,
        agent.mode,
        int(agent.started_at),
        int(agent.last_seen),
        len({claim.place for claim in claims}),
        agent.parent_id or None,
        agent.root,
        profile.branch or None,
        profile.state,
        (profile.task or None) if reader.may_see_tasks else msgspec.UNSET,
    )


def claim_rows(sources: Sources, claims: Iterable[Claim]) -> list[ClaimRow]:
    """One row for each agent and path, where a deliberate claim hides a hook's."""
    ordered = sorted(claims, key=lambda claim: claim.hold == "deliberate")
    return [
        ClaimRow(
            claim.place.path,
            claim.symbols,
            claim.intent,
            int(claim.claimed_at),
            claim.agent_id,
            sources.agents.name_of(claim.agent_id),
            claim.scope,
            claim.hold,
            int(claim.expires_at) if claim.expires_at else None,
            claim.place.root,
            claim.reason,
        )
        for claim in {(claim.agent_id, claim.place): claim for claim in ordered}.values()
    ]
