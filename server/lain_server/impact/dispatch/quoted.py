"""Which files may hold a string that names something. A first sieve, with no parsing."""

import re
from collections.abc import Collection

from lain_server.impact.dispatch.dialects import dialect_of, patterns_by_name
from lain_server.impact.dispatch.source import source_of
from lain_server.index.graph import Graph

LAST, FOLDER, AFFIX, ENTRY = ".", "/", "*", ":"
"""Marks before a word: the last of a dotted string, the last before a trailing separator, one
that is joined to something at run time, and a quoted key that a pattern knows."""

_OPENING = re.compile(rb"""["'`]([\w./\\#@:-]{2,200}+)(["'`] ?[+.:]?|[%{$])""")
_CLOSINGS = (re.compile(rb"""\}(\w+)["'`]"""), re.compile(rb"""%s(\w+)["'`]"""))
_LAST_WORD = re.compile(r"[./\\#@:]([\w-]+)$|([\w-]+)[./\\]+$")


def files_quoting(graph: Graph, words: Collection[str]) -> list[str]:
    def gather() -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in graph.files():
            for word in _quoted(graph, path):
                paths.setdefault(word, []).append(path)
        return paths

    by_word = graph.remember("dispatch.quoted", gather)
    return sorted({path for word in words for path in by_word.get(word, ())})


def _quoted(graph: Graph, path: str) -> set[str]:
    def read() -> set[str]:
        source, dialect = source_of(graph, path), dialect_of(path)
        known = patterns_by_name(dialect) if dialect else {}
        words = {AFFIX + word.decode() for each in _CLOSINGS for word in each.findall(source)}
        for found, after in set(_OPENING.findall(source)):
            string = found.decode().removesuffix("#")
            if not string.isidentifier():
                if last := _LAST_WORD.search(string):
                    words.add(LAST + last[1] if last[1] else FOLDER + last[2])
            elif after[-1] in b"%{$+." or "_" in (string[0], string[-1]):
                words.add(AFFIX + string)
            elif string + ":" in known:
                words.add(ENTRY + string)
        return words

    return graph.remember(("dispatch.quoted", path), read)
