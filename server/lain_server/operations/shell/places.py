"""Names for the paths in a command. One that cannot be named is passed over, never an error."""

import os
from collections.abc import Iterable

from lain_server.agents.caller import Caller
from lain_server.common.errors import LainError
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.checkout import checkout_around
from lain_server.repo.locations import Location, location_of


def located(lain: Coordinator, caller: Caller, path: str) -> Location | None:
    try:
        return lain.checkouts.locate(path, caller.origin)
    except LainError:
        return None


def root_of(lain: Coordinator, caller: Caller, path: str) -> str:
    place = located(lain, caller, path)
    return place.root if place else ""


def places_in(lain: Coordinator, root: str, paths: Iterable[str]) -> dict[str, Location]:
    """For paths as git lists them: a link is the link itself, and a folder has no place."""
    checkout = checkout_around(root)
    if checkout is None:
        return {}
    repository = lain.checkouts.repository(checkout)
    return {
        path: location_of(os.path.join(root, path), checkout, repository)
        for path in paths
        if not path.endswith("/") and _is_text(path)
    }


def _is_text(path: str) -> bool:
    return path == path.encode(errors="replace").decode()
