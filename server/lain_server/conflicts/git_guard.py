"""Git commands are conflicts when they reach uncommitted work that is not the caller's."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lain_server.agents.caller import Caller
from lain_server.agents.profiles import about
from lain_server.agents.relations import OUTSIDER, own_ids, peers_in, relation
from lain_server.agents.roster import Agent, Agents
from lain_server.changes.contents import digest_of
from lain_server.changes.heads import authors_in_blobs
from lain_server.changes.journal import Journal
from lain_server.claims.rules import Claim, Clash
from lain_server.claims.store import Claims
from lain_server.common.tasks import off_loop
from lain_server.common.text import listed, plain
from lain_server.conflicts.collisions import unchecked
from lain_server.conflicts.git_makers import Makers
from lain_server.conflicts.git_reach import Reach, reaches_of
from lain_server.conflicts.obstacles import Obstacle
from lain_server.conflicts.overwrites import Overwrites
from lain_server.conflicts.suggestions import own_work_only
from lain_server.notices.notice import Note
from lain_server.notices.outbox import Outbox
from lain_server.repo.git import GitError
from lain_server.repo.locations import Location, locations_in
from lain_server.repo.refs import differing_from
from lain_server.repo.status import Status, is_by_product
from lain_server.shell.effects import GitOperation

_GRAVEST_FIRST = ("discard", "stash", "commit", "stage")
_MAX_NEW_FILES = 200
_PERSON = "a person, or a tool outside the hooks"
_DESTRUCTIVE = ("discard", "stash")
Owned = Mapping[str, list[Location]]
"""Files, by whose work is in them."""


class GitGuard:
    def __init__(
        self,
        agents: Agents,
        claims: Claims,
        journal: Journal,
        makers: Makers,
        overwrites: Overwrites,
        outbox: Outbox,
    ) -> None:
        self._agents, self._claims, self._journal = agents, claims, journal
        self._makers, self._overwrites, self._outbox = makers, overwrites, outbox

    async def obstacle_in(
        self, caller: Caller, root: str, repository: str, operations: Sequence[GitOperation]
    ) -> Obstacle | None:
        """Git is not asked where the caller works alone, unless a person's work could go."""
        if all(each.action != "discard" for each in operations) and not self.has_peers(
            caller.agent, root
        ):
            return None
        try:
            reaches = await off_loop(reaches_of, root, operations)
        except GitError as error:
            return self.could_not_tell(caller, root, operations, str(error))
        for action in _GRAVEST_FIRST:
            alike = (it for it in reaches if it.operation.action == action)
            divided = [(it, *await self._divide(caller, repository, it)) for it in alike]
            if harmful := [each for each in divided if each[1]]:
                return self._obstacle(caller, harmful)
        return None

    def could_not_tell(
        self, caller: Caller, root: str, operations: Sequence[GitOperation], why: str
    ) -> Obstacle | None:
        """A command that may undo work is paused. Any other goes ahead, and the agent is told."""
        known = self._known_work(caller.agent, root)
        for operation in operations:
            if operation.action == "discard" or (operation.action == "stash" and known):
                return unchecked(f"`git {operation.subcommand}`", why, self._lists(caller, known))
        if known:
            words = f"this git command was not checked against others' work: {plain(why, 300)}"
            self._outbox.send(caller.agent.id, Note("git unchecked", words))
        return None

    def has_peers(self, agent: Agent, root: str) -> bool:
        """Whether another agent has work or a claim in this checkout."""
        claims = self._claims.recorded()
        return bool(self._known_work(agent, root)) or any(
            claim.agent_id != agent.id and claim.place.root == root for claim in claims
        )

    def _known_work(self, agent: Agent, root: str) -> Owned:
        own, known = own_ids(self._agents, agent) | {OUTSIDER}, defaultdict(list)
        for history in self._journal.histories.watched(root):
            for worker in history.workers - own:
                known[worker].append(history.place)
        return known

    async def _divide(self, caller: Caller, repository: str, reach: Reach) -> tuple[Owned, Status]:
        """Others' files, and those with the caller's work alone."""
        agent, files, histories = caller.agent, dict(reach.files), self._journal.histories
        if folders := tuple(path for path in files if path.endswith("/")):  # Git lists no further.
            inside = (history.place.path for history in histories.watched(reach.root))
            files |= {path: "!!" for path in inside if path.startswith(folders)}
        places = locations_in(reach.root, repository, files)
        weaves = await self._journal.weaves(self._explicable(reach.root, places.values()))
        staged = {
            it.path: (weave, f":0:{it.path}")
            for it, weave in weaves.items()
            if it.path in reach.as_staged and files[it.path][1] != " "
        }
        by_line: dict[str, set[str]] = {}
        with suppress(GitError):  # The whole file is judged instead.
            by_line = await off_loop(authors_in_blobs, Path(reach.root), staged) if staged else {}
        has_live_peer = bool(peers_in(self._agents, agent, [reach.root]))
        theirs, own, stale = defaultdict(list), {}, await self._left_by_reset(reach)
        for path, place in places.items():
            history = histories.get(place)
            is_nobodys = (
                files[path] == "!!" or is_by_product(path, files[path]) or "U" in files[path]
            )
            owners = set(by_line.get(path, history.workers if history else [OUTSIDER])) - (
                {OUTSIDER} if is_nobodys else set()
            )
            owners -= {OUTSIDER} if path in stale else set()
            if owners == {OUTSIDER}:  # An agent without hooks has only its claim to show.
                owners = {claim.agent_id for claim in self._claims.holders_of(place)} - {
                    agent.id
                } or owners
            others = [it for it in owners if self._minds(agent, it, reach.operation, has_live_peer)]
            for owner in others:
                theirs[owner].append(place)
            if not others and owners - {OUTSIDER}:
                own[path] = files[path]
        return theirs, own

    async def _left_by_reset(self, reach: Reach) -> set[str]:
        """Files that differ from HEAD only because a reset has moved HEAD away from them."""
        jump = self._makers.jump_in(reach.root) if reach.operation.action == "discard" else None
        with suppress(GitError):  # They are then taken for a person's.
            if jump:
                changed = await off_loop(
                    differing_from, Path(reach.root), jump.old, (), staged=False
                )
                return {path for path, it in reach.files.items() if it != "??"} - changed
        return set()

    def _explicable(self, root: str, places: Iterable[Location]) -> list[Location]:
        """A changed file with no history is a person's, unless a running command wrote it."""
        journal = self._journal
        is_running = any(root in call.heads for call in journal.calls.running())
        known = {place: journal.histories.get(place) is not None for place in places}
        unknown = [place for place, is_known in known.items() if not is_known and is_running]
        return [place for place, is_known in known.items() if is_known] + unknown[:_MAX_NEW_FILES]

    def _minds(
        self, agent: Agent, owner: str, operation: GitOperation, has_live_peer: bool
    ) -> bool:
        action = operation.action
        match relation(self._agents, agent, owner):
            case "self":
                return False
            case "outsider":
                return action == "discard"
            case "family":
                return action in _DESTRUCTIVE
            case "departed":  # Yesterday's window must not block today's.
                return (action in _DESTRUCTIVE and operation.autostash == "no") or has_live_peer
            case "peer":
                return True

    def _obstacle(self, caller: Caller, harmful: Sequence[tuple[Reach, Owned, Status]]) -> Obstacle:
        """One for all of a line's commands, since a repeat lets them all through."""
        agent, (reach, _, own) = caller.agent, harmful[0]
        operation, action = reach.operation, reach.operation.action
        command = " && ".join(dict.fromkeys(f"git {it.operation.subcommand}" for it, *_ in harmful))
        theirs: dict[str, list[Location]] = defaultdict(list)
        for _, owned, _ in harmful:
            for owner, places in owned.items():
                theirs[owner] = list(dict.fromkeys([*theirs[owner], *places]))
        for owner, places in theirs.items():
            for place in places[:20]:
                self._agents.log(
                    "conflict",
                    agent.id,
                    place,
                    f"{command} reaches work of {self._agents.name_of(owner)}",
                )

        def let_through() -> None:
            for owner, places in theirs.items():
                self._agents.log("overrode", agent.id, places[0], command)
                for place in places if action == "discard" else ():
                    self._overwrites.accept(agent.id, place, owner)
                if owner and action not in _DESTRUCTIVE:  # Those are told once they have happened.
                    words = (
                        f"{agent.name} is running `{command}`, which will {action} your "
                        f"uncommitted work in {_files(places)}."
                    )
                    self._outbox.send(owner, Note(f"{action}:{agent.id}", words))

        contested = (place for places in theirs.values() for place in places)
        histories = list(filter(None, map(self._journal.histories.get, dict.fromkeys(contested))))
        marks = list(theirs.items()), [history.digest for history in histories]
        ids = own_ids(self._agents, agent)
        shared = [history.place.path for history in histories if history.workers & ids]
        return Obstacle(
            f"git:{action}:{digest_of(repr(marks).encode())}",
            f"`{command}` would {action} uncommitted work that is not yours:",
            own_work_only(operation, own, shared, reach.root, os.path.realpath(caller.origin.cwd)),
            self._lists(caller, theirs),
            always_passable=set(theirs) == {OUTSIDER},
            recurs=True,
            clashes=[
                Clash(Claim(agent.id, place, 0), Claim(owner, place, 0))
                for owner, places in theirs.items()
                for place in places[:100]
            ],
            on_passed=let_through,
        )

    def _lists(self, caller: Caller, owned: Owned) -> list[str]:
        return [
            f"{self._agents.name_of(owner)}: {_files(places)} "
            f"({about(self._agents, owner, caller.origin)})"
            if owner
            else f"{_PERSON}: {_files(places)}"
            for owner, places in owned.items()
        ]


def _files(places: Iterable[Location]) -> str:
    return plain(listed([place.path for place in places], 10), 400)
