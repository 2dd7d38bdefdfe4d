"""Whose change a request is about, and what that change holds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from lain_server.agents.profiles import profile_of
from lain_server.agents.roster import Agent
from lain_server.breaks.alone import Snag
from lain_server.changes.contents import Content, Mode, stands_for
from lain_server.changes.lines import lines_of
from lain_server.changes.owners import Owner, Uncommitted, is_under, uncommitted_in
from lain_server.changes.shares import Share
from lain_server.common.errors import LainError
from lain_server.common.origin import Origin
from lain_server.common.text import plain
from lain_server.operations.coordinator import Coordinator


@dataclass(frozen=True, slots=True)
class Selection:
    """One agent's change, perhaps with others', perhaps in some files only."""

    everyone: Uncommitted
    owner: Owner
    authors: frozenset[str]
    shares: list[Share]
    under: Sequence[str]


class FileRow(msgspec.Struct, frozen=True):
    path: str
    added: int
    removed: int
    depends_on: list[str]
    inferred: bool


class ChangeRow(msgspec.Struct, frozen=True):
    agent: str
    agent_id: str
    live: bool
    task: str
    files: list[FileRow]


class SnagRow(msgspec.Struct, frozen=True):
    path: str
    line: int
    reason: str
    """Empty where one change rewrites, or sits inside, another's lines."""
    agent: str | None
    is_sure: bool


class FileVersion(msgspec.Struct, frozen=True):
    """A file of a tree that the caller's own git will make."""

    path: str
    mode: Mode
    data: bytes | None
    """None for no file."""
    is_in_checkout: bool = False
    """It is too large for lain to keep, and is as the checkout has it."""


async def select(
    lain: Coordinator,
    root: str,
    caller: Agent | None,
    name: str,
    others: Sequence[str] = (),
    under: Sequence[str] = (),
) -> Selection:
    everyone = await uncommitted_in(lain.agents, lain.journal, root)
    owner = owner_for(everyone, caller, name)
    for top in under:  # A slip of the pen must not leave a file out of a commit unnoticed.
        is_changed = any(is_under(place.path, [top]) for place in everyone.weaves)
        if not is_changed and not os.path.lexists(os.path.join(root, top)):
            raise LainError(f"No file, and no uncommitted change, matches {plain(top)}.")
    authors = owner.ids.union(*map(everyone.authors_named, others))
    return Selection(everyone, owner, authors, everyone.shares(authors, under), under)


def owner_for(everyone: Uncommitted, caller: Agent | None, name: str) -> Owner:
    """The agent of that name, or else the caller. A plain shell has to choose."""
    if name:
        return everyone.named(name)
    if caller:
        return everyone.as_owner(caller)
    raise LainError(f"Say whose change, with --agent NAME. {everyone.choices()}")


def snag_rows(everyone: Uncommitted, snags: Sequence[Snag]) -> list[SnagRow]:
    rows = (
        SnagRow(
            it.path,
            it.line,
            it.reason,
            None if it.author is None else everyone.name_of(it.author),
            it.is_sure,
        )
        for it in snags
    )
    return list(dict.fromkeys(rows))


def change_row(
    lain: Coordinator, reader: Origin, everyone: Uncommitted, owner: Owner, shares: Sequence[Share]
) -> ChangeRow:
    files = [
        FileRow(
            share.place.path,
            share.added,
            share.removed,
            sorted({everyone.name_of(need.on) for need in share.needs(owner.ids)}),
            share.is_inferred,
        )
        for share in shares
    ]
    agent, task = owner.agent, profile_of(lain.agents, owner.agent, reader).task
    return ChangeRow(everyone.name_of(agent.id), agent.id, lain.agents.is_live(agent), task, files)


def version_of(share: Share, content: Content) -> FileVersion:
    """`content` is a version of the share's file."""
    path = share.place.path
    if not stands_for(content.data):
        return FileVersion(path, content.mode, content.data)
    if share.weave.live_lines[-1:] != lines_of(path, content)[-1:]:
        raise LainError(f"That version of {plain(path)} is too large to have been saved.")
    return FileVersion(path, content.mode, b"", is_in_checkout=True)
