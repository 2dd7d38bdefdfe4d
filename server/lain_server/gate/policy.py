"""The gate's policy: from what an agent has learned about a file to whether it may edit it."""

from typing import Literal

import msgspec

Status = Literal[
    "unanalyzed", "analyzed", "insufficient_evidence", "needs_smoke", "needs_broad_smoke", "stale"
]


class Situation(msgspec.Struct, frozen=True):
    age: float | None = None
    """Seconds since the evidence, or None without any."""
    ttl: float = 3600
    outdated: bool = False
    """Someone else changed the file, or added a dependent, since the evidence."""
    conclusive: bool = False
    """A tool found dependents or cited the file, or the broad smoke run passed."""
    radius_known: bool = False
    checks_made: bool = False
    checks_found: bool = False
    is_new: bool = False
    searched_similar: bool = False
    is_test: bool = False
    can_smoke: bool = False


class Decision(msgspec.Struct, frozen=True):
    status: Status
    satisfied: bool


def decide(situation: Situation) -> Decision:
    if situation.is_new and situation.searched_similar:
        return Decision("analyzed", True)
    if situation.age is None or situation.age > situation.ttl:
        return Decision("unanalyzed", False)
    if situation.outdated:
        return Decision("stale", False)
    if situation.conclusive:
        return Decision("analyzed", True)
    if not situation.radius_known:
        return Decision("unanalyzed", False)
    if not situation.checks_made:
        return Decision("insufficient_evidence", False)
    if not situation.checks_found:
        return Decision("needs_smoke", True)
    return Decision("needs_broad_smoke", situation.is_test or not situation.can_smoke)
