"""Claim files before a tool writes them, and remember what it wrote."""

from collections.abc import Callable, Sequence

import msgspec

from lain_server.agents.caller import Caller
from lain_server.changes.contents import digest_of, read_content
from lain_server.changes.work import Edit
from lain_server.claims.rules import Claim, Clash, Verdict
from lain_server.impact.edit_diff import touched_symbols
from lain_server.languages.registry import is_indexed
from lain_server.notices.reply import Reply
from lain_server.operations import claiming, collisions
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.obstacles import Obstacle, confront
from lain_server.repo.locations import Location

Rewrite = Callable[[bytes | None], bytes | None]
"""One version of a file from another. None stands for no file."""

_SYMBOL_LOOKUP_SECS = 0.4
_OUTSIDE_ANY_SYMBOL = "<module>"


class Write(msgspec.Struct, frozen=True):
    """One file that a tool call is about to change."""

    place: Location
    result: Rewrite | None = None
    """The new content from the current one, where that can be known."""
    blind: bool = False
    """It replaces text that the agent did not have to quote, so it can discard unseen work."""


async def claim_writes(
    lain: Coordinator,
    caller: Caller,
    writes: Sequence[Write],
    attempt: str,
    reply: Reply,
    *,
    others: Sequence[Obstacle] = (),
    exact: bool = False,
) -> None:
    """Claim all of `writes` or none, and put any denial or note in `reply`.

    `others` are further obstacles to the same call. `exact` is as for `confront`.
    """
    contents = {write.place: read_content(write.place.file) for write in writes}
    wanted = [await _claim_for(lain, caller, write, contents[write.place]) for write in writes]
    verdict = await claiming.request(lain, wanted)
    claiming.log_conflicts(lain, verdict)
    obstacles: list[Obstacle] = [
        collisions.held_by_peer(lain, caller, c) for c in verdict.conflicts
    ]
    conflicts = list(verdict.conflicts)
    for write, claim in zip(writes, wanted, strict=True):
        current = contents[write.place]
        if slip := collisions.wrong_worktree(caller, write.place):
            obstacles.append(slip)
        if write.blind:
            proposed = write.result(current) if write.result else None
            lost = await collisions.discarded_work(lain, caller, write.place, current, proposed)
            obstacles += [obstacle for _, obstacle in lost]
            conflicts += [Clash(claim, Claim(e.agent_id, e.place, e.at)) for e, _ in lost]
    if conflicts:
        reply.conflict = claiming.claim_result(lain, wanted, Verdict(conflicts, verdict.advisories))
    for place in contents:  # It is here again, so it needs no word that the file is free.
        lain.blocked.discard(caller.agent.id, place.file)
    if obstacles or others:
        confront(lain, caller, [*others, *obstacles], attempt, reply, exact=exact)
    if reply.denial:
        return abandon_writes(lain, caller, [write.place for write in writes])
    contested = {clash.wanted.place for clash in conflicts}
    if verdict.conflicts:  # It goes ahead regardless, so protect the files that are free.
        await claiming.request(lain, [claim for claim in wanted if claim.place not in contested])
    lain.memory.of(caller.agent.id).expected.update({w.place.identity: w.result for w in writes})
    for place, content in contents.items():
        lain.memory.of(caller.agent.id).before_edit[place.identity] = content
        if place not in contested:
            advisories = [clash for clash in verdict.advisories if clash.wanted.place == place]
            reply.context += collisions.nearby_work(lain, caller, place, advisories)


def abandon_writes(lain: Coordinator, caller: Caller, places: Sequence[Location]) -> None:
    """Give back what was claimed for a call that will not happen."""
    agent, files = caller.agent, {place.identity for place in places}
    for file in files:
        lain.memory.of(agent.id).before_edit.pop(file, None)
    taken = [c for c in lain.claims.of(agent.id) if c.place.identity in files]
    lain.claims.release([claim for claim in taken if not is_kept(lain, caller, claim)])


def is_kept(lain: Coordinator, caller: Caller, claim: Claim) -> bool:
    """Whether a claim outlasts a call that came to nothing."""
    if claim.hold != "turn":
        return claim.hold == "deliberate"
    agent = caller.agent
    return any(
        e.agent_id == agent.id and e.turn == agent.turn for e in lain.work.of_file(claim.place)
    )


def record_write(
    lain: Coordinator, caller: Caller, place: Location, before: bytes | None, after: bytes | None
) -> Edit:
    """Credit a change to the caller, saving both versions."""
    agent = caller.agent
    edit = lain.work.record(agent, place, before, after, save=caller.settings.undo)
    lain.agents.log("edited", agent.id, place, "deleted" if after is None else "")
    if (evidence := lain.evidence.get(agent.id, place)) and evidence.digest == digest_of(before):
        evidence.digest, evidence.smoked_at = edit.after, None
        lain.evidence.files.put(evidence)
    # A peer waiting at a permission prompt will overwrite this version, not the one it found.
    for peer_id, memory in lain.memory.agents.items():
        if place.identity in memory.before_edit and peer_id != agent.id:
            memory.before_edit[place.identity] = after
    return edit


async def _claim_for(
    lain: Coordinator, caller: Caller, write: Write, current: bytes | None
) -> Claim:
    """The whole file, or just the symbols touched when a peer holds others in it."""
    claim, place = claiming.hook_claim(lain, caller, write.place), write.place
    if not write.result or not place.root or not is_indexed(place.path):
        return claim
    conflicts = lain.claims.judge([claim]).conflicts
    if not conflicts or not all(clash.held.symbols for clash in conflicts):
        return claim
    proposed = write.result(current)
    symbols = await lain.checkouts.ask_within(
        _SYMBOL_LOOKUP_SECS, place.root, lambda g: touched_symbols(g, place.path, current, proposed)
    )
    if symbols is None:
        return claim
    return msgspec.structs.replace(claim, symbols=tuple(symbols) or (_OUTSIDE_ANY_SYMBOL,))
