"""Which paths changed, and when."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

_KEPT_CHANGES = 1024
# Far apart, so that no journal takes a version of another for one of its own.
_first_versions = itertools.count(step=1 << 40)


@dataclass(frozen=True, slots=True)
class Journal:
    version: int = field(default_factory=_first_versions.__next__)
    newest_first: tuple[tuple[str, ...], ...] = ()

    def after(self, paths: Iterable[str]) -> Journal:
        return Journal(self.version + 1, (tuple(paths), *self.newest_first[: _KEPT_CHANGES - 1]))

    def since(self, version: int) -> set[str] | None:
        count = self.version - version
        if not 0 <= count <= len(self.newest_first):
            return None
        return {path for paths in self.newest_first[:count] for path in paths}
