"""One run of a program, and the ways to record what it does."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from lain_server.shell.effects import Effects, How, Write
from lain_server.shell.words import UNKNOWN


class Found(str):
    """A word that stands for the files which `find` picks below a folder."""

    picks: Callable[[str], bool]
    holds: Callable[[str], bool]
    """Whether it picks the file or a folder around it, for a program that goes into folders."""


class Shell(Protocol):
    """What a program may ask of the shell that runs it."""

    effects: Effects
    start: str
    made_folders: set[str]
    derived_from: dict[str, set[str]]
    """For each file that a pipeline wrote, the files that the pipeline read."""

    def run_program(self, call: Call) -> None: ...
    def run_script(self, text: str, call: Call, arguments: Sequence[str] = ()) -> None: ...


@dataclass(slots=True)
class Stream:
    """What flows through a pipe."""

    text: str = UNKNOWN
    found: list[Found] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The files that it was made from."""
    shown: list[str] = field(default_factory=list)
    """Those of them whose text it still carries."""


@dataclass(frozen=True, slots=True)
class Call:
    shell: Shell
    words: Sequence[str]
    folder: str
    stdin: Stream
    stdout: Stream

    @property
    def name(self) -> str:
        return os.path.basename(self.words[0])

    @property
    def arguments(self) -> Sequence[str]:
        return self.words[1:]

    @property
    def effects(self) -> Effects:
        return self.shell.effects

    def path(self, word: str) -> str:
        path = os.path.join(self.folder, word)
        return UNKNOWN if UNKNOWN in path else os.path.normpath(path)

    def inside(self, folder: str) -> Call:
        return replace(self, folder=self.path(folder))

    def is_folder(self, word: str) -> bool:
        return self.path(word) in self.shell.made_folders or os.path.isdir(self.path(word))

    def run(self, words: Sequence[str]) -> None:
        if words:
            self.shell.run_program(replace(self, words=words))

    def consumes(self, words: Iterable[str]) -> list[str]:
        named = [self.path(word) for word in words if word != "-" and not isinstance(word, Found)]
        paths = [path for path in named if path != UNKNOWN]
        self.stdout.files += paths
        return paths

    def prints(self, words: Iterable[str]) -> None:
        self.stdout.shown += self.consumes(words) or self.stdin.shown

    def may_write_anything(self) -> None:
        for folder in (self.shell.start, self.folder):
            if folder != UNKNOWN and folder not in self.effects.opaque_in:
                self.effects.opaque_in.append(folder)

    def writes(
        self,
        word: str,
        how: How,
        *,
        below: Callable[[str], bool] | None = None,
        text: str = UNKNOWN,
        origin: str = "",
    ) -> None:
        path = self.path(word)
        if path == UNKNOWN:
            self.may_write_anything()
        elif word and os.path.dirname(path) not in ("/dev", "/dev/fd"):
            content = None if UNKNOWN in text else text.encode(errors="replace")
            if isinstance(word, Found):
                below = word.holds if below is everything else word.picks
            self.effects.writes.append(Write(path, how, below, content, origin))


Program = Callable[[Call], None]


def everything(_file: str) -> bool:
    return True


def each(names: str, program: Program) -> dict[str, Program]:
    return dict.fromkeys(names.split(), program)
