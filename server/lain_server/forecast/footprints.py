"""What a change to one file touches: enough to tell quickly that it may meet another."""

import re
import sys
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from lain_server.changes.diffs import hunks_between
from lain_server.forecast.trees import lines_in
from lain_server.impact.edits.differences import Difference, differences, is_mid_edit
from lain_server.impact.edits.version import Version
from lain_server.impact.offers import passed_on
from lain_server.index.graph import Graph
from lain_server.languages.extraction import is_code
from lain_server.languages.facts import TYPES
from lain_server.languages.symbols import SourceFile

_WORD = re.compile(r"[^\W\d]\w*")
_CONTEXT_LINES, _NEAR_LINES = 2, 30


class Footprint(NamedTuple):
    words: frozenset[str]
    """In the lines that it writes."""
    lines: frozenset[int] | None
    """Hashes of the lines that it replaces or stands beside. None for the whole file."""

    def is_near(self, other: "Footprint") -> bool:
        return self.lines is None or other.lines is None or not self.lines.isdisjoint(other.lines)


WHOLE_FILE = Footprint(frozenset(), None)


class Interface(NamedTuple):
    names: frozenset[str] = frozenset()
    """What a use that the change upsets is likely to mention. Empty if it can upset none."""
    is_implicit: bool = False
    """It can also upset code that mentions none of them, as a new required field does."""
    caveat: str = ""

    def meets(self, words: Iterable[frozenset[str]]) -> bool:
        return any(not self.names.isdisjoint(each) for each in words)


def footprint_of(before: bytes | None, after: bytes | None) -> Footprint:
    old, new = lines_in(before), lines_in(after)
    words, lines = set[str](), set[int]()
    for hunk in hunks_between(old, new):
        # A call may begin a few lines above the argument that changes.
        written = new[max(hunk.new_start - _CONTEXT_LINES, 0) : hunk.new_end]
        words |= words_in([b"\n".join(written).decode(errors="replace")])
        around = old[max(hunk.old_start - _CONTEXT_LINES, 0) : hunk.old_end + _CONTEXT_LINES]
        lines.update(hash(text) for line in around if (text := line.strip()))
    is_whole = not old or after is None or b"\0" in after
    return Footprint(frozenset(words), None if is_whole else frozenset(lines))


def interface_of(graph: Graph, path: str, before: bytes | None, after: bytes | None) -> Interface:
    if not is_code(path, before, after):
        return Interface()
    old, new = Version(graph, path, before), Version(graph, path, after)
    if reason := new.file.packed.skipped or old.file.packed.skipped:
        return Interface(caveat=reason)
    changed = [
        each
        for each in differences(old, new)
        if each.kind != "body" and (each.old or each.concerns_suppliers(old))
    ]
    names = {each.name for each in changed}
    names |= passed_on(old.file) - passed_on(new.file)
    names |= imported_names(old.file) - imported_names(new.file)
    if after is None or "default" in names:  # Its users know it by its module's name.
        names.add(PurePosixPath(path).stem)
    line = is_mid_edit(old, new) and new.file.facts.error_line
    caveat = f"it has a syntax error at line {line}" if line else ""
    is_implicit = after is None or any(map(_is_implicit, changed))
    is_implicit |= any(name.startswith("*") for name in names)
    return Interface(words_in(names) or frozenset(names), is_implicit, caveat)


def vocabulary_of(graph: Graph, path: str, before: bytes | None) -> frozenset[str]:
    """The names in and around the lines that the graph's file adds, and what they stand for."""
    if not (file := graph.file(path)):
        return frozenset()
    new = lines_in(graph.source(path))
    near: set[int] = set()
    for hunk in hunks_between(lines_in(before), new):
        near.update(range(max(hunk.new_start - _NEAR_LINES, 0), hunk.new_end + _NEAR_LINES))
    words = words_in(new[at].decode(errors="replace") for at in near if at < len(new))
    references = (it for word in words for it in file.references_by_name.get(word, ()))
    scoped = {(file.scopes[it.scope], it.expr) for it in references if it.line in near}
    return words | words_in(it.name for each in scoped for it in graph.resolve(*each))


def _is_implicit(difference: Difference) -> bool:
    """A function is used by its name. A type is also built, extended and converted to."""
    for symbol in (*difference.old, *difference.new):
        definition = symbol.definition
        if definition.required or definition.kind in ("constructor", "extension"):
            return True
        if definition.kind in (*TYPES, "alias") and difference.kind == "signature":
            return True
        is_special = symbol.name.startswith("__") or not symbol.file.language.rules.dynamic
        if difference.holder and is_special:
            return True
    return False


def imported_names(file: SourceFile) -> set[str]:
    """Go's imports have no alias, and go by the last part of their path."""
    return {each.alias or each.module.rpartition("/")[2] for each in file.facts.imports}


def words_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(sys.intern(word) for text in texts for word in _WORD.findall(text))
