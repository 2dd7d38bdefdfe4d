"""Large repositories, against the `git grep` that an agent would otherwise run."""

import random
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import count, cycle
from pathlib import Path

from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from benchmarks.speed.corpora import Corpus, Edit
from benchmarks.speed.edits import Window, apply
from benchmarks.speed.figures import Figure, duration, in_turns, ratio, timed
from benchmarks.speed.server import Server, cpu_seconds, disk_megabytes, resident_megabytes
from tests.support.repo import Repo

_LEAVES, _ROUNDS, _DOZEN, _LONG_RUN, _WORKTREES, _STARTS = 12, 7, 12, 120, 3, 3
_STAGES = (_DOZEN, _LONG_RUN // 3, 2 * _LONG_RUN // 3, _LONG_RUN)
_MEGABYTES, _SAMPLE = 400, 40
_WORKTREE_MEGABYTES, _WORKTREE_GREPS = 65 / 3, 2.3 / 0.08 / 3
"""A third of what a worktree cost in 0.1.0."""


def measure(corpus: Corpus, bench: Bench) -> Iterator[Figure]:
    run = _Run(corpus, bench)
    for part in (run.cold, run.first_answers, run.first_edit, run.beside_a_peer, run.watchers):
        yield from part()
    if corpus.has_tests:
        yield from run.tests()
    yield from run.memory()
    yield from run.worktrees()
    if bench.with_peers:
        yield from run.codegraph()


class _Run:
    def __init__(self, corpus: Corpus, bench: Bench) -> None:
        self._corpus, self._bench, self._slack = corpus, bench, corpus.slack
        self._home, self._repo = bench.folder(), Repo(bench.folder())
        self._repo.git("clone", "-q", corpus.root(), ".")
        self._root = self._repo.root
        files = sorted(self._root.glob(corpus.leaves))
        spread = (files[number * len(files) // _LEAVES] for number in range(_LEAVES))
        self._leaves = [str(each.relative_to(self._root)) for each in dict.fromkeys(spread)]
        self._numbers = count()

    def cold(self) -> Iterator[Figure]:
        start, read, peak = time.perf_counter(), 0.0, 0.0
        with Server(self._bench, self._root, self._home) as server:
            while (index := server.call("get_health")["index"])["state"] != "ready":
                if "linked" in index and not read:
                    read = time.perf_counter() - start
                peak = max(peak, resident_megabytes(server.process.pid))
                time.sleep(0.2)
            ready, spent = time.perf_counter() - start, cpu_seconds(server.process.pid)
        yield Figure("first start: every file read", read, " s", f"{index['files']} files")
        yield Figure("first start: linked and ready", ready, " s", f"{spent:.0f} s of CPU")
        yield Figure("first start: memory at its highest", peak, " MB", at_most=_MEGABYTES)
        yield Figure("index on disk", disk_megabytes(self._home / "index"), " MB")
        start = time.perf_counter()
        with Server(self._bench, self._root, self._home) as server:
            server.await_index()
            yield Figure("restart", time.perf_counter() - start, " s")

    def first_answers(self) -> Iterator[Figure]:
        """Each on several new coordinators, with a `git grep` after each."""
        corpus, slack = self._corpus, self._slack
        leaves, greps = self._firsts("get_blast_radius", "symbol", self._leaves)
        slowest = max(leaves, key=statistics.median)
        yield ratio("first radius of a leaf, the slowest", slowest, greps, at_most=10 * slack)
        yield ratio("  the median", list(map(statistics.median, leaves)), greps)
        for hub in corpus.hubs:
            [times], greps = self._firsts("get_blast_radius", "symbol", [hub])
            name = "/".join(hub.split("/")[-2:])
            target = 20 * slack if hub == corpus.hubs[0] else None
            yield ratio(f"first radius of {name}", times, greps, at_most=target)
        with self._fresh() as server:
            uses = server.call("get_blast_radius", symbol=corpus.hubs[0])["directCount"]
        yield Figure("  direct uses of the first of those", uses, "")
        [times], greps = self._firsts("find_similar", "code", [corpus.draft])
        yield ratio("first find_similar", times, greps, at_most=10 * slack)

    def _firsts(
        self, tool: str, parameter: str, values: list[str]
    ) -> tuple[list[list[float]], list[float]]:
        times, greps = [list[float]() for _ in values], []
        for _ in range(_STARTS):
            with self._fresh() as server:
                for own, value in zip(times, values, strict=True):
                    own.append(timed(server.call, tool, **{parameter: value}))
                greps += self._grep()
        return times, greps

    def first_edit(self) -> Iterator[Figure]:
        with self._fresh() as server:
            window, before = Window(server), cpu_seconds(server.process.pid)
            window.read(self._root / self._corpus.hub_edit.path)
            seconds, reported = self._edit(window, self._corpus.hub_edit)
            server.settle()
            spent = cpu_seconds(server.process.pid) - before
        yield Figure(
            "first edit of a hub: reports in its hook", reported, "", duration(seconds), at_least=1
        )
        yield Figure("  CPU, with background work", spent, " s", at_most=3 * self._slack)

    def beside_a_peer(self) -> Iterator[Figure]:
        reports: dict[bool, list[float]] = {False: [], True: []}
        checks: dict[bool, list[float]] = {False: [], True: []}
        missing = 0
        with self._fresh() as server:
            for _, is_busy in zip(range(2 * _ROUNDS), cycle([False, True]), strict=False):
                window = Window(server)
                self._touch_hubs(server)
                window.read(self._root / self._corpus.small_edit.path)
                server.settle()
                with self._peer_asking(server) if is_busy else nullcontext():
                    seconds, reported = self._edit(window, self._corpus.small_edit)
                    ending, checked = window.stop()
                reports[is_busy].append(seconds)
                checks[is_busy].append(ending)
                missing += (not reported) + (not checked)
                self._repo.git("checkout", "-q", ".")
        target = 1.5 * self._slack
        yield ratio(
            "an edit's report while a peer asks / idle",
            reports[True],
            reports[False],
            at_most=target,
        )
        yield ratio(
            "the finish check while a peer asks / idle", checks[True], checks[False], at_most=target
        )
        yield Figure("  those that did not arrive", missing, "", f"of {4 * _ROUNDS}", at_most=0)

    def watchers(self) -> Iterator[Figure]:
        """What macOS uses, against inotify."""
        leaf, edit = self._leaves[0], self._corpus.small_edit
        with self._fresh() as direct, self._fresh(LAIN_WATCHER="events") as other:

            def after_edit(server: Server) -> float:
                self._write(edit)
                return timed(server.call, "get_blast_radius", symbol=edit.path, depth=1)

            def again(server: Server) -> float:
                return timed(server.call, "get_blast_radius", symbol=leaf)

            for name, ask in (("asked again", again), ("after an edit", after_edit)):
                times = in_turns(20, lambda ask=ask: ask(other), lambda ask=ask: ask(direct))
                yield ratio(
                    f"events and a cookie / inotify: {name}", *times, at_most=2 * self._slack
                )

    def tests(self) -> Iterator[Figure]:
        """What the short search for tests finds, against the whole one."""
        paths = self._repo.git("ls-files", "*.ts", "*.tsx", ":!*test*").splitlines()
        sample = random.Random(0).sample(paths, _SAMPLE)
        lists = []
        for is_whole in (False, True):
            with self._fresh() as server:
                ask = partial(server.call, "get_blast_radius", all_tests=is_whole)
                lists.append({(e, test) for e in sample for test in ask(symbol=e)["tests"]})
        first, whole = lists
        shared, detail = len(first & whole), f"{len(first)} and {len(whole)} for {_SAMPLE} files"
        yield Figure("share of all_tests' tests in a first answer", shared / len(whole), "", detail)
        yield Figure("share of a first answer's among all_tests'", shared / len(first), "")

    def memory(self) -> Iterator[Figure]:
        corpus, peak, first = self._corpus, 0.0, 1
        paths = self._repo.git("ls-files", f"*{Path(corpus.hubs[0]).suffix}").splitlines()
        with self._fresh() as server:
            window = Window(server)
            for number, hub in zip(range(_LONG_RUN), cycle(corpus.hubs), strict=False):
                self._edit(window, (corpus.hub_edit, corpus.small_edit)[number % 2])
                other = paths[number * len(paths) // _LONG_RUN]
                server.call("get_blast_radius", symbol=hub if number < _DOZEN else other)
                server.call("get_files_context", filepaths=other)
                server.call("find_similar", code=corpus.draft)
                peak = max(peak, resident_megabytes(server.process.pid))
                if (last := number + 1) in _STAGES:
                    name = f"most memory in rounds {first} to {last} of an edit and questions"
                    yield Figure(name, peak, " MB", at_most=_MEGABYTES)
                    peak, first = 0.0, last + 1

    def worktrees(self) -> Iterator[Figure]:
        roots = [self._repo.worktree(f"w{number}").root for number in range(_WORKTREES)]
        with self._fresh() as server:
            pid = server.process.pid
            spent, size = cpu_seconds(pid), resident_megabytes(pid)
            for root in roots:
                server.await_index(root)
            server.settle()
            spent, size = cpu_seconds(pid) - spent, resident_megabytes(pid) - size
            asked = {"symbol": self._corpus.hubs[0], "workspace": str(roots[0])}
            seconds = timed(server.call, "get_blast_radius", **asked)
        greps, megabytes = _WORKTREE_GREPS * self._slack, _WORKTREE_MEGABYTES * self._slack
        yield ratio("each further worktree: CPU", [spent / len(roots)], self._grep(), at_most=greps)
        yield Figure("  memory", size / len(roots), " MB", at_most=megabytes)
        yield ratio(
            "  first radius of the hub there, with the others' uses", [seconds], self._grep()
        )

    def codegraph(self) -> Iterator[Figure]:
        root, peer = self._root, peers.CODEGRAPH
        yield Figure("codegraph: index", timed(peer.index, self._bench, root), " s")
        yield Figure("codegraph: on disk", disk_megabytes(root / peer.folder), " MB")
        with peers.CodegraphServer(self._bench, root) as other:
            seconds = timed(other.impact, self._corpus.hub_name, 2)
            yield ratio(
                f"codegraph: first impact of {self._corpus.hub_name}", [seconds], self._grep()
            )
            yield Figure("codegraph: memory after it", resident_megabytes(other.pid), " MB")
        self._write(self._corpus.hub_edit)
        yield Figure(
            "codegraph: sync after the hub's edit", timed(peer.update, self._bench, root), " s"
        )

    @contextmanager
    def _fresh(self, **env: str) -> Iterator[Server]:
        """A coordinator that has been asked nothing, on the files as they were."""
        self._repo.git("checkout", "-q", ".")
        with Server(self._bench, self._root, self._home_twin(), **env) as server:
            server.settle()
            yield server

    def _home_twin(self) -> Path:
        """With the same index, and no memory of earlier agents."""
        home = self._bench.folder()
        (home / "index").symlink_to(self._home / "index")
        return home

    def _touch_hubs(self, server: Server) -> None:
        """So that no answer about them is remembered."""
        for hub in self._corpus.hubs:
            with (self._root / hub).open("a") as file:
                file.write("\n" * (next(self._numbers) % 100 + 1))
        server.call("find_symbol", name=self._corpus.hub_name)

    @contextmanager
    def _peer_asking(self, server: Server) -> Iterator[None]:
        done, hubs = threading.Event(), cycle(self._corpus.hubs)

        def ask() -> None:
            with server.second_client() as client:
                for hub in hubs:
                    client.call("get_blast_radius", symbol=hub)
                    if done.is_set():
                        return

        peer = threading.Thread(target=ask)
        peer.start()
        time.sleep(0.03)
        try:
            yield
        finally:
            done.set()
            peer.join()

    def _next(self, edit: Edit) -> dict[str, str]:
        if edit.opening not in (self._root / edit.path).read_text():
            raise RuntimeError(f"{edit.path} has no {edit.opening!r}")
        new = edit.opening + edit.parameter.format(next(self._numbers))
        return {
            "file_path": str(self._root / edit.path),
            "old_string": edit.opening,
            "new_string": new,
        }

    def _edit(self, window: Window, edit: Edit) -> tuple[float, bool]:
        window.before(given := self._next(edit))
        return window.after(given)

    def _write(self, edit: Edit) -> None:
        apply(self._next(edit))

    def _grep(self) -> list[float]:
        command = ["git", "grep", "-nw", self._corpus.hub_name]
        options = {"cwd": self._root, "stdout": subprocess.DEVNULL, "check": True}
        return [timed(subprocess.run, command, **options) for _ in range(7)]
