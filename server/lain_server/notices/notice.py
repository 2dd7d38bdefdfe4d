"""One fact for a model or a person, with the one action that it calls for."""

from collections.abc import Sequence
from enum import IntEnum
from typing import ClassVar, Self

import msgspec


class Priority(IntEnum):
    LOSS = 0
    ACTION = 1
    NEWS = 2
    """Not worth keeping an agent from ending its turn."""


class Notice(msgspec.Struct, frozen=True):
    """Waiting notices are stored by class name and fields, so keep both readable."""

    priority: ClassVar[Priority] = Priority.ACTION

    @property
    def key(self) -> str:
        """A reader has one waiting notice for each key."""
        raise NotImplementedError

    @property
    def topics(self) -> Sequence[str]:
        """It is sent only if one of these is news to its reader. With none, it always is."""
        return ()

    def text(self) -> str:
        raise NotImplementedError

    def after(self, earlier: Self) -> Self:
        """What waits when this meets an undelivered notice with its key."""
        return self


class Note(Notice, frozen=True):
    """Words that need no merging and cannot go stale."""

    about: str
    words: str

    @property
    def key(self) -> str:
        return self.about

    def text(self) -> str:
        return f"lain: {self.words}"


class Once(Note, frozen=True):
    @property
    def topics(self) -> Sequence[str]:
        return [self.about]


class Briefing(Note, frozen=True):
    priority = Priority.NEWS


class Aside(Once, frozen=True):
    priority = Priority.NEWS
