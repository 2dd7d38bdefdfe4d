"""Make one repository's forecast, working out only what has changed since the last."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path

from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import listed, plain
from lain_server.forecast.findings import Finding, pair_of
from lain_server.forecast.lines import Line, Lines
from lain_server.forecast.markers import Which
from lain_server.forecast.merging import Branch, Meeting, Merger, Side
from lain_server.forecast.pairs import Depth, Memory, Pair
from lain_server.forecast.snapshots import Snapshot, snapshot_of, written_since
from lain_server.forecast.trees import Tree
from lain_server.index.checkouts import Checkouts
from lain_server.index.graph import Graph
from lain_server.repo.checkout import Checkout
from lain_server.repo.trials import TrialStore

_COMMITS_PER_STORE = 2000
_MAX_LATE_FILES = 200
_STATUSES_AT_ONCE = 4
_SHALLOW = (
    "This is a shallow clone, so where a branch began and what has landed may be cut off. "
    "Run `git fetch --unshallow`."
)


@dataclass(frozen=True)
class Host:
    """The checkout whose graph is asked about merged trees."""

    root: str
    tree: Tree
    version: int | None
    """Of its index, before `tree` was read."""
    snapshot: Snapshot


@dataclass(eq=False)
class Forecast:
    lines: Lines
    branches: dict[str, Branch] = field(default_factory=dict)
    """Without the lines that cannot be merged."""
    trunk: Side | None = None
    pairs: dict[tuple[str, str], Pair] = field(default_factory=dict)
    host: Host | None = None
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Merges that could not be made."""
    index_problem: str = ""
    leaves_out_files: bool = False

    def line_in(self, root: str) -> Line | None:
        return next((line for line in self.all_lines if line.root == root), None) if root else None

    def line_named(self, name: str) -> Line:
        return next(line for line in self.all_lines if line.name == name)

    @property
    def all_lines(self) -> list[Line]:
        return [self.lines.trunk, *self.lines.others]

    def pairs_in(self, root: str) -> list[tuple[Pair, Which]]:
        """Those of a worktree's line, each with the side that it is."""
        name = line.name if (line := self.line_in(root)) else ""
        return [(pair, pair.side_of(name)) for names, pair in self.pairs.items() if name in names]

    def stacked_on(self, name: str) -> list[str]:
        """The unmerged branches whose commits this one carries."""
        own = self.branches[name].alone
        return [
            other
            for other, branch in self.branches.items()
            if other != name and branch.has_work
            if branch.alone.commits & own.commits
            and (branch.alone.commits < own.commits or self._is_below(other, name))
        ]

    def findings(self) -> list[Finding]:
        """What a stacked branch only inherits is left to the branch below it."""
        found = [finding for pair in self.pairs.values() for finding in pair.findings]
        known = {(each.branches, _gist(each)) for each in found}
        below = {name: self.stacked_on(name) for name in self.branches}
        return [
            finding
            for finding in found
            if not any(
                (pair_of(lower, finding.other(name)), _gist(finding)) in known
                for name in finding.branches
                for lower in below.get(name, ())
            )
        ]

    @property
    def is_complete(self) -> bool:
        is_partial = self.lines.is_partial or any(it.is_partial for it in self.pairs.values())
        return not (self.failures or self.leaves_out_files or is_partial or self._unchecked())

    def caveats(self) -> list[str]:
        caveats = [*self.failures, *self.lines.caveats, *self.notes]
        if unchecked := self._unchecked():
            why = self.index_problem or "That takes longer: ask again."
            caveats.append(f"Breaks were not fully checked for {listed(unchecked, 3)}. {why}")
        for pair in self.pairs.values():
            if copied := pair.meeting.copied:
                caveats.append(
                    f"{plain(' and '.join(pair.names))} have the same work in different commits, "
                    f"up to {copied[:10]}. Rebase one onto the other, as a plain merge conflicts."
                )
            caveats += pair.caveats
        return list(dict.fromkeys(caveats))

    def _unchecked(self) -> list[str]:
        shallow = (names for names, pair in self.pairs.items() if pair.depth < Depth.FULL)
        return [plain(" with ".join(names)) for names in shallow]

    def _is_below(self, lower: str, name: str) -> bool:
        """Of two at one commit, the one that has no uncommitted work."""
        one, other = self.branches[lower].alone, self.branches[name].alone
        return one.commit == one.head == other.head != other.commit


class Forecaster:
    def __init__(self, folder: Path, checkouts: Checkouts) -> None:
        self._folder, self._checkouts = folder, checkouts
        self._merger: Merger | None = None
        self._memory = Memory()
        self._snapshots: dict[str, Snapshot] = {}
        self._versions: dict[str, int] = {}
        self._lock = asyncio.Lock()

    def is_unchanged(self, root: str) -> bool | None:
        """Whether a worktree is as it was last read. None if no index watches it."""
        if not (index := self._checkouts.index_in_memory(root)):
            return None
        index.progress()  # It takes up any changes, so that the next answer is sure.
        return root in self._versions and index.changed_since(self._versions[root]) == set()

    async def merge(
        self, checkout: Checkout, lines: Lines, last: Forecast | None, trusts: Callable[[str], bool]
    ) -> Forecast:
        """`trusts` says of a worktree that no index watches whether its last reading will do."""
        async with self._lock:
            heads = {it.root: it.head for it in lines.worktrees if it.git_dir and it.head}
            roots = [it.root for it in (lines.trunk, *lines.others) if it.has_files]
            hosts = [root for root in roots if self._checkouts.index_in_memory(root)]
            hosts = [root for root in hosts if not self._checkouts.is_busy(root)] or hosts
            hosts = hosts or sorted(heads, key=lambda root: root != str(checkout.root))[:1]
            if self._merger and self._is_worn(self._merger.store):
                self._merger, self._snapshots = None, {}
            self._snapshots = {it: shot for it, shot in self._snapshots.items() if it in heads}
            stale = {}
            for root in {*roots, *hosts}:
                known, is_unchanged = self._snapshots.get(root), self.is_unchanged(root)
                is_fresh = trusts(root) if is_unchanged is None else is_unchanged
                if not (known and known.head == heads[root] and is_fresh):
                    index = self._checkouts.index_in_memory(root)
                    stale[root] = heads[root], index.version if index else None
            try:
                return await off_loop(self._merge, checkout, lines, last, stale, hosts)
            except LainError:
                self._merger, self._snapshots = None, {}
                raise

    async def check_uses(
        self, forecast: Forecast, pairs: Iterable[Pair], depth: Depth, wait: float, *, urgent: bool
    ) -> None:
        """An index that cannot answer leaves the pairs as they were, and the reason."""
        if not (host := forecast.host):
            forecast.index_problem = "No worktree with a commit could be read."
            return
        forecast.index_problem = ""
        try:
            for pair in pairs:
                if pair.depth < depth:
                    question = partial(_check_uses, host=host, pair=pair, depth=depth)
                    host = await self._checkouts.ask(host.root, question, wait, urgent=urgent)
                    forecast.host = host
        except LainError as error:
            forecast.index_problem = plain(str(error), 300)

    def _is_worn(self, store: TrialStore) -> bool:
        return store.commits_made > _COMMITS_PER_STORE or store.is_outdated

    def _merge(
        self,
        checkout: Checkout,
        lines: Lines,
        last: Forecast | None,
        stale: dict[str, tuple[str, int | None]],
        hosts: Collection[str],
    ) -> Forecast:
        if self._merger is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._merger = Merger(TrialStore(checkout, self._folder))
        merger, forecast = self._merger, Forecast(lines)
        merger.store.root = Path(lines.trunk.root or checkout.root)
        with ThreadPoolExecutor(_STATUSES_AT_ONCE) as threads:
            problems = threads.map(lambda it: self._read(merger, it, *stale[it]), stale)
            forecast.failures += filter(None, problems)
        forecast.notes += [_SHALLOW] * bool(merger.store.shallow)
        trunk = merger.trunk(lines.trunk.name, lines.trunk.head, self._tip(forecast, lines.trunk))
        forecast.trunk = trunk
        for line in lines.others:
            try:
                tip = self._tip(forecast, line)
                forecast.branches[line.name] = merger.branch(line.name, line.head, tip, trunk)
            except LainError as error:
                forecast.failures.append(str(error))
        for branch in forecast.branches.values():
            if branch.has_work or not branch.alone.commits:
                meet = partial(merger.with_trunk, trunk, branch)
                self._add(forecast, last, (trunk, branch.alone), meet)
        for one, other in combinations(forecast.branches.values(), 2):
            if one.has_work or other.has_work:
                sides = one.updated, other.updated
                self._add(forecast, last, sides, partial(merger.between, *sides))
        trees = merger.trees(trunk.head)
        choices = [
            Host(root, trees.named(snapshot.commit), self._versions.get(root), snapshot)
            for root in hosts
            if (snapshot := self._snapshots.get(root))
        ]
        forecast.host = min(choices, key=lambda it: len(it.tree.changes), default=None)
        return forecast

    def _read(self, merger: Merger, root: str, head: str, version: int | None) -> str:
        self._versions.pop(root, None)
        try:
            last = self._snapshots.pop(root, None)
            self._snapshots[root] = snapshot_of(merger.store, root, head, last)
        except (LainError, OSError) as error:
            return f"The uncommitted work in {plain(root)} is left out: {plain(str(error), 300)}"
        if version is not None:
            self._versions[root] = version
        return ""

    def _tip(self, forecast: Forecast, line: Line) -> str:
        if not line.has_files or not (snapshot := self._snapshots.get(line.root)):
            return line.head
        forecast.notes += filter(None, [snapshot.caveat])
        forecast.leaves_out_files |= bool(snapshot.caveat)
        return snapshot.commit

    def _add(
        self,
        forecast: Forecast,
        last: Forecast | None,
        sides: tuple[Side, Side],
        meet: Callable[[], Meeting],
    ) -> None:
        names = pair_of(sides[0].name, sides[1].name)
        earlier = last.pairs.get(names) if last else None
        if earlier and earlier.meeting.merger is self._merger:
            known = [(it.commit, it.tree.trunk) for it in earlier.meeting.sides]
            if known == [(it.commit, it.tree.trunk) for it in sides]:
                forecast.pairs[names] = earlier
                return
        try:
            forecast.pairs[names] = Pair(meet(), self._memory, earlier)
        except LainError as error:
            both = plain(" and ".join(names))
            forecast.failures.append(f"{both} could not be merged: {plain(str(error), 300)}")


def _check_uses(graph: Graph, host: Host, pair: Pair, depth: Depth) -> Host:
    if not graph.complete:
        raise LainError(" ".join(graph.gaps))
    host = _caught_up(graph, host)
    pair.check_uses(graph, host.tree, depth)
    return host


def _caught_up(graph: Graph, host: Host) -> Host:
    """The host's agent may have gone on writing, so its latest files are laid over as well."""
    late = graph.changed_since(host.version) if host.version is not None else None
    if late is None or len(late) > _MAX_LATE_FILES:
        late = written_since(host.snapshot, host.root)
    if len(late) > _MAX_LATE_FILES:
        raise LainError(f"Over {_MAX_LATE_FILES} files in {host.root} are newer: ask again.")
    tree = host.tree.changed(dict.fromkeys(late, "unknown")) if late else host.tree
    return replace(host, tree=tree, version=graph.version)


def _gist(finding: Finding) -> tuple[object, ...]:
    paths = sorted(site.path for site in finding.sites)
    return finding.kind, finding.subject, finding.is_sure, *paths
