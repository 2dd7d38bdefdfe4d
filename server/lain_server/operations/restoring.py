"""List a file's saved versions, and bring back one of them or only the lines that were lost."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.relations import OUTSIDER, own_ids
from lain_server.changes.calls import Write
from lain_server.changes.contents import Content, Mode, read_file, stands_for
from lain_server.changes.lines import content_of, mixes_versions
from lain_server.changes.selection import recovered
from lain_server.changes.weave import Weave
from lain_server.common.errors import LainError
from lain_server.common.files import clear_drafts, replace_file
from lain_server.common.tasks import off_loop
from lain_server.common.text import listed, plain
from lain_server.conflicts.overwrites import Loss
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.writing import Plan, open_call
from lain_server.repo.locations import Location

_SHORT_DIGEST = 12


class Version(msgspec.Struct):
    version: str
    agent_id: str
    name: str
    """Empty, like `agent_id`, for content that an agent found in the file."""
    ts_unix: int
    current: bool


class _Saved(msgspec.Struct, frozen=True):
    row: Version
    digest: str
    mode: Mode


class Restored(msgspec.Struct):
    path: str
    restored: Version
    replaced: str | None
    overwrote: list[str] = []
    """The agents whose work the file had, and the restored version lacks."""


class Recovered(msgspec.Struct):
    path: str
    file: str
    lines: int
    replaced: str | None


class Recovery(NamedTuple):
    write: Write
    content: Content
    weave: Weave
    """The file that it was planned on."""
    losses: Sequence[Loss]


class NeedsFilterError(LainError):
    """The version is known only as git stores it, and the coordinator runs no filter."""

    def __init__(self, place: Location, blob: str) -> None:
        super().__init__(
            f"That version of {plain(place.path)} needs git's filter. Use `lain restore`."
        )
        self.blob = blob


def followed(lain: Coordinator, place: Location) -> Location:
    """The name that a file had, if its checkout has since been removed."""
    known = lain.journal.histories.table.where("file", place.file)
    return max((it.place for it in known), key=lambda it: len(it.root), default=place)


async def saved_versions(lain: Coordinator, place: Location) -> list[Version]:
    return [saved.row for saved in await _history(lain, place)]


async def restore(
    lain: Coordinator,
    caller: Caller,
    place: Location,
    agent: str,
    version: str,
    filtered: bytes | None,
) -> Restored:
    """`filtered` is the working form of a version that an earlier try refused for want of it."""
    chosen = _choose(await _history(lain, place), caller, place, agent, version)
    data = await off_loop(lain.journal.contents.load, chosen.digest)
    if data is None:
        path = plain(place.path)
        raise LainError(
            f"Version {chosen.row.version} of {path} is damaged. `lain log` lists others."
        )
    if (blob := stands_for(data).partition("blob ")[2]) and filtered is None:
        raise NeedsFilterError(place, blob)
    content = Content(filtered if blob else data, chosen.mode)
    if chosen.row.current:
        return Restored(place.path, chosen.row, None)
    # The work is its author's again, so that it is protected as theirs.
    write = Write(place, "restore", lambda _: content.data, author=chosen.row.agent_id)
    replaced = await perform(lain, caller, write, content)
    lain.agents.log("restored", caller.agent.id, place, f"version {chosen.row.version}")
    last = lain.journal.revisions.of_file(place)[-1].number
    losses = (
        it for it in lain.overwrites.table.where("file", place.identity) if it.revision == last
    )
    return Restored(
        place.path,
        chosen.row,
        replaced,
        [lain.agents.name_of(it.victim) for it in losses if it.victim],
    )


async def recover(
    lain: Coordinator, caller: Caller, under: str, agent: str, into: str
) -> list[Recovered]:
    """Bring back the lost lines of a file, or of every file in a folder, and keep later work."""
    prefix = under.rstrip("/") + "/"
    await lain.journal.look(
        it.place for it in lain.overwrites.standing() if f"{it.place.file}/".startswith(prefix)
    )
    losses = [it for it in lain.overwrites.standing() if f"{it.place.file}/".startswith(prefix)]
    plans = await plan_recovery(lain, _of_victim(lain, caller, losses, agent, under))
    return await bring_back(lain, caller, plans, into)


async def plan_recovery(lain: Coordinator, losses: Sequence[Loss]) -> list[Recovery]:
    by_place: dict[Location, list[Loss]] = {}
    for loss in losses:
        by_place.setdefault(loss.place, []).append(loss)
    return [await _recovery(lain, place, theirs) for place, theirs in by_place.items()]


async def bring_back(
    lain: Coordinator, caller: Caller, plans: Sequence[Recovery], into: str = ""
) -> list[Recovered]:
    done = []
    for write, content, weave, theirs in plans:
        place = write.place
        file, replaced = os.path.join(into, place.path.lstrip("/")) if into else place.file, None
        if into:
            await off_loop(_put, file, content, Content(None))
        elif (await lain.journal.weave(place)).live_lines != weave.live_lines:
            raise LainError(f"{plain(place.path)} has just changed, so it was left as it is.")
        else:
            replaced = await perform(lain, caller, write, content)
        lain.overwrites.dismiss(theirs)
        lain.agents.log("restored", caller.agent.id, place, "lost lines")
        done.append(Recovered(place.path, file, sum(loss.lines for loss in theirs), replaced))
    return done


async def perform(lain: Coordinator, caller: Caller, write: Write, content: Content) -> str | None:
    """Make a write that lain itself has planned on the file as it last looked.

    Gives the version that it replaced.
    """
    place, journal = write.place, lain.journal
    current, path = journal.content_of(place), plain(place.path)
    if stands_for(content.data):
        raise LainError(f"That version of {path} was never saved: it was too large or unreadable.")
    replaced = await off_loop(journal.contents.save, current.data) if current else ""
    if (
        not current
        or stands_for(current.data)
        or (replaced and not journal.contents.is_saved(replaced))
    ):
        raise LainError(f"The current {path} cannot be saved first, so it was left as it is.")
    call = open_call(lain, caller, Plan(secrets.token_hex(8), "", [write]))
    call.saves = True
    journal.calls.put(call)
    try:
        await off_loop(_put, place.file, content, current)
        call.is_reported = True
        await journal.look([place], reporting=call)
    finally:
        journal.calls.close(call)
    return replaced[:_SHORT_DIGEST] or None


async def _recovery(lain: Coordinator, place: Location, losses: Sequence[Loss]) -> Recovery:
    weave, revisions = await lain.journal.weave(place), {loss.revision for loss in losses}
    in_file = lain.overwrites.table.where("file", place.identity)
    victims = {it.victim for it in in_file if it.revision in revisions}
    pick = recovered(weave, revisions, victims - {OUTSIDER, *(it.victim for it in losses)})
    lines = weave.lines_at(weave.positions(pick))
    if mixes_versions(lines):
        raise LainError(
            f"{plain(place.path)} has changed again since the loss, and cannot be merged by line. "
            "`lain log` lists its versions."
        )
    content = await off_loop(content_of, place.path, lines, lain.journal.contents.load)
    write = Write(place, "restore", lambda _: content.data, pick=pick, author=losses[-1].victim)
    return Recovery(write, content, weave, losses)


def _of_victim(
    lain: Coordinator, caller: Caller, losses: Sequence[Loss], agent: str, under: str
) -> Sequence[Loss]:
    """Without a name: the caller's own, or else a person's, or else everyone's."""
    names = {loss.victim: lain.agents.name_of(loss.victim) for loss in losses if loss.victim}
    if agent:
        chosen = [it for it in losses if it.victim and agent in (it.victim, names[it.victim])]
    else:
        own = own_ids(lain.agents, caller.agent)
        chosen = (
            [it for it in losses if it.victim in own]
            or [it for it in losses if it.victim == OUTSIDER]
            or [*losses]
        )
    if not chosen:
        others = f" Lost by: {listed(sorted(set(names.values())))}." if names else ""
        raise LainError(
            f"No lines{f' by {plain(agent)}' * bool(agent)} are lost in {plain(under)}.{others}"
        )
    return chosen


def _choose(
    history: Sequence[_Saved], caller: Caller, place: Location, agent: str, version: str
) -> _Saved:
    path = plain(place.path)
    if not history:
        raise LainError(f"No version of {path} is saved.")
    if agent or version:
        matches = [
            saved
            for saved in history
            if saved.digest.startswith(version)
            if not agent or (saved.row.agent_id and agent in (saved.row.name, saved.row.agent_id))
        ]
        if not matches:
            names = listed(list(dict.fromkeys(it.row.name for it in history if it.row.name)))
            wanted = f"version {plain(version)}" if version else f"version by {plain(agent)}"
            raise LainError(f"{path} has no saved {wanted}. Written by: {names}. See `lain log`.")
        return matches[-1]
    others = [saved for saved in history if not saved.row.current]
    if not others:
        raise LainError(f"The only saved version of {path} is the one that it has now.")
    own = [saved for saved in history if saved.row.agent_id == caller.agent.id]
    return own[-1] if own and not own[-1].row.current else others[-1]


async def _history(lain: Coordinator, place: Location) -> list[_Saved]:
    journal, history, previous = lain.journal, [], ""
    if journal.revisions.of_file(place):
        await journal.look([place])
    known = journal.histories.get(place)
    for revision in journal.revisions.of_file(place):
        modes = revision.modes or (known.mode if known else "",) * 2
        found = (
            [(revision.before, revision.holder, modes[0])] if revision.before != previous else []
        )
        for digest, writer, mode in [
            *found,
            (revision.after, revision.agent_id or revision.holder, modes[1]),
        ]:
            if journal.contents.is_saved(digest):
                name = lain.agents.name_of(writer) if writer else ""
                is_current = known is not None and digest == known.digest
                row = Version(digest[:_SHORT_DIGEST], writer, name, int(revision.at), is_current)
                history.append(_Saved(row, digest, mode))
        previous = revision.after
    return history


def _put(file: str, content: Content, expected: Content) -> None:
    path = Path(file)
    if (found := read_file(file)) not in (expected, content):
        problem = "exists already" if expected.data is None else "has just changed"
        raise LainError(f"{plain(file)} {problem}, so it was left as it is.")
    try:
        if content.data is None or "link" in (content.mode, found.mode):
            path.unlink(missing_ok=True)
        if content.data is None:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        clear_drafts(path.parent)
        if content.mode == "link":
            os.symlink(content.data, os.fsencode(file))
            return
        path.touch()
        bits = path.stat().st_mode & 0o777
        runs = (bits & 0o444) >> 2 if content.mode == "executable" else 0
        replace_file(
            path, content.data, bits if found.mode == content.mode else bits & 0o666 | runs
        )
    except OSError as error:
        raise LainError(f"{plain(file)} cannot be written: {error.strerror}.") from None
