"""What a forecast finds."""

from typing import Literal

import msgspec


class Site(msgspec.Struct, frozen=True, order=True):
    """A line as one branch has it now."""

    branch: str
    path: str
    line: int


class Finding(msgspec.Struct, frozen=True):
    kind: Literal["text", "break", "sequence"]
    branches: tuple[str, str]
    """In alphabetical order."""
    sites: tuple[Site, ...]
    """Of both branches. A break has its use first, and then the change."""
    detail: str
    """For a break, what the second site's branch did."""
    subject: str = ""
    """A break's definition, or a sequence's number or parent."""
    reason: str = ""
    """Why a use no longer fits."""
    is_sure: bool = True
    is_gone: bool = False
    """What a break uses no longer has that name."""
    is_twin: bool = False
    """A break in which both define one name."""
    keeps_both: bool = False
    """The two only add lines at one place, so that keeping both sides settles it."""

    def other(self, branch: str) -> str:
        return self.branches[self.branches[0] == branch]

    def sites_of(self, branch: str) -> list[Site]:
        return [site for site in self.sites if site.branch == branch]


def pair_of(one: str, other: str) -> tuple[str, str]:
    return (one, other) if one < other else (other, one)
