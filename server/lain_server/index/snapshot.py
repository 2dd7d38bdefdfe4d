"""A checkout at one moment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lain_server.index.journal import Journal
from lain_server.index.table.coverage import Coverage
from lain_server.languages.tree import Change, Tree


@dataclass(frozen=True, eq=False)
class Snapshot:
    tree: Tree = field(default_factory=Tree)
    journal: Journal = field(default_factory=Journal)
    coverage: Coverage | None = None

    def after(self, root: Path, changes: Mapping[str, Change]) -> Snapshot:
        tree = self.tree.changed(changes)
        coverage = self.coverage and self.coverage.after(root, tree, changes)
        return Snapshot(tree, self.journal.after(changes), coverage)
