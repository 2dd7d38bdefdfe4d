"""Tools for the person at the board. They act as no agent, and record no evidence."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import msgspec
from msgspec.structs import asdict

from lain_server.agents.events import Event
from lain_server.api.tools.agents import repository_in_view
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.gate import OneFile
from lain_server.api.tools.registry import Answer, tool
from lain_server.api.tools.status import status_of, view_for
from lain_server.claims.patterns import overlap
from lain_server.claims.rules import Claim
from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.impact.paths import find_file
from lain_server.impact.radius_tree import radius_tree
from lain_server.operations.coordinator import Coordinator
from lain_server.overview import rows
from lain_server.overview.timeline import PAGE_ROWS, Page
from lain_server.overview.view import attached_in

_INDEX_WAIT_SECS = 1


class Viewing(Arguments):
    prefer: str = ""
    """The checkout to show, for as long as it is attached."""
    repository: str = ""
    wait: bool = True
    """For breaks and statuses to be brought up to date."""
    known: dict[str, str] | None = None
    """The `marks` of the last answer."""


class Paging(Arguments):
    before: Annotated[int, msgspec.Meta(ge=0, le=2**62)] = 0
    limit: Annotated[int, msgspec.Meta(ge=1, le=1000)] = PAGE_ROWS
    agent: str = ""
    path: str = ""
    text: str = ""
    """Part of a path or of an agent's name."""


class Freeing(Arguments):
    holder: str
    root: str
    path: str


@tool(listed=False)
async def get_board(call: Call, given: Viewing) -> object:
    """`get_status`, with the attached checkouts and the start of the timeline."""
    lain = call.lain
    attached = attached_in(lain.overview)
    if attached and not (given.workspace or call.origin.cwd):
        given.workspace = _chosen(lain, attached, given)
    view = await view_for(call, attached)
    report = await status_of(call, view, wait=given.wait)
    timeline = lain.overview.timeline.latest(view.repository, view.belongs)
    report |= {
        "now": lain.clock(),
        "repository": view.repository,
        "checkouts": sorted(attached),
        "may_release": call.origin.trusted,
        "may_review": call.origin.may_see_tasks,
        "patterns": [claim.place.path for claim in view.claims if claim.shape != "file"],
        "machines": {each.id: each.root.partition(":")[0] for each in lain.team.agents.values()},
        "remote_edits": view.remote_edits(),
        "timeline": timeline.entries,
        "has_older": timeline.more,
    }
    if given.known is None:
        return report
    return Answer("See the structured result.", lain.reports.updates.since(given.known, report))


@tool(listed=False)
async def get_timeline(call: Call, given: Paging) -> Page:
    """A page of the repository's timeline, newest first, for one agent or some paths."""
    view, agents = await view_for(call), call.lain.agents
    children = (each.id for each in agents.table.where("parent", given.agent))
    ids = {given.agent, *children} if given.agent else None
    path, text = given.path.lower(), given.text.lower()

    def is_wanted(event: Event) -> bool:
        return (
            (ids is None or event.agent_id in ids or event.name == given.agent)
            and path in event.path.lower()
            and text in f"{event.path}\n{event.name}".lower()
            and view.has(event)
        )

    return await call.lain.overview.timeline.page(is_wanted, given.before, given.limit)


@tool(listed=False)
async def draw_radius(call: Call, given: OneFile) -> dict[str, object]:
    """The files that a change to one file may reach, and who holds each of them."""
    lain, root = call.lain, str(call.checkout().root)
    tree = await lain.checkouts.ask(
        root, lambda graph: radius_tree(graph, find_file(graph, given.path)), _INDEX_WAIT_SECS
    )
    claims = rows.claims_in(lain.overview, await repository_in_view(call))
    paths = [tree.path, *(branch.path for branch in tree.branches)]
    return asdict(tree) | {"holders": _holders(paths, claims)}


@tool(listed=False, read_only=False)
async def release_claim(call: Call, given: Freeing) -> dict[str, object]:
    """Take one path away from one holder. Other agents' claims on it stand."""
    call.require_token("force a release")
    lain = call.lain
    name = lain.agents.name_of(given.holder)
    if given.holder in lain.team.agents:
        raise LainError(f"{name} works on another machine. Release the claim there.")
    claims = [
        claim
        for claim in lain.claims.of(given.holder)
        if (claim.place.root, claim.place.path) == (given.root, given.path)
    ]
    if not claims:
        raise LainError(f"{name} no longer holds {plain(given.path)}.")
    lain.claims.revoke(claims, "the user released it on the board")
    return {"released": [given.path]}


def _chosen(lain: Coordinator, attached: Mapping[str, str], given: Viewing) -> str:
    """A removed worktree gives way to another of its repository."""
    if given.prefer in attached:
        return given.prefer
    roots = sorted(root for root, name in attached.items() if name == given.repository)
    roots = roots or sorted(attached)
    agents = sorted(lain.agents.live(), key=lambda agent: -agent.last_seen)
    return next((agent.root for agent in agents if agent.root in roots), roots[0])


def _holders(paths: Sequence[str], claims: Sequence[Claim]) -> list[dict[str, str]]:
    drawn = set(paths)
    return [
        {
            "path": path,
            "agent_id": claim.agent_id,
            "intent": claim.intent,
            "workspace": claim.place.root,
        }
        for claim in claims
        for path in (drawn & {claim.place.path} if claim.shape == "file" else paths)
        if overlap(path, "file", claim.place.path, claim.shape)
    ]
