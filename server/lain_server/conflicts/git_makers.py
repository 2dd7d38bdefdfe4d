"""Who made each commit and stash, judging by the commands that ran meanwhile."""

import re
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import msgspec

from lain_server.agents.relations import OUTSIDER, relation
from lain_server.agents.roster import Agents
from lain_server.changes.journal import Journal
from lain_server.common.clock import Clock
from lain_server.common.tasks import off_loop
from lain_server.common.text import plain
from lain_server.conflicts.git_outlook import Jump, files_behind
from lain_server.notices.git_state import SharedFileCommitted
from lain_server.notices.outbox import Outbox
from lain_server.repo import refs
from lain_server.repo.branches import branch_at
from lain_server.repo.checkout import Checkout
from lain_server.repo.commits import quick_head
from lain_server.repo.locations import Location
from lain_server.repo.refs import Commit, Marks
from lain_server.shell.effects import StateAction
from lain_server.store.database import Database
from lain_server.store.table import Table

# A rebase keeps each commit's identity, and with it the maker.
_ONLY_MOVES = re.compile(
    r"checkout:|reset:|clone:|Branch:|rebase|[^:]*\((start|pick|finish)\)|[^:]*: [Ff]ast-forward$"
)
_STASHED_ON = re.compile(r"(?:WIP on|On) ([^:]+):")
_MAKES_COMMITS = {"commit", "amend", "merge", "rebase"}
_MAKES_STASHES = {"stash", "merge", "rebase"}
_MAX_WATCHES = 256


class Made(msgspec.Struct, frozen=True):
    git_dir: str
    """The one that all worktrees share."""
    commit: str
    identity: str
    agent_id: str
    root: str
    branch: str
    at: float
    evidence: int
    """Of two agents whose commands ran at once, the one with more made it."""
    is_stash: bool = False
    holds: frozenset[str] = frozenset()
    """For a stash, whose uncommitted work went into it."""


class Jumped(msgspec.Struct, frozen=True):
    root: str
    old: str
    new: str
    at: float


@dataclass(slots=True)
class Watch:
    """One command in one checkout, with the git state as it was last compared."""

    agent_id: str
    checkout: Checkout
    repository: str
    text: str
    actions: Collection[StateAction]
    is_opaque: bool
    branch: str
    head: str | None
    marks: Marks
    work: dict[str, frozenset[str]]
    """Who had uncommitted work in each file when it began."""
    began_at: float
    started: float = field(default_factory=time.time)
    """By the system's own clock, which also dates commits."""
    output: str = ""
    until: float | None = None
    """When to stop watching a command that went on in the background."""

    @property
    def root(self) -> str:
        return str(self.checkout.root)


class Makers:
    def __init__(
        self, database: Database, clock: Clock, agents: Agents, journal: Journal, outbox: Outbox
    ) -> None:
        self._clock, self._agents, self._journal, self._outbox = clock, agents, journal, outbox
        self._made = Table(
            database,
            "made",
            Made,
            lambda made: [made.git_dir, made.commit],
            identity=lambda made: (made.git_dir, made.identity),
            root=lambda made: made.root,
        )
        self._jumps = Table(database, "jump", Jumped, lambda jump: [jump.root])
        self.watches: dict[tuple[str, str, str], Watch] = {}
        """By agent, tool call and checkout."""

    def maker_of(
        self, checkout: Checkout, commit: Commit, *, is_stash: bool = False
    ) -> Made | None:
        git_dir = str(checkout.common_dir)
        rebased = [] if is_stash else self._made.where("identity", (git_dir, commit.identity))
        return self._made.get(git_dir, commit.id) or next(reversed(rebased), None)

    def commits_on(self, root: str, branch: str) -> list[Made]:
        return [
            it for it in self._made.where("root", root) if it.branch == branch and not it.is_stash
        ]

    def jump_in(self, root: str) -> Jump | None:
        jumped = self._jumps.get(root)
        return Jump(jumped.old, jumped.new) if jumped else None

    def watch(
        self,
        agent_id: str,
        call_id: str,
        checkout: Checkout,
        repository: str,
        text: str,
        actions: Collection[StateAction],
        *,
        is_opaque: bool,
    ) -> None:
        root = str(checkout.root)
        work = self._work_in(root)
        state = branch_at(root), quick_head(checkout), refs.marks_of(checkout)
        watch = Watch(
            agent_id, checkout, repository, text, actions, is_opaque, *state, work, self._clock()
        )
        self.watches[agent_id, call_id, root] = watch
        for key in list(self.watches)[:-_MAX_WATCHES]:
            del self.watches[key]

    async def credit(self, agent_id: str, checkout: Checkout, repository: str, commit: str) -> None:
        """For `lain commit` in a person's shell. In an agent's, its own watch finds it."""
        root = str(checkout.root)
        if any(
            it.root == root and "commit" in it.actions and "lain" in it.text
            for it in self.watches.values()
        ):
            return
        state = branch_at(root), None, refs.marks_of(checkout), self._work_in(root), self._clock()
        watch = Watch(agent_id, checkout, repository, "", {"commit"}, False, *state, output=commit)
        made = await off_loop(refs.commit_at, checkout.root, commit)
        if made and self._note(watch, made, watch.branch):
            await self._tell_sharers(watch, [made])

    async def catch_up(self, checkout: Checkout) -> None:
        """A command that is still running may have committed already."""
        for watch in list(self.watches.values()):
            if watch.checkout.common_dir == checkout.common_dir:
                await self.compare(watch)

    async def compare(self, watch: Watch) -> None:
        """Two may run for one watch at once. That only finds the same commits twice."""
        marks, head = refs.marks_of(watch.checkout), quick_head(watch.checkout)
        earlier, root = watch.marks, watch.checkout.root
        if marks.stash_log != earlier.stash_log:
            await self._note_stashes(watch, await off_loop(refs.stash_stack, root), earlier)
        if marks.head_log != earlier.head_log:
            since = watch.head
            await self._note_moves(watch, await off_loop(refs.head_log, root), since)
        watch.marks, watch.head = marks, head

    def trim(self, oldest: float) -> None:
        self._made.delete(*(made for made in self._made if made.at < oldest))
        self._jumps.delete(*(jump for jump in self._jumps if jump.at < oldest))

    async def _note_moves(self, watch: Watch, log: Sequence[Commit], since: str | None) -> None:
        earlier = [entry.id for entry in log[1:]]
        moves = log[: earlier.index(since) + 1] if since in earlier else log
        branch, new = branch_at(watch.root), []
        for entry in moves:  # Newest first.
            if entry.why.startswith("checkout: moving from "):
                branch = entry.why.split()[3]
            is_new = entry.committed_at >= int(watch.started) or (
                since in earlier and entry.why.startswith("commit")  # Its date may have been set.
            )
            if is_new and not _ONLY_MOVES.match(entry.why) and self._note(watch, entry, branch):
                new.append(entry)
        await self._note_jump(watch, log, len(moves))
        if new:
            await self._tell_sharers(watch, new)

    async def _note_jump(self, watch: Watch, log: Sequence[Commit], moves: int) -> None:
        """It stays known through commits, until HEAD moves in another way."""
        last = next((at for at in range(moves) if _ONLY_MOVES.match(log[at].why)), None)
        if last is None or last + 1 == len(log) or log[last].id == log[last + 1].id:
            return
        known = self.jump_in(watch.root)
        jump = Jump(known.old if known else log[last + 1].id, log[last].id)
        is_reset = log[last].why.startswith("reset:")
        behind = await off_loop(files_behind, watch.checkout.root, jump) if is_reset else []
        if behind:
            self._jumps.put(Jumped(watch.root, jump.old, jump.new, self._clock()))
        else:
            self._jumps.delete(Jumped(watch.root, "", "", 0))

    async def _note_stashes(self, watch: Watch, stack: Sequence[Commit], earlier: Marks) -> None:
        only_grew = not earlier.stash_log or any(it.id == earlier.top_stash for it in stack)
        branches = watch.branch or "(no branch)", branch_at(watch.root) or "(no branch)"
        for entry in takewhile(lambda it: it.id != earlier.top_stash, stack):
            on = _STASHED_ON.match(entry.subject)
            is_known = self.maker_of(watch.checkout, entry, is_stash=True)
            if is_known and is_known.at < watch.began_at:
                continue  # It came to the top because the one above it was taken.
            is_new = only_grew or entry.committed_at >= int(watch.started)
            if is_new and (not on or on[1] in branches):
                self._note(watch, entry, watch.branch, await self._stashed_work(watch))

    def _note(
        self, watch: Watch, commit: Commit, branch: str, holds: frozenset[str] | None = None
    ) -> bool:
        """Whether the commit is now taken for this command's, and was not before.

        `holds` is given for a stash.
        """
        is_stash, git_dir = holds is not None, str(watch.checkout.common_dir)
        evidence, known = _evidence(watch, commit, is_stash), self._made.get(git_dir, commit.id)
        rivals = (
            it
            for it in self.watches.values()
            if it.root == watch.root and int(it.started) <= commit.committed_at
        )
        if evidence <= (known.evidence if known else 0) or any(
            _evidence(it, commit, is_stash) > evidence for it in rivals
        ):
            return False
        self._made.put(
            Made(
                git_dir,
                commit.id,
                "" if is_stash else commit.identity,
                watch.agent_id,
                watch.root,
                branch,
                self._clock(),
                evidence,
                is_stash,
                holds or frozenset(),
            )
        )
        if is_news := not known or known.agent_id != watch.agent_id:
            place = Location(watch.repository, watch.root, "", "")
            detail = f"{commit.id[:7]} {plain(commit.subject, 80)}"
            self._agents.log("stashed" if is_stash else "committed", watch.agent_id, place, detail)
        return is_news

    def _work_in(self, root: str) -> dict[str, frozenset[str]]:
        return {it.place.path: it.workers for it in self._journal.histories.watched(root)}

    async def _stashed_work(self, watch: Watch) -> frozenset[str]:
        """Whose uncommitted work has left the checkout since the command began."""
        left = {it.place.path: it.workers for it in await self._journal.changed_files(watch.root)}
        return frozenset(
            worker
            for path, workers in watch.work.items()
            for worker in workers - left.get(path, set())
        )

    async def _tell_sharers(self, watch: Watch, made: Sequence[Commit]) -> None:
        maker = self._agents.get(watch.agent_id)
        if not maker or all(it <= {maker.id, OUTSIDER} for it in watch.work.values()):
            return
        paths = await off_loop(refs.paths_in, watch.checkout.root, [commit.id for commit in made])
        left = {it.place.path: it.workers for it in await self._journal.changed_files(watch.root)}
        for path in sorted(paths.intersection(watch.work)):
            for worker in watch.work[path]:
                heir = self._agents.heir_of(worker)
                if heir and relation(self._agents, maker, worker) == "peer":
                    is_left = worker in left.get(path, ())
                    files = ([path], []) if is_left else ([], [path])
                    notice = SharedFileCommitted(maker.name, made[0].id, made[0].subject, *files)
                    self._outbox.send(heir.id, notice)


def _evidence(watch: Watch, commit: Commit, is_stash: bool) -> int:
    """A command may do anything, says that it commits, printed the id, or has the message."""
    if (_MAKES_STASHES if is_stash else _MAKES_COMMITS).isdisjoint(watch.actions):
        return int(watch.is_opaque)
    words = commit.subject.partition(": ")[2] if is_stash else commit.subject
    return 2 + (commit.id[:7] in watch.output) + 2 * bool(words and words in watch.text)
