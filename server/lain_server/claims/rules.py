"""What a claim is, and when two of them collide. Pure functions."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec

from lain_server.claims.patterns import Shape, overlap
from lain_server.common.limits import LEASE_SECS
from lain_server.repo.locations import Location

Intent = Literal["edit", "read"]
Scope = Literal["checkout", "repository"]
Hold = Literal["deliberate", "edit", "turn"]
"""A claim made on purpose, or one that a hook took for one tool call or for the turn."""


class Claim(msgspec.Struct, frozen=True, omit_defaults=True):
    agent_id: str
    place: Location
    claimed_at: float
    parent_id: str = ""
    shape: Shape = "file"
    symbols: tuple[str, ...] = ()
    """Empty for the whole file."""
    intent: Intent = "edit"
    scope: Scope = "checkout"
    hold: Hold = "deliberate"
    expires_at: float | None = None
    reason: str = ""


class Clash(msgspec.Struct, frozen=True):
    wanted: Claim
    held: Claim


class Verdict(msgspec.Struct):
    """With any conflict, nothing was granted."""

    conflicts: list[Clash] = []
    advisories: list[Clash] = []


def judge(wanted: Sequence[Claim], held: Iterable[Claim]) -> Verdict:
    verdict = Verdict()
    for theirs in held:
        for ours in wanted:
            if not _touches(ours, theirs):
                continue
            exclusive = ours.intent == theirs.intent == "edit" and (
                ours.place.root == theirs.place.root or "repository" in (ours.scope, theirs.scope)
            )
            (verdict.conflicts if exclusive else verdict.advisories).append(Clash(ours, theirs))
    return verdict


def _touches(ours: Claim, theirs: Claim) -> bool:
    here, there = ours.place, theirs.place
    return (
        ours.agent_id not in (theirs.agent_id, theirs.parent_id)
        and theirs.agent_id != ours.parent_id
        and "edit" in (ours.intent, theirs.intent)
        and (here.root == there.root or here.repository == there.repository)
        and overlap(here.key, ours.shape, there.key, theirs.shape)
        and _symbols_overlap(ours.symbols, theirs.symbols)
    )


def _symbols_overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    return (
        not ours or not theirs or any(_covers(a, b) or _covers(b, a) for a in ours for b in theirs)
    )


def _covers(outer: str, inner: str) -> bool:
    """A class covers its methods, and a bare method name covers that method of any class."""
    return f".{outer}." in f".{inner}.".replace("::", ".") or outer == inner


def widened(held: Claim, wanted: Claim) -> Claim:
    """Asking again never gives up part of what an agent already holds."""
    whole = not held.symbols or not wanted.symbols
    if held.intent != wanted.intent:
        return held if held.intent == "edit" else wanted
    # A TTL that ends within the lease would cut short a request that set none.
    outlasts_lease = (held.expires_at or 0) > wanted.claimed_at + LEASE_SECS
    return msgspec.structs.replace(
        wanted,
        claimed_at=held.claimed_at,
        reason=wanted.reason or held.reason,
        symbols=() if whole else tuple(dict.fromkeys(held.symbols + wanted.symbols)),
        scope="repository" if held.scope == "repository" else wanted.scope,
        expires_at=wanted.expires_at or (held.expires_at if outlasts_lease else None),
    )
