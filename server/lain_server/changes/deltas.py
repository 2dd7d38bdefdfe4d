"""Whether one change to a file is still present in another version of it. Pure functions."""

import difflib
import json
from collections import Counter
from functools import cached_property

_MAX_DIFFED_LINES = 2000


def lines_of(path: str, content: bytes | None) -> list[str]:
    """Lines as a change is judged: without line endings, and for a notebook, its cells' text."""
    text = (content or b"").decode("utf-8-sig", "surrogateescape")
    if path.endswith(".ipynb"):
        try:
            text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        except (ValueError, LookupError, TypeError, RecursionError):
            return text.splitlines()
    return [line.rstrip() for line in text.splitlines()]


class Delta:
    def __init__(self, before: list[str], after: list[str]) -> None:
        self._old, self._new = Counter(filter(None, before)), Counter(filter(None, after))
        start, shortest = 0, min(len(before), len(after))
        while start < shortest and before[start] == after[start]:
            start += 1
        end = 0
        while end < shortest - start and before[-1 - end] == after[-1 - end]:
            end += 1
        self.first_line = start + 1
        self._replaced = before[start : len(before) - end]
        self._written = after[start : len(after) - end]
        self.last_line = start + len(self._written)

    def traces_in(self, lines: list[str]) -> set[str]:
        """The parts of this change that `lines` carry. Empty when it is not there at all."""
        if not self._added and not self._removed:  # Lines were only moved.
            run = "\n".join(filter(None, self._written))
            moved = run != "\n".join(filter(None, self._replaced))
            return {run} if moved and run in "\n".join(filter(None, lines)) else set()
        counts = Counter(lines)
        added = {f"+{line}" for line in self._added if counts[line] > self._old[line]}
        removed = {f"-{line}" for line in self._removed if counts[line] < self._old[line]}
        return added | removed

    def is_lost(self, current: list[str], proposed: list[str] | None) -> bool:
        """Whether replacing `current` undoes part of the change. None deletes the file."""
        standing = self.traces_in(current)
        return bool(standing if proposed is None else standing - self.traces_in(proposed))

    def diff(self) -> list[str]:
        """Changed lines with their signs, each run headed by its line number."""
        old, new = self._replaced[:_MAX_DIFFED_LINES], self._written[:_MAX_DIFFED_LINES]
        lines = []
        for tag, i, i_end, j, j_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                lines.append(f"@@ line {self.first_line + j}")
                lines += [f"-{line}" for line in old[i:i_end]]
                lines += [f"+{line}" for line in new[j:j_end]]
        return lines

    @cached_property
    def _added(self) -> list[str]:
        return _telling(self._new - self._old, self._old)

    @cached_property
    def _removed(self) -> list[str]:
        return _telling(self._old - self._new, self._new)


def _telling(lines: Counter[str], other_side: Counter[str]) -> list[str]:
    """A line such as `}` comes and goes for many reasons, so prefer those that stand alone."""
    return [line for line in lines if line not in other_side] or list(lines)
