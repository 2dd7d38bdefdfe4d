"""Dependents grouped by file, with how risky their number makes a change."""

from typing import Literal

import msgspec
from msgspec.structs import replace

from lain_server.impact.dependents import reach_of
from lain_server.impact.reach import WHOLE, Reach, Stretch
from lain_server.impact.rows import NAMING_ONLY, Row, rows_of
from lain_server.impact.targets import Target
from lain_server.index.edges import STRENGTH, Confidence, Use
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file

RiskLevel = Literal["low", "medium", "high", "critical"]
_RISK_STEPS: tuple[tuple[int, RiskLevel], ...] = ((5, "low"), (15, "medium"), (30, "high"))


class DependentFile(msgspec.Struct, frozen=True):
    filepath: str
    hops: int
    confidence: Confidence
    """That of its surest use."""
    uses: list[Use]

    @property
    def usages(self) -> list[Row]:
        """Real uses, then imports."""
        real = rows_of(use for use in self.uses if use.kind not in NAMING_ONLY)
        lines = {row.line for row in real}
        return real + rows_of(use for use in self.uses if use.line not in lines)


class DependentFiles(msgspec.Struct, frozen=True):
    files: list[DependentFile]
    exhausted: bool
    steps: int

    @property
    def risk_level(self) -> RiskLevel:
        count = sum(not is_test_file(file.filepath) for file in self.files)
        return next((level for most, level in _RISK_STEPS if count <= most), "critical")


def dependent_files(
    graph: Graph, target: Target, depth: int, stretch: Stretch = WHOLE
) -> DependentFiles:
    """Other files only, each at its least distance. For a later stretch, only those it adds."""

    def up_to(part: Stretch) -> DependentFiles:
        key = ("files", target.key, depth, part)
        return graph.remember(key, lambda: _by_file(target, reach_of(graph, target, depth, part)))

    if stretch.before is None:
        return up_to(stretch)
    listed, found = {file.filepath for file in up_to(stretch.before).files}, up_to(stretch)
    return replace(found, files=[file for file in found.files if file.filepath not in listed])


def _by_file(target: Target, reach: Reach) -> DependentFiles:
    nearest: dict[str, tuple[int, list[Use]]] = {}
    for hops, uses in enumerate(reach.hops, 1):
        for use in uses:
            if use.path != target.path and nearest.setdefault(use.path, (hops, []))[0] == hops:
                nearest[use.path][1].append(use)
    files = [
        DependentFile(
            path,
            hops,
            max((use.confidence for use in uses), key=STRENGTH.__getitem__),
            uses,
        )
        for path, (hops, uses) in nearest.items()
    ]
    files.sort(
        key=lambda f: (f.hops, is_test_file(f.filepath), -STRENGTH[f.confidence], f.filepath)
    )
    return DependentFiles(files, reach.exhausted, reach.steps)
