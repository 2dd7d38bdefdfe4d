"""What `lain setup --http` adds to an edit in the real Claude Code client.

One client for each wiring plays the same edits, and they take turns edit by edit.
"""

import json
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.speed.bare_server import bare_server
from benchmarks.speed.bench import Bench, UnavailableError
from benchmarks.speed.edits import functions, run_timed
from benchmarks.speed.figures import Figure, duration
from benchmarks.speed.server import Server
from tests.support.machine import LAIN
from tests.support.scripted_claude import Call, Run, Step, run_claude

CLAUDE = Path(__file__).resolve().parents[2] / "tests/clients/node_modules/.bin/claude"
_FILES, _ROUNDS = 10, 6
_EDIT_EVENTS = ("PreToolUse", "PostToolUse")
_WIRINGS = {
    "both edit hooks, a body changes": (_EDIT_EVENTS, True),
    "both edit hooks, a signature changes": (_EDIT_EVENTS, False),
    "with the end-of-batch hook, a body changes": (None, True),
}
_PATIENCE_SECS, _PAUSE_SECS = 120, 0.02


class _Player:
    def __init__(
        self, root: Path, hooks: dict[str, object], env: dict[str, str], in_body: bool = False
    ) -> None:
        self._root, self._hooks, self._env = root, hooks, env
        self._edited = functions(root, _FILES, in_body=in_body)
        self._go, self._done = threading.Semaphore(0), threading.Semaphore(0)
        self.times: list[float] = []

    def play(self) -> Run:
        edited = self._edited
        steps: list[Step] = [Call("Read", {"file_path": str(each.file)}) for each in edited]
        for function in edited * _ROUNDS:
            steps += [self._wait, Call("Edit", function.next_edit())]
        settings = json.dumps({"hooks": self._hooks})
        arguments = ["--permission-mode", "acceptEdits", "--settings", settings]
        return run_claude(
            CLAUDE, self._root, [*steps, self._wait], args=arguments, env=self._env, timeout=600
        )

    def await_rest(self) -> None:
        if not self._done.acquire(timeout=_PATIENCE_SECS):
            raise RuntimeError("a client stopped playing")

    def edit_once(self) -> None:
        time.sleep(_PAUSE_SECS)  # The client before this one is still writing its transcript.
        start = time.perf_counter()
        self.resume()
        self.await_rest()
        self.times.append(time.perf_counter() - start)

    def resume(self) -> None:
        self._go.release()

    def _wait(self) -> None:
        self._done.release()
        if not self._go.acquire(timeout=_PATIENCE_SECS):
            raise RuntimeError("this client's turn never came")


def measure(bench: Bench) -> Iterator[Figure]:
    if not CLAUDE.exists():
        raise UnavailableError("Claude Code is not installed: run scripts/test-clients")
    with ExitStack() as stack:
        url = f"http://127.0.0.1:{stack.enter_context(bare_server(bench))}/hook"
        no_op = [{"matcher": "Edit", "hooks": [{"type": "http", "url": url}]}]
        players = [
            _Player(bench.django().root, {}, {}),
            _Player(bench.django().root, dict.fromkeys(_EDIT_EVENTS, no_op), {}),
        ]
        for events, in_body in _WIRINGS.values():
            server = stack.enter_context(Server(bench, bench.django().root))
            server.settle()
            hooks = {k: v for k, v in _wiring(bench, server).items() if not events or k in events}
            players.append(_Player(server.root, hooks, server.env, in_body))
        runs = _play(players)
    if any(run.saw("<tool_use_error>") for run in runs):
        raise RuntimeError("a client refused an edit")
    reported = (run for run, it in zip(runs[2:], _WIRINGS.values(), strict=True) if not it[1])
    if not all(run.saw("your edit to") for run in reported):  # A body's edit gets no report.
        raise RuntimeError("no report reached the model")
    no_ops, *ours = (_added(player, players[0]) for player in players[1:])
    for name, added in zip(_WIRINGS, ours, strict=True):
        detail = f"adds {duration(added)} / two no-op hooks add {duration(no_ops)}"
        detail += f", to {duration(statistics.median(players[0].times))}"
        yield Figure(name, added / no_ops, "x", detail)


def _wiring(bench: Bench, server: Server) -> dict[str, object]:
    elsewhere = bench.small_repo().root
    run_timed([LAIN, "setup", "--http"], server.env, elsewhere)
    return json.loads(next(elsewhere.glob(".claude/settings*.json")).read_text())["hooks"]


def _play(players: list[_Player]) -> list[Run]:
    with ThreadPoolExecutor(len(players)) as pool:
        runs = [pool.submit(player.play) for player in players]
        for player in players:
            player.await_rest()
        for number in range(_FILES * _ROUNDS):
            first = number % len(players)
            for player in players[first:] + players[:first]:
                player.edit_once()
        for player in players:
            player.resume()
        return [run.result() for run in runs]


def _added(player: _Player, unhooked: _Player) -> float:
    return statistics.median(a - b for a, b in zip(player.times, unhooked.times, strict=True))
