"""Turn what evidence tools and smoke runs found into an agent's evidence."""

import os
import secrets
from collections.abc import Mapping, Sequence

import msgspec

from lain_server.agents.roster import Agent
from lain_server.changes.contents import NO_DIGEST, digest_now
from lain_server.changes.revisions import Revision
from lain_server.common.errors import LainError
from lain_server.common.settings import Settings
from lain_server.gate.evidence import Check, Evidence, SimilarSearch
from lain_server.gate.state import Gate, SmokeRun
from lain_server.gate.status import dependent_files, is_outdated
from lain_server.repo.locations import Location


class Finding(msgspec.Struct, frozen=True):
    """What one tool call showed about one file."""

    dependents: bool | None = None
    """Whether other files depend on it statically, or None when the tool did not look."""
    checks: Mapping[Check, bool] = {}
    """The follow-up checks made, and whether each found something."""
    cited: bool = False
    """`find_similar` returned code from it."""
    symbols: Sequence[str] = ()
    """The definitions that the tool was asked about by name."""


async def learn(
    gate: Gate,
    agent: Agent | None,
    settings: Settings,
    tool: str,
    findings: Mapping[Location, Finding],
) -> None:
    for place, finding in findings.items():
        learner = agent or _only_agent_denied(gate, place)
        if learner and place.root:
            digest = digest_now(place.file)
            index = gate.checkouts.index_in_memory(place.root)
            version = index.version if index else None
            dependents = await dependent_files(gate, place)
            if version is not None and dependents is not None:
                gate.of(learner.id).dependents_checked[place.identity] = version
            evidence = _evidence_to_extend(gate, learner, settings, place, digest, dependents)
            evidence.tools = list(dict.fromkeys([*evidence.tools, tool]))
            evidence.symbols = list(dict.fromkeys([*evidence.symbols, *finding.symbols]))
            evidence.conclusive |= bool(finding.dependents) or finding.cited
            evidence.radius_known |= finding.dependents is not None
            for check, found in finding.checks.items():
                evidence.checks[check] = found or evidence.checks.get(check, False)
            if evidence.at < gate.clock() and (finding.dependents is not None or finding.cited):
                evidence.at = gate.clock()
            gate.evidence.files.put(evidence)
            gate.agents.log("analyzed", learner.id, place, tool)


def note_similar_search(gate: Gate, agent: Agent | None, repository: str) -> None:
    """Any recent search satisfies the gate for a new file."""
    denied = [each for each in gate.agents.live(repository) if gate.of(each.id).denied]
    if searcher := agent or (denied[0] if len(denied) == 1 else None):
        gate.evidence.searches.put(SimilarSearch(searcher.id, repository, gate.clock()))


def carry_over(gate: Gate, revision: Revision) -> None:
    """An agent's evidence holds through its own edits, and its search covers a file it creates."""
    agent_id, place = revision.agent_id, revision.place
    if (evidence := gate.evidence.get(agent_id, place)) and evidence.digest == revision.before:
        evidence.digest, evidence.smoked_at = revision.after, None
        gate.evidence.files.put(evidence)
    if revision.before == NO_DIGEST and (
        search := gate.evidence.searches.get(agent_id, place.repository)
    ):
        evidence = Evidence(agent_id, place, search.at, revision.after, [], ["find_similar"], True)
        gate.evidence.files.put(evidence)


def begin_smoke(
    gate: Gate, agent: Agent, root: str, places: Sequence[Location], *, broad: bool
) -> str:
    """A run speaks of files as they are when it starts. A folder stands for the agent's in it."""
    folders = [each.file for each in places if os.path.isdir(each.file)] if places else [root]
    prefixes = tuple(f"{os.path.normpath(folder)}/" for folder in folders)
    files = [place for place in places if not os.path.isdir(place.file)]
    files += [
        it for it in _files_of(gate, agent) if it.root == root and it.file.startswith(prefixes)
    ]
    run = secrets.token_hex(8)
    digests = {place: digest_now(place.file) for place in dict.fromkeys(files)}
    gate.smoke_runs[run] = SmokeRun(agent.id, broad, digests)
    return run


async def end_smoke(gate: Gate, run_id: str, settings: Settings, *, passed: bool) -> list[Location]:
    """The files that the run now vouches for."""
    run = gate.smoke_runs.pop(run_id, None)
    agent = run and gate.agents.get(run.agent_id)
    if not run or not agent:
        raise LainError("The coordinator restarted during the smoke run. Run it again.")
    name = "broad smoke" if run.broad else "smoke"
    gate.agents.log("smoke", agent.id, detail=f"{name} {'passed' if passed else 'failed'}")
    vouched = []
    for place, digest in run.digests.items() if passed else ():
        if digest != digest_now(place.file):
            continue
        if run.broad:
            await learn(gate, agent, settings, name, {place: Finding(cited=True)})
        if evidence := gate.evidence.get(agent.id, place):
            evidence.smoked_at = gate.clock()
            gate.evidence.files.put(evidence)
        vouched.append(place)
    return vouched


def _files_of(gate: Gate, agent: Agent) -> list[Location]:
    """Those that it has analysed, changed, or been denied by the gate."""
    denied = gate.of(agent.id).denied
    return [
        *(each.place for each in gate.evidence.files.where("agent", agent.id)),
        *(each.place for each in gate.revisions.of_agent(agent.id)),
        *(place for place in denied if os.path.lexists(place.file)),
    ]


def _evidence_to_extend(
    gate: Gate,
    agent: Agent,
    settings: Settings,
    place: Location,
    digest: str,
    dependents: list[str] | None,
) -> Evidence:
    now, earlier = gate.clock(), gate.evidence.get(agent.id, place)
    expired = earlier is None or now - earlier.at > settings.gate_ttl_secs
    if earlier is None or expired or is_outdated(gate, earlier, digest, dependents):
        return Evidence(agent.id, place, now, digest, dependents)
    earlier.dependents = dependents
    return earlier


def _only_agent_denied(gate: Gate, place: Location) -> Agent | None:
    """An MCP call that no hook announced answers the gate's demand, if it made just one."""
    denied = [
        agent for agent in gate.agents.live(place.repository) if place in gate.of(agent.id).denied
    ]
    return denied[0] if len(denied) == 1 else None
