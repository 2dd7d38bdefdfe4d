"""Tell agents, when they first have lines in one file, which commands take only their own."""

from lain_server.agents.relations import relation
from lain_server.agents.roster import Agents
from lain_server.changes.journal import Journal, Observed
from lain_server.common.text import plain
from lain_server.notices.notice import Aside
from lain_server.notices.outbox import Outbox

_TOPIC = "sharing"


def tell_of_sharing(agents: Agents, journal: Journal, outbox: Outbox, observed: Observed) -> None:
    """Not for what a tool such as a package manager writes: a commit's denial will say it."""
    place = observed.place
    history = journal.histories.get(place)
    is_edit = any(change.result.step.kind == "named" for _, change in observed.changes)
    if not is_edit or not history or not place.root or len(history.workers) < 2:
        return
    for agent in filter(None, map(agents.heir_of, history.workers)):
        peer = next((it for it in history.workers if relation(agents, agent, it) == "peer"), None)
        if peer and not outbox.was_told(agent.id, _TOPIC):
            words = (
                f"{agents.name_of(peer)} also has uncommitted lines in {plain(place.path)}. "
                "`lain diff`, `lain run -- COMMAND` and `lain commit -m MSG` take only yours."
            )
            outbox.send(agent.id, Aside(_TOPIC, words))
