"""The ways in which one agent's write can collide with another's work."""

import os
import shlex
from collections.abc import Sequence

from lain_server.agents.caller import Caller
from lain_server.agents.roster import are_kin
from lain_server.changes.deltas import lines_of
from lain_server.changes.uncommitted import uncommitted
from lain_server.changes.work import Edit
from lain_server.claims.rules import Clash
from lain_server.common.text import listed, plain
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.obstacles import Obstacle
from lain_server.repo.checkout import find_checkout
from lain_server.repo.locations import Location

# A client that reports no end of turn would otherwise be in one turn for ever.
_LONGEST_TURN_SECS = 3600


def held_by_peer(lain: Coordinator, caller: Caller, clash: Clash) -> Obstacle:
    held, place, name = clash.held, clash.wanted.place, caller.agent.name
    path, holder = plain(place.path), lain.agents.name_of(held.agent_id)

    def tell_holder() -> None:
        lain.agents.log("overrode", caller.agent.id, place, f"the claim of {holder}")
        text = (
            f"lain: {name} is changing {path} although you hold it. Read it again before you edit."
        )
        lain.inbox.send(held.agent_id, f"overridden:{place.file}", text)

    return Obstacle(
        f"claim:{place.file}:{held.agent_id}:{held.claimed_at}",
        f"{path} is held by {holder}{_extent(lain, clash)}.",
        "Work on something else first."
        + " You will be told when it is free." * caller.settings.waiting,
        on_denied=lambda: lain.blocked.add(clash.wanted) if caller.settings.waiting else None,
        on_passed=tell_holder,
    )


async def discarded_work(
    lain: Coordinator,
    caller: Caller,
    place: Location,
    current: bytes | None,
    proposed: bytes | None,
) -> list[tuple[Edit, Obstacle]]:
    """Peers' changes, unseen by the caller, that replacing the file with `proposed` would undo."""
    unseen = lain.work.unseen(caller.agent.id, place)
    if not unseen or current == proposed:
        return []
    now = lines_of(place.path, current)
    then = None if proposed is None else lines_of(place.path, proposed)
    deltas = {edit.number: lain.work.delta(edit) for edit in unseen}
    lost = [edit for edit in unseen if (delta := deltas[edit.number]) and delta.is_lost(now, then)]
    if not lain.work.has_had_view(caller.agent.id, place):
        departed = [e for e in lost if not lain.agents.is_live(lain.agents.get(e.agent_id))]
        at_stake = await uncommitted(lain.work, departed)
        lost = [edit for edit in lost if edit not in departed or edit in at_stake]
    found = []
    for writer in dict.fromkeys(edit.agent_id for edit in lost):
        theirs = [edit for edit in lost if edit.agent_id == writer]
        diff = [line for edit in theirs if (d := deltas[edit.number]) for line in d.diff()]
        found.append((theirs[-1], _discarding(lain, caller, theirs, diff)))
    return found


def wrong_worktree(caller: Caller, place: Location) -> Obstacle | None:
    """An agent in a linked worktree that writes to the main checkout has usually slipped."""
    cwd = caller.origin.cwd
    own = find_checkout(cwd) if cwd and place.root and cwd != place.root else None
    if not own or not own.is_linked_worktree or str(own.root) == place.root:
        return None
    other = find_checkout(place.root)
    if not other or other.common_dir != own.common_dir:
        return None
    return Obstacle(
        f"worktree:{place.file}",
        f"{plain(place.file, 300)} is outside the worktree that you are working in.",
        f"You probably meant {plain(os.path.join(own.root, place.path), 300)}.",
        always_passable=True,
    )


def nearby_work(
    lain: Coordinator, caller: Caller, place: Location, advisories: Sequence[Clash]
) -> list[str]:
    """Notes on work that an edit does not overwrite but may disturb, each given once."""
    agent, path, notes = caller.agent, plain(place.path), []
    for clash in advisories[:3]:
        held = clash.held
        if lain.inbox.first_time(agent.id, f"advisory:{held.agent_id}:{held.place.file}"):
            holder = lain.agents.name_of(held.agent_id)
            notes.append(
                f"lain: {holder} is reading {path}, so keep its interface steady if you can."
                if held.intent == "read"
                else _also_editing(holder, held.place)
            )
    recent = lain.clock() - _LONGEST_TURN_SECS
    edits = lain.work.in_any_checkout(place)
    latest = {(e.agent_id, e.place.root): e for e in edits if e.at > recent}
    for edit in latest.values():
        peer = lain.agents.get(edit.agent_id)
        if not peer or are_kin(agent, peer) or edit.turn != peer.turn:
            continue
        if not lain.agents.is_live(peer):
            continue
        if edit.place.root != place.root:
            if lain.inbox.first_time(agent.id, f"advisory:{peer.id}:{edit.place.file}"):
                notes.append(_also_editing(peer.name, edit.place))
        elif lain.inbox.first_time(agent.id, f"recent:{peer.id}:{peer.turn}:{place.file}"):
            delta = lain.work.delta(edit)
            near = f" near line {delta.first_line}" if delta else ""
            notes.append(
                f"lain: {peer.name} changed {path}{near} in its current turn and may not be "
                "done. Read the file again before you rewrite any of it."
            )
    return notes[:3]


def _also_editing(name: str, place: Location) -> str:
    return (
        f"lain: {name} is also editing {plain(place.path)}, in {plain(place.root)}. "
        "Keep your change small to ease the merge."
    )


def _discarding(lain: Coordinator, caller: Caller, edits: list[Edit], diff: list[str]) -> Obstacle:
    last, agent = edits[-1], caller.agent
    path, writer = plain(last.place.path), lain.agents.name_of(last.agent_id)

    def tell_writer() -> None:
        lain.work.mark_seen(agent.id, edits)
        lain.agents.log("overrode", agent.id, last.place, f"a change by {writer}")
        command = f"lain restore {shlex.quote(path)} --agent {shlex.quote(writer)}"
        undo = f" `{command}` brings back your version." if caller.settings.undo else ""
        text = f"lain: {agent.name} overwrote your change to {path}.{undo}"
        if last.agent_id:
            lain.inbox.send(last.agent_id, f"overwritten:{last.place.file}", text)

    lain.agents.log("conflict", agent.id, last.place, f"would discard a change by {writer}")
    return Obstacle(
        f"discard:{last.number}",
        f"this write discards a change to {path} by {writer} that you have not seen:",
        "Read the file again and keep that change.",
        [plain(line.expandtabs(4), 160) for line in diff[:200]],
        on_passed=tell_writer,
    )


def _extent(lain: Coordinator, clash: Clash) -> str:
    held, parts = clash.held, []
    if held.symbols:
        parts.append(plain(listed(held.symbols, 3)))
    if held.place.key != clash.wanted.place.key:
        parts.append(f"as part of {plain(held.place.path)}")
    if held.place.root != clash.wanted.place.root:
        parts.append(f"for the whole repository, from {plain(held.place.root)}")
    age = lain.clock() - held.claimed_at
    parts.append(f"claimed {age:.0f} s ago" if age < 120 else f"claimed {age / 60:.0f} min ago")
    return f" ({', '.join(parts)})"
