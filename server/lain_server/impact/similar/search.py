"""Search a checkout's code. The table is built by the first search, then kept up by digest."""

import weakref
from dataclasses import dataclass, field

import msgspec

from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.impact.rows import is_local
from lain_server.impact.similar.ranking import Chunk, ChunkTable, Entry
from lain_server.impact.similar.terms import terms_of
from lain_server.index.graph import Graph
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.registry import LANGUAGES, is_test_file, language_name
from lain_server.languages.symbols import SourceFile

_LOOSE_LINES = 40
_TEST_WEIGHT = 0.8
"""A test repeats the words of the code that it tests, which is what the caller is after."""
_MAX_QUERY = 50_000
_CHUNK_KINDS = CALLABLES | TYPES | {"property"}
_OTHER_NAMES = {"javascript": "js", "c++": "cpp", "c#": "cs", "golang": "go"}


class Match(msgspec.Struct, frozen=True):
    chunk: Chunk
    score: float


@dataclass(slots=True)
class _Catalogue:
    table: ChunkTable = field(default_factory=ChunkTable)
    digests: dict[str, str] = field(default_factory=dict)
    version: int | None = None


_catalogues: weakref.WeakKeyDictionary[Graph, _Catalogue] = weakref.WeakKeyDictionary()


def similar_code(graph: Graph, code: str, language: str = "", path_hint: str = "") -> list[Match]:
    """Best first. With `path_hint`, only paths that contain it."""
    terms = terms_of(code[:_MAX_QUERY])
    wanted_language = _language(language) if language.strip() else None
    hint = path_hint.casefold()

    def wanted(path: str) -> bool:
        return hint in path.casefold() and wanted_language in (None, language_name(path))

    hits = _fresh_table(graph).search(terms, wanted) if terms else []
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


def _fresh_table(graph: Graph) -> ChunkTable:
    catalogue = _catalogues.get(graph) or _catalogues.setdefault(graph, _Catalogue())
    changed = None if catalogue.version is None else graph.changed_since(catalogue.version)
    for path in {*graph.files(), *catalogue.digests} if changed is None else changed:
        file = graph.file(path)
        if not file:
            catalogue.table.replace(path, [])
            catalogue.digests.pop(path, None)
        elif catalogue.digests.get(path) != file.digest:
            catalogue.table.replace(path, _entries(graph, file))
            catalogue.digests[path] = file.digest
    catalogue.version = (
        graph.version if graph.complete and not graph.project.memo.is_apart else None
    )
    return catalogue.table


def _entries(graph: Graph, file: SourceFile) -> list[Entry]:
    """Each line counts once: for its function, its class or a run of loose lines."""
    if file.packed.skipped or not file.language.family:
        return []
    lines = graph.text(file.path).split("\n")
    # Read through a copy, so that the graph is not left holding every file decoded.
    symbols = SourceFile(file.path, file.digest, file.packed).symbols
    entries = []
    for symbol in reversed(symbols):
        definition = symbol.definition
        if definition.kind in _CHUNK_KINDS and not is_local(symbol):
            span = slice(definition.start_line - 1, definition.end_line)
            name_terms = terms_of(symbol.name)
            chunk = Chunk(file.path, symbol.qualified, definition.start_line, definition.end_line)
            entries.append(Entry(chunk, name_terms, name_terms | terms_of("\n".join(lines[span]))))
            lines[span] = [""] * len(lines[span])
    for start in range(0, len(lines), _LOOSE_LINES):
        run = lines[start : start + _LOOSE_LINES]
        if used := [number for number, line in enumerate(run, start + 1) if line.strip()]:
            chunk = Chunk(file.path, "", used[0], used[-1])
            entries.append(Entry(chunk, set(), terms_of("\n".join(run))))
    return [entry for entry in entries if entry.terms]
