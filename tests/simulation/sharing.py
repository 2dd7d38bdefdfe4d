"""How a simulated world ends: each agent's change is undone, brought back and committed."""

import re
from collections import Counter
from pathlib import Path

from lain_client.sharing.committing import commit_plan
from lain_client.sharing.git import Git
from lain_client.sharing.workbench import workbench_in
from lain_server.repo.checkout import find_checkout
from tests.simulation.oracle import PERSON, text_of
from tests.support.coordinator import ToolError
from tests.support.repo import GIT_ENV


def share_out(world):
    ids, committed = _with_changes(world), set()
    world.random.shuffle(ids)
    world.story.append(f"{world.step} the end")
    for agent_id in ids:
        _undo_and_redo(world, agent_id)
    _commit_all(world, ids, committed)
    # To have deleted a peer's uncommitted line becomes a change once that line is committed.
    _commit_all(world, _with_changes(world), committed)
    if left := _with_changes(world):
        world.fault("wrong commit", f"still uncommitted: {left}")


def _with_changes(world):
    return [change["agent_id"] for change in _Here(world).call("get_changes")["changes"]]


def _undo_and_redo(world, agent_id):
    here, own = {"workspace": str(world.repo.root)}, _names_of(world, agent_id)
    try:
        done = world.coordinator.call("undo_change", **here, agent=agent_id, checks_breaks=False)
    except ToolError as error:  # Its lines may have been covered by another's since.
        assert "nothing to undo" in str(error)
        return
    if done["blocked"]:
        return
    world.counts["undos"] += 1
    for file in world.files:
        text = (world.repo / file.path).read_text()
        for line in _certain_lines(file):
            if line.actor in own and line not in file.head and line not in file.now:
                continue  # Another's uncommitted line that it removed may come back.
            if _has(text, line) != (line in (file.head if line.actor in own else file.now)):
                world.fault("wrong undo", f"{line.text} by {line.actor}, undoing {sorted(own)}")
    world.coordinator.call("redo_change", **here, id=done["undone"])
    _expect_same_bytes(world, "wrong undo")


def _commit_all(world, waiting, committed):
    """Those who need each other's lines, or a person's, commit together."""
    lain, root = _Here(world), world.repo.root
    while waiting:
        plans = [lain.call("plan_change", agent=each) for each in waiting]
        plan, others = min(plans, key=lambda it: bool(it["snags"])), []
        while plan["snags"]:
            others += {snag["agent"] for snag in plan["snags"]}
            plan = lain.call("plan_change", agent=plan["agent_id"], others=others)
        rest = [each["agent_id"] for each in plan["left_out"]]
        committed |= {name for it in waiting if it not in rest for name in _names_of(world, it)}
        committed |= {PERSON} if "person" in others else set()
        waiting = [each for each in waiting if each in rest]
        if not plan["files"]:
            continue
        home = Path(world.coordinator.home)
        with workbench_in(find_checkout(root), home, Git(root, GIT_ENV)) as bench:
            try:
                commit_plan(lain, bench, {"agent": plan["agent_id"], "others": others}, plan, b"x")
            except Exception as error:
                if "nothing to commit" not in str(error):
                    world.fault("wrong commit", error)
        world.counts["commits"] += 1
        _expect_same_bytes(world, "wrong commit")
        for file in world.files:
            text = world.repo.git("show", f"HEAD:{file.path}")
            for line in _certain_lines(file):
                # A person's lines go in only in the files of the agent that needed them.
                allowed = {line in file.head, line in file.now}
                if line.actor != PERSON or PERSON not in committed:
                    allowed = {line in (file.now if line.actor in committed else file.head)}
                if _has(text, line) not in allowed:
                    world.fault("wrong commit", f"{line.text} by {line.actor}")


class _Here:
    def __init__(self, world):
        self._world = world

    def call(self, tool, **given):
        return self._world.coordinator.call(tool, workspace=str(self._world.repo.root), **given)


def _names_of(world, agent_id):
    """The simulator's names for one of lain's agents and its finished subagents."""
    name = re.findall(r"agent\d+", world.coordinator.lain.agents.get(agent_id).handle)[-1]
    live = {agent.name for agent in world.agents}
    return {name} | {
        it.name for it in world.everyone if it.parent and it.parent.name == name
    } - live


def _certain_lines(file):
    """Those whose text occurs once, and that have come or gone at most once since HEAD."""
    counts = Counter(line.text for line in file.every_line)
    for line in file.every_line:
        is_unique = "'" in line.text and counts[line.text] == 1 and not line.doubtful
        is_unique &= not line.put_back
        if is_unique and line.flips - file.flips_in_head.get(line, 0) <= 1:
            yield line


def _has(text, line):
    return any(line.render(style) in text for style in range(3))


def _expect_same_bytes(world, fault):
    for file in world.files:
        if (world.repo / file.path).read_text() != text_of(file.now):
            world.fault(fault, f"{file.path} has changed")
