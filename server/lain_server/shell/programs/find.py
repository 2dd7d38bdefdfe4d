"""`find`: its tests become a question to ask of a path, so that no folder is walked."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile

from lain_server.shell.call import Call, Found, Program
from lain_server.shell.words import UNKNOWN

_Test = Callable[[str], bool]
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_NO_TEST = ("-print", "-print0", "-depth", "-a", "-and", "-xdev", "-ls")


@dataclass(slots=True)
class _Search:
    tests: list[_Test] = field(default_factory=list)
    commands: list[list[str]] = field(default_factory=list)
    depths: dict[str, int] = field(default_factory=dict)
    kind: str = ""
    understood: bool = True


def _find(call: Call) -> None:
    words = [word for word in call.arguments if word not in ("-H", "-L", "-P")]
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    search = _parse(iter(words[len(roots) :]))
    found = [_found(call, root, search) for root in roots or ["."]]
    if search.understood:
        call.stdout.found += found
    for command in search.commands:
        for name in found if search.understood else [UNKNOWN]:
            call.run([name if word == "{}" else word.replace("{}", UNKNOWN) for word in command])


def _parse(words: Iterator[str]) -> _Search:
    search, negated = _Search(), False
    for word in words:
        if word in _RUNS:
            search.commands.append(list(takewhile(lambda it: it not in (";", "+"), words)))
        elif word == "-delete":
            search.commands.append(["rm", "{}"])
        elif word in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            search.tests.append(_matcher(word, next(words, ""), negated))
        elif word == "-type" and not negated:
            search.kind = next(words, "")
        elif word in ("-maxdepth", "-mindepth") and (depth := next(words, "")[:4]).isdecimal():
            search.depths[word] = int(depth)
        elif word not in ("!", "-not", *_NO_TEST):
            search.understood = False
        negated = word in ("!", "-not")
    return search


def _matcher(test: str, pattern: str, negated: bool) -> _Test:
    def matches(path: str) -> bool:
        text = os.path.basename(path) if test in ("-name", "-iname") else path
        if test.startswith("-i"):
            return fnmatchcase(text.lower(), pattern.lower()) != negated
        return fnmatchcase(text, pattern) != negated

    return matches


def _found(call: Call, root: str, search: _Search) -> Found:
    def picks(file: str, *, with_folders: bool = False) -> bool:
        """Whether the file is picked, or with `-type d` one of the folders that hold it."""
        parts = [part for part in file.removeprefix(call.path(root)).split("/") if part]
        depths = range(len(parts)) if search.kind == "d" else [len(parts)]
        if with_folders and not search.kind:
            depths = range(len(parts) + 1)
        return search.kind in ("", "f", "d") and any(
            search.depths.get("-mindepth", 0) <= depth <= search.depths.get("-maxdepth", depth)
            and all(test(os.path.join(root, *parts[:depth])) for test in search.tests)
            for depth in depths
        )

    found = Found(root)
    found.picks, found.holds = picks, partial(picks, with_folders=True)
    return found


PROGRAMS: dict[str, Program] = {"find": _find}
