"""Break alerts: one agent's change meets another's uncommitted work, in any worktree.

They are worked out when the receiver's next hook comes, so an undone change is never told.
"""

from collections.abc import Collection, Sequence

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.roster import Agent
from lain_server.breaks.records import Break
from lain_server.changes.uncommitted import uncommitted
from lain_server.changes.work import Edit
from lain_server.common.text import plain
from lain_server.impact import edit_diff
from lain_server.notices import wording
from lain_server.notices.reply import Reply
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.standing_breaks import callers_in, still_standing


class Hit(msgspec.Struct, frozen=True):
    cause: Break
    agent_id: str
    root: str
    calls: list[edit_diff.Caller]


async def give_alerts(lain: Coordinator, caller: Caller, reply: Reply) -> None:
    agent, memory = caller.agent, lain.memory.of(caller.agent.id)
    if not lain.breaks.serial or not caller.settings.break_alerts:
        return
    serial, number = memory.alerts_checked
    finished = (child.id for child in lain.agents.table.where("parent", agent.id) if child.ending)
    writers = {agent.id, *finished}
    fresh = [edit for writer in writers for edit in lain.work.since(writer, number)]
    checking = lain.breaks.serial, max((edit.number for edit in fresh), default=number)
    if not checking[1] or checking == memory.alerts_checked:
        return
    candidates = [
        row
        for row in _peers_breaks(lain, agent)
        if row.serial > serial or _may_newly_use(lain, row, fresh)
    ]
    if not candidates:
        memory.alerts_checked = checking
        return
    local = [row for row in candidates if lain.agents.get(row.agent_id)]
    remote = [row for row in candidates if not lain.agents.get(row.agent_id)]
    standing = await still_standing(lain, local) + remote
    own = [edit for edit in lain.work.last_edits() if edit.agent_id in writers]
    hits = await hits_on(lain, standing, own)
    for hit in hits or ():
        text = alert_text(hit)
        if lain.inbox.was_told(agent.id, alert_topic(hit)):
            continue
        if len(text) > reply.room:
            return  # The rest is looked at again with the next hook.
        lain.inbox.first_time(agent.id, alert_topic(hit))
        lain.agents.log("alert", agent.id, hit.cause.place, _summary(hit.cause))
        reply.context.append(text)
    if hits is not None:
        memory.alerts_checked = checking


async def affected_peers(
    lain: Coordinator, breaks: Sequence[Break], used_in: Collection[str]
) -> list[str]:
    """For the author of `breaks`, which the files `used_in` call: whose work they reach."""
    if not breaks or not breaks[0].alerting:
        return []
    place, author = breaks[0].place, breaks[0].agent_id
    edits = [edit for path in used_in for edit in lain.work.of_path(place.root, path)]
    edits += [edit for edit in lain.work.last_edits() if edit.place.root != place.root]
    writers = {e.agent_id for e in edits if e.place.repository == place.repository} - {author}
    peers = {each for each in writers if lain.agents.heir_of(each)}
    return [
        f"{lain.agents.name_of(hit.agent_id)} has uncommitted work that uses "
        f"{plain(hit.cause.change.symbol, 80)} at {wording.sites(hit.calls, 2)}"
        f"{_elsewhere(hit.root, hit.cause.place.root)}, and will be told."
        for hit in await hits_on(lain, breaks, [e for e in edits if e.agent_id in peers]) or ()
    ]


async def hits_on(
    lain: Coordinator, breaks: Sequence[Break], edits: Sequence[Edit]
) -> list[Hit] | None:
    """Where `breaks` reach work by the agents of these edits, in the checkouts of these edits.

    None if an index cannot say yet.
    """
    hits, writers = [], {edit.agent_id for edit in edits}
    for root, repository in dict.fromkeys((e.place.root, e.place.repository) for e in edits):
        relevant = [row for row in breaks if row.place.repository == repository]
        if not root or not lain.checkouts.is_attached(root):
            continue
        if (found := await callers_in(lain, root, relevant)) is None:
            return None
        files = {call.filepath for _, calls in found for call in calls}
        near = [e for path in files for e in lain.work.of_path(root, path) if e.agent_id in writers]
        at_stake = await uncommitted(lain.work, near)
        by_heir: dict[str, list[Edit]] = {}
        for edit in at_stake:
            if heir := lain.agents.heir_of(edit.agent_id):
                by_heir.setdefault(heir.id, []).append(edit)
        for agent_id, work in by_heir.items():
            for row, calls in found:
                written = {e.place.path: e.at for e in work if e.agent_id != row.agent_id}
                theirs = [call for call in calls if _is_at_risk(row, root, call, written)]
                if theirs and agent_id != row.agent_id:
                    hits.append(Hit(row, agent_id, root, theirs))
    return hits


def alert_topic(hit: Hit) -> str:
    return f"alert:{hit.cause.topic}:{sorted({call.filepath for call in hit.calls})}"


def alert_text(hit: Hit) -> str:
    row, where = hit.cause, wording.sites(hit.calls)
    sure = all(call.fits is False for call in hit.calls)
    if hit.root == row.place.root:
        action = "Update it." if sure else "Check that it still works."
    else:
        action = "It will break when the two are merged." if sure else "Check it before you merge."
    return (
        f"lain: break alert. {_summary(row)} in {plain(row.place.path)}"
        f"{_elsewhere(row.place.root, hit.root)}. Your work uses it at {where}. {action}"
    )


def _peers_breaks(lain: Coordinator, agent: Agent) -> list[Break]:
    rows = (
        row for name in agent.repositories for row in lain.breaks.table.where("repository", name)
    )
    return [row for row in (*rows, *lain.team.breaks) if row.alerting and row.agent_id != agent.id]


def _may_newly_use(lain: Coordinator, row: Break, edits: Sequence[Edit]) -> bool:
    owner, _, name = row.change.symbol.rpartition(".")
    word = (owner.rpartition(".")[2] if row.change.symbol_kind == "constructor" else name).encode()
    return any(word in (lain.versions.load(e.after) or b"") for e in edits)


def _is_at_risk(row: Break, root: str, call: edit_diff.Caller, written: dict[str, float]) -> bool:
    if call.filepath not in written:
        return False
    could_see_change = root == row.place.root and written[call.filepath] > row.at
    return call.fits is False or not (
        could_see_change or row.reverses or call.confidence == "inferred"
    )


def _summary(row: Break) -> str:
    return f"{row.agent_name} {wording.what_changed(row.change)}"


def _elsewhere(root: str, own_root: str) -> str:
    return "" if root == own_root else f" (in {plain(root, 120)})"
