"""Notices about claims."""

from collections.abc import Sequence
from typing import Self

import msgspec

from lain_server.common.text import listed, plain
from lain_server.notices.notice import Notice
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
