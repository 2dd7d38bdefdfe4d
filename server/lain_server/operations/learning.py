"""Turn what evidence tools and smoke runs found into an agent's evidence."""

import os
import secrets
from collections.abc import Mapping, Sequence

import msgspec

from lain_server.agents.roster import Agent
from lain_server.changes.contents import digest_of, read_content
from lain_server.common.errors import LainError
from lain_server.common.settings import Settings
from lain_server.gate.evidence import Check, Evidence, SimilarSearch
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.memory import SmokeRun
from lain_server.operations.status import dependent_files, is_outdated
from lain_server.repo.locations import Location


class Finding(msgspec.Struct, frozen=True):
    """What one tool call showed about one file."""

    dependents: bool | None = None
    """Whether other files depend on it statically, or None when the tool did not look."""
    checks: Mapping[Check, bool] = {}
    """The follow-up checks made, and whether each found something."""
    cited: bool = False
    """`find_similar` returned code from it."""


async def learn(
    lain: Coordinator,
    agent: Agent | None,
    settings: Settings,
    tool: str,
    findings: Mapping[Location, Finding],
) -> None:
    for place, finding in findings.items():
        learner = agent or _only_agent_denied(lain, place)
        if learner and place.root:
            digest = digest_of(read_content(place.file))
            dependents = await dependent_files(lain, place)
            evidence = _evidence_to_extend(lain, learner, settings, place, digest, dependents)
            evidence.tools = list(dict.fromkeys([*evidence.tools, tool]))
            evidence.conclusive |= bool(finding.dependents) or finding.cited
            evidence.radius_known |= finding.dependents is not None
            for check, found in finding.checks.items():
                evidence.checks[check] = found or evidence.checks.get(check, False)
            if evidence.at < lain.clock() and (finding.dependents is not None or finding.cited):
                evidence.at = lain.clock()
            lain.evidence.files.put(evidence)
            lain.agents.log("analyzed", learner.id, place, tool)


def note_similar_search(lain: Coordinator, agent: Agent | None, repository: str) -> None:
    """Any recent search satisfies the gate for a new file."""
    denied = [
        each for each in lain.agents.live(repository) if lain.memory.of(each.id).denied_by_gate
    ]
    if searcher := agent or (denied[0] if len(denied) == 1 else None):
        lain.evidence.searches.put(SimilarSearch(searcher.id, repository, lain.clock()))


def begin_smoke(
    lain: Coordinator, agent: Agent, root: str, places: Sequence[Location], *, broad: bool
) -> str:
    """A run speaks of files as they are when it starts. A folder stands for the agent's in it."""
    folders = [each.file for each in places if os.path.isdir(each.file)] if places else [root]
    prefixes = tuple(f"{os.path.normpath(folder)}/" for folder in folders)
    files = [place for place in places if not os.path.isdir(place.file)]
    files += [
        it for it in _files_of(lain, agent) if it.root == root and it.file.startswith(prefixes)
    ]
    run = secrets.token_hex(8)
    digests = {place: digest_of(read_content(place.file)) for place in dict.fromkeys(files)}
    lain.memory.smoke_runs[run] = SmokeRun(agent.id, broad, digests)
    return run


async def end_smoke(
    lain: Coordinator, run_id: str, settings: Settings, *, passed: bool
) -> list[Location]:
    """The files that the run now vouches for."""
    run = lain.memory.smoke_runs.pop(run_id, None)
    agent = run and lain.agents.get(run.agent_id)
    if not run or not agent:
        raise LainError("The coordinator restarted during the smoke run. Run it again.")
    name = "broad smoke" if run.broad else "smoke"
    lain.agents.log("smoke", agent.id, detail=f"{name} {'passed' if passed else 'failed'}")
    vouched = []
    for place, digest in run.digests.items() if passed else ():
        if digest != digest_of(read_content(place.file)):
            continue
        if run.broad:
            await learn(lain, agent, settings, name, {place: Finding(cited=True)})
        if evidence := lain.evidence.get(agent.id, place):
            evidence.smoked_at = lain.clock()
            lain.evidence.files.put(evidence)
        vouched.append(place)
    return vouched


def _files_of(lain: Coordinator, agent: Agent) -> list[Location]:
    """Those that it has analysed, changed, or been denied by the gate."""
    denied = lain.memory.of(agent.id).denied_by_gate
    return [
        *(each.place for each in lain.evidence.files.where("agent", agent.id)),
        *(edit.place for edit in lain.work.of_agent(agent.id)),
        *(place for place in denied if os.path.lexists(place.file)),
    ]


def _evidence_to_extend(
    lain: Coordinator,
    agent: Agent,
    settings: Settings,
    place: Location,
    digest: str,
    dependents: list[str] | None,
) -> Evidence:
    now, earlier = lain.clock(), lain.evidence.get(agent.id, place)
    expired = earlier is None or now - earlier.at > settings.gate_ttl_secs
    if earlier is None or expired or is_outdated(lain, earlier, digest, dependents):
        return Evidence(agent.id, place, now, digest, dependents)
    earlier.dependents = dependents
    return earlier


def _only_agent_denied(lain: Coordinator, place: Location) -> Agent | None:
    """An MCP call that no hook announced answers the gate's demand, if it made just one."""
    denied = [
        agent
        for agent in lain.agents.live(place.repository)
        if place in lain.memory.of(agent.id).denied_by_gate
    ]
    return denied[0] if len(denied) == 1 else None
