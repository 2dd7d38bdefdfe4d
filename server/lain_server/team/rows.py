"""What travels between machines."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from lain_server.claims.rules import Claim, Clash, Verdict, judge
from lain_server.repo.locations import Location, comparable

RowKey = tuple[str, str]
"""A kind, and a key within it."""


class Row(NamedTuple):
    repository: str
    value: bytes
    expires_at: float | None = None
    """Without it, the row stands for as long as its machine renews its lease."""


class Message(NamedTuple):
    id: int
    repository: str
    value: bytes


def row_key(kind: str, *parts: str) -> RowKey:
    # Hashed, because a path can be longer than an index entry may be.
    return kind, hashlib.blake2b("\0".join(parts).encode(), digest_size=16).hexdigest()


def claim_key(claim: Claim) -> RowKey:
    return row_key("claim", claim.agent_id, *claim.place.identity, claim.hold)


def exported(place: Location, machine: str) -> Location:
    """Two machines may keep their clones at one path, and only one of them may fold case."""
    key = comparable(place.key, folds_case=True)
    return Location(place.repository, f"{machine}:{place.root}", place.path, key)


def judge_across(wanted: Sequence[Claim], theirs: Iterable[Claim]) -> Verdict:
    """Judge this machine's claims against exported ones."""
    ours = {msgspec.structs.replace(each, place=exported(each.place, "")): each for each in wanted}
    verdict = judge(list(ours), theirs)
    conflicts, advisories = (
        [Clash(ours[clash.wanted], clash.held) for clash in clashes]
        for clashes in (verdict.conflicts, verdict.advisories)
    )
    return Verdict(conflicts, advisories)
