"""Notices about claims."""

import shlex
from collections.abc import Sequence
from typing import Self

import msgspec

from lain_server.common.text import listed, plain
from lain_server.notices.notice import Notice, Priority
from lain_server.repo.locations import Location


class ClaimTaken(Notice, frozen=True):
    place: Location
    reason: str

    @property
    def key(self) -> str:
        return f"lost:{self.place.file}"

    def text(self) -> str:
        path = plain(self.place.path)
        return f"lain: you no longer hold {path}: {self.reason}. Claim it again if you need it."


class FileFree(Notice, frozen=True):
    place: Location

    @property
    def key(self) -> str:
        return f"free:{self.place.file}"

    def text(self) -> str:
        return f"lain: {plain(self.place.path)} is free now. Read it again, then edit it."


class Awaited(Notice, frozen=True):
    """For the holder of a claim that stands in someone's way."""

    waiter_id: str
    waiter: str
    path: str
    claimed: Location
    claimed_at: float

    @property
    def key(self) -> str:
        return f"awaited:{self.waiter_id}:{self.claimed.file}:{self.claimed_at}"

    @property
    def topics(self) -> Sequence[str]:
        return [self.key]

    def text(self) -> str:
        return (
            f"lain: {self.waiter} is waiting for {plain(self.path)}, which you hold. {self.advice}"
        )

    @property
    def advice(self) -> str:
        command = f"lain hooks release --path {shlex.quote(self.claimed.path or '.')}"
        return f"Release it as soon as you can, with release_files or `{plain(command, 300)}`."


class AwaitedThisTurn(Awaited, frozen=True):
    priority = Priority.NEWS

    @property
    def advice(self) -> str:
        return "It gets the file when your turn ends."


class HeldFileChanged(Notice, frozen=True):
    """A command changed files that it did not name, and that another agent holds."""

    writer: str
    holder: str
    paths: Sequence[str]
    for_holder: bool

    @property
    def key(self) -> str:
        return f"held:{self.writer}:{self.holder}"

    def after(self, earlier: Self) -> Self:
        return msgspec.structs.replace(
            self, paths=list(dict.fromkeys([*earlier.paths, *self.paths]))
        )

    def text(self) -> str:
        files = plain(listed(self.paths, 10), 600)
        if self.for_holder:
            return (
                f"lain: a command run by {self.writer} changed {files}, which you hold. Read it "
                "again before you edit. `lain log PATH` lists the earlier versions."
            )
        return (
            f"lain: your command changed {files}, which {self.holder} holds. "
            f"Check that {self.holder}'s work is still there."
        )
