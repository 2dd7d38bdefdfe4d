"""Notices of lost work. Only they say `overwrote`."""

import shlex
from collections.abc import Sequence
from typing import Self

import msgspec

from lain_server.common.text import counted, listed, plain
from lain_server.notices.notice import Notice, Priority
from lain_server.notices.reply import fitted

_LIST_CHARS = 750


class LostWork(Notice, frozen=True):
    """One victim's lines, lost to one writer in one checkout."""

    root: str
    victim: str
    """A name, or nothing for a person."""
    writer: str
    """A name, or nothing for one that no hook saw."""
    revisions: dict[str, list[int]]
    """By path."""
    suspects: Sequence[str] = ()
    diff: Sequence[str] = ()
    can_restore: bool = True
    is_checkout_gone: bool = False
    elsewhere: bool = False
    """The reader works in another checkout."""

    priority = Priority.LOSS

    @property
    def key(self) -> str:
        return f"{type(self).__name__}:{self.root}:{self.victim}:{self.writer}"

    def after(self, earlier: Self) -> Self:
        paths = earlier.revisions | self.revisions
        both = {it: earlier.revisions.get(it, []) + self.revisions.get(it, []) for it in paths}
        return msgspec.structs.replace(self, revisions=both)

    def _files(self) -> str:
        paths, room = [plain(path) for path in self.revisions], _LIST_CHARS
        shown = sum((room := room - len(path) - 2) > 0 for path in paths)
        where = f" in {plain(self.root)}" if self.elsewhere or self.is_checkout_gone else ""
        count = f"{counted(len(paths), 'file')}{where}: " if len(paths) > 1 else ""
        return count + listed(paths, max(shown, 1)) + ("" if count else where)

    def _by_whom(self) -> str:
        if self.writer:
            return self.writer
        if self.suspects:
            return f"an unknown writer, while {listed(self.suspects)} had commands running,"
        return "something outside the hooks (a person, a rewind or a tool)"

    def _whose(self) -> str:
        return f"{self.victim}'s change" if self.victim else "a change that no agent made"

    def _way_back(self, verb: str = "brings") -> str:
        if not self.can_restore:
            return ""
        (first, *others), is_away = self.revisions, self.elsewhere or self.is_checkout_gone
        if others or plain(first) != first:  # A name that was escaped or cut would find nothing.
            target = [self.root] if is_away else []
        else:
            target = [f"{self.root}/{first}" if is_away else first]
        words = ["lain", "restore", *(f"./{it}" if it[0] == "-" else it for it in target)]
        words += [*(["--agent", self.victim] if self.victim else []), "--lost"]
        words += ["--into", f"{self.root}-recovered"] if self.is_checkout_gone else []
        return f" `{plain(shlex.join(words), 400)}` {verb} back only the lost lines."


class Overwritten(LostWork, frozen=True):
    """For the victim."""

    def text(self) -> str:
        fact = f"lain: {self._by_whom()} overwrote your change to {self._files()}."
        if self.is_checkout_gone:
            return f"{fact} That checkout has been removed.{self._way_back()}"
        if self.writer or self.suspects:
            return fact + self._way_back()
        return f"{fact} It may have been meant, so ask the user.{self._way_back('would bring')}"


class Overwrote(LostWork, frozen=True):
    """For the writer, or each suspect."""

    by_command: bool = False

    def text(self) -> str:
        who = (
            f"your {'command' if self.by_command else 'write'}" if self.writer else self._by_whom()
        )
        fact = f"lain: {who} overwrote {self._whose()} to {self._files()}"
        diff = [plain(line.expandtabs(4), 160) for line in self.diff] * (len(self.revisions) == 1)
        action = self._way_back().strip() or "Put that change back."
        return fitted(fact + (":" if diff else "."), diff, action)


class WorkWasLost(LostWork, frozen=True):
    """For the person."""

    def text(self) -> str:
        fact = f"{self._by_whom()} overwrote {self._whose()} to {self._files()}."
        return f"lain: {fact}{self._way_back()}"


class Stashed(Notice, frozen=True):
    root: str
    by: str
    paths: Sequence[str]

    @property
    def key(self) -> str:
        return f"stashed:{self.root}"

    def after(self, earlier: Self) -> Self:
        return msgspec.structs.replace(
            self, paths=list(dict.fromkeys([*earlier.paths, *self.paths]))
        )

    def text(self) -> str:
        files = plain(listed(self.paths, 10), 600)
        fact = f"{self.by} stashed your uncommitted work in {files}."
        return f"lain: {fact} `git stash pop` brings it back."
