"""One kind of record, read from memory and written through to the state file."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

import msgspec

from lain_server.store.database import Database

Row = TypeVar("Row", bound=msgspec.Struct)


class Table(Generic[Row]):
    """Only the event loop's thread may use it. Indexed fields of a stored row must not change."""

    def __init__(
        self,
        database: Database,
        kind: str,
        row_type: type[Row],
        key: Callable[[Row], Iterable[str]],
        **indexes: Callable[[Row], Hashable],
    ) -> None:
        self._database, self._kind, self._key, self._indexers = database, kind, key, indexes
        self._rows: dict[str, Row] = {}
        self._indexes: dict[str, dict[Hashable, dict[str, Row]]] = {name: {} for name in indexes}
        decode, unreadable = msgspec.json.Decoder(row_type).decode, 0
        for name, value in database.rows("SELECT key, value FROM records WHERE kind = ?", kind):
            try:
                self._insert(name, decode(value))
            except (msgspec.DecodeError, UnicodeError):
                unreadable += 1
        if unreadable:
            database.problems.append(
                f"{unreadable} damaged {kind} record(s) in {database.file} were left unread."
            )

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(list(self._rows.values()))

    def get(self, *key: str) -> Row | None:
        return self._rows.get(_joined(key))

    def where(self, index: str, value: Hashable) -> list[Row]:
        rows = self._indexes[index].get(value)
        return list(rows.values()) if rows else []

    def newest(self, index: str, value: Hashable) -> Iterator[Row]:
        """`where`, backwards and without a copy. Finish with it before the table changes."""
        return reversed(self._indexes[index].get(value, {}).values())

    def one_of_each(self, index: str) -> list[Row]:
        return [next(reversed(rows.values())) for rows in self._indexes[index].values()]

    def put(self, row: Row) -> None:
        key = _joined(self._key(row))
        if self._rows.get(key) is not row:
            self._remove(key)
            self._insert(key, row)
        self._database.change(self._kind, key, row)

    def delete(self, *rows: Row) -> None:
        for row in rows:
            key = _joined(self._key(row))
            if self._remove(key):
                self._database.change(self._kind, key, None)

    def _insert(self, key: str, row: Row) -> None:
        self._rows[key] = row
        for name, indexer in self._indexers.items():
            self._indexes[name].setdefault(indexer(row), {})[key] = row

    def _remove(self, key: str) -> bool:
        row = self._rows.pop(key, None)
        if row is None:
            return False
        for name, indexer in self._indexers.items():
            index, value = self._indexes[name], indexer(row)
            del index[value][key]
            if not index[value]:
                del index[value]
        return True


# No path holds two slashes in a row followed by a newline, so keys cannot run together.
_joined = "//\n".join
