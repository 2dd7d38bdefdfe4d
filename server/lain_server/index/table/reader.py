"""The table's file, and reading it."""

import json
import sqlite3
import sys
import threading
import weakref
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import msgspec

from lain_server.index.links import Importer, Link
from lain_server.index.passages import Passages
from lain_server.languages.symbols import Packed, SourceFile
from lain_server.languages.tree import folders_of

DOUBTFUL, STRUCTURAL = "/doubtful", "/structural"
"""Besides a path, what a link can be about."""
SUBJECTS = {DOUBTFUL: -1, STRUCTURAL: -2}
DESCENT = "/descent/"
"""With a name: a second copy of those of its links that declare a subtype or an alias."""
FILES_PER_PART = 500
GROUP = 0xFFF
"""In place of a file: the entry ends in the number of a group of reads."""
SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE files (number INTEGER PRIMARY KEY, keys TEXT, body BLOB, skipped TEXT);
CREATE TABLE links (name TEXT, about INTEGER, data BLOB);
CREATE TABLE readers (bucket INTEGER, part INTEGER, data BLOB);
CREATE TABLE summary (data BLOB);
"""
INDEXES = """
CREATE INDEX links_by_name ON links (name, about);
CREATE INDEX readers_by_bucket ON readers (bucket);
"""
_KEPT_SITES = 20_000
"""About 5 MB."""
_LINKS = "SELECT data FROM links WHERE name = ? AND about "
_links_decoder = msgspec.msgpack.Decoder(list[Link])


class Summary(msgspec.Struct):
    root: str
    sources: dict[str, str]
    """Each path with its digest, in the order of `files.number`."""
    others: list[str]
    texts: dict[str, str] = {}
    """The digests of files that were read from disk, such as `tsconfig.json`."""
    unlinked: list[str] = []
    """Files that took too long."""
    reads_root: bool = False
    """Whether the name of the checkout's folder mattered."""
    importers: dict[int, bytes] = {}
    """For each file an array of `importer_code`s. A query for each would take ten times as long."""


class DamagedTable(Exception):
    pass


def encoded(value: object) -> bytes:
    """Compression also gives it a checksum."""
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def name_bit(name: str) -> int:
    """Stands for a file's links of this name, and of one in 32 others."""
    return 1 << (zlib.crc32(name.encode()) & 31)


def reader_code(read: str) -> tuple[int, int]:
    """A bucket, and the top 20 bits of its entries. Below them are a file's 12 and `name_bit`s."""
    code = zlib.crc32(read.encode(errors="surrogatepass"))
    return code & 0xFFF, code >> 12 << 44


def importer_code(number: int, carrier: int, is_inert: bool) -> int:
    return number << 32 | carrier << 1 | is_inert


def group_read(number: int) -> str:
    return f"/group/{number}"


class LinkTable:
    """Any thread may read it. Whatever fails raises `DamagedTable`, and deletes the file."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.is_damaged = False
        self._lock = threading.Lock()
        self._search_lock = threading.Lock()
        self._kept: dict[tuple[str, int], list[Link]] = {}
        self._kept_size = 0
        self._last: tuple[object, list[Link]] = None, []
        with self._guarded():
            self._database = self._connect()
            self.summary = summary_in(self._database)
            self.passages = Passages(self._connect())
            """Use it while `searching`. A search takes long, so it has its own connection."""
        self.paths = [sys.intern(path) for path in self.summary.sources]
        self.others = frozenset(map(sys.intern, self.summary.others))
        self.summary.others.clear()
        self._numbers = {path: number for number, path in enumerate(self.paths)} | SUBJECTS
        self.folders = folders_of([*self.paths, *self.others])
        self.consequences: dict[tuple[str, str], frozenset[str]] = {}
        """For `coverage`, by path and digest."""

    def links(self, name: str, about: Collection[str]) -> list[Link]:
        """Treat them as read-only."""
        numbers = [self._numbers[each] for each in about if each in self._numbers]
        with self._guarded():
            shared = [link for each in numbers if each < 0 for link in self._shared(name, each)]
            # A method's overloads ask for the same links, one after another.
            if (asked := (name, sorted(e for e in numbers if e >= 0))) != self._last[0]:
                self._last = asked, self._stored(*asked)
            return shared + self._last[1]

    def importers(self, path: str) -> list[Importer]:
        codes = array("Q", self.summary.importers.get(self._numbers.get(path, -1), b""))
        return [(self.paths[e >> 32], e >> 1 & 0x7FFFFFFF, bool(e & 1)) for e in codes]

    def _shared(self, name: str, subject: int) -> list[Link]:
        """Every member of one name asks for these, and some names have hundreds."""
        if (links := self._kept.get((name, subject))) is None:
            links = self._stored(name, [subject])
            size = 1 + sum(2 + len(each.sites) for each in links)
            if size <= _KEPT_SITES // 4:
                if self._kept_size + size > _KEPT_SITES:
                    self._kept, self._kept_size = {}, 0
                self._kept[name, subject] = links
                self._kept_size += size
        return links

    def _stored(self, name: str, numbers: list[int]) -> list[Link]:
        is_one = len(numbers) == 1
        query = _LINKS + ("= ?" if is_one else "IN (SELECT value FROM json_each(?))")
        values = name, numbers[0] if is_one else json.dumps(numbers)
        rows = self._database.execute(query, values).fetchall() if numbers else []
        return [link for (row,) in rows for link in _links_decoder.decode(zlib.decompress(row))]

    def readers(self, read: str) -> dict[str, int]:
        """The files whose links depend on this, each with the `name_bit`s of those links."""
        found: dict[str, int] = {}
        pending, groups = [read], set[int]()
        while pending:
            for part, entry in self._entries(pending.pop()):
                place, rest = entry >> 32 & 0xFFF, entry & 0xFFFFFFFF
                if place != GROUP:
                    path = self.paths[part * FILES_PER_PART + place]
                    found[path] = found.get(path, 0) | rest
                elif rest not in groups:
                    groups.add(rest)
                    pending.append(group_read(rest))
        return found

    def is_read(self, read: str) -> bool:
        return bool(self._entries(read))

    def _entries(self, read: str) -> list[tuple[int, int]]:
        bucket, first = reader_code(read)
        query, found = "SELECT part, data FROM readers WHERE bucket = ?", []
        with self._guarded():
            for part, data in self._database.execute(query, (bucket,)).fetchall():
                entries = array("Q", zlib.decompress(data))
                start, end = bisect_left(entries, first), bisect_left(entries, first + (1 << 44))
                found += [(part, entry) for entry in entries[start:end]]
        return found

    def source(self, path: str) -> SourceFile:
        with self._guarded():
            packed = packed_in(self._database, self._numbers[path])
        return SourceFile(path, self.summary.sources[path], packed)

    def searching(self) -> AbstractContextManager[None]:
        return self._guarded(self._search_lock)

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self.file.absolute().as_uri()}?immutable=1"
        database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        weakref.finalize(self, database.close)
        database.execute("BEGIN")  # One for each query would take a third of its time.
        return database

    @contextmanager
    def _guarded(self, lock: AbstractContextManager[object] | None = None) -> Iterator[None]:
        with lock or self._lock:
            try:
                yield
            except (sqlite3.Error, zlib.error, ValueError, TypeError, IndexError) as error:
                self.is_damaged = True
                with suppress(OSError):
                    self.file.unlink()
                raise DamagedTable from error


def summary_in(database: sqlite3.Connection) -> Summary:
    [(data,)] = database.execute("SELECT data FROM summary")
    return msgspec.msgpack.decode(zlib.decompress(data), type=Summary)


def packed_in(database: sqlite3.Connection, number: int) -> Packed:
    [row] = database.execute("SELECT keys, body, skipped FROM files WHERE number = ?", (number,))
    return Packed(*row)
