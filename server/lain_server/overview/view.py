"""What one report is about: a checkout, its repository, and the agents that work there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from lain_server.agents.events import Event
from lain_server.agents.roster import Agent
from lain_server.claims.patterns import overlap
from lain_server.claims.rules import Claim
from lain_server.overview import rows
from lain_server.overview.sources import Sources
from lain_server.overview.timeline import Story
from lain_server.repo.branches import branch_at
from lain_server.repo.locations import identity_in

BOARD = "lain-board"
"""The name and kind of the agent that makes the writes which a person asks for on the page."""
_FADE_SECS = 15 * 60
_CLOCK_SKEW_SECS = 5
_HELD_BY = "held by "


@dataclass
class View:
    sources: Sources
    root: str
    repository: str | None
    """None, with no root, for every repository."""
    story: Story
    roots: list[str]
    """The repository's attached checkouts, the one in view first."""

    @cached_property
    def agents(self) -> list[Agent]:
        """The live ones, here and on other machines."""
        return list(filter(self._works_here, rows.agents_in(self.sources, self.repository)))

    @cached_property
    def claims(self) -> list[Claim]:
        return rows.claims_in(self.sources, self.repository)

    @cached_property
    def branch_at(self) -> Callable[[str], str]:
        """Reads each checkout's branch once, however many agents work there."""
        return cache(branch_at)

    def belongs(self, agent_id: str) -> bool:
        """Whether an agent's comings and goings are part of this repository's story."""
        if not agent_id or not self.repository or agent_id in self.story.workers:
            return True
        agent = self.sources.agents.get(agent_id) or self.sources.team.agents.get(agent_id)
        return agent is not None and agent.kind != BOARD and self._works_here(agent)

    def has(self, event: Event) -> bool:
        if event.repository:
            return self.repository in (None, event.repository)
        return self.belongs(event.agent_id)

    def workspace_of(self, agent: Agent) -> str:
        """Where it works in this repository, even if it last looked at another."""
        if not agent.root.startswith("/") or agent.root in self.roots:
            return agent.root
        visited = (root for root in agent.first_heads if root in self.roots)
        return self.story.workers.get(agent.id) or next(visited, self.root or agent.root)

    def conflicts(self) -> list[Event]:
        """What live agents ran into and is not settled, newest first."""
        live = {agent.id for agent in self.agents}
        disputes = (each for each in self.story.disputes.values() if each.agent_id in live)
        return sorted(filter(self._stands, disputes), key=lambda event: -event.id)

    def remote_edits(self) -> list[Event]:
        """Changes stay on their own machine, so the shared log is all there is to go by."""
        elsewhere = self.sources.team.agents
        return [each for each in self.story.remote_edits.values() if each.agent_id in elsewhere]

    def _works_here(self, agent: Agent) -> bool:
        """A question about a repository does not make an agent one of its own."""
        if not self.repository or not agent.repositories or agent.id in self.story.workers:
            return True
        if self.repository not in agent.repositories:
            return False
        # A repository that was renamed is listed under its old name too.
        known = self.sources.gate.checkouts.repositories()
        home = next((name for name in agent.repositories if name in known), self.repository)
        hook = self.sources.presence.of(agent.id).origin
        return home == self.repository or bool(
            hook and f"{hook.cwd}/".startswith(tuple(f"{root}/" for root in self.roots))
        )

    def _stands(self, event: Event) -> bool:
        is_local = event.agent_id not in self.sources.team.agents
        is_recent = self.sources.gate.clock() - event.ts_unix <= _FADE_SECS
        if event.event == "waiting":
            if is_local:
                return self.sources.waits.is_queued(event.agent_id)
            return is_recent and bool(self._holders(event))
        if event.event == "conflict" and event.detail.startswith(_HELD_BY):
            name, holders = event.detail.removeprefix(_HELD_BY), self._holders(event)
            was_renamed = all(name != agent.name for agent in self.agents)
            return name in holders or (was_renamed and bool(holders))
        if event.event == "overrode":  # Work that was lost here is listed as a loss.
            return is_recent and not (is_local and event.detail.startswith("the work of "))
        return is_recent and (not is_local or self._has_others_work(event))

    def _holders(self, event: Event) -> set[str]:
        """Who held the path then, and has not let go of it since."""
        elsewhere = self.sources.team.agents
        return {
            self.sources.agents.name_of(claim.agent_id)
            for claim in self.claims
            if claim.agent_id != event.agent_id and claim.intent == "edit"
            if claim.claimed_at - event.ts_unix
            <= _CLOCK_SKEW_SECS * (claim.agent_id in elsewhere or event.agent_id in elsewhere)
            # The log does not say whether a file, a folder or a glob was asked for.
            if any(
                overlap(event.path, shape, claim.place.path, claim.shape)
                for shape in ("folder", "glob")
            )
        }

    def _has_others_work(self, event: Event) -> bool:
        history = self.sources.journal.histories.table.get(
            *identity_in(event.workspace, event.path)
        )
        return history is None or bool(history.authors - {event.agent_id})


def attached_in(sources: Sources) -> dict[str, str]:
    """Each attached checkout's repository."""
    checkouts = sources.gate.checkouts
    return {str(each.root): checkouts.repository(each) for each in checkouts.attached()}


async def view_of(
    sources: Sources, root: str, repository: str | None, attached: Mapping[str, str] | None = None
) -> View:
    attached = attached or attached_in(sources)
    beside = [it for it, name in attached.items() if repository in (None, name) and it != root]
    story = await sources.timeline.story_of(repository)
    return View(sources, root, repository, story, [root, *beside] if root else beside)
