"""Which paths changed, and when."""

import itertools
from collections import deque
from collections.abc import Iterable

_KEPT_CHANGES = 1024
# Far apart, so that no journal takes a version of another for one of its own.
_first_versions = itertools.count(step=1 << 40)


class Journal:
    def __init__(self) -> None:
        self.version = next(_first_versions)
        self._changes: deque[tuple[str, ...]] = deque(maxlen=_KEPT_CHANGES)

    def record(self, paths: Iterable[str]) -> None:
        self._changes.appendleft(tuple(paths))
        self.version += 1

    def since(self, version: int) -> set[str] | None:
        count = self.version - version
        if not 0 <= count <= len(self._changes):
            return None
        return {path for age in range(count) for path in self._changes[age]}
