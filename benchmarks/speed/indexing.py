"""From the start of `lain server` to a whole index, and the room that the index takes."""

import time
from collections.abc import Iterator
from pathlib import Path

import tree_sitter
import tree_sitter_python

from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import apply, functions
from benchmarks.speed.figures import Figure, ratio, timed
from benchmarks.speed.server import Server, disk_megabytes, resident_megabytes
from tests.support.repo import Repo

_ROUNDS, _QUESTIONS, _WORKTREES, _CHANGED_FILES = 3, 40, 10, 20


def measure(bench: Bench) -> Iterator[Figure]:
    repo = bench.django()
    worktree = repo.worktree("second").root
    sources = [file.read_bytes() for file in repo.root.rglob("*.py")]
    bare, cold, restart, attach = [], [], [], []
    for _ in range(_ROUNDS):
        home = bench.folder()
        bare.append(timed(_parse, sources))
        start = time.perf_counter()
        with Server(bench, repo.root, home) as server:
            server.await_index()
            cold.append(time.perf_counter() - start)
        start = time.perf_counter()
        with Server(bench, repo.root, home) as server:
            server.await_index()
            restart.append(time.perf_counter() - start)
            server.settle()
            attach.append(timed(server.await_index, worktree))
    yield ratio("cold start / bare parse on one core", cold, bare, at_most=4)
    yield ratio("restart / cold start", restart, cold, at_most=1 / 3)
    yield ratio("second worktree / cold start", attach, cold, at_most=1 / 3)
    yield from _room(bench, repo.root)
    yield _worktrees(bench, repo)
    for peer in peers.INDEXERS if bench.with_peers else ():
        root = bench.django().root
        seconds = timed(peer.index, bench, root)
        yield ratio(f"{peer.name}'s index / bare parse", [seconds], bare)
        yield Figure(f"{peer.name}'s index on disk", disk_megabytes(root / peer.folder), " MB")


def _room(bench: Bench, root: Path) -> Iterator[Figure]:
    with Server(bench, root) as server:
        peak = 0.0
        while not server.is_indexed():
            peak = max(peak, resident_megabytes(server.process.pid))
            time.sleep(0.05)
        asked = functions(root, _QUESTIONS)
        at_rest = _memory_after(server, [])
        in_use = _memory_after(server, [f"{each.file}::{each.name}" for each in asked])
        swept = _memory_after(server, [str(each.file) for each in asked])
    yield Figure("memory while indexing, with workers", peak, " MB", at_most=200)
    yield Figure("memory once indexed", at_rest, " MB", at_most=200)
    yield Figure(f"memory after {_QUESTIONS} functions' blast radii", in_use, " MB", at_most=200)
    yield Figure(f"memory after {_QUESTIONS} whole files' as well", swept, " MB", at_most=200)
    yield Figure("index on disk", disk_megabytes(server.home / "index"), " MB", at_most=20)


def _worktrees(bench: Bench, repo: Repo) -> Figure:
    roots = [repo.worktree(f"w{number}").root for number in range(_WORKTREES)]
    with Server(bench, repo.root) as server:
        before = _memory_after(server, [])
        for number, root in enumerate(roots):
            for each in (changed := functions(root, _CHANGED_FILES + number)[:_CHANGED_FILES]):
                apply(each.next_edit())
            server.call("get_dependents", filepath=str(changed[0].file))
        each_one = (_memory_after(server, []) - before) / len(roots)
    name = f"each of {_WORKTREES} worktrees with {_CHANGED_FILES} changed files"
    return Figure(name, each_one, " MB", at_most=15)


def _memory_after(server: Server, targets: list[str]) -> float:
    for target in targets:
        server.call("get_blast_radius", symbol=target, depth=2)
    server.settle()
    return resident_megabytes(server.process.pid)


def _parse(sources: list[bytes]) -> None:
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
    for source in sources:
        parser.parse(source)
