"""What happens around an edit tool's call."""

import asyncio
import os
from collections.abc import Container, Sequence

from lain_server.agents.caller import Caller
from lain_server.changes.contents import read_content
from lain_server.changes.uncommitted import committed_contents
from lain_server.gate.evidence import Evidence
from lain_server.notices.reply import Reply, fitted
from lain_server.operations import claiming, collisions, steering
from lain_server.operations.checking import check_gate, prepare_advice
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.report import prepare_report, report_impact
from lain_server.operations.writes import Rewrite, Write, abandon_writes, claim_writes, record_write
from lain_server.repo.locations import Location


def after_read(lain: Coordinator, caller: Caller, place: Location, shown: range | None) -> None:
    lain.work.note_read(caller.agent.id, place, shown)
    prepare_advice(lain, caller, place)


async def before_edit(
    lain: Coordinator, caller: Caller, writes: Sequence[Write], attempt: str, reply: Reply
) -> None:
    await claim_writes(lain, caller, writes, attempt, reply)
    if reply.denial:
        return
    steering.begin_edit(lain, caller.agent)
    places = [write.place for write in writes]
    for place in places:
        await check_gate(lain, caller, place, reply, is_new=not os.path.lexists(place.file))
    if reply.denial:
        abandon_writes(lain, caller, places)
        steering.spend_once(lain, caller.agent)
        return
    for write in writes:
        prepare_report(lain, caller, write)


async def after_edit(
    lain: Coordinator,
    caller: Caller,
    originals: dict[Location, Rewrite | None],
    blind: Container[Location],
    reply: Reply,
) -> None:
    """`originals` give the old contents according to the client, for when ours are gone."""
    agent, changes = caller.agent, []
    for place, original in originals.items():
        after, found = read_content(place.file), lain.memory.of(agent.id).before_edit
        if place.identity in found:
            before = found.pop(place.identity)
        else:
            before = original(after) if original else await _last_known(lain, place)
        if before != after:
            if place in blind:
                await _tell_of_discards(lain, caller, place, before, after, reply)
            edit = record_write(lain, caller, place, before, after)
            changes.append((place, before, after))
            if before is None:
                _carry_search_over(lain, caller, place, edit.after)
    files = {place.identity for place in originals}
    claiming.release_edit_claims(lain, agent.id, lambda claim: claim.place.identity in files)
    try:
        for change in changes:
            await report_impact(lain, caller, *change)
    finally:
        steering.spend_once(lain, agent)


async def _tell_of_discards(
    lain: Coordinator,
    caller: Caller,
    place: Location,
    before: bytes | None,
    after: bytes | None,
    reply: Reply,
) -> None:
    """A peer's change can land after the pre-edit hook, while the user is asked for permission."""
    for _, loss in await collisions.discarded_work(lain, caller, place, before, after):
        loss.on_passed()
        action = "The write has happened. Put that change back."
        reply.context.append(fitted(f"lain: {loss.fact}", list(loss.details), action))


async def _last_known(lain: Coordinator, place: Location) -> bytes | None:
    if edits := lain.work.of_file(place):
        return lain.versions.load(edits[-1].after)
    return (await asyncio.to_thread(committed_contents, place.root, [place.path])).get(place.path)


def _carry_search_over(lain: Coordinator, caller: Caller, place: Location, digest: str) -> None:
    """What satisfied the gate for a new file goes on doing so once the file exists."""
    if search := lain.evidence.searches.get(caller.agent.id, place.repository):
        evidence = Evidence(caller.agent.id, place, search.at, digest, [], ["find_similar"], True)
        lain.evidence.files.put(evidence)
