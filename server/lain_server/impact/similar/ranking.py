"""A full-text table of code chunks, and their ranking against a query."""

import math
import sqlite3
import weakref
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

_QUERY_TERMS = 48
_CANDIDATES = 200
_NAME_WEIGHT = 0.4
_MIN_SCORE = 0.05


class Chunk(NamedTuple):
    path: str
    symbol: str
    line: int
    end_line: int


class Entry(NamedTuple):
    chunk: Chunk
    name_terms: set[str]
    terms: set[str]


class ChunkTable:
    """FTS5 picks candidates by BM25; the rarity of shared words then scores each from 0 to 1."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute("CREATE VIRTUAL TABLE chunks USING fts5(name, terms, tokenize='ascii')")
        self._chunks: dict[int, Chunk] = {}
        self._rows_of: dict[str, range] = {}
        self._next_row = 0
        self._frequency: Counter[str] = Counter()

    def replace(self, path: str, entries: list[Entry]) -> None:
        for row in self._rows_of.pop(path, ()):
            self._frequency.subtract(self._terms(row)[1])
            self._db.execute("DELETE FROM chunks WHERE rowid = ?", (row,))
            del self._chunks[row]
        rows = self._rows_of[path] = range(self._next_row, self._next_row + len(entries))
        self._next_row = rows.stop
        for row, (chunk, name_terms, terms) in zip(rows, entries, strict=True):
            self._chunks[row] = chunk
            self._frequency.update(terms)
            self._db.execute(
                "INSERT INTO chunks (rowid, name, terms) VALUES (?, ?, ?)",
                (row, " ".join(name_terms), " ".join(terms)),
            )

    def search(self, query: set[str], wanted: Callable[[str], bool]) -> list[tuple[float, Chunk]]:
        """The best chunks in the `wanted` paths, with their scores."""
        self._db.commit()
        known = [term for term in query if self._frequency[term]]
        rarest = sorted(known, key=lambda term: (self._frequency[term], term))[:_QUERY_TERMS]
        if not rarest:
            return []
        matches = self._db.execute(
            "SELECT rowid FROM chunks WHERE chunks MATCH ? ORDER BY bm25(chunks, 3, 1)",
            (" OR ".join(f'"{term}"' for term in rarest),),
        ).fetchall()
        rows = islice((row for (row,) in matches if wanted(self._chunks[row].path)), _CANDIDATES)
        size = self._weight(query)
        scored = [(self._score(query, size, row), self._chunks[row]) for row in rows]
        return [hit for hit in scored if hit[0] >= _MIN_SCORE]

    def _score(self, query: set[str], size: float, row: int) -> float:
        name_terms, terms = self._terms(row)
        shared = self._weight(query & terms)
        # Covering the query counts for more than saying nothing else: a docstring is no fault.
        likeness = math.pow(shared / size, 0.75) * math.pow(shared / self._weight(terms), 0.25)
        # A short name that the query happens to mention must not outrank a like body.
        named = self._weight(query & name_terms) / (self._weight(name_terms) or 1)
        return likeness * (1 - _NAME_WEIGHT + _NAME_WEIGHT * named)

    def _terms(self, row: int) -> tuple[set[str], set[str]]:
        query = "SELECT name, terms FROM chunks WHERE rowid = ?"
        name, terms = self._db.execute(query, (row,)).fetchone()
        return set(name.split()), set(terms.split())

    def _weight(self, terms: Iterable[str]) -> float:
        total = len(self._chunks)
        return math.fsum(math.log(1 + total / (self._frequency[term] or 1)) for term in terms)
