"""Who has uncommitted changes in a checkout, and each one's share of each file."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from lain_server.agents.relations import OUTSIDER, own_ids
from lain_server.agents.roster import Agent, Agents
from lain_server.changes.journal import Journal
from lain_server.changes.selection import head_plus
from lain_server.changes.shares import Share
from lain_server.changes.weave import Weave
from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import listed, plain
from lain_server.repo import commits
from lain_server.repo.checkout import checkout_at
from lain_server.repo.locations import Location

PERSON = "person"
"""The name for every line that no agent is known to have written."""
_ATTEMPTS = 5
_SHORT_ID = 6


@dataclass(frozen=True, slots=True)
class Owner:
    """An agent with its finished subagents."""

    agent: Agent
    ids: frozenset[str]


class Uncommitted:
    """The files of one checkout that agents have changed, all compared with one HEAD."""

    def __init__(
        self, agents: Agents, journal: Journal, root: str, head: str, weaves: dict[Location, Weave]
    ) -> None:
        self._agents, self._journal = agents, journal
        self.root, self.head, self.weaves = root, head, weaves
        histories = {place: journal.histories.get(place) for place in weaves}
        self._authors = {place: it.authors for place, it in histories.items() if it}

    def owners(self) -> list[Owner]:
        """Live or ended, the earliest first."""
        authors = {author for each in self._authors.values() for author in each}
        found = {it.agent.id: it for it in map(self.owner_of, authors) if it}
        return sorted(found.values(), key=lambda it: it.agent.started_at)

    def owner_of(self, author: str) -> Owner | None:
        agents = self._agents
        if not (agent := agents.get(author)):
            return None
        parent = agents.get(agent.parent_id)
        return self.as_owner(parent if parent and not agents.is_live(agent) else agent)

    def as_owner(self, agent: Agent) -> Owner:
        return Owner(agent, frozenset(own_ids(self._agents, agent)))

    def name_of(self, author: str) -> str:
        """One that `named` takes."""
        if not (owner := self.owner_of(author)):
            return PERSON
        twins = [it for it in self.owners() if it.agent.name == owner.agent.name]
        return owner.agent.id[:_SHORT_ID] if twins[1:] else owner.agent.name

    def named(self, name: str) -> Owner:
        """By name, or by the start of an id. Of several namesakes, the one with changes here."""
        matches = [
            self.as_owner(agent)
            for agent in self._agents.table
            if name == agent.name or (len(name) >= _SHORT_ID and agent.id.startswith(name))
        ]
        working = [it for it in matches if self.shares(it.ids)]
        if not matches:
            raise LainError(f"There is no agent named '{plain(name, 80)}'. {self.choices()}")
        if working[1:]:
            ids = listed([it.agent.id[:_SHORT_ID] for it in working], 20)
            raise LainError(f"Several agents are named '{plain(name, 80)}'. Give an id: {ids}.")
        return (working or matches)[-1]

    def authors_named(self, name: str) -> frozenset[str]:
        is_person = name == PERSON and all(it.agent.name != PERSON for it in self.owners())
        return frozenset({OUTSIDER}) if is_person else self.named(name).ids

    def choices(self) -> str:
        names = [self.name_of(owner.agent.id) for owner in self.owners()]
        if not names:
            return "No agent has uncommitted changes in this checkout."
        return f"Agents with uncommitted changes here: {listed(names, 30)}."

    def shares(self, authors: Container[str], under: Sequence[str] = ()) -> list[Share]:
        """`under` are files, folders or patterns with `*`, relative to the root."""
        found = (
            Share(place, weave, head_plus(weave, authors), self._journal.contents.load)
            for place, weave in self.weaves.items()
            if is_under(place.path, under) and any(it in authors for it in self._authors[place])
        )
        return [share for share in found if not share.is_empty]

    def as_in_head(self) -> list[Share]:
        load = self._journal.contents.load
        return [
            Share(it, weave, lambda tag: tag.in_head, load) for it, weave in self.weaves.items()
        ]


async def uncommitted_in(agents: Agents, journal: Journal, root: str) -> Uncommitted:
    """Raises where git cannot say, since that is not "no changes". Ignored files are left out."""
    if not (checkout := checkout_at(root)):
        raise LainError(f"{plain(root)} is no longer a git checkout.")
    for _ in range(_ATTEMPTS):
        head = await off_loop(commits.head_of, checkout)
        changed = await journal.changed_files(root)
        weaves = await journal.weaves(history.place for history in changed)
        histories = list(filter(None, map(journal.histories.get, weaves)))
        if all(history.is_on(head) for history in histories):
            new = [history.place.path for history in histories if not history.head_blob]
            ignored = await off_loop(commits.ignored, Path(root), new)
            places = sorted((it for it in weaves if it.path not in ignored), key=lambda it: it.path)
            return Uncommitted(agents, journal, root, head, {it: weaves[it] for it in places})
    problem = journal.problems.get(root, "HEAD keeps moving")
    raise LainError(f"The changes cannot be compared with HEAD: {plain(problem, 300)}")


def is_under(path: str, under: Iterable[str]) -> bool:
    tops = list(under)
    return not tops or any(
        top == "." or f"{path}/".startswith(f"{top}/") or ("*" in top and fnmatchcase(path, top))
        for top in tops
    )
