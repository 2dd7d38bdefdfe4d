"""Break alerts: one agent's change meets another's uncommitted work, in any worktree.

They are worked out when the receiver's next hook comes, so an undone change is never told.
"""

from collections.abc import Sequence

import msgspec

from lain_server.claims.agents import Agent
from lain_server.claims.uncommitted import uncommitted
from lain_server.claims.work import Edit
from lain_server.common.text import plain
from lain_server.gate import wording
from lain_server.gate.breaks import Break
from lain_server.gate.caller import Caller
from lain_server.gate.coordinator import Coordinator
from lain_server.gate.reply import Reply
from lain_server.gate.standing_breaks import callers_in, still_standing
from lain_server.impact import edit_diff


class Hit(msgspec.Struct, frozen=True):
    cause: Break
    agent_id: str
    root: str
    calls: list[edit_diff.Caller]


async def give_alerts(lain: Coordinator, caller: Caller, reply: Reply) -> None:
    agent, memory = caller.agent, lain.memory.of(caller.agent.id)
    if not lain.breaks.serial or not caller.settings.break_alerts:
        return
    edits = lain.work.of_agent(agent.id)
    checking = lain.breaks.serial, edits[-1].number if edits else 0
    if not edits or checking == memory.alerts_checked:
        return
    candidates = [
        row
        for row in _peers_breaks(lain, agent)
        if row.serial > memory.alerts_checked[0]
        or _may_newly_use(lain, row, edits, memory.alerts_checked[1])
    ]
    local = [row for row in candidates if lain.agents.get(row.agent_id)]
    remote = [row for row in candidates if not lain.agents.get(row.agent_id)]
    hits = await hits_on(lain, await still_standing(lain, local) + remote, edits)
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


async def affected_peers(lain: Coordinator, breaks: Sequence[Break]) -> list[str]:
    """For the author of `breaks`: whose work they reach."""
    if not breaks or not breaks[0].alerting:
        return []
    peers = [a for a in lain.agents.live(breaks[0].place.repository) if a.id != breaks[0].agent_id]
    edits = [edit for peer in peers for edit in lain.work.of_agent(peer.id)]
    return [
        f"{lain.agents.name_of(hit.agent_id)} has uncommitted work that uses "
        f"{plain(hit.cause.change.symbol, 80)} at {wording.sites(hit.calls, 2)}"
        f"{_elsewhere(hit.root, hit.cause.place.root)}, and will be told."
        for hit in await hits_on(lain, breaks, edits) or ()
    ]


async def hits_on(
    lain: Coordinator, breaks: Sequence[Break], edits: Sequence[Edit]
) -> list[Hit] | None:
    """Where `breaks` reach the files of these edits. None if an index cannot say yet."""
    hits = []
    for root, repository in dict.fromkeys((e.place.root, e.place.repository) for e in edits):
        relevant = [row for row in breaks if row.place.repository == repository]
        if not root or not lain.checkouts.is_attached(root):
            continue
        if (found := await callers_in(lain, root, relevant)) is None:
            return None
        files = {call.filepath for _, calls in found for call in calls}
        near = [edit for edit in edits if edit.place.root == root and edit.place.path in files]
        at_stake = await uncommitted(lain.work, near)
        for agent_id in dict.fromkeys(edit.agent_id for edit in at_stake):
            written = {edit.place.path: edit.at for edit in at_stake if edit.agent_id == agent_id}
            for row, calls in found:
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


def _may_newly_use(lain: Coordinator, row: Break, edits: Sequence[Edit], checked: int) -> bool:
    owner, _, name = row.change.symbol.rpartition(".")
    word = (owner.rpartition(".")[2] if row.change.symbol_kind == "constructor" else name).encode()
    return any(word in (lain.versions.load(e.after) or b"") for e in edits if e.number > checked)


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
