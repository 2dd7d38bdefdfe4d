"""Carry over the recent work that release 0.1.0 kept, which had edits but no weaves."""

from collections.abc import Callable, Sequence

import msgspec

from lain_server.agents.relations import OUTSIDER
from lain_server.agents.roster import Agents
from lain_server.changes.authorship import Hand, Lost, revised
from lain_server.changes.contents import Content
from lain_server.changes.histories import Histories, History, PastEdit
from lain_server.changes.lines import lines_of
from lain_server.changes.revisions import Revision
from lain_server.changes.rewrites import rewrite_of
from lain_server.changes.weave import Viewer, Weave, committed_weave, seen
from lain_server.repo.checkout import checkout_at
from lain_server.store.database import Database


class _Edit(Revision):
    seen_by: list[str] = []


def adopt_edits(database: Database, agents: Agents, histories: Histories) -> None:
    """Each file's edits are replayed when its weave is first needed, so that starting is quick."""

    def viewer(agent_id: str) -> Viewer:
        agent = agents.get(agent_id)
        return Viewer(agent_id, 0, agent.started_at if agent else 0)

    by_file: dict[tuple[str, str], list[_Edit]] = {}
    for (value,) in database.rows("SELECT value FROM records WHERE kind = 'edit' ORDER BY key"):
        try:
            edit = msgspec.json.decode(value, type=_Edit)
        except (msgspec.DecodeError, UnicodeError):
            continue  # The table of revisions reports it.
        by_file.setdefault(edit.place.identity, []).append(edit)
    for edits in by_file.values():
        last, writers = edits[-1], frozenset(edit.agent_id for edit in edits)
        checkout = checkout_at(last.place.root) if last.place.root else None
        past = [
            PastEdit(
                viewer(edit.agent_id) if edit.agent_id != OUTSIDER else None,
                edit.at,
                edit.turn,
                edit.before,
                edit.after,
                list(map(viewer, edit.seen_by)),
            )
            for edit in edits
        ]
        history = History(
            last.place,
            last.after,
            last.at,
            git_dir=str(checkout.common_dir) if checkout else "",
            edited_at=last.at,
            past=past,
            authors=writers,
            workers=writers,
        )
        histories.put(history, None)
    database.drop_kind("reading")


def replayed(
    path: str, edits: Sequence[PastEdit], last: Content, load: Callable[[str], bytes | None]
) -> Weave:
    """An edit whose contents are no longer saved is passed over, and its lines are nobody's."""
    weave: Weave | None = None
    for edit in edits:
        before, after = load(edit.before), load(edit.after)
        if (edit.before and before is None) or (edit.after and after is None):
            continue
        old, new = (lines_of(path, Content(data, last.mode)) for data in (before, after))
        weave = _revised(path, weave or committed_weave(old), old, Hand(at=edit.at - 1e-3))
        author = edit.writer.agent_id if edit.writer else OUTSIDER
        weave = _revised(path, weave, new, Hand(author, edit.at, "typed", edit.writer, edit.turn))
        for viewer in edit.seen_by:
            weave = _having_seen(weave.with_viewer(viewer), viewer, edit.at)
    lines = lines_of(path, last)
    return _revised(path, weave, lines, Hand(at=edits[-1].at)) if weave else committed_weave(lines)


def _revised(path: str, weave: Weave, lines: list[bytes], hand: Hand) -> Weave:
    return revised(weave, rewrite_of(path, weave, lines, hand.author), hand, Lost())


def _having_seen(weave: Weave, viewer: Viewer, at: float) -> Weave:
    bit = weave.bit_of(viewer)
    return weave.retagged(lambda tag: seen(tag, bit) if tag.flips[-1:] == (at,) else tag)
