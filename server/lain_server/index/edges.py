"""The rows that the graph answers with."""

from __future__ import annotations

from typing import Literal

import msgspec

from lain_server.languages.expressions import Arguments
from lain_server.languages.facts import UseKind
from lain_server.languages.symbols import SourceFile, Symbol

Confidence = Literal["resolved", "polymorphic", "inferred"]
STRENGTH: dict[Confidence, int] = {"resolved": 2, "polymorphic": 1, "inferred": 0}


class Use(msgspec.Struct, frozen=True, gc=False):
    """One place where `user` names `target`. Either may be a whole file.

    `user` and `arguments` decode the using file. A hub has thousands, so prefer the other fields.
    """

    file: SourceFile
    path: str
    scope: int
    label: str
    """`user.label`."""
    carrier: int
    """`user.carrier.index`."""
    target: Symbol
    line: int
    confidence: Confidence
    kind: UseKind
    call: Arguments | tuple[str, int] | None = None
    """The arguments, or where they are in `file.references_by_name`."""

    @classmethod
    def by(
        cls,
        user: Symbol,
        target: Symbol,
        line: int,
        confidence: Confidence,
        kind: UseKind,
        arguments: Arguments | None = None,
    ) -> Use:
        place = user.file, user.path, user.index, user.label, user.carrier.index
        return cls(*place, target, line, confidence, kind, arguments)

    @property
    def user(self) -> Symbol:
        return self.file.scopes[self.scope]

    @property
    def arguments(self) -> Arguments | None:
        """For a call, ready for `calls.fits(target.definition.parameters, arguments)`."""
        if isinstance(self.call, tuple):
            name, position = self.call
            return self.file.references_by_name[name][position].arguments
        return self.call


class ResolvedImport(msgspec.Struct, frozen=True):
    module: str
    name: str
    line: int
    paths: tuple[str, ...]
    """The repository's files that it reaches: none for a namespace or a dependency."""
    unresolved: bool
    """It should lead into the repository, and does not."""
