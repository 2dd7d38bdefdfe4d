"""Take one agent's lines out of a checkout, and bring them back."""

import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec

from lain_server.agents.caller import Caller
from lain_server.breaks.alone import Snag, Snags, snags_without
from lain_server.changes.calls import Write
from lain_server.changes.contents import Content, digest_of, stands_for
from lain_server.changes.heads import authors_in_blobs, with_ends_of
from lain_server.changes.lines import is_marker, mixes_versions
from lain_server.changes.owners import is_under
from lain_server.changes.selection import Work, before, can_be_undone, dependencies, without
from lain_server.changes.shares import Share
from lain_server.changes.undos import Undone
from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import listed, plain
from lain_server.notices.notice import Note
from lain_server.operations import claiming
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.restoring import perform
from lain_server.operations.sharing import FileVersion, Selection, SnagRow, snag_rows
from lain_server.repo import commits
from lain_server.repo.locations import Location
from lain_server.repo.status import status_of

_INDEX_WAIT_SECS = 20


class UndoneFile(msgspec.Struct, frozen=True):
    path: str
    taken_out: int
    brought_back: int
    """Lines."""
    inferred: bool


class Preview(msgspec.Struct, frozen=True):
    agent: str
    files: list[UndoneFile]
    snags: list[SnagRow]
    """Where others have built on those lines, and what else would break."""
    caveats: list[str]
    fingerprint: str
    """Of the files before and after. It is another as soon as either would be."""

    @property
    def is_blocked(self) -> bool:
        return any(snag.agent and snag.is_sure for snag in self.snags)


@dataclass(frozen=True, slots=True)
class Undo:
    preview: Preview
    chosen: Selection
    results: list[Share]
    """Each one's `after` is the file without the change."""


async def plan_undo(lain: Coordinator, chosen: Selection, *, turn: bool, breaks: bool) -> Undo:
    everyone, journal = chosen.everyone, lain.journal
    work = _last_turn(lain, chosen) if turn else lambda author, _: author in chosen.authors
    results = []
    for place, weave in everyone.weaves.items():
        pick = without(work, _committed_at(lain, place))
        if is_under(place.path, chosen.under):
            results.append(Share(place, weave, pick, journal.contents.load))
    results = await off_loop(_those_that_differ, results)
    if not results:
        where = f" in {plain(listed(chosen.under))}" if chosen.under else ""
        name = everyone.name_of(chosen.owner.agent.id)
        raise LainError(f"{name} has no uncommitted change{where}, so there is nothing to undo.")
    snags = Snags(
        [
            Snag(share.place.path, it.line, "", it.author)
            for share in results
            for it in dependencies(share.weave)
            if work(it.on, it.turn) and it.author not in chosen.authors
        ]
    )
    if breaks and not snags.found:
        files = {share.place.path: share for share in results}
        question = partial(snags_without, everyone=everyone, files=files, authors=chosen.authors)
        try:
            snags = await lain.checkouts.ask(everyone.root, question, _INDEX_WAIT_SECS)
        except LainError as error:
            snags.caveats.append(f"It was not checked for breaks. {error}")
    found = [
        msgspec.structs.replace(it, author=None) if it.author in chosen.authors else it
        for it in snags.found
    ]
    preview = Preview(
        everyone.name_of(chosen.owner.agent.id),
        list(map(_file_row, results)),
        snag_rows(everyone, found),
        snags.caveats,
        await off_loop(_fingerprint, results),
    )
    return Undo(preview, chosen, results)


async def undo(lain: Coordinator, caller: Caller, plan: Undo) -> str:
    """All of the files or none. Gives the id that `redo` takes."""
    agent, root = plan.chosen.owner.agent, plan.chosen.everyone.root
    record = Undone(secrets.token_hex(3), root, lain.clock(), agent.id)
    await _write_all(lain, caller, record, plan.results, "undo")
    lain.commit_waits.forget(agent.id)
    for share in plan.results:
        lain.agents.log("undid", caller.agent.id, share.place, f"the change of {agent.name}")
    if agent is not caller.agent and lain.agents.is_live(agent):
        files = plain(listed([share.place.path for share in plan.results]), 400)
        words = f"{caller.agent.name} undid your change in {files}. Read again before you edit."
        lain.outbox.send(agent.id, Note(f"undone:{record.id}", words))
    return record.id


def staged_alone(plan: Undo) -> list[str]:
    """Files in which nothing is staged but what is being undone. It blocks."""
    return [path for path, by in _staged_authors(plan).items() if by <= plan.chosen.authors]


def staged_without(plan: Undo) -> list[FileVersion]:
    """What the index is to hold where it is staged along with others' work. It blocks."""
    root, own = Path(plan.chosen.everyone.root), plan.chosen.authors
    mixed = {path for path, by in _staged_authors(plan).items() if by & own and by - own}
    stored, versions = commits.blobs(root, [f":0:{path}" for path in mixed]), []
    for share in plan.results:
        if (data := stored.get(f":0:{share.place.path}")) is not None:
            left = share.taken_out_of(Content(with_ends_of(share.now, data), share.now.mode))
            versions.append(FileVersion(share.place.path, left.mode, left.data))
    return versions


def _staged_authors(plan: Undo) -> dict[str, set[str]]:
    root, results = Path(plan.chosen.everyone.root), {it.place.path: it for it in plan.results}
    staged = [path for path, letters in status_of(str(root)).items() if letters[0] not in " ?"]
    blobs = {path: (results[path].weave, f":0:{path}") for path in staged if path in results}
    return authors_in_blobs(root, blobs)


async def redo(lain: Coordinator, caller: Caller, root: str, wanted: str) -> list[UndoneFile]:
    """Bring back what one undo took out, as its author's, and keep later work."""
    record = lain.undos.get(wanted)
    if not record or record.root != root:
        known = [
            f"{it.id} ({lain.agents.name_of(it.agent_id)})" for it in lain.undos if it.root == root
        ]
        raise LainError(
            f"This checkout has no undo '{plain(wanted, 20)}' to take back. "
            f"It has: {listed(known[::-1], 10) or 'none'}."
        )
    results = await _taken_back(lain, record)
    for share in results:
        if mixes_versions(share.lines):
            raise LainError(
                f"{plain(share.place.path)} has changed since, and cannot be merged by line. "
                "`lain log` lists its versions."
            )
    await _write_all(lain, caller, Undone("", root, record.at, record.agent_id), results, "redo")
    lain.undos.delete(record)
    for share in results:
        lain.agents.log("restored", caller.agent.id, share.place, "an undone change")
    return list(map(_file_row, results))


async def _write_all(
    lain: Coordinator,
    caller: Caller,
    record: Undone,
    results: Sequence[Share],
    how: Literal["undo", "redo"],
) -> None:
    wanted = [claiming.hook_claim(lain, caller, share.place) for share in results]
    for clash in lain.claims.judge(wanted).conflicts:
        if clash.held.agent_id != record.agent_id:
            holder, path = lain.agents.name_of(clash.held.agent_id), plain(clash.wanted.place.path)
            raise LainError(f"{holder} holds {path} just now, so nothing was changed. Try again.")
    for share in results:
        if stands_for(share.after.data) or not (lain.journal.content_of(share.place)):
            raise LainError(f"{plain(share.place.path)} was never saved, so nothing was changed.")
    try:
        for share in _removals_first(results):
            await _write(lain, caller, share, how)
            record.revisions.append(
                (share.place, lain.journal.revisions.of_file(share.place)[-1].number)
            )
            if record.id:  # Stored at each step, so that a kill leaves a way back.
                lain.undos.put(record)
            lain.database.commit()
    except LainError:
        for share in _removals_first(await _taken_back(lain, record)):
            await _write(lain, caller, share, "redo" if how == "undo" else "undo")
        lain.undos.delete(record)
        raise


async def _write(
    lain: Coordinator, caller: Caller, share: Share, how: Literal["undo", "redo"]
) -> None:
    place, content = share.place, share.after
    if (await lain.journal.weave(place)).live_lines != share.weave.live_lines:
        raise LainError(f"{plain(place.path)} has just changed, so nothing was changed. Try again.")
    await perform(lain, caller, Write(place, how, lambda _: content.data, pick=share.pick), content)
    if content.data is None:
        with suppress(OSError):  # As git does. It stops at the first folder that is not empty.
            os.removedirs(os.path.dirname(place.file))


async def _taken_back(lain: Coordinator, record: Undone) -> list[Share]:
    weaves = await lain.journal.weaves(place for place, _ in record.revisions)
    load = lain.journal.contents.load
    results = [Share(at, weaves[at], before(number), load) for at, number in record.revisions]
    return await off_loop(_those_that_differ, results)


def _removals_first(results: Sequence[Share]) -> list[Share]:
    """A file may be giving way to a folder of its name, or the reverse."""
    return sorted(results, key=lambda it: bool(it.lines))


def _those_that_differ(results: Sequence[Share]) -> list[Share]:
    return [it for it in results if it.lines != it.weave.live_lines]


def _last_turn(lain: Coordinator, chosen: Selection) -> Work:
    """The last one that left a change. A subagent's work belongs to the turn that started it."""
    agents = filter(None, map(lain.agents.get, chosen.authors))
    started_in = {it.id: it.parent_turn for it in agents if it is not chosen.owner.agent}
    turns = [
        started_in.get(tag.owner, tag.added_turn if tag.live else tag.removed_turn)
        for place, weave in chosen.everyone.weaves.items()
        for tag in {tag for _, tag in weave.runs}
        if tag.owner in chosen.authors and can_be_undone(tag, _committed_at(lain, place))
    ]
    last = max(turns, default=0)
    return lambda author, turn: author in chosen.authors and started_in.get(author, turn) == last


def _committed_at(lain: Coordinator, place: Location) -> float:
    history = lain.journal.histories.get(place)
    return history.committed_at if history else 0


def _file_row(result: Share) -> UndoneFile:
    weave = result.weave
    flipped = weave.positions(lambda tag: result.pick(tag) != tag.live)
    text = [weave.tags[at].live for at in flipped if not is_marker(weave.lines[at])]
    is_inferred = any(weave.tags[at].inferred for at in flipped)
    return UndoneFile(result.place.path, sum(text), len(text) - sum(text), is_inferred)


def _fingerprint(results: Sequence[Share]) -> str:
    states = [
        (it.place.path, digest_of(b"".join(it.weave.live_lines)), digest_of(it.after.data))
        for it in results
    ]
    return digest_of(repr(states).encode())
