"""Interpreters and environment managers, which decide where a project is imported from."""

import re

from lain_server.shell.call import Call
from lain_server.shell.effects import Launch
from lain_server.shell.words import UNKNOWN

PYTHON = re.compile(r"python[\d.]*|pypy\d?|py\.?test|coverage|activate")
NODE = re.compile(r"node|npm|npx|pnpm|yarn|bun|jest|vitest|mocha")
_MANAGERS = {"uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "rye", "conda", "tox", "nox"}


def note_launch(call: Call) -> None:
    word = next(iter(call.arguments), "") if call.name in ("source", ".") else call.words[0]
    name = word.rpartition("/")[2]
    if call.folder != UNKNOWN and (
        PYTHON.fullmatch(name) or NODE.fullmatch(name) or name in _MANAGERS
    ):
        if (program := call.path(word) if "/" in word else word) == UNKNOWN:
            program = "unknown"
        script = next((it for it in call.arguments if not it.startswith("-")), "")
        is_here = not {"-m", "-c", "-"}.isdisjoint(call.arguments) or "/" not in script
        call.effects.launches.append(
            Launch(program, call.folder, is_here and name.startswith(("python", "pypy")))
        )
