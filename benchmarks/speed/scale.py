"""Ten times the files, the agents or the history: time and memory, and a hook's time."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack

from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import Window, apply, functions
from benchmarks.speed.figures import Figure, ratio, timed
from benchmarks.speed.hooks import Timings
from benchmarks.speed.server import Server, http_request, resident_megabytes

_AGENTS, _EDITS = 100, 500
_FILES, _ROUNDS = 10, 8
_UNCHANGED = 1.15
"""Two runs of the same hook differ by about a tenth."""

Grow = Callable[[Window, Server, int], None]


def measure(bench: Bench) -> Iterator[Figure]:
    yield from _compare(bench, "files", None)
    yield from _compare(bench, "agents", _add_agents)
    yield from _compare(bench, "history", _add_history)


def _compare(bench: Bench, subject: str, grow: Grow | None) -> Iterator[Figure]:
    """Without `grow`, it is the checkout that grows, and its indexing that is timed."""
    with ExitStack() as stack:
        sides, times = [], []
        for factor in (1, 10):
            root = bench.djangos(1 if grow else factor).root
            start = time.perf_counter()
            server = stack.enter_context(Server(bench, root))
            server.await_files()
            seconds, window = time.perf_counter() - start, Window(server)
            server.await_index()
            ready = time.perf_counter() - start
            server.settle()
            times.append(timed(grow, window, server, factor) if grow else seconds)
            edited = functions(root, _FILES)
            Timings().add(window, edited)
            sides.append((server, window, edited, Timings()))
        for number in range(_FILES * _ROUNDS):
            for _, window, edited, timings in sides:
                timings.add(window, [edited[number % _FILES]])
        small, large = (resident_megabytes(side[0].process.pid) for side in sides)
    few, many = (side[3] for side in sides)
    yield ratio(f"ten times the {subject}: time", times[1:], times[:1], at_most=12)
    if not grow:
        yield Figure("  until the larger has its link table too", ready, " s")
    yield Figure("  memory", large / small, "x", f"{large:.0f} MB / {small:.0f} MB", at_most=12)
    yield ratio("  pre-edit hook", many.pre, few.pre, at_most=_UNCHANGED)
    yield ratio("  post-edit hook", many.post, few.post, at_most=_UNCHANGED)


def _add_agents(_: Window, server: Server, factor: int) -> None:
    """Live windows, each with uncommitted work and a claim."""
    for number in range(_AGENTS * factor):
        window = Window(server)
        _edit_note(window, server, f"note{number}.txt")
        _post(server, window.payload("PreToolUse", {"file_path": f"held{number}.py"}))


def _add_history(window: Window, server: Server, factor: int) -> None:
    """Edits by the window whose hooks are timed, ten to a file."""
    for number in range(_EDITS * factor):
        _edit_note(window, server, f"note{number // 10}.txt")


def _edit_note(window: Window, server: Server, name: str) -> None:
    file = server.root / name
    if not file.exists():
        file.write_text(f"{name}\n")
    edit = {"file_path": str(file), "old_string": name, "new_string": f"{name} more"}
    _post(server, window.payload("PreToolUse", edit))
    apply(edit)
    _post(server, window.payload("PostToolUse", edit))


def _post(server: Server, payload: object) -> None:
    headers = server.headers | {"Lain-Env-CLAUDE_PID": str(os.getpid())}
    server.exchange(http_request("/hooks/claude-code", payload, headers))
