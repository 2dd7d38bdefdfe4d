"""Tools that show what happened, and bring back saved versions."""

import os
from itertools import islice
from typing import Annotated

import msgspec

from lain_server.agents.events import Event
from lain_server.agents.relations import named_with_subagents
from lain_server.agents.roster import Agents
from lain_server.api.tools.agents import repository_in_view
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.gate import OneFile
from lain_server.api.tools.registry import tool
from lain_server.claims.patterns import overlap
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_GLOB_CHARS
from lain_server.operations import restoring


class AuditQuery(Arguments):
    since_unix: float = 0
    path_glob: Annotated[str, msgspec.Meta(max_length=MAX_GLOB_CHARS * 4)] = ""
    limit: Annotated[int, msgspec.Meta(ge=1, le=10_000, description="The newest ones.")] = 1000
    agent: Annotated[str, msgspec.Meta(description="A name.")] = ""
    routine: Annotated[bool, msgspec.Meta(description="With each edit's own claim.")] = True


class Restoring(OneFile):
    agent: str = ""
    version: str = ""
    filters: bool = False
    """The caller can run git's filters. It is then asked to, where the version needs it."""
    filtered: bytes | None = None


class Recovering(Arguments):
    path: str = ""
    agent: str = ""
    into: str = ""


@tool(read_only=True)
async def get_audit_log(call: Call, given: AuditQuery) -> list[Event]:
    """What agents claimed, edited and collided on, oldest first."""
    glob = given.path_glob.replace("\\", "/").removeprefix("./")
    if os.path.isabs(glob):
        glob = call.place(glob).path
    repository = await repository_in_view(call)
    verdicts: dict[str, bool] = {"": not glob}
    ids = _ids_of(call.lain.agents, given.agent) if given.agent else set()

    def is_wanted(event: Event) -> bool:
        if (event.routine and not given.routine) or (ids and event.agent_id not in ids):
            return False
        path = event.path
        if path not in verdicts:
            names = (path, path.rpartition("/")[2]) if "/" not in glob else (path,)
            verdicts[path] = not glob or path.startswith(glob.rstrip("/") + "/")
            verdicts[path] |= any(overlap(glob, "glob", name, "file") for name in names)
        return verdicts[path] and (not repository or event.repository in ("", repository))

    call.commit(required=False)
    events = filter(is_wanted, call.lain.events.newest_first(given.since_unix))
    return list(islice(events, given.limit))[::-1]


def _ids_of(agents: Agents, name: str) -> set[str]:
    elsewhere = {agent.id for agent in agents.elsewhere.values() if name in (agent.name, agent.id)}
    return elsewhere or {agent.id for agent in named_with_subagents(agents, name)}


@tool(listed=False)
async def list_versions(call: Call, given: OneFile) -> dict[str, object]:
    """The saved versions of a file, oldest first."""
    place = restoring.followed(call.lain, call.place(given.path))
    return {"path": place.path, "versions": await restoring.saved_versions(call.lain, place)}


@tool(listed=False, read_only=False)
async def restore_file(call: Call, given: Restoring) -> object:
    """Bring back a saved version, saving the current bytes first."""
    call.require_token("restore a file")
    lain, place = call.lain, restoring.followed(call.lain, call.place(given.path))
    try:
        return await restoring.restore(
            lain, call.caller(), place, given.agent, given.version, given.filtered
        )
    except restoring.NeedsFilterError as needed:
        if not given.filters:
            raise
        return {"path": place.path, "workspace": place.root, "blob": needed.blob}


@tool(listed=False, read_only=False)
async def restore_lost(call: Call, given: Recovering) -> dict[str, object]:
    """Bring back the lost lines of a file, a folder or the checkout, keeping later work."""
    call.require_token("restore a file")
    if given.into and not os.path.isabs(given.into):
        raise LainError("The argument `into` of restore_lost must be an absolute path.")
    under = (
        os.path.normpath(call.place(given.path).file) if given.path else str(call.checkout().root)
    )
    return {
        "files": await restoring.recover(call.lain, call.caller(), under, given.agent, given.into)
    }
