"""The files that a command says it will write, as the claims see an edit."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from lain_server.claims.locations import Location
from lain_server.claims.shell import effects
from lain_server.claims.versions import read_content
from lain_server.common.limits import MAX_FILES_PER_REQUEST
from lain_server.gate.caller import Caller
from lain_server.gate.coordinator import Coordinator
from lain_server.gate.shell.owners import holders_of
from lain_server.gate.shell.places import located
from lain_server.gate.writes import Write

_MAX_PLAIN_TARGETS = 200


def targets_of(lain: Coordinator, caller: Caller, writes: Sequence[effects.Write]) -> list[Write]:
    """Below a folder, and outside any checkout, only the files that matter to someone else."""
    by_place: dict[Location, list[effects.Write]] = defaultdict(list)
    for write in writes:
        if write.how in ("move", "delete") and os.path.islink(write.path):
            continue
        place = located(lain, caller, write.path)
        if place is None or ".git" in place.path.split("/"):
            continue
        if write.below:
            for file in _shared_files_below(lain, caller, place, write):
                by_place[file].append(write)
        elif not os.path.isdir(place.file):
            has_room = len(by_place) < _MAX_PLAIN_TARGETS
            if (place.root and has_room) or _is_shared(lain, caller, place):
                by_place[place].append(write)
    rewritten = {write.path for write in writes if write.how != "move"}
    found = islice(by_place.items(), MAX_FILES_PER_REQUEST)
    return [_as_edit(place, steps, rewritten) for place, steps in found]


def _as_edit(place: Location, steps: list[effects.Write], rewritten: set[str]) -> Write:
    if all(step.how in ("edit", "append") for step in steps):
        return Write(place)
    only = steps[0] if len(steps) == 1 else None
    if only and only.content is not None:
        return Write(place, lambda _: only.content, blind=True)
    if only and only.origin and only.origin not in rewritten:
        return Write(place, lambda _: read_content(only.origin), blind=True)
    return Write(place, blind=True)


def _is_shared(lain: Coordinator, caller: Caller, place: Location) -> bool:
    agents = {*holders_of(lain, place), *(edit.agent_id for edit in lain.work.of_file(place))}
    return bool(agents - {caller.agent.id})


def _shared_files_below(
    lain: Coordinator, caller: Caller, folder: Location, write: effects.Write
) -> list[Location]:
    top = os.path.normpath(folder.file)

    def is_reached(file: str) -> bool:
        inside = f"{file}/".startswith(top.rstrip("/") + "/")
        return inside and write.reaches(write.path + file[len(top) :]) and os.path.isfile(file)

    def is_near(root: str) -> bool:
        return root == folder.root or root.startswith(top.rstrip("/") + "/")

    roots = {folder.root, *filter(is_near, (str(it.root) for it in lain.checkouts.attached()))}
    me = caller.agent.id
    claims = [c for c in lain.claims.standing() if c.agent_id != me and c.place.root in roots]
    files = {
        e.place.file for root in roots for e in lain.work.of_checkout(root) if e.agent_id != me
    }
    files.update(claim.place.file for claim in claims)
    for claim in claims:
        if claim.shape != "file":
            files.update(islice(_walk(top, claim.place.file), MAX_FILES_PER_REQUEST))
    places = (located(lain, caller, file) for file in sorted(files) if is_reached(file))
    return [place for place in places if place and _is_shared(lain, caller, place)]


def _walk(top: str, claimed: str) -> Iterator[str]:
    """The files below `top` that a claim on a folder or a glob could cover."""
    while not os.path.isdir(claimed):
        claimed = os.path.dirname(claimed)
    top, claimed = sorted([top, os.path.normpath(claimed)], key=len)
    if os.path.commonpath([top, claimed]) == top:
        for parent, folders, names in os.walk(claimed):
            folders[:] = [name for name in folders if name != ".git"]
            yield from (os.path.join(parent, name) for name in names)
