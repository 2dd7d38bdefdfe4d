"""The check before an agent stops: what its changes still need, on the code as it is now."""

import os
from functools import partial

from lain_server.agents.caller import Caller
from lain_server.breaks.records import Break
from lain_server.changes.contents import read_content
from lain_server.changes.work import Edit
from lain_server.common.text import plain
from lain_server.impact import edit_diff
from lain_server.languages.registry import is_test_file
from lain_server.notices import wording
from lain_server.notices.reply import Reply, fitted
from lain_server.operations import alerts, claiming, steering
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.standing_breaks import LOOKUP_SECS, callers_in, still_standing
from lain_server.operations.status import file_status, is_gated, smoke_command
from lain_server.repo.locations import Location
from lain_server.shell.effects import TestRun

_MAX_FILES = 40
Owed = list[tuple[list[str], str]]
"""Sentences, each with the topics that keep it from being said twice."""


async def check_finish(lain: Coordinator, caller: Caller, reply: Reply) -> None:
    agent = caller.agent
    files: dict[Location, list[Edit]] = {}
    for edit in lain.work.of_agent(agent.id):
        if edit.turn == agent.turn and is_gated(edit.place):
            files.setdefault(edit.place, []).append(edit)
    owed = await _broken_callers(lain, caller)
    owed += await _unrun_tests(lain, caller, dict(list(files.items())[-_MAX_FILES:]))
    owed += await _owed_smoke(lain, caller, files)
    lines = [
        f"- {sentence}"
        for topics, sentence in owed
        if sum(lain.inbox.first_time(agent.id, f"finish:{topic}") for topic in topics)
    ]
    if lines:
        lain.agents.log("unfinished", agent.id, detail=plain(lines[0][2:]))
        reply.context.append(fitted("lain: before you finish:", lines))


async def _broken_callers(lain: Coordinator, caller: Caller) -> Owed:
    breaks = await still_standing(lain, lain.breaks.table.where("agent", caller.agent.id))
    owed: Owed = []
    for root in dict.fromkeys(row.place.root for row in breaks):
        here = [row for row in breaks if row.place.root == root]
        for row, calls in await callers_in(lain, root, here) or ():
            broken = [call for call in calls if call.fits is False]
            if own := [call for call in broken if not _handed_to_holder(lain, caller, row, call)]:
                change = f"You {wording.what_changed(row.change)} in {plain(row.place.path)}"
                topics = [f"{row.topic}:{call.filepath}" for call in own]
                owed.append(
                    (topics, f"{change}. Still broken: {wording.sites(own, 6)}. Fix those.")
                )
    return owed


def _handed_to_holder(
    lain: Coordinator, caller: Caller, row: Break, call: edit_diff.Caller
) -> bool:
    """A broken call in a file that a peer holds is that peer's to mend."""
    place = lain.checkouts.locate(call.filepath, caller.origin, row.place.root)
    conflicts = lain.claims.judge([claiming.hook_claim(lain, caller, place)]).conflicts
    for clash in conflicts:
        hit = alerts.Hit(row, clash.held.agent_id, place.root, [call])
        topic = alerts.alert_topic(hit)
        if lain.inbox.first_time(hit.agent_id, topic):
            lain.inbox.send(hit.agent_id, topic, alerts.alert_text(hit))
    return bool(conflicts)


async def _unrun_tests(
    lain: Coordinator, caller: Caller, files: dict[Location, list[Edit]]
) -> Owed:
    unrun: list[str] = []
    for place, edits in files.items():
        before, now = lain.versions.load(edits[0].before), read_content(place.file)
        question = partial(edit_diff.edit_impact, path=place.path, before=before, after=now)
        impact = await lain.checkouts.ask_within(LOOKUP_SECS, place.root, question)
        for test in impact.tests if impact else ():
            file, last = os.path.join(place.root, test), edits[-1].number
            runs = lain.memory.test_runs.items()
            if not any(number >= last and _covers(run, file) for run, number in runs):
                unrun.append(test)
    tests = wording.paths(list(dict.fromkeys(unrun)), 6)
    sentence = f"These tests reach your changes and have not run since: {tests}. Run them."
    # Once a turn, so that mending a caller after this check does not bring it back.
    return [([f"tests:{caller.agent.turn}"], sentence)] if unrun else []


def _covers(run: TestRun, file: str) -> bool:
    targets = (os.path.realpath(path) for path in run.paths or (run.folder,))
    return any(f"{file}/".startswith(f"{target}/") for target in targets)


async def _owed_smoke(lain: Coordinator, caller: Caller, files: dict[Location, list[Edit]]) -> Owed:
    agent, settings = caller.agent, caller.settings
    if not smoke_command(settings) or steering.gate_mode(lain, agent, settings) == "off":
        return []
    owing: dict[str, list[str]] = {"needs_broad_smoke": [], "needs_smoke": []}
    for place, edits in files.items():
        evidence = lain.evidence.get(agent.id, place)
        if not evidence or is_test_file(place.path) or evidence.digest == edits[0].before:
            continue
        status = (await file_status(lain, agent, settings, place)).status
        if status == "needs_broad_smoke" or (status == "needs_smoke" and not evidence.smoked_at):
            owing[status].append(place.path)
    paths = owing["needs_broad_smoke"] + owing["needs_smoke"]
    command = "lain smoke --broad" if owing["needs_broad_smoke"] else "lain smoke"
    sentence = f"A smoke run is still owed for {wording.paths(paths)}. Run `{command}`."
    return [([f"smoke:{agent.turn}"], sentence)] if paths else []
