"""Tools that show what happened, and bring back saved versions."""

import os
from itertools import islice
from typing import Annotated

import msgspec

from lain_server.agents.events import Event
from lain_server.api.tools.agents import repository_in_view
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.gate import OneFile
from lain_server.api.tools.registry import tool
from lain_server.claims.patterns import overlap
from lain_server.common.limits import MAX_GLOB_CHARS
from lain_server.operations import undo


class AuditQuery(Arguments):
    since_unix: float = 0
    path_glob: Annotated[str, msgspec.Meta(max_length=MAX_GLOB_CHARS * 4)] = ""
    limit: Annotated[int, msgspec.Meta(ge=1, le=10_000, description="The newest ones.")] = 1000


class Restoring(OneFile):
    agent: str = ""
    version: str = ""


@tool()
async def get_audit_log(call: Call, given: AuditQuery) -> list[Event]:
    """What agents claimed, edited and collided on, oldest first."""
    glob = given.path_glob.replace("\\", "/").removeprefix("./")
    if os.path.isabs(glob):
        glob = call.place(glob).path
    repository = await repository_in_view(call)
    verdicts: dict[str, bool] = {"": not glob}

    def is_wanted(event: Event) -> bool:
        path = event.path
        if path not in verdicts:
            names = (path, path.rpartition("/")[2]) if "/" not in glob else (path,)
            verdicts[path] = not glob or path.startswith(glob.rstrip("/") + "/")
            verdicts[path] |= any(overlap(glob, "glob", name, "file") for name in names)
        return verdicts[path] and (not repository or event.repository in ("", repository))

    call.commit(required=False)
    events = filter(is_wanted, call.lain.events.newest_first(given.since_unix))
    return list(islice(events, given.limit))[::-1]


@tool(listed=False)
async def list_versions(call: Call, given: OneFile) -> dict[str, object]:
    """The saved versions of a file, oldest first."""
    place = call.place(given.path)
    return {"path": place.path, "versions": undo.saved_versions(call.lain, place)}


@tool(listed=False, read_only=False)
async def restore_file(call: Call, given: Restoring) -> dict[str, object]:
    """Bring back a saved version, saving the current bytes first."""
    call.require_token("restore a file")
    place = call.place(given.path)
    restored, replaced = undo.restore(call.lain, call.caller(), place, given.agent, given.version)
    return {"path": place.path, "restored": restored, "replaced": replaced or None}
