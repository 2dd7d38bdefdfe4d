"""The rows that the graph answers with."""

from typing import Literal

import msgspec

from lain_server.languages.expressions import Arguments
from lain_server.languages.facts import UseKind
from lain_server.languages.symbols import Symbol

Confidence = Literal["resolved", "polymorphic", "inferred"]
STRENGTH: dict[Confidence, int] = {"resolved": 2, "polymorphic": 1, "inferred": 0}


class Use(msgspec.Struct, frozen=True, gc=False):
    """One place where `user` names `target`. Either may be a whole file."""

    user: Symbol
    target: Symbol
    line: int
    confidence: Confidence
    kind: UseKind
    arguments: Arguments | None = None
    """For a call, ready for `calls.fits(target.definition.parameters, arguments)`."""

    @property
    def path(self) -> str:
        return self.user.file.path


class ResolvedImport(msgspec.Struct, frozen=True):
    module: str
    name: str
    line: int
    paths: tuple[str, ...]
    """The repository's files that it reaches: none for a namespace or a dependency."""
    unresolved: bool
    """It should lead into the repository, and does not."""
