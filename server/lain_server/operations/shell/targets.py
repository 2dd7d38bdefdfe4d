"""The files that a command says it will write, as the claims see an edit."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from lain_server.agents.caller import Caller
from lain_server.changes.contents import read_content
from lain_server.common.limits import MAX_FILES_PER_REQUEST
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.shell.folders import contested_below
from lain_server.operations.shell.owners import holders_of
from lain_server.operations.shell.places import located
from lain_server.operations.shell.snapshot import MAX_UNSHARED_FILE_BYTES, size_of
from lain_server.operations.writes import Write
from lain_server.repo.locations import Location
from lain_server.shell import effects

_MAX_PLAIN_TARGETS = 200


async def targets_of(
    lain: Coordinator, caller: Caller, writes: Sequence[effects.Write]
) -> list[Write]:
    """Large files, and those outside any checkout, count only if a peer cares for them."""
    by_place: dict[Location, list[effects.Write]] = defaultdict(list)
    for write in writes:
        if write.how in ("move", "delete") and os.path.islink(write.path):
            continue
        place = located(lain, caller, write.path)
        if place is None or ".git" in place.path.split("/"):
            continue
        if write.below:
            for file in await contested_below(lain, caller, place, write):
                by_place[file].append(write)
        elif not os.path.isdir(place.file):
            is_plain = place.root and len(by_place) < _MAX_PLAIN_TARGETS and not _is_large(place)
            if is_plain or _is_shared(lain, caller, place):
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


def _is_large(place: Location) -> bool:
    return size_of(place.file) > MAX_UNSHARED_FILE_BYTES
