"""The process that fills a table, at low priority. It prints how many files it has done.

It ends with the coordinator, at the first line that it cannot print.
"""

import gc
import os
import resource
import sqlite3
import sys
import time
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from lain_server.common.heap import give_back_free_memory
from lain_server.index import passages
from lain_server.index.links import (
    DECLARED,
    IMPORTED,
    Link,
    Meaning,
    Site,
    declared_links,
    import_links,
    importers_in,
    resolve,
)
from lain_server.index.table import reader
from lain_server.index.table.aspects import TEXT, TracedFile, read_of
from lain_server.languages.decoding import decoded
from lain_server.languages.extraction import digest_of
from lain_server.languages.library import Blob
from lain_server.languages.memo import Bundle, Interrupted
from lain_server.languages.project import Project
from lain_server.languages.reading import MAX_BYTES, Skipped, read_inside
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import Packed, SourceFile
from lain_server.languages.tree import Change, Tree

ROOM = 60_000_000
_MAX_UNWRITTEN, _BYTES_PER_SITE, _BYTES_PER_READ = 20_000_000, 200, 10
_GROUP_SIZE = 200
_NICENESS = 10
_MAX_MEMORY = 2 * 1024**3
_SECONDS_PER_FILE = 10


def prepare(file: Path, root: Path, tree: Tree) -> None:
    """Write the builder's input. A path that is not Unicode is left out, and counts as added."""
    blobs = [tree.sources[path] for path in sorted(filter(_is_unicode, tree.sources))]
    digests, others = {b.path: b.digest for b in blobs}, list(filter(_is_unicode, tree.others))
    rows = ((n, b.packed.keys, b.packed.body, b.packed.skipped) for n, b in enumerate(blobs))
    summary = reader.Summary(ascii(root.name), digests, others)
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(reader.SCHEMA)
        database.executemany("INSERT INTO files VALUES (?, ?, ?, ?)", rows)
        database.execute("INSERT INTO summary VALUES (?)", (reader.encoded(summary),))


def build(file: Path, root: Path, report: Callable[[int], None] = lambda _: None) -> None:
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY;")
        _Builder(database, root).run(report)


class _TracedProject(Project):
    """Keeps the files' facts on disk until they are needed."""

    def __init__(self, database: sqlite3.Connection, root: Path, summary: reader.Summary) -> None:
        self.numbers = {path: number for number, path in enumerate(summary.sources)}
        self._database, self._summary = database, summary
        tree = Tree()
        changes: dict[str, Change] = dict.fromkeys(summary.others, True)
        for path, number in self.numbers.items():
            keys = Packed(reader.packed_in(database, number).keys)
            blob = changes[path] = tree.library.blob_of(SourceFile(path, "", keys))
            blob.packed = Packed()
        super().__init__(root, tree.changed(changes))

    @property
    def root(self) -> Path:
        self._summary.reads_root = True
        return self._root

    def source(self, path: str, limit: int = MAX_BYTES) -> bytes:
        self.memo.reads.add(read_of(path, TEXT))
        self._summary.texts.setdefault(path, "")
        source = super().source(path, limit)
        is_steady = self._summary.texts[path] in ("", digest_of(source))
        self._summary.texts[path] = digest_of(source) if is_steady else "changing"
        return source

    def lines(self, path: str) -> list[str]:
        self.memo.reads.add(read_of(path, TEXT))
        return super().lines(path)

    def having(self, key: str) -> list[SourceFile]:
        paths = sorted(self.paths_having(key))
        self.memo.reads.update(paths)
        return list(map(self.opened, paths))

    def _new_file(self, blob: Blob) -> SourceFile:
        packed = reader.packed_in(self._database, self.numbers[blob.path])
        self.memo.weight += len(packed.keys) + len(packed.body)
        return TracedFile(blob.path, packed, self._note_growth, self.memo)


class _Builder:
    def __init__(self, database: sqlite3.Connection, root: Path) -> None:
        self._database, self._root = database, root
        self._summary = reader.summary_in(database)
        self._project = _TracedProject(database, root, self._summary)
        self._resolver = Resolver(self._project)
        self._passages = passages.Passages.create(database)
        self._subjects = self._project.numbers | reader.SUBJECTS
        self._links: defaultdict[tuple[str, int], dict[Meaning, list[Site]]] = defaultdict(dict)
        self._readers: defaultdict[int, array[int]] = defaultdict(partial(array, "Q"))
        self._importers: defaultdict[int, array[int]] = defaultdict(partial(array, "Q"))
        self._groups: dict[int, int] = {}
        self._deadline, self._steps, self._unwritten = 0.0, 0, 0
        self._project.memo.checkpoint = self._checkpoint

    def run(self, report: Callable[[int], None]) -> None:
        paths = list(self._summary.sources)
        for number, path in enumerate(paths):
            part, place = divmod(number, reader.FILES_PER_PART)
            self._deadline = time.process_time() + _SECONDS_PER_FILE
            try:
                self._link(self._project.opened(path), place)
            except Interrupted:
                self._summary.unlinked.append(path)
            self._split(path)
            is_last = place + 1 == reader.FILES_PER_PART or number + 1 == len(paths)
            if is_last or self._unwritten > _MAX_UNWRITTEN:
                self._flush(part)
            if self._project.memo.weight > ROOM:
                self._project.shrink(0)
                give_back_free_memory()
            report(number + 1)
        self._passages.finish()
        self._summary.importers = {key: each.tobytes() for key, each in self._importers.items()}
        self._database.execute("UPDATE summary SET data = ?", (reader.encoded(self._summary),))
        self._database.executescript(reader.INDEXES)

    def _link(self, file: SourceFile, place: int) -> None:
        memo, own = self._project.memo, read_of(file.path, "")
        imports = range(len(file.facts.imports))
        names_by_read: dict[str, int] = {}
        for name in [IMPORTED, DECLARED, *file.references_by_name]:
            memo.reads, memo.bundles = set(), set()
            if name == IMPORTED:
                self._add(name, links := list(import_links(self._resolver, file, imports)))
                self._add_importers(links)
            elif name == DECLARED:
                self._add(name, declared_links(self._resolver, file))
            else:
                self._add(name, resolve(self._resolver, file, name))
            bit = reader.name_bit(name)
            for read in memo.reads.union(*map(self._stand_ins, memo.bundles)):
                names_by_read[read] = names_by_read.get(read, 0) | bit
        self._unwritten += _BYTES_PER_READ * len(names_by_read)
        for read, names in names_by_read.items():
            if not read.startswith(own) and read != file.path:
                bucket, top = reader.reader_code(read)
                self._readers[bucket].append(top | place << 32 | names)

    def _stand_ins(self, top: Bundle) -> Collection[str]:
        """Its reads. Very many are stored once, as a group, and files are said to read that."""
        pending = [top]
        while top.stand_ins is None:
            bundle = pending[-1]
            if unknown := [each for each in bundle.bundles if each.stand_ins is None]:
                pending += unknown
            elif pending.pop().stand_ins is None:
                reads = set(bundle.reads).union(*(each.stand_ins or () for each in bundle.bundles))
                bundle.stand_ins = (
                    [self._group(reads)] if len(reads) > _GROUP_SIZE else tuple(reads)
                )
                self._project.memo.weight += 8 * len(bundle.stand_ins)
        return top.stand_ins

    def _group(self, reads: set[str]) -> str:
        number = self._groups.setdefault(hash(frozenset(reads)), count := len(self._groups))
        for read in reads if number == count else ():
            bucket, top = reader.reader_code(read)
            self._readers[bucket].append(top | reader.GROUP << 32 | number)
            self._unwritten += _BYTES_PER_READ
        return reader.group_read(number)

    def _add(self, name: str, links: Iterable[Link]) -> None:
        for link in links:
            meaning = link.meaning
            descends = name not in (IMPORTED, DECLARED) and (meaning.subtypes or meaning.alias)
            for row_name in (name, reader.DESCENT + name) if descends else (name,):
                for subject in set(_subjects(meaning)):
                    row = self._links[row_name, self._subjects[subject]]
                    row.setdefault(meaning, []).extend(link.sites)
                    self._unwritten += _BYTES_PER_SITE * len(link.sites)

    def _add_importers(self, links: list[Link]) -> None:
        numbers = self._project.numbers
        for target, importers in importers_in(links).items():
            codes = (reader.importer_code(numbers[e[0]], *e[1:]) for e in importers)
            self._importers[numbers[target]].extend(sorted(codes))

    def _split(self, path: str) -> None:
        """A file that has changed meanwhile has no passages, should it ever change back."""
        with suppress(Skipped):
            source = read_inside(self._root, path)
            if digest_of(source) == self._summary.sources[path]:
                file = self._project.opened(path)
                self._passages.add(passages.passages_of(file, decoded(source)))

    def _flush(self, part: int) -> None:
        self._database.executemany(
            "INSERT INTO links VALUES (?, ?, ?)",
            ((*key, reader.encoded(list(row.items()))) for key, row in self._links.items()),
        )
        self._database.executemany(
            "INSERT INTO readers VALUES (?, ?, ?)",
            (
                (bucket, part, zlib.compress(array("Q", sorted(entries)), 1))
                for bucket, entries in self._readers.items()
            ),
        )
        self._links.clear()
        self._readers.clear()
        self._unwritten = 0

    def _checkpoint(self) -> None:
        self._steps += 1
        if not self._steps % 256 and time.process_time() > self._deadline:
            raise Interrupted


def _subjects(meaning: Meaning) -> Iterator[str]:
    for path, _, _ in meaning.targets + meaning.receivers:
        yield path
    if meaning.doubt:
        yield reader.DOUBTFUL
    if meaning.structural:
        yield reader.STRUCTURAL


def _is_unicode(path: str) -> bool:
    return path.isascii() or path.encode(errors="replace").decode() == path


def main(file: str, root: str) -> None:
    os.nice(_NICENESS)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    gc.disable()  # `Project.shrink` collects.
    gc.freeze()
    build(Path(file), Path(root), lambda done: None if done % 20 else print(done, flush=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
