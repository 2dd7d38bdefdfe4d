"""Tools about each agent's uncommitted change. The unlisted ones serve the commands."""

import os
from collections.abc import Sequence
from typing import Annotated

import msgspec

from lain_server.agents.caller import Caller
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import tool
from lain_server.changes.owners import uncommitted_in
from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import plain
from lain_server.operations import committing, sharing, surveys, undoing
from lain_server.operations.callers import shell_agent
from lain_server.operations.sharing import FileVersion, Selection
from lain_server.repo.locations import locations_in


class ChangeQuery(Arguments):
    agent: Annotated[str, msgspec.Meta(description="Only this agent's.")] = ""
    path: Annotated[str, msgspec.Meta(description="Only in this file or folder.")] = ""


class Choice(Arguments):
    agent: str = ""
    others: list[str] = []
    paths: list[str] = []


class Planning(Choice):
    checks_breaks: bool = False
    waits: bool = False
    if_known: bool = False
    """A plain shell that names no agent gets an empty plan, and no error."""


class Staging(Choice):
    staged: list[FileVersion] = []


class Fixing(Choice):
    fixes: list[committing.Fix] = []


class Committed(Arguments):
    author_id: str = ""
    commit: str = ""


class Undoing(Choice):
    turn: bool = False
    dry_run: bool = False
    checks_breaks: bool = True
    fingerprint: str = ""
    """From a preview. The undo is refused if it would now do anything else."""


class Redoing(Arguments):
    id: str = ""


@tool(read_only=True)
async def get_changes(call: Call, given: ChangeQuery) -> dict[str, object]:
    """Each agent's uncommitted change in this checkout, by file, and whose lines it needs. In a
    shell, `lain diff`, `lain run` and `lain commit` take one agent's lines."""
    lain, root = call.lain, str(call.checkout(given.path).root)
    everyone = await uncommitted_in(lain.agents, lain.journal, root)
    under = _under(call, [given.path] if given.path else [])
    owners = [everyone.named(given.agent)] if given.agent else everyone.owners()
    rows = (
        sharing.change_row(lain, call.origin, everyone, it, everyone.shares(it.ids, under))
        for it in owners
    )
    return {"changes": [row for row in rows if row.files]}


@tool(listed=False)
async def read_changes(call: Call, given: Choice) -> dict[str, object]:
    """The files of HEAD plus one agent's change. In a plain shell, of each agent's in turn."""
    call.require_token("read a change")
    await surveys.so_far(call.lain, call.known_agent)
    lain, root, under = call.lain, str(call.checkout().root), _under(call, given.paths)
    everyone = await uncommitted_in(lain.agents, lain.journal, root)
    is_one = bool(given.agent or call.known_agent)
    owners = (
        [sharing.owner_for(everyone, call.known_agent, given.agent)]
        if is_one
        else everyone.owners()
    )
    chosen = [
        Selection(everyone, it, it.ids, everyone.shares(it.ids, under), under) for it in owners
    ]
    changes = [await _described(call, each) for each in chosen if each.shares]
    return {"head": everyone.head, "changes": changes, "is_one": is_one}


@tool(listed=False)
async def plan_change(call: Call, given: Planning) -> dict[str, object]:
    """The files of HEAD plus a change, and if asked, whether it stands alone."""
    if given.if_known and not (given.agent or given.others or call.known_agent):
        return {}
    lain, chosen = call.lain, await _chosen(call, given)
    everyone = chosen.everyone
    verdict = await committing.judge(lain, chosen, breaks=given.checks_breaks, waits=given.waits)
    rest = [
        sharing.change_row(
            lain, call.origin, everyone, it, everyone.shares(it.ids - chosen.authors)
        )
        for it in everyone.owners()
    ]
    return await _described(call, chosen) | {
        "head": everyone.head,
        "snags": verdict.snags,
        "caveats": verdict.caveats,
        "left_out": [row for row in rest if row.files],
    }


@tool(listed=False)
async def stage_change(call: Call, given: Staging) -> dict[str, object]:
    """These staged files with a change made to them too."""
    return {"files": await committing.onto_staged(await _chosen(call, given), given.staged)}


@tool(listed=False, read_only=False)
async def take_fixes(call: Call, given: Fixing) -> dict[str, object]:
    """Make in the checkout what a git hook changed in a scratch copy."""
    lain, chosen, checkout = call.lain, await _chosen(call, given), call.checkout()
    fixes = {fix.version.path: fix for fix in given.fixes}
    if odd := [it for it in fixes if {"", ".", "..", ".git"} & set(it.split("/"))]:
        raise LainError(f"{plain(odd[0])} is not a file of the checkout.")
    places = locations_in(str(checkout.root), lain.checkouts.repository(checkout), fixes)
    by_place = {place: fixes[path] for path, place in places.items()}
    return {"partly": await committing.take_fixes(lain, _caller(call), chosen, by_place)}


@tool(listed=False, read_only=False)
async def note_commit(call: Call, given: Committed) -> dict[str, object]:
    """`lain commit` has moved HEAD, or found that it has the change already."""
    call.require_token("record a commit")
    root = str(call.checkout().root)
    await committing.committed(call.lain, root, given.author_id, given.commit)
    return {}


@tool(listed=False, read_only=False)
async def undo_change(call: Call, given: Undoing) -> dict[str, object]:
    """Take an agent's change out of the checkout, unless others have built on it."""
    lain, chosen = call.lain, await _chosen(call, given)
    plan = await undoing.plan_undo(lain, chosen, turn=given.turn, breaks=given.checks_breaks)
    if given.fingerprint not in ("", plan.preview.fingerprint):
        raise LainError("The files have changed since that preview, so nothing was undone.")
    is_stopped = given.dry_run or plan.preview.is_blocked
    staged = await off_loop(undoing.staged_alone, plan)
    restaged = [] if is_stopped else await off_loop(undoing.staged_without, plan)
    undone = None if is_stopped else await undoing.undo(lain, _caller(call), plan)
    return msgspec.structs.asdict(plan.preview) | {
        "blocked": plan.preview.is_blocked,
        "undone": undone,
        "staged": staged,
        "restaged": restaged,
    }


@tool(listed=False, read_only=False)
async def redo_change(call: Call, given: Redoing) -> dict[str, object]:
    """Bring back what an undo took out."""
    call.require_token("restore a change")
    root = str(call.checkout().root)
    return {"files": await undoing.redo(call.lain, _caller(call), root, given.id)}


def _caller(call: Call) -> Caller:
    """A request with the token and no agent is a person's."""
    return Caller(call.agent or shell_agent(call.lain, call.origin), call.origin, call.settings())


async def _chosen(call: Call, given: Choice) -> Selection:
    call.require_token("act on a change")
    await surveys.so_far(call.lain, call.known_agent)
    root, under = str(call.checkout().root), _under(call, given.paths)
    return await sharing.select(call.lain, root, call.known_agent, given.agent, given.others, under)


async def _described(call: Call, chosen: Selection) -> dict[str, object]:
    row = sharing.change_row(call.lain, call.origin, chosen.everyone, chosen.owner, chosen.shares)
    versions = await off_loop(lambda: [sharing.version_of(it, it.after) for it in chosen.shares])
    return msgspec.structs.asdict(row) | {"versions": versions}


def _under(call: Call, spellings: Sequence[str]) -> list[str]:
    """Relative to the root. A link counts as itself."""
    root, paths = str(call.checkout().root), []
    for spelling in spellings:
        place = call.place(spelling)
        if os.path.islink(link := os.path.join(root, spelling)):
            folder = call.place(os.path.dirname(link))
            place = msgspec.structs.replace(folder, path=f"{folder.path}/{os.path.basename(link)}")
        if place.root != root:
            raise LainError(f"{plain(spelling)} is not in the checkout {plain(root)}.")
        paths.append(os.path.normpath(place.path))
    return paths
