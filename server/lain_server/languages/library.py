"""Every version of every source file that one repository's trees hold, and their keys."""

import itertools
import threading
import weakref
from array import array

from lain_server.languages.symbols import Packed, SourceFile

_BUCKET_MASK = (1 << 15) - 1
_NUMBER_MASK = (1 << 28) - 1
_TAG_MASK = ((1 << 64) - 1) ^ _NUMBER_MASK
_MIN_WASTE = 2000


class Blob:
    """One content at one path. Worktrees share it, and it never changes."""

    __slots__ = ("__weakref__", "digest", "number", "packed", "path")

    def __init__(self, number: int, path: str, digest: str, packed: Packed) -> None:
        self.number = number
        self.path = path
        self.digest = digest
        self.packed = packed


class Library:
    """A blob lasts while a tree holds it. Any thread may read while another adds."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._blobs = weakref.WeakValueDictionary[tuple[str, str, str], Blob]()
        self._paths: dict[int, str] = {}
        # A dictionary of the keys themselves takes ten times the room. An entry here is the top
        # of a key's hash and a blob's number, in the bucket that the hash's bottom picks.
        self._buckets: dict[int, array[int]] = {}

    @property
    def is_empty(self) -> bool:
        return not self._paths

    def known(self, path: str, digest: str) -> Blob | None:
        """Never a skipped blob, whose cause may have passed."""
        return self._blobs.get((path, digest, ""))

    def blob_of(self, file: SourceFile) -> Blob:
        with self._lock:
            identity = file.path, file.digest, file.packed.skipped
            if blob := self._blobs.get(identity):
                return blob
            if len(self._paths) > 2 * len(self._blobs) + _MIN_WASTE:
                self._drop_unused()
            number = next(self._numbers) & _NUMBER_MASK
            blob = self._blobs[identity] = Blob(number, *identity[:2], file.packed)
            self._paths[number], buckets = file.path, self._buckets
            for code in map(hash, filter(None, file.packed.keys.split("\n"))):
                try:
                    buckets[code & _BUCKET_MASK].append(code & _TAG_MASK | number)
                except KeyError:
                    buckets[code & _BUCKET_MASK] = array("Q", [code & _TAG_MASK | number])
            return blob

    def paths_having(self, key: str, among: dict[str, Blob]) -> list[str]:
        code, paths = hash(key), self._paths
        first = code & _TAG_MASK
        last = first | _NUMBER_MASK
        return [
            blob.path
            for entry in self._buckets.get(code & _BUCKET_MASK, ())
            if first <= entry <= last
            if (blob := among.get(paths.get(entry - first, "")))
            if blob.number == entry - first
        ]

    def _drop_unused(self) -> None:
        self._paths = used = {each.number: each.path for each in self._blobs.values()}
        self._buckets = {
            place: array("Q", kept)
            for place, bucket in self._buckets.items()
            if (kept := [entry for entry in bucket if entry & _NUMBER_MASK in used])
        }
