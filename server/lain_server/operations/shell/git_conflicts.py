"""Git commands are conflicts when they reach another agent's uncommitted work."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lain_server.agents.caller import Caller
from lain_server.changes.contents import digest_of
from lain_server.changes.work import UNKNOWN_WRITER
from lain_server.claims.rules import Claim, Clash
from lain_server.common.text import listed, plain
from lain_server.operations import claiming
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.obstacles import Obstacle
from lain_server.operations.shell.overwrites import harm_topic, restore_command
from lain_server.operations.shell.owners import Owners, has_peers, is_peer, owners_of
from lain_server.operations.shell.places import places_in, root_of
from lain_server.operations.shell.status import Status, matched_by, states_of
from lain_server.operations.shell.suggestions import own_files_only
from lain_server.repo.git import GitError
from lain_server.repo.locations import Location
from lain_server.shell.effects import GitOperation, State

_MAX_OPERATIONS = 20
_GRAVEST_FIRST = ("discard", "stash", "commit", "stage")


@dataclass(slots=True)
class _Reach:
    """The uncommitted files that one operation takes hold of."""

    operation: GitOperation
    files: Status


async def git_conflicts(
    lain: Coordinator, caller: Caller, operations: Sequence[GitOperation]
) -> tuple[list[Obstacle], list[Clash]]:
    """At most one obstacle for each checkout. Git is not asked where the caller works alone."""
    by_root: dict[str, list[GitOperation]] = defaultdict(list)
    for operation in operations[:_MAX_OPERATIONS]:
        by_root[root_of(lain, caller, operation.folder)].append(operation)
    obstacles, clashes = [], []
    for root, sequence in by_root.items():
        if not root or not has_peers(lain, caller.agent, root):
            continue
        reaches = await asyncio.to_thread(_play_through, sequence)
        for reach in sorted(reaches, key=lambda it: _GRAVEST_FIRST.index(it.operation.action)):
            theirs, own = await _divide(lain, caller, root, reach)
            if theirs:
                obstacles.append(_obstacle(lain, caller, root, reach.operation, theirs, own))
                clashes += [
                    Clash(claiming.hook_claim(lain, caller, place), Claim(owner, place, 0))
                    for place, owners in theirs.items()
                    for owner in owners
                ]
                break
    return obstacles, clashes


def _play_through(operations: Sequence[GitOperation]) -> list[_Reach]:
    """Each operation meets the index as the earlier ones in the same command leave it."""
    reaches: list[_Reach] = []
    left_as: dict[str, set[State]] = {}
    for operation in operations:
        try:
            matched = matched_by(operation)
        except GitError:
            continue
        files = {
            path: letters
            for path, letters in matched.items()
            if left_as.get(path, states_of(letters)) & operation.states
        }
        left_as |= {path: _left_by(operation, letters) for path, letters in files.items()}
        if operation.action != "unstage":
            reaches.append(_Reach(operation, files))
    return reaches


def _left_by(operation: GitOperation, letters: str) -> set[State]:
    if operation.action == "stage":
        return {"staged"}
    if operation.action == "unstage":
        return {"untracked" if letters[0] in "A?" else "unstaged"}
    return states_of(letters) - operation.states if operation.action == "discard" else set()


async def _divide(
    lain: Coordinator, caller: Caller, root: str, reach: _Reach
) -> tuple[dict[Location, Owners], Status]:
    """Other agents' files, and the caller's own. What no agent changed is in neither."""
    files = dict(reach.files)
    if folders := tuple(path for path in files if path.endswith("/")):  # Git lists no further.
        known = {edit.place.path for edit in lain.work.of_checkout(root)}
        files |= {path: "!!" for path in known if path.startswith(folders)}
    places = places_in(lain, root, files)
    owners = await owners_of(lain, places.values())
    destructive = reach.operation.action in ("discard", "stash")
    theirs, own = {}, {}
    for path, place in places.items():
        if not owners.get(place):
            continue
        peers = {
            owner: mark
            for owner, mark in owners[place].items()
            if is_peer(lain, caller.agent, owner, destructive=destructive)
        }
        if peers:
            theirs[place] = peers
        elif set(owners[place]) != {UNKNOWN_WRITER}:
            own[path] = files[path]
    return theirs, own


def _obstacle(
    lain: Coordinator,
    caller: Caller,
    root: str,
    operation: GitOperation,
    theirs: dict[Location, Owners],
    own: Status,
) -> Obstacle:
    agent, command = caller.agent, f"`git {operation.subcommand}`"
    by_owner: dict[str, list[Location]] = defaultdict(list)
    for place, owners in theirs.items():
        for owner in owners:
            by_owner[owner].append(place)
            detail = f"git {operation.subcommand} reaches work of {lain.agents.name_of(owner)}"
            lain.agents.log("conflict", agent.id, place, detail)

    def files_of(owner: str) -> str:
        return plain(listed([place.path for place in by_owner[owner]], 10), 400)

    def tell_owners() -> None:
        for owner, places in by_owner.items():
            lain.agents.log("overrode", agent.id, places[0], f"git {operation.subcommand}")
            way_back = _way_back(lain, caller, operation, owner, places[0])
            text = (
                f"lain: {agent.name} is running {command}, which will {operation.action} your "
                f"uncommitted work in {files_of(owner)}.{way_back}"
            )
            if owner != UNKNOWN_WRITER:
                lain.inbox.send(owner, harm_topic(caller, places[0]), text)

    marks = repr([(place.file, owners) for place, owners in theirs.items()])
    return Obstacle(
        f"git:{operation.action}:{digest_of(marks.encode())}",
        f"{command} would {operation.action} uncommitted work that is not yours:",
        own_files_only(operation, own, root, os.path.realpath(caller.origin.cwd)),
        [f"{lain.agents.name_of(owner)}: {files_of(owner)}" for owner in by_owner],
        always_passable=set(by_owner) == {UNKNOWN_WRITER},
        on_passed=tell_owners,
    )


def _way_back(
    lain: Coordinator, caller: Caller, operation: GitOperation, owner: str, place: Location
) -> str:
    if operation.action == "stash":
        return " `git stash pop` brings it back."
    if operation.action != "discard" or not caller.settings.undo:
        return ""
    return f" `{restore_command(lain, place.path, owner)}` brings a file back."
