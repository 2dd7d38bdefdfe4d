"""Whole `lain` commands, against a Python that only imports typer, httpx and msgspec."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import run_timed
from benchmarks.speed.figures import Figure, in_turns, ratio
from benchmarks.speed.server import Server
from tests.support.machine import LAIN

_ROUNDS = 12
_COMMANDS = (["hooks", "claim", "--path", "main.py"], ["--help"])


def measure(bench: Bench) -> Iterator[Figure]:
    with Server(bench, bench.small_repo().root) as server:
        server.settle()

        def run(*command: str | Path) -> float:
            return run_timed(command, server.env, server.root)[0]

        imports = partial(run, sys.executable, "-c", "import typer, httpx, msgspec")
        for words in _COMMANDS:
            times = in_turns(_ROUNDS, partial(run, LAIN, *words), imports)
            yield ratio(f"lain {' '.join(words)}", *times, at_most=1)
