"""The facts of one stretch of a file, which a later version can take over wherever it stands."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple
from tree_sitter import Node

from lain_server.languages.expressions import Declared, Expr, Imported, Local, Text
from lain_server.languages.facts import Definition, Demand, FileFacts, Import, Reference


class Counts(NamedTuple):
    """How many facts there are of each kind that others name by index."""

    definitions: int
    imports: int
    locals: int


class Mark(NamedTuple):
    """Where a piece begins, in the source and in the facts."""

    line: int
    offset: int
    counts: Counts
    references: int
    demands: int


def mark_at(node: Node, facts: FileFacts) -> Mark:
    counts = Counts(len(facts.definitions), len(facts.imports), len(facts.locals))
    row, _ = node.start_point
    return Mark(row, node.start_byte, counts, len(facts.references), len(facts.demands))


@dataclass(slots=True)
class Piece:
    """It changes its facts in place, so the version that they came from must be done with."""

    mark: Mark
    definitions: list[Definition]
    imports: list[Import]
    locals: list[tuple[int, Expr]]
    references: list[Reference]
    demands: list[Demand]
    notes: dict[str, list[str]]

    def add_to(self, facts: FileFacts, mark: Mark) -> None:
        if mark.counts != self.mark.counts:
            self._renumber(_Numbering(self.mark.counts, mark.counts))
        if mark.offset != self.mark.offset or mark.line != self.mark.line:
            self._move(mark.line - self.mark.line, mark.offset - self.mark.offset)
        self.mark = mark
        facts.definitions += self.definitions
        facts.imports += self.imports
        facts.locals += self.locals
        facts.references += self.references
        facts.demands += self.demands

    def _move(self, lines: int, offset: int) -> None:
        for each in self.definitions:
            each.span = each.span[0] + offset, each.span[1] + offset
            each.line, each.end_line = each.line + lines, each.end_line + lines
            each.start_line += lines
        for facts in (self.imports, self.references, self.demands) if lines else ():
            for fact in facts:
                fact.line += lines

    def _renumber(self, new: "_Numbering") -> None:
        scope, expr = new.definition, new.expr
        for each in self.definitions:
            each.owner, each.type = scope(each.owner), expr(each.type)
            each.parameters, each.decorators = expr(each.parameters), expr(each.decorators)
            each.bases, each.type_parameters = expr(each.bases), expr(each.type_parameters)
            each.receiver, each.extends = expr(each.receiver), expr(each.extends)
        for imported in self.imports:
            imported.scope = scope(imported.scope)
        self.locals = [(scope(at), expr(value)) for at, value in self.locals]
        for reference in self.references:
            reference.scope, reference.expr = scope(reference.scope), expr(reference.expr)
            reference.arguments = expr(reference.arguments)
            if reference.result is not None:
                reference.result = new.local(reference.result)
        for demand in self.demands:
            demand.scope = scope(demand.scope)
            demand.value, demand.other = expr(demand.value), expr(demand.other)


def piece_from(mark: Mark, facts: FileFacts, notes: dict[str, list[str]]) -> Piece:
    """All that was added after `mark`."""
    return Piece(
        mark,
        facts.definitions[mark.counts.definitions :],
        facts.imports[mark.counts.imports :],
        facts.locals[mark.counts.locals :],
        facts.references[mark.references :],
        facts.demands[mark.demands :],
        notes,
    )


class _Numbering:
    """An index of something before the piece stays as it is."""

    def __init__(self, old: Counts, new: Counts) -> None:
        self._kinds = {
            kind: (was, now - was)
            for kind, was, now in zip((Declared, Imported, Local), old, new, strict=True)
        }

    def definition(self, index: int) -> int:
        first, step = self._kinds[Declared]
        return index + step if index >= first else index

    def local(self, index: int) -> int:
        first, step = self._kinds[Local]
        return index + step if index >= first else index

    def expr(self, value: Any) -> Any:
        """An expression, or anything made of them."""
        kind = type(value)
        if kind is str or value is None or kind is Text:
            return value
        if kind is tuple:
            return value and tuple(map(self.expr, value))
        if kind in self._kinds:
            first, step = self._kinds[kind]
            return kind(value.index + step) if step and value.index >= first else value
        return kind(*map(self.expr, astuple(value))) if isinstance(value, Struct) else value
