"""Search a checkout's code: in its link table, and in a table of the files which that lacks."""

import sqlite3
import weakref
from collections.abc import Callable, Collection
from contextlib import suppress

import msgspec

from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.impact.similar.ranking import Source, ranked
from lain_server.index.graph import Graph
from lain_server.index.passages import Chunk, Passages, passages_of
from lain_server.index.table.reader import DamagedTable
from lain_server.index.terms import terms_of
from lain_server.languages.registry import LANGUAGES, is_test_file, language_name
from lain_server.languages.symbols import SourceFile

_TEST_WEIGHT = 0.8
"""A test repeats the words of the code that it tests, which is what the caller is after."""
_MAX_QUERY = 50_000
_OTHER_NAMES = {"javascript": "js", "c++": "cpp", "c#": "cs", "golang": "go"}


class Match(msgspec.Struct, frozen=True):
    chunk: Chunk
    score: float


class _Catalogue:
    """Built by the first search, then kept up by digest."""

    def __init__(self) -> None:
        # With no name, SQLite moves what outgrows its cache to a temporary file.
        database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, database.close)
        self._passages = Passages.create(database)
        self._digests: dict[str, str] = {}

    def of(self, graph: Graph, paths: Collection[str]) -> Passages:
        sources = graph.project.tree.sources
        wanted = {path: sources[path].digest for path in paths if path in sources}
        for path, _ in self._digests.items() - wanted.items():
            graph.checkpoint()
            self._passages.remove(path)
            del self._digests[path]
        for path in sorted(wanted.keys() - self._digests.keys()):
            graph.checkpoint()
            # Read through a copy, so that the graph is not left holding every file decoded.
            file = SourceFile(path, wanted[path], sources[path].packed)
            self._passages.add(passages_of(file, graph.text(path)))
            self._digests[path] = wanted[path]
        self._passages.finish()
        return self._passages


_catalogues: weakref.WeakKeyDictionary[Graph, _Catalogue] = weakref.WeakKeyDictionary()


def similar_code(graph: Graph, code: str, language: str = "", path_hint: str = "") -> list[Match]:
    """Best first. With `path_hint`, only paths that contain it."""
    terms = terms_of(code[:_MAX_QUERY])
    wanted_language = _language(language) if language.strip() else None
    hint = path_hint.casefold()

    def wanted(path: str) -> bool:
        return hint in path.casefold() and wanted_language in (None, language_name(path))

    hits = _hits(graph, terms, wanted) if terms else []
    matches = [
        Match(chunk, round(score * (_TEST_WEIGHT if is_test_file(chunk.path) else 1), 3))
        for score, chunk in hits
    ]
    return sorted(matches, key=lambda match: (-match.score, match.chunk))


def _language(typed: str) -> str:
    name = typed.strip().lower()
    if name in LANGUAGES:
        return name
    if by_extension := language_name(f".{_OTHER_NAMES.get(name, name)}"):
        return by_extension
    raise LainError(f"language must be one of {', '.join(LANGUAGES)}, not {plain(typed, 40)}.")


def _hits(
    graph: Graph, terms: set[str], wanted: Callable[[str], bool]
) -> list[tuple[float, Chunk]]:
    catalogue = _catalogues.get(graph) or _catalogues.setdefault(graph, _Catalogue())
    if coverage := graph.coverage:
        table, changed = coverage.table, coverage.changed
        stored = Source(table.passages, lambda path: path not in changed and wanted(path))
        fresh = Source(catalogue.of(graph, changed), wanted)
        with suppress(DamagedTable), table.searching():
            return ranked(terms, [stored, fresh])
    return ranked(terms, [Source(catalogue.of(graph, graph.files()), wanted)])
