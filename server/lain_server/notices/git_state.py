"""Notices about the branch and the commits that agents share."""

from collections.abc import Sequence
from typing import Self

import msgspec

from lain_server.common.text import listed, plain
from lain_server.notices.notice import Notice, Priority


class BranchChanged(Notice, frozen=True):
    priority = Priority.NEWS
    root: str
    old: str
    new: str
    by: str

    @property
    def key(self) -> str:
        return f"branch:{self.root}"

    def after(self, earlier: Self) -> Self:
        return msgspec.structs.replace(self, old=earlier.old)

    @property
    def fact(self) -> str:
        who = self.by or "someone outside your session"
        old, new = branch_words(self.old), branch_words(self.new)
        return f"{who} moved {plain(self.root)} from {old} to {new}."

    def text(self) -> str:
        return f"lain: {self.fact} Your next commit would go there, so check that it should."


class SharedFileCommitted(Notice, frozen=True):
    priority = Priority.NEWS
    by: str
    commit: str
    subject: str
    left: Sequence[str]
    """The files in which the reader still has uncommitted lines."""
    taken: Sequence[str]

    @property
    def key(self) -> str:
        return f"committed:{self.by}"

    def after(self, earlier: Self) -> Self:
        left = [path for path in earlier.left if path not in self.taken]
        return msgspec.structs.replace(
            self,
            left=list(dict.fromkeys([*left, *self.left])),
            taken=list(dict.fromkeys([*earlier.taken, *self.taken])),
        )

    def text(self) -> str:
        left, taken = (plain(listed(paths, 6), 400) for paths in (self.left, self.taken))
        words = [f"lain: {self.by} committed {commit_words(self.commit, self.subject)}."]
        if taken:
            words.append(f"It has your lines of {taken}, so do not commit those again.")
        if left:
            words.append(
                f"It changes {left}, where your lines are still uncommitted. "
                "`lain diff` shows them on the new HEAD."
            )
        return " ".join(words)


def branch_words(branch: str) -> str:
    return f"branch {plain(branch, 80)}" if branch else "a detached HEAD"


def commit_words(commit: str, subject: str) -> str:
    return f'{commit[:7]} "{plain(subject, 60)}"'
