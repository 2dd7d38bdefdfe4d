"""Notices about what will happen when two branches meet."""

from collections.abc import Sequence

from lain_server.notices.notice import Notice, Priority


class MergeNotice(Notice, frozen=True):
    about: str
    words: str
    covers: Sequence[str]
    """One topic for each finding that it names."""

    @property
    def key(self) -> str:
        return f"merge:{self.about}"

    @property
    def topics(self) -> Sequence[str]:
        return self.covers

    def text(self) -> str:
        return f"lain: {self.words}"


class MergeAside(MergeNotice, frozen=True):
    priority = Priority.NEWS


class InterfaceNews(MergeAside, frozen=True):
    """What another branch has changed in a file that was just read."""


class StillStanding(MergeNotice, frozen=True):
    """The finish check's list."""
