"""The files below a folder that a command would take from someone else."""

import os
from collections.abc import Iterator
from itertools import islice

from lain_server.agents.caller import Caller
from lain_server.changes.uncommitted import uncommitted
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.shell.owners import holders_of
from lain_server.operations.shell.places import located
from lain_server.repo.locations import Location
from lain_server.shell.effects import Write

# Enough to stop the command. If it goes ahead, the rest are found afterwards.
_MAX_FILES = 20
_MAX_WALKED = 1000


async def contested_below(
    lain: Coordinator, caller: Caller, folder: Location, write: Write
) -> list[Location]:
    """Files that a peer holds, or in which it has uncommitted work that the caller has not seen."""
    me, top = caller.agent.id, os.path.normpath(folder.file)
    prefix = top.rstrip("/") + "/"

    def is_reached(file: str) -> bool:
        if not f"{file}/".startswith(prefix):
            return False
        return write.reaches(write.path + file[len(top) :]) and os.path.isfile(file)

    attached = (str(checkout.root) for checkout in lain.checkouts.attached())
    roots = {folder.root, *(root for root in attached if root.startswith(prefix))}
    claimed: set[str] = set()
    for claim in lain.claims.standing():
        if claim.agent_id != me and claim.place.root in roots:
            file = claim.place.file
            claimed.update(
                [file] if claim.shape == "file" else islice(_walk(top, file), _MAX_WALKED)
            )
    places = (located(lain, caller, file) for file in sorted(claimed) if is_reached(file))
    held = (place for place in places if place and holders_of(lain, place).keys() - {me})
    found = list(islice(held, _MAX_FILES))
    if write.how != "edit":
        unseen = [
            edit
            for root in roots
            for edit in lain.work.of_checkout(root)
            if me not in (edit.agent_id, *edit.seen_by) and is_reached(edit.place.file)
        ]
        changed = dict.fromkeys(edit.place for edit in await uncommitted(lain.work, unseen))
        found += list(changed)[-_MAX_FILES:]
    return list(dict.fromkeys(found))


def _walk(top: str, claimed: str) -> Iterator[str]:
    """The files below `top` that a claim on a folder or a glob could cover."""
    while not os.path.isdir(claimed):
        claimed = os.path.dirname(claimed)
    top, claimed = sorted([top, os.path.normpath(claimed)], key=len)
    if os.path.commonpath([top, claimed]) == top:
        for parent, folders, names in os.walk(claimed):
            folders[:] = [name for name in folders if name != ".git"]
            yield from (os.path.join(parent, name) for name in names)
