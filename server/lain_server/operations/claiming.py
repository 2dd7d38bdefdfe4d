"""Take and give back claims, for tools and hooks alike."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.roster import Agent
from lain_server.claims.rules import Claim, Clash, Verdict
from lain_server.common.limits import LEASE_SECS
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.locations import Location
from lain_server.store.database import UnsavedStateError


async def claim_on_purpose(
    lain: Coordinator,
    agent_id: str,
    wanted: Callable[[], Sequence[Claim]],
    wait_seconds: float,
    hung_up: Callable[[], Awaitable[bool]],
) -> Verdict:
    """Returns only once a grant is in the state file."""
    earlier = lain.claims.of(agent_id)
    verdict = await request(lain, wanted())
    if verdict.conflicts and wait_seconds:
        lain.agents.log("waiting", agent_id, verdict.conflicts[0].wanted.place)
        for clash in _distinct(verdict.conflicts):
            lain.blocked.tell_holder(clash)
        lain.database.commit()
        verdict = await _wait(lain, agent_id, wanted, wait_seconds, hung_up)
    log_conflicts(lain, verdict)
    try:
        lain.database.commit()
    except UnsavedStateError:
        if not verdict.conflicts:
            lain.claims.roll_back(wanted(), earlier)
        raise
    return verdict


async def request(lain: Coordinator, wanted: Sequence[Claim]) -> Verdict:
    """This machine decides first, and then the team database, if there is one."""
    earlier = lain.claims.of(wanted[0].agent_id) if wanted and lain.team.is_shared else []
    return await _confirmed(lain, wanted, earlier, lain.claims.grant(wanted))


def hook_claim(lain: Coordinator, caller: Caller, place: Location) -> Claim:
    """The claim that a hook takes for one file."""
    now, hold = lain.clock(), caller.settings.hold
    return Claim(
        caller.agent.id,
        place,
        now,
        caller.agent.parent_id,
        hold=hold,
        # With only the two edit hooks wired, nothing reports an edit that the user refused.
        expires_at=now + LEASE_SECS if hold == "edit" else None,
    )


def give_back(lain: Coordinator, agent: Agent, places: Sequence[Location] | None = None) -> None:
    """Release what hooks claimed for calls that are over: on `places`, or on any file.

    A claim for the turn stays once its file has been changed.
    """
    calls = [it for it in lain.journal.calls.of(agent.id) if not it.until_ns]
    files = None if places is None else {place.identity for place in places}

    def is_needed(claim: Claim) -> bool:
        if claim.hold == "deliberate" or (files is not None and claim.place.identity not in files):
            return True
        if claim.hold == "turn":
            changed = lain.journal.revisions.of_turn(agent.id, agent.turn)
            return any(revision.place == claim.place for revision in changed)
        return any(call.target_at(claim.place) for call in calls)

    lain.claims.release([claim for claim in lain.claims.of(agent.id) if not is_needed(claim)])


def await_release(lain: Coordinator, wanted: Sequence[Claim], verdict: Verdict) -> None:
    """A refused request counts as a wait, just as a denied edit does."""
    for claim in wanted:
        lain.blocked.discard(claim.agent_id, claim.place)
    for clash in _distinct(verdict.conflicts):
        lain.blocked.add(clash)


def log_conflicts(lain: Coordinator, verdict: Verdict) -> None:
    for clash in _distinct(verdict.conflicts):
        holder = lain.agents.name_of(clash.held.agent_id)
        lain.agents.log("conflict", clash.wanted.agent_id, clash.wanted.place, f"held by {holder}")


class Holder(msgspec.Struct):
    agent_id: str
    name: str
    path: str
    symbols: Sequence[str]
    intent: str
    last_seen_unix: int
    claimed: str
    """What the holder claimed, which may be a folder or a glob around `path`."""
    workspace: str
    reason: str


def claim_result(lain: Coordinator, wanted: Sequence[Claim], verdict: Verdict) -> dict[str, object]:
    granted = [] if verdict.conflicts else wanted
    return {
        "granted": [{"path": claim.place.path, "symbols": claim.symbols} for claim in granted],
        "conflicts": [_holder(lain, clash) for clash in _distinct(verdict.conflicts)],
        "advisories": [_holder(lain, clash) for clash in _distinct(verdict.advisories)],
    }


async def _wait(
    lain: Coordinator,
    agent_id: str,
    wanted: Callable[[], Sequence[Claim]],
    seconds: float,
    hung_up: Callable[[], Awaitable[bool]],
) -> Verdict:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    while True:
        earlier = lain.claims.of(agent_id)
        local = await lain.waits.wait(agent_id, wanted, deadline - loop.time(), hung_up)
        verdict = await _confirmed(lain, wanted(), earlier, local)
        if not verdict.conflicts or loop.time() >= deadline:
            return verdict


async def _confirmed(
    lain: Coordinator, wanted: Sequence[Claim], earlier: Sequence[Claim], local: Verdict
) -> Verdict:
    if local.conflicts or not wanted or not lain.team.is_shared:
        return local
    shared = await lain.team.confirm(wanted, earlier)
    return Verdict(shared.conflicts, local.advisories + shared.advisories)


def _holder(lain: Coordinator, clash: Clash) -> Holder:
    held = clash.held
    agent = lain.agents.get(held.agent_id) or lain.team.agents.get(held.agent_id)
    return Holder(
        held.agent_id,
        lain.agents.name_of(held.agent_id),
        (held if held.shape == "file" else clash.wanted).place.path,
        held.symbols,
        held.intent,
        int(agent.last_seen if agent else held.claimed_at),
        held.place.path,
        held.place.root,
        held.reason,
    )


def _distinct(clashes: Sequence[Clash]) -> list[Clash]:
    """A hook's claim and a deliberate one on the same file are one holder."""
    ordered = sorted(clashes, key=lambda clash: clash.held.hold == "deliberate")
    return list({(c.wanted.place, c.held.agent_id, c.held.place): c for c in ordered}.values())
