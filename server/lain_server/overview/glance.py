"""The one line that a client's status line shows."""

from lain_server.agents.identity import SHELL_AGENT
from lain_server.agents.relations import relation
from lain_server.agents.roster import Agent
from lain_server.common.text import counted
from lain_server.overview.alarms import Alarms
from lain_server.overview.view import View
from lain_server.overview.work import loss_rows


def glance(view: View, reader: Agent | None, alarms: Alarms | None, *, is_current: bool) -> str:
    """`alarms` is None until they have first been worked out. A subagent counts as its window."""
    agents = view.sources.agents
    peers = sum(
        not (agent.parent_id or agent.name == SHELL_AGENT)
        and (reader is None or relation(agents, reader, agent.id) == "peer")
        for agent in view.agents
    )
    certainties = [site.certainty for cause in (alarms or Alarms()).breaks for site in cause.sites]
    conflicts, broken = len(view.conflicts()), certainties.count("broken")
    doubtful, losses = len(certainties) - broken, sum(not it.dismissed for it in loss_rows(view))
    parts = [
        counted(peers, "peer") if peers else "no peers",
        conflicts and counted(conflicts, "conflict"),
        broken and counted(broken, "break"),
        doubtful and f"{doubtful} to check",
        (alarms is None or alarms.caveats) and "breaks not fully checked",
        losses and f"{counted(losses, 'overwrite')} to settle",
    ]
    return "lain: " + " · ".join(str(part) for part in parts if part) + ("" if is_current else " …")
