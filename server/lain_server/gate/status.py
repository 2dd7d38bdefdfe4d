"""Gather what the policy needs to know about one agent and one file."""

import os

from lain_server.agents.roster import Agent
from lain_server.changes.contents import NO_DIGEST, digest_now
from lain_server.common.errors import LainError
from lain_server.common.settings import Settings
from lain_server.gate.evidence import ALL_CHECKS, Evidence
from lain_server.gate.policy import Decision, Situation, decide
from lain_server.gate.state import Gate
from lain_server.impact.dependents import direct_users
from lain_server.impact.targets import Target
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_indexed, is_test_file
from lain_server.repo.locations import Location

_DEPENDENTS_SECS = 0.8


def is_gated(place: Location) -> bool:
    return bool(place.root) and is_indexed(place.path)


def smoke_command(settings: Settings) -> str:
    return settings.smoke_cmd or settings.broad_smoke_cmd


async def file_status(
    gate: Gate, agent: Agent | None, settings: Settings, place: Location
) -> Decision:
    if not is_gated(place):
        return Decision("unanalyzed", satisfied=True)
    now, ttl = gate.clock(), settings.gate_ttl_secs
    search = gate.evidence.searches.get(agent.id, place.repository) if agent else None
    searched = search is not None and now - search.at <= ttl
    evidence = gate.evidence.get(agent.id, place) if agent else None
    if evidence is None:
        exists = os.path.isfile(place.file) or os.path.islink(place.file)
        return decide(Situation(is_new=not exists, searched_similar=searched))
    digest = digest_now(place.file)
    is_current = now - evidence.at <= ttl and digest == evidence.digest
    outdated = await _is_outdated_now(gate, evidence) if is_current else digest != evidence.digest
    return decide(
        Situation(
            age=now - evidence.at,
            ttl=ttl,
            outdated=outdated,
            conclusive=evidence.conclusive,
            radius_known=evidence.radius_known,
            checks_made=all(check in evidence.checks for check in ALL_CHECKS),
            checks_found=any(evidence.checks.values()),
            is_new=digest == NO_DIGEST,
            searched_similar=searched,
            is_test=is_test_file(place.path),
            can_smoke=bool(smoke_command(settings)),
        )
    )


def is_outdated(gate: Gate, evidence: Evidence, digest: str, dependents: list[str] | None) -> bool:
    if digest != evidence.digest:
        return True
    if dependents is None or evidence.dependents is None:
        return False
    added = set(dependents).difference(evidence.dependents)
    return not gate.revisions.has_edited(evidence.agent_id, evidence.place.root, added)


async def _is_outdated_now(gate: Gate, evidence: Evidence) -> bool:
    """For an unchanged file. The graph is not asked while only the agent's own files change."""
    place, checked = evidence.place, gate.of(evidence.agent_id).dependents_checked
    if evidence.dependents is None:
        return False  # There is nothing to compare with.
    try:
        index = gate.checkouts.attach_root(place.root)
    except LainError:
        return False
    version, last = index.version, checked.pop(place.identity, None)
    changed = None if last is None else index.written_since(last)
    if last is not None and changed is None:
        changed = await gate.checkouts.ask_within(
            _DEPENDENTS_SECS, place.root, lambda it: it.changed_since(last) if it.complete else None
        )
    if changed is None or not gate.revisions.has_edited(evidence.agent_id, place.root, changed):
        if (dependents := await dependent_files(gate, place)) is None:
            return False
        if is_outdated(gate, evidence, evidence.digest, dependents):
            return True
    checked[place.identity] = version
    return False


async def dependent_files(gate: Gate, place: Location) -> list[str] | None:
    """None when the index cannot say in time."""

    def question(graph: Graph) -> list[str] | None:
        rows = direct_users(graph, Target(place.path))
        return sorted({row.filepath for row in rows}) if graph.complete else None

    if not is_gated(place):
        return None
    return await gate.checkouts.ask_within(_DEPENDENTS_SECS, place.root, question)
