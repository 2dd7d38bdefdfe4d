"""Look at a checkout before and after a command, for the writes that it did not name."""

import asyncio
from collections.abc import Sequence
from itertools import islice

from lain_server.agents.caller import Caller
from lain_server.changes.contents import read_content
from lain_server.changes.uncommitted import committed_contents
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.shell.credit import Change
from lain_server.operations.shell.owners import has_peers
from lain_server.operations.shell.places import places_in, root_of
from lain_server.operations.shell.running import RunningCommand
from lain_server.operations.shell.snapshot import Difference, Snapshot, differences, take_snapshot
from lain_server.repo.git import GitError
from lain_server.shell.effects import Effects

_MAX_CHECKOUTS = 4
_MAX_WATCHED_EDITS = 50


def start_snapshots(lain: Coordinator, caller: Caller, command: RunningCommand) -> None:
    folders = list(dict.fromkeys(command.effects.unnamed_writes_in))[:20]
    roots = dict.fromkeys(filter(None, (root_of(lain, caller, folder) for folder in folders)))
    for root in list(roots)[:_MAX_CHECKOUTS]:
        claims = [claim for claim in lain.claims.recorded() if claim.shape == "file"]
        newest = lain.work.newest_in(root) if has_peers(lain, caller.agent, root) else ()
        edits = (edit for edit in newest if edit.agent_id != caller.agent.id)
        watched = [claim.place.path for claim in claims if claim.place.root == root]
        watched += [edit.place.path for edit in islice(edits, _MAX_WATCHED_EDITS)]
        taking = asyncio.to_thread(_snapshot, root, watched, command.started_ns)
        command.snapshots[root] = asyncio.create_task(taking)


async def changes_during(lain: Coordinator, command: RunningCommand) -> list[Change]:
    found = {}
    for root, task in command.snapshots.items():
        if snapshot := await task:
            changed = await asyncio.to_thread(_differences, root, snapshot, command)
            places = places_in(lain, root, [each.path for each in changed])
            for each in changed:
                if place := places.get(each.path):
                    found[place.identity] = Change(place, each.before, each.after, each.committed)
    for place, before in command.targets.items():
        after = read_content(place.file)
        if before == after or place.identity in found:
            continue
        committed = None
        if lain.work.unseen(command.agent_id, place):
            head = await asyncio.to_thread(committed_contents, place.root, [place.path])
            committed = head.get(place.path)
        found[place.identity] = Change(place, before, after, committed)
    return list(found.values())


def _snapshot(root: str, watched: Sequence[str], started_ns: int) -> Snapshot | None:
    try:
        return take_snapshot(root, dict.fromkeys(watched), started_ns)
    except GitError:
        return None


def _differences(root: str, snapshot: Snapshot, command: RunningCommand) -> list[Difference]:
    try:
        changed = differences(root, snapshot, command.started_ns)
    except GitError:
        return []
    return [each for each in changed if not _is_gits_doing(command.effects, each)]


def _is_gits_doing(effects: Effects, difference: Difference) -> bool:
    """What a merge leaves behind is nobody's work, and what is stashed is not gone."""
    stashes = any(operation.action == "stash" for operation in effects.git)
    if stashes and difference.after == difference.committed:
        return True
    return bool(effects.moved_trees) and difference.was_clean
