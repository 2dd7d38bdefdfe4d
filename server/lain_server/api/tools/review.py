"""The board's tools to read an agent's change, undo it, and bring back lost lines."""

import shlex
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter

import msgspec

from lain_server.agents import identity
from lain_server.agents.caller import Caller
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.gate import OneFile
from lain_server.api.tools.registry import tool
from lain_server.changes.contents import digest_of
from lain_server.changes.owners import uncommitted_in
from lain_server.changes.weave import Pick, Weave
from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import listed, plain
from lain_server.conflicts.overwrites import Loss
from lain_server.operations import restoring, sharing, undoing
from lain_server.overview.excerpts import Excerpt, excerpt_of
from lain_server.overview.view import BOARD
from lain_server.repo.checkout import checkout_at
from lain_server.repo.worktrees import under_way

_LINES_AT_ONCE = 3000
_UNSTAGE = "--literal-pathspecs", "reset", "-q", "--"
_STALE = "The files have changed since that preview, so nothing was {}."
_in_head, _live = attrgetter("in_head"), attrgetter("live")


class Reviewing(Arguments):
    author: str
    first: list[str] = []
    """Files to draw however long the change is."""


class Undoing(Arguments):
    author: str
    paths: list[str] = []


class ConfirmedUndo(Undoing, kw_only=True):
    fingerprint: str


class Lost(Arguments):
    root: str
    """It may have been removed since, so it is not a `workspace`."""
    victim: str
    paths: list[str]


class ConfirmedRecovery(Lost, kw_only=True):
    fingerprint: str


@tool(listed=False)
async def review_change(call: Call, given: Reviewing) -> dict[str, object]:
    """One agent's uncommitted change as lines to draw, and the command that commits it."""
    _require_secret(call)
    chosen = await _chosen(call, given.author, [])
    everyone, agent = chosen.everyone, chosen.owner.agent
    name, needs = everyone.name_of(agent.id), await off_loop(_needs, chosen)
    if everyone.named(name).ids != chosen.authors:  # A finished subagent goes by its parent's name.
        name = agent.id
    sides = [(it.place.path, it.weave, _in_head, it.pick) for it in chosen.shares]
    others = [word for each in needs for word in ("--with", each)]
    message = agent.task or f"Changes by {agent.name}"
    return {
        "files": await off_loop(_excerpts, sides, given.first),
        "needs": needs,
        "commit": _command(call, everyone.root, "commit", "--agent", name, *others, "-m", message),
        "diff": shlex.join(["lain", "diff", "--agent", name]),
    }


@tool(listed=False)
async def review_file(call: Call, given: OneFile) -> dict[str, object]:
    """The lines in which a file differs from HEAD, each with its author."""
    _require_secret(call)
    lain, place = call.lain, call.place(given.path)
    weave = (await uncommitted_in(lain.agents, lain.journal, place.root)).weaves.get(place)
    if weave is None:
        raise LainError(f"No agent has an uncommitted change in {plain(place.path)}.")
    authors = {tag.owner for _, tag in weave.runs if tag.is_pending and tag.owner}
    return {
        "excerpt": await off_loop(excerpt_of, place.path, weave, _in_head, _live),
        "names": {author: lain.agents.name_of(author) for author in authors},
    }


@tool(listed=False)
async def preview_undo(call: Call, given: Undoing) -> dict[str, object]:
    """What an undo would do to each file, and what stands in its way."""
    plan = await _planned_undo(call, given)
    sides = [(it.place.path, it.weave, _live, it.pick) for it in plan.results]
    return {
        "files": await off_loop(_excerpts, sides),
        "warnings": _warnings(plan.preview),
        "blocked": plan.preview.is_blocked,
        "fingerprint": plan.preview.fingerprint,
    }


@tool(listed=False, read_only=False)
async def confirm_undo(call: Call, given: ConfirmedUndo) -> dict[str, object]:
    """Undo exactly what was previewed, or nothing."""
    plan = await _planned_undo(call, given)
    if plan.preview.fingerprint != given.fingerprint:
        raise LainError(_STALE.format("undone"))
    if plan.preview.is_blocked:
        raise LainError(" ".join(["Nothing was undone.", *_warnings(plan.preview)]))
    root, staged = plan.chosen.everyone.root, await off_loop(undoing.staged_alone, plan)
    with _person(call) as caller:
        undone = await undoing.undo(call.lain, caller, plan)
    return {
        "paths": [share.place.path for share in plan.results],
        "way_back": _command(call, root, "restore", "--undone", undone),
        # The coordinator never writes git's index.
        "unstage": _command(call, root, *_UNSTAGE, *staged, program="git") if staged else None,
    }


@tool(listed=False)
async def preview_recovery(call: Call, given: Lost) -> dict[str, object]:
    """What bringing back one victim's lost lines would do to each file."""
    plans = await _planned_recovery(call, given)
    sides = [(it.write.place.path, it.weave, _live, it.write.pick or _live) for it in plans]
    return {"files": await off_loop(_excerpts, sides), "fingerprint": _fingerprint(plans)}


@tool(listed=False, read_only=False)
async def confirm_recovery(call: Call, given: ConfirmedRecovery) -> dict[str, object]:
    """Bring back exactly what was previewed, or nothing."""
    plans = await _planned_recovery(call, given)
    if _fingerprint(plans) != given.fingerprint:
        raise LainError(_STALE.format("brought back"))
    with _person(call) as caller:
        first, *rest = await restoring.bring_back(call.lain, caller, plans)
    words = ["restore", f"./{first.path}", "--version", first.replaced or ""]
    way_back = _command(call, given.root, *words) if first.replaced and not rest else None
    return {"paths": [it.path for it in (first, *rest)], "way_back": way_back}


@tool(listed=False, read_only=False)
async def dismiss_loss(call: Call, given: Lost) -> dict[str, object]:
    """Take a loss off the list. Its lines can still be brought back."""
    call.require_token("dismiss a loss")
    call.lain.overwrites.dismiss(_losses(call, given))
    return {"paths": given.paths}


def _require_secret(call: Call) -> None:
    if not call.origin.may_see_tasks:
        raise LainError("A request without the local token or a key gets no diffs.")


@contextmanager
def _person(call: Call) -> Iterator[Caller]:
    """Every write has an agent. This one is there for the write alone."""
    agents = call.lain.agents
    agent = identity.named_agent(agents, BOARD, BOARD)
    try:
        yield Caller(agent, call.origin, call.settings())
    finally:
        agents.end(agent, "ended")


async def _chosen(call: Call, author: str, paths: Sequence[str]) -> sharing.Selection:
    if not (agent := call.lain.agents.get(author)):
        raise LainError(f"No agent of this machine has the id '{plain(author, 40)}'.")
    return await sharing.select(call.lain, str(call.checkout().root), agent, "", under=paths)


def _needs(chosen: sharing.Selection) -> list[str]:
    """Whose changes must be committed with this one, and with theirs."""
    everyone, authors, names = chosen.everyone, chosen.authors, list[str]()
    while missing := {it.on for share in everyone.shares(authors) for it in share.needs(authors)}:
        found = sorted(set(map(everyone.name_of, missing)).difference(names))
        names += found
        authors = authors.union(missing, *map(everyone.authors_named, found))
    return names


async def _planned_undo(call: Call, given: Undoing) -> undoing.Undo:
    call.require_token("undo a change")
    if operation := under_way(call.checkout()):
        raise LainError(f"Git is in the middle of {operation} here. Finish or abort it first.")
    chosen = await _chosen(call, given.author, given.paths)
    return await undoing.plan_undo(call.lain, chosen, turn=False, breaks=True)


def _warnings(preview: undoing.Preview) -> list[str]:
    warnings = [
        f"{it.path}:{it.line}"
        + (f", by {it.agent}," if it.agent else "")
        + (" would break" if it.is_sure else " may break") * bool(it.reason)
        + (f": {it.reason}." if it.reason else " is built on these lines.")
        for it in preview.snags
    ]
    if inferred := [it.path for it in preview.files if it.inferred]:
        warnings.append(
            f"Lines in {listed(inferred)} were found after a command, and may be a person's."
        )
    return warnings + preview.caveats


def _losses(call: Call, given: Lost) -> list[Loss]:
    paths = set(given.paths)
    return [
        loss
        for loss in call.lain.overwrites.standing()
        if (loss.place.root, loss.victim) == (given.root, given.victim) and loss.place.path in paths
    ]


async def _planned_recovery(call: Call, given: Lost) -> list[restoring.Recovery]:
    call.require_token("restore a file")
    if given.root and not checkout_at(given.root):
        words = shlex.join(["lain", "restore", given.root, "--lost", "--into", "FOLDER"])
        raise LainError(f"That checkout has been removed. `{plain(words, 400)}` writes its files.")
    await call.lain.journal.look(loss.place for loss in _losses(call, given))
    if not (losses := _losses(call, given)):
        raise LainError("Those lines are no longer lost.")
    return await restoring.plan_recovery(call.lain, losses)


def _fingerprint(plans: Sequence[restoring.Recovery]) -> str:
    states = [
        (it.write.place.path, digest_of(b"".join(it.weave.live_lines)), digest_of(it.content.data))
        for it in plans
    ]
    return digest_of(repr(states).encode())


def _excerpts(
    sides: Sequence[tuple[str, Weave, Pick, Pick]], first: Container[str] = ()
) -> list[Excerpt]:
    """Past a budget, a file comes with its counts alone."""
    excerpts, room = [], _LINES_AT_ONCE
    for side in sides:
        excerpt = excerpt_of(*side)
        lines = 0 if excerpt.path in first else sum(map(len, excerpt.hunks or ()))
        if lines > room:
            excerpt = msgspec.structs.replace(excerpt, hunks=[], deferred=True)
        else:
            room -= lines
        excerpts.append(excerpt)
    return excerpts


def _command(call: Call, root: str, *words: str, program: str = "lain") -> str:
    """With several checkouts, the terminal that it is pasted into may be in another."""
    command = shlex.join([program, *words])
    return f"cd {shlex.quote(root)} && {command}" if call.lain.checkouts.attached()[1:] else command
