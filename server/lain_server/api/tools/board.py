"""Tools for the person at the board. They act as no agent, and record no evidence."""

from collections.abc import Sequence

from msgspec.structs import asdict

from lain_server.agents.events import Event
from lain_server.api.tools.agents import repository_in_view
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.gate import OneFile
from lain_server.api.tools.registry import tool
from lain_server.api.tools.status import get_status
from lain_server.claims.patterns import overlap
from lain_server.claims.rules import Claim
from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.impact.paths import find_file
from lain_server.impact.radius_tree import radius_tree
from lain_server.operations.coordinator import Coordinator
from lain_server.overview import rows, timeline

_TIMELINE_ROWS = 80
_INDEX_WAIT_SECS = 1


class Viewing(Arguments):
    prefer: str = ""
    """The checkout to show, for as long as it is attached."""


class Freeing(Arguments):
    holder: str
    root: str
    path: str


@tool(listed=False)
async def get_board(call: Call, given: Viewing) -> dict[str, object]:
    """`get_status`, with the attached checkouts, the open conflicts and a timeline."""
    lain = call.lain
    roots = sorted(str(checkout.root) for checkout in lain.checkouts.attached())
    if roots and not (given.workspace or call.origin.cwd):
        given.workspace = given.prefer if given.prefer in roots else _last_active(lain, roots)
    status, repository = await get_status(call, given), await repository_in_view(call)
    events, claims = (
        timeline.recent_events(lain.overview, repository),
        rows.claims_in(lain.overview, repository),
    )
    agent_ids = {agent.id for agent in rows.agents_in(lain.overview, repository)}
    return status | {
        "now": lain.clock(),
        "repository": repository,
        "checkouts": roots,
        "may_release": call.origin.trusted,
        "patterns": [claim.place.path for claim in claims if claim.shape != "file"],
        "machines": {each.id: each.root.partition(":")[0] for each in lain.team.agents.values()},
        "remote_edits": _remote_edits(lain, events),
        "conflicts": timeline.open_conflicts(events, agent_ids, claims, lain.clock()),
        "timeline": [
            asdict(event) | {"times": times}
            for event, times in timeline.condensed(events)[:_TIMELINE_ROWS]
        ],
    }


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


def _last_active(lain: Coordinator, roots: Sequence[str]) -> str:
    agents = sorted(lain.agents.live(), key=lambda agent: -agent.last_seen)
    return next((agent.root for agent in agents if agent.root in roots), roots[0])


def _remote_edits(lain: Coordinator, events: Sequence[Event]) -> list[Event]:
    """Recent work stays on its own machine, so the shared log is all there is to go by."""
    edits = (e for e in reversed(events) if e.event == "edited" and e.agent_id in lain.team.agents)
    return list({(edit.agent_id, edit.workspace, edit.path): edit for edit in edits}.values())


def _holders(paths: Sequence[str], claims: Sequence[Claim]) -> list[dict[str, str]]:
    drawn = set(paths)
    return [
        {"path": path, "agent_id": claim.agent_id, "intent": claim.intent}
        for claim in claims
        for path in (drawn & {claim.place.path} if claim.shape == "file" else paths)
        if overlap(path, "file", claim.place.path, claim.shape)
    ]
