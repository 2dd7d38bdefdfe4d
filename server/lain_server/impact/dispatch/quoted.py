"""Which files may hold a string that names something. A first sieve, with no parsing."""

import re
from collections.abc import Collection

from lain_server.index.graph import Graph

_QUOTED = re.compile(r"""["'`:]([\w./\\#@][\w./\\#@:-]{1,200})(?=["'`%{$#),\n])""")
_SUFFIXES = (re.compile(r"""\}(\w+)["'`]"""), re.compile(r"""%s(\w+)["'`]"""))
_LAST_WORD = re.compile(r"[./\\#@:]([\w-]+)$|([\w-]+)[./\\]+$")
LAST, FOLDER = ".", "/"
"""Marks before the last word of a dotted string, and of one that ends in a separator."""


def files_quoting(graph: Graph, words: Collection[str]) -> list[str]:
    everything = graph.remember(
        "dispatch.quoted", lambda: [(path, _quoted(graph, path)) for path in sorted(graph.files())]
    )
    wanted = frozenset(words)
    return [path for path, quoted in everything if not wanted.isdisjoint(quoted)]


def _quoted(graph: Graph, path: str) -> frozenset[str]:
    def read() -> frozenset[str]:
        file = graph.file(path)
        text = graph.text(path) if file and not file.packed.skipped else ""
        words = {word for suffix in _SUFFIXES for word in suffix.findall(text)}
        for string in set(_QUOTED.findall(text)):
            if string.isidentifier():
                words.add(string)
            elif last := _LAST_WORD.search(string):
                words.add(LAST + last[1] if last[1] else FOLDER + last[2])
        return frozenset(words)

    return graph.remember(("dispatch.quoted", path), read)
