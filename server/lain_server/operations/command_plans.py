"""A shell command's effects, as the plan of a write."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from lain_server.agents.caller import Caller
from lain_server.changes.calls import Reach, Write
from lain_server.changes.contents import read_file
from lain_server.changes.stamps import stamp_of
from lain_server.common.limits import MAX_FILES_PER_REQUEST, MIB
from lain_server.common.tasks import off_loop
from lain_server.conflicts.git_reach import in_each_checkout
from lain_server.operations.callers import located
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.writing import Plan
from lain_server.repo.git import GitError
from lain_server.repo.locations import Location, locations_in
from lain_server.shell import effects as shell
from lain_server.shell.effects import Effects

_MAX_GIT_OPERATIONS = _MAX_FOLDERS = _MAX_CHECKOUTS = 20
_MAX_PLAIN_TARGETS = 200
_MAX_FILES_BELOW = 20
"""Enough to stop the command. If it goes ahead, the rest are found afterwards."""
_MAX_WALKED = 1000


async def plan_of(
    lain: Coordinator, caller: Caller, call_id: str, text: str, effects: Effects
) -> Plan:
    plan = Plan(call_id, text, _named_writes(lain, caller, effects.writes), is_command=True)
    if folders := [write for write in effects.writes if write.below]:
        plan.more_writes = lambda: _contested_below(lain, caller, folders[:_MAX_FOLDERS])
    late = [write for write in folders[_MAX_FOLDERS:] if os.path.lexists(write.path)]
    if late and _others_have_work(lain, caller):
        why = f"it has over {_MAX_FOLDERS} folders. The first one left out is {late[0].path}."
        plan.leave_out(why, may_discard=any(it.how in ("delete", "overwrite") for it in late))
    operations = effects.git[:_MAX_GIT_OPERATIONS]
    late_git: list[shell.GitOperation | shell.StateChange] = [
        *effects.git[_MAX_GIT_OPERATIONS:],
        *effects.state[_MAX_GIT_OPERATIONS:],
    ]
    if late_git:
        why = f"it has over {_MAX_GIT_OPERATIONS} git commands."
        plan.leave_out(why, may_discard=any(map(_may_discard, late_git)))
    spread = [(operation.folder, operation) for operation in operations]
    if any(operation.submodules != "no" for operation in operations):
        try:
            spread = await off_loop(lambda: list(in_each_checkout(operations)))
        except GitError as error:
            plan.leave_out(str(error), may_discard=any(map(_may_discard, operations)))
    discarding, stashing = [], []
    for folder, operation in spread:
        if (place := located(lain, caller, folder)) and place.root:
            plan.git.setdefault((place.root, place.repository), []).append(operation)
            discarding += [folder] * (operation.action == "discard")
            stashing += [folder] * (operation.action == "stash")
    for change in effects.state[:_MAX_GIT_OPERATIONS]:
        if (place := located(lain, caller, change.folder)) and place.root:
            plan.state.setdefault((place.root, place.repository), []).append(change)
    unnamed = [*effects.opaque_in, *discarding, *(write.path for write in folders)]
    places = (
        located(lain, caller, it)
        for it in dict.fromkeys([*unnamed, *stashing, *effects.moved_trees])
    )
    roots = list(dict.fromkeys(place.root for place in places if place and place.root))
    plan.roots = roots[:_MAX_CHECKOUTS]
    if late_roots := roots[_MAX_CHECKOUTS:]:
        why = f"it runs in over {_MAX_CHECKOUTS} checkouts. The first left out is {late_roots[0]}."
        plan.leave_out(why, may_discard=False)
    plan.reach = _reach(effects, writes_more=bool(unnamed), only_runs=not (discarding or folders))
    return plan


def _may_discard(step: shell.GitOperation | shell.StateChange) -> bool:
    if isinstance(step, shell.GitOperation):
        return step.action == "discard"
    return step.action in ("move", "delete", "drop", "clear") or "forced" in step.flags


def _others_have_work(lain: Coordinator, caller: Caller) -> bool:
    """If not, `_contested_below` would find nothing in any folder."""
    histories, own = lain.journal.histories, {caller.agent.id, ""}
    return any(claim.agent_id not in own for claim in lain.claims.standing()) or any(
        it.workers - own for root in histories.watched_roots() for it in histories.watched(root)
    )


def _reach(effects: Effects, *, writes_more: bool, only_runs: bool) -> Reach:
    if not writes_more:
        return "git"
    if effects.merges:
        return "merge and more"
    return "tests" if effects.tests and only_runs else "anything"


def _named_writes(lain: Coordinator, caller: Caller, writes: Sequence[shell.Write]) -> list[Write]:
    """Large files, and those outside any checkout, count only if a peer cares for them."""
    by_place: dict[Location, list[shell.Write]] = defaultdict(list)
    for write in writes:
        is_link = write.how in ("move", "delete") and os.path.islink(write.path)
        if write.below and not is_link:
            continue
        place = _link_at(lain, caller, write.path) if is_link else located(lain, caller, write.path)
        if (
            place is None
            or ".git" in place.path.split("/")
            or (os.path.isdir(place.file) and not is_link)
        ):
            continue
        is_plain = (
            place.root and len(by_place) < _MAX_PLAIN_TARGETS and stamp_of(place.file).size <= MIB
        )
        if is_plain or _is_shared(lain, caller, place):
            by_place[place].append(write)
    rewritten = {write.path for write in writes if write.how != "move"}
    found = islice(by_place.items(), MAX_FILES_PER_REQUEST)
    return [_as_write(place, steps, rewritten) for place, steps in found]


def _link_at(lain: Coordinator, caller: Caller, path: str) -> Location | None:
    """The link itself, where `located` would give its target."""
    folder = located(lain, caller, os.path.dirname(path))
    if folder is None or not folder.root:
        return None
    name = os.path.normpath(os.path.join(folder.path, os.path.basename(path)))
    return locations_in(folder.root, folder.repository, [name]).get(name)


def _as_write(place: Location, steps: Sequence[shell.Write], rewritten: set[str]) -> Write:
    first, *later = steps
    if all(step.how in ("edit", "append") for step in steps):
        return Write(place, "in place")
    if later:
        return Write(place, "replace")
    if first.how in ("move", "delete"):
        return Write(place, "move" if first.how == "move" else "replace", lambda _: None)
    content = first.content
    if content is None and first.origin and first.origin not in rewritten:
        content = read_file(os.path.realpath(first.origin)).data
    return Write(place, "replace", None if content is None else lambda _: content)


def _is_shared(lain: Coordinator, caller: Caller, place: Location) -> bool:
    history = lain.journal.histories.get(place)
    holders = {claim.agent_id for claim in lain.claims.holders_of(place)}
    return bool(holders - {caller.agent.id}) or bool(history and history.has_agents_work)


async def _contested_below(
    lain: Coordinator, caller: Caller, folders: Sequence[shell.Write]
) -> list[Write]:
    """Files that a peer holds, or has uncommitted work in."""
    found: dict[Location, Write] = {}
    for write in folders:
        if not (folder := located(lain, caller, write.path)) or ".git" in folder.path.split("/"):
            continue
        top = os.path.normpath(folder.file)
        inside = (
            it for it in lain.journal.histories.watched_roots() if f"{it}/".startswith(f"{top}/")
        )
        roots = {folder.root, *inside}
        files = list(islice(_held_below(lain, caller, top, write), _MAX_FILES_BELOW))
        for root in roots if write.how != "edit" else ():
            changed = await lain.journal.changed_files(root)
            theirs = (it.place for it in changed if it.workers - {caller.agent.id, ""})
            files += [it for it in theirs if _is_reached(it.file, top, write)][-_MAX_FILES_BELOW:]
        found |= {place: _as_write(place, [write], set()) for place in files}
    return list(found.values())


def _held_below(
    lain: Coordinator, caller: Caller, top: str, write: shell.Write
) -> Iterator[Location]:
    claimed: set[str] = set()
    for claim in lain.claims.standing():
        if claim.agent_id != caller.agent.id:
            file = claim.place.file
            claimed.update(
                [file] if claim.shape == "file" else islice(_walk(top, file), _MAX_WALKED)
            )
    for file in sorted(claimed):
        place = located(lain, caller, file) if _is_reached(file, top, write) else None
        if place and any(it.agent_id != caller.agent.id for it in lain.claims.holders_of(place)):
            yield place


def _is_reached(file: str, top: str, write: shell.Write) -> bool:
    is_inside = f"{file}/".startswith(top.rstrip("/") + "/")
    return is_inside and write.reaches(write.path + file[len(top) :]) and os.path.isfile(file)


def _walk(top: str, claimed: str) -> Iterator[str]:
    """The files below `top` that a claim on a folder or a glob could cover."""
    while not os.path.isdir(claimed):
        claimed = os.path.dirname(claimed)
    top, claimed = sorted([top, os.path.normpath(claimed)], key=len)
    if os.path.commonpath([top, claimed]) == top:
        for parent, folders, names in os.walk(claimed):
            folders[:] = [name for name in folders if name != ".git"]
            yield from (os.path.join(parent, name) for name in names)
