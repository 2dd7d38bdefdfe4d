"""News of peers' work in a file that an agent reads or edits, each given once."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from lain_server.agents.relations import relation
from lain_server.agents.roster import Agent, Agents
from lain_server.changes.calls import Write
from lain_server.changes.contents import ABSENT
from lain_server.changes.journal import Journal, viewer_of
from lain_server.changes.lines import marker_count
from lain_server.changes.views import spans_quoted
from lain_server.changes.weave import Pick, Tag, Weave
from lain_server.claims.rules import Clash
from lain_server.common.text import listed, plain
from lain_server.notices.notice import Aside
from lain_server.notices.outbox import Outbox
from lain_server.repo.checkout import are_worktrees
from lain_server.repo.locations import Location, identity_in

_NEAR_LINES = 12


class Neighbours:
    def __init__(self, agents: Agents, journal: Journal, outbox: Outbox) -> None:
        self._agents, self._journal, self._outbox = agents, journal, outbox

    def on_read(self, agent: Agent, place: Location, weave: Weave) -> None:
        for peer in self._peers_in(agent, place, "read"):
            if lines := _lines_of(weave, _work_of(peer)):
                words = f"{peer.name} has uncommitted changes in {plain(place.path)}, at {lines}."
                self._outbox.send(agent.id, Aside(_topic("read", peer, place), words))

    async def on_edit(self, agent: Agent, write: Write, advisories: Sequence[Clash]) -> None:
        place = write.place
        if peers := self._peers_in(agent, place, "edit"):
            self._tell_of_unseen(agent, write, peers, await self._journal.weave(place))
        for held in (clash.held for clash in advisories[:3]):
            if held.intent == "read":
                words = (
                    f"{self._agents.name_of(held.agent_id)} is reading {plain(place.path)}, "
                    "so keep its interface steady if you can."
                )
                self._outbox.send(
                    agent.id, Aside(f"advisory:{held.agent_id}:{held.place.file}", words)
                )
            elif not are_worktrees(place.root, held.place.root):
                self._also_editing(agent, held.agent_id, held.place)
        for root in self._journal.histories.watched_roots():
            other = self._journal.histories.table.get(*identity_in(root, place.path))
            is_clone = other and root != place.root and other.place.repository == place.repository
            if other and is_clone and not are_worktrees(root, place.root):
                for peer in self._peers_in(agent, other.place, "edit"):
                    self._also_editing(agent, peer.id, other.place)

    def _tell_of_unseen(self, agent: Agent, write: Write, peers: list[Agent], weave: Weave) -> None:
        place, believes = write.place, weave.belief(viewer_of(agent))
        near = _tags_near(weave, write, (self._journal.content_of(place) or ABSENT).data)
        for peer in peers:
            unseen = _unseen_this_turn(peer, believes)
            if any(map(unseen, near)) and (lines := _lines_of(weave, unseen)):
                words = (
                    f"{peer.name} changed {plain(place.path)} near {lines} in its current turn, "
                    "and you have not seen that. Read the file again before you rewrite any of it."
                )
                self._outbox.send(agent.id, Aside(_topic("edit", peer, place), words))

    def _also_editing(self, agent: Agent, peer_id: str, place: Location) -> None:
        """For another clone or machine, whose lines the forecast cannot see."""
        words = (
            f"{self._agents.name_of(peer_id)} is also editing {plain(place.path)}, in "
            f"{plain(place.root)}. Keep your change small to ease the merge."
        )
        self._outbox.send(agent.id, Aside(f"advisory:{peer_id}:{place.file}", words))

    def _peers_in(self, agent: Agent, place: Location, occasion: str) -> list[Agent]:
        history = self._journal.histories.get(place)
        workers = filter(None, map(self._agents.get, history.workers if history else ()))
        return [
            peer
            for peer in workers
            if not peer.ending
            and not self._outbox.was_told(agent.id, _topic(occasion, peer, place))
            if relation(self._agents, agent, peer.id) == "peer"
        ]


def _topic(occasion: str, peer: Agent, place: Location) -> str:
    return f"{occasion}:{peer.id}:{peer.turn if occasion == 'edit' else ''}:{place.file}"


def _work_of(peer: Agent) -> Pick:
    return lambda tag: tag.is_work and tag.owner == peer.id


def _unseen_this_turn(peer: Agent, believes: Pick) -> Pick:
    def pick(tag: Tag) -> bool:
        turn = tag.added_turn if tag.live else tag.removed_turn
        return (
            turn == peer.turn and tag.owner == peer.id and tag.is_work and believes(tag) != tag.live
        )

    return pick


def _tags_near(weave: Weave, write: Write, content: bytes | None) -> list[Tag]:
    """An edit of another part of the file is none the worse for not knowing."""
    live, tags = weave.live, list[Tag]()
    spans = [span for text in write.quoted for span in spans_quoted(weave, text, content)]
    for span in spans:
        above, last = min(span.start - _NEAR_LINES, len(live)) - 1, span.stop + _NEAR_LINES
        start = live[above] + 1 if above >= 0 else 0
        tags += weave.tags[start : live[last] + 1 if last < len(live) else None]
    return [tag for tag, _ in groupby(tags)] if spans else [tag for _, tag in weave.runs]


def _lines_of(weave: Weave, pick: Pick) -> str:
    """`line 3`, or `lines 3-5, 9`. A deleted line counts as the one that now follows it."""
    markers, last = marker_count(weave.live_lines), len(weave.live)
    ranks = {
        max(min(bisect_left(weave.live, at), last - 1) - markers, 0) + 1
        for at in weave.positions(pick)
    }
    runs = [
        [n for _, n in run]
        for _, run in groupby(enumerate(sorted(ranks)), lambda it: it[1] - it[0])
    ]
    spans = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"line{'s' * (len(ranks) > 1)} {listed(spans, 4)}" if ranks else ""
