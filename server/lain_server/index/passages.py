"""Functions, classes and runs of loose lines, searchable by the words of their identifiers."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from lain_server.index.terms import terms_of
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.symbols import SourceFile

_LOOSE_LINES = 40
_KINDS = CALLABLES | TYPES | {"property"}
_SCHEMA = """
CREATE TABLE chunks (path BLOB, symbol TEXT, line INTEGER, end_line INTEGER, words BLOB);
CREATE INDEX chunks_by_path ON chunks (path);
CREATE VIRTUAL TABLE search USING fts5(name, terms, tokenize='ascii', content='');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row);
"""


class Chunk(NamedTuple):
    path: str
    symbol: str
    line: int
    end_line: int


class Passage(NamedTuple):
    chunk: Chunk
    name_terms: set[str]
    terms: set[str]


def passages_of(file: SourceFile, text: str) -> list[Passage]:
    """Each line counts once: for its function, its class or a run of loose lines."""
    lines, found = [] if file.packed.skipped else text.split("\n"), []
    for symbol in reversed(file.symbols):
        definition = symbol.definition
        owners = symbol.owner.outward() if symbol.owner else ()
        if definition.kind in _KINDS and not any(e.definition.kind in CALLABLES for e in owners):
            first, last, named = definition.start_line, definition.end_line, terms_of(symbol.name)
            own = lines[first - 1 : last]
            chunk = Chunk(file.path, symbol.qualified, first, last)
            found.append(Passage(chunk, named, named | terms_of("\n".join(own))))
            lines[first - 1 : last] = [""] * len(own)
    for start in range(0, len(lines), _LOOSE_LINES):
        run = lines[start : start + _LOOSE_LINES]
        if used := [number for number, line in enumerate(run, start + 1) if line.strip()]:
            chunk = Chunk(file.path, "", used[0], used[-1])
            found.append(Passage(chunk, set(), terms_of("\n".join(run))))
    return [each for each in found if each.terms]


class Passages:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    def create(cls, database: sqlite3.Connection) -> Passages:
        database.executescript(_SCHEMA)
        return cls(database)

    def add(self, passages: Iterable[Passage]) -> None:
        for (path, *place), name_terms, terms in passages:
            name, words = " ".join(name_terms), " ".join(terms)
            row = _bytes(path), *place, zlib.compress(f"{name}\n{words}".encode(), 1)
            added = self._database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?)", row)
            insert = "INSERT INTO search (rowid, name, terms) VALUES (?, ?, ?)"
            self._database.execute(insert, (added.lastrowid, name, words))

    def remove(self, path: str) -> None:
        delete = "DELETE FROM chunks WHERE path = ?"
        query = "SELECT rowid, words FROM chunks WHERE path = ?"
        for row, words in self._database.execute(query, (_bytes(path),)).fetchall():
            forget = "INSERT INTO search (search, rowid, name, terms) VALUES ('delete', ?, ?, ?)"
            self._database.execute(forget, (row, *_unpacked(words)))
        self._database.execute(delete, (_bytes(path),))

    def finish(self) -> None:
        self._database.commit()

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM search_docsize").fetchone()[0])

    def frequency(self, term: str) -> int:
        """How many passages have it."""
        row = self._database.execute(
            "SELECT doc FROM vocabulary WHERE term = ?", (term,)
        ).fetchone()
        return int(row[0]) if row else 0

    def matching(self, terms: Collection[str]) -> list[int]:
        """The passages that have any of the terms, the best by BM25 first."""
        query = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY bm25(search, 3, 1)"
        rows = self._database.execute(query, (" OR ".join(f'"{term}"' for term in terms),))
        return [row for (row,) in rows]

    def fetch(self, rows: Iterable[int], wanted: Callable[[str], bool]) -> Iterator[Passage]:
        for row in rows:
            found = self._database.execute("SELECT * FROM chunks WHERE rowid = ?", (row,))
            [(stored_path, symbol, line, end_line, words)] = found
            if wanted(path := stored_path.decode(errors="surrogateescape")):
                name, terms = (set(each.split()) for each in _unpacked(words))
                yield Passage(Chunk(path, symbol, line, end_line), name, terms)


def _bytes(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


def _unpacked(words: bytes) -> list[str]:
    return zlib.decompress(words).decode().split("\n")
