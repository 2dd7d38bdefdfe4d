"""A file's bytes as the grammars read them, and where a word stands in them."""

from collections.abc import Iterable, Iterator

from lain_server.common.errors import LainError
from lain_server.index.graph import Graph
from lain_server.languages.extraction import code_in
from lain_server.languages.symbols import SourceFile

Span = tuple[int, int]
WHOLE_FILE: Span = (0, 1 << 31)
_BUNDLED_LINE = 100
"""The mean length of a line beyond which a bundler wrote the file, and names mean nothing."""
_WORD_BYTES = frozenset(b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")


def source_of(graph: Graph, path: str) -> bytes:
    """Empty for a file that the index skipped, so that one which hangs a parser is left alone."""
    file = graph.file(path)
    if not file or file.packed.skipped:
        return b""
    return graph.remember(("dispatch.source", file), lambda: _read(graph, file))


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


def _read(graph: Graph, file: SourceFile) -> bytes:
    try:
        code = code_in(file.path, graph.source(file.path))
    except LainError:
        return b""
    is_bundle = len(code.text) > _BUNDLED_LINE * (code.text.count(b"\n") + 10)
    return b"" if code.lines or is_bundle else code.text  # a notebook's lines are its JSON's
