"""A file's bytes as the grammars read them, and where a word stands in them."""

import re
from collections.abc import Iterable, Iterator

from lain_server.common.errors import LainError
from lain_server.index.graph import Graph
from lain_server.languages.extraction import code_in
from lain_server.languages.symbols import SourceFile

Span = tuple[int, int]
WHOLE_FILE: Span = (0, 1 << 31)
_MEAN_LINE, _LONG_LINE, _MANY_STATEMENTS = 100, 500, 10
_PACKED_STATEMENT = re.compile(rb"[;{}][A-Za-z_$]")
_WORD_BYTES = frozenset(b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")


def source_of(graph: Graph, path: str) -> bytes:
    """Empty for a file that is passed over, or that the index skipped: it may hang a parser."""
    return _source_and_excuse(graph, path)[0]


def why_passed_over(graph: Graph, path: str) -> str:
    """Empty if the file is read, or if the index skipped it, which has caveats of its own."""
    return _source_and_excuse(graph, path)[1]


def files_quoting(graph: Graph, keys: Iterable[str]) -> list[str]:
    """By the keys of `languages.dispatching.quoting`."""
    return sorted({path for key in keys for path in graph.project.paths_having(key)})


def find_word(source: bytes, word: str, span: Span = WHOLE_FILE) -> Iterator[int]:
    needle = word.encode(errors="replace")
    at = source.find(needle, *span) if needle else -1
    while at >= 0:
        end = at + len(needle)
        if _WORD_BYTES.isdisjoint(source[max(at - 1, 0) : at] + source[end : end + 1]):
            yield at
        at = source.find(needle, end, span[1])


def _source_and_excuse(graph: Graph, path: str) -> tuple[bytes, str]:
    file = graph.file(path)
    if not file or file.packed.skipped:
        return b"", ""
    return graph.remember(("dispatch.source", file), lambda: _read(graph, file))


def _read(graph: Graph, file: SourceFile) -> tuple[bytes, str]:
    try:
        code = code_in(file.path, graph.source(file.path))
    except LainError:
        return b"", "could not be read"
    if code.lines:  # A notebook, whose lines are its JSON's, has no dialect.
        return b"", ""
    return (b"", "a bundle, which is not read") if _is_bundle(code.text) else (code.text, "")


def _is_bundle(text: bytes) -> bool:
    """Mostly long lines of statements with no space between them, where names mean nothing."""
    if len(text) <= _MEAN_LINE * (text.count(b"\n") + 10):
        return False
    long = (line for line in text.split(b"\n") if len(line) > _LONG_LINE)
    packed = (line for line in long if len(_PACKED_STATEMENT.findall(line)) > _MANY_STATEMENTS)
    return 2 * sum(map(len, packed)) > len(text)
