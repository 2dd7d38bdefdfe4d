"""`lain diff`, `commit` and `run`, where two agents have changed 20 of Django's files."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import Window, functions, run_timed
from benchmarks.speed.figures import Figure, in_turns, ratio
from benchmarks.speed.server import Server
from tests.support.machine import LAIN
from tests.support.repo import GIT_ENV

_FILES, _ROUNDS = 20, 8


def measure(bench: Bench) -> Iterator[Figure]:
    root = bench.django().root
    with Server(bench, root, LAIN_GATE="off") as server:
        alice, bob = (Window(server, LAIN_AGENT_NAME=name) for name in ("alice", "bob"))
        bodies = functions(root, _FILES, in_body=True)

        def change(window: Window, edit: dict[str, str]) -> None:
            window.before(edit)
            window.after(edit)

        def run(*command: str | Path) -> float:
            return run_timed(command, alice.env | GIT_ENV, root)[0]

        def change_all() -> None:
            for function in bodies:
                change(alice, function.next_edit())
            server.settle()

        def commit() -> float:
            change_all()
            return run(LAIN, "commit", "-m", "Change")

        def add_worktree() -> float:
            folder = bench.folder()
            seconds = run("git", "worktree", "add", "-q", "--detach", folder)
            shutil.rmtree(folder)
            run("git", "worktree", "prune")
            return seconds

        for function in bodies[::2]:
            last = function.file.read_text()[-400:]
            edit = {"old_string": last, "new_string": f"{last}\n\nADDED = 1\n"}
            change(bob, edit | {"file_path": str(function.file)})
        change_all()
        status, repeat = partial(run, LAIN, "status"), partial(run, LAIN, "run", "--", "true")
        times = in_turns(_ROUNDS, partial(run, LAIN, "diff"), status)
        yield ratio("lain diff / lain status", *times, at_most=1.5)
        repeat()
        times = in_turns(_ROUNDS, repeat, add_worktree)
        yield ratio("a repeated lain run -- true / git worktree add", *times, at_most=1)
        times = in_turns(_ROUNDS, commit, status)
        yield ratio("lain commit / lain status", *times, at_most=2.5)
