"""Find the files that a command has moved, so that their lines keep their authors."""

from functools import partial

from lain_server.changes import moves
from lain_server.changes.calls import OpenCall
from lain_server.changes.journal import Journal
from lain_server.changes.revisions import Revision
from lain_server.changes.weave import Weave
from lain_server.repo.locations import Location


async def follow_moves(journal: Journal, call: OpenCall) -> None:
    """A file that went and one that came with the same bytes were moved, by whatever program."""
    made = journal.revisions.of_turn(call.agent_id, call.turn)
    made = [revision for revision in made if revision.at >= call.started_at]
    created = {(it.place.root, it.after): it.place for it in made if not it.before}
    for removal in made:
        if not removal.after and (target := created.get((removal.place.root, removal.before))):
            source = await journal.weave(removal.place)
            if moves.has_others_work(source, removal.number, call.agent_id):
                await journal.weaves([removal.place, target], then=partial(_moved, source, removal))


def _moved(source: Weave, removal: Revision, place: Location, weave: Weave) -> Weave:
    if place == removal.place:
        return moves.left(weave, removal.number, removal.agent_id)
    return moves.arrived(weave, source, removal.number, removal.agent_id)
