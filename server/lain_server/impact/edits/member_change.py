"""A change to a member of a type, as those who must supply that member see it."""

from collections.abc import Sequence

from lain_server.impact.edits.change import Change
from lain_server.impact.edits.contracts import Contract
from lain_server.impact.edits.overrides import judge_override
from lain_server.impact.edits.types import Types
from lain_server.impact.edits.verdicts import FITS, Finding, Verdict, best
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Object, Value


class MemberChange:
    def __init__(self, graph: Graph, holder: Symbol, change: Change) -> None:
        self.graph = graph
        self.members = graph.resolver.members
        self.types = Types(graph, holder.file.language)
        self.rules = self.types.rules
        self.holder = holder
        self.change = change
        self.name = change.symbol.rpartition(".")[2]
        self.new_name = change.new_name.rpartition(".")[2] or self.name
        self.is_gone = change.kind != "signature"
        self.olds, self.news = change.old_contracts, change.new_contracts
        was_required = any(each.required for each in self.olds) and not self.is_gone
        self.is_newly_required = any(each.required for each in self.news) and not was_required

    def at(self, scope: Symbol, verdict: Verdict, line: int = 0) -> Finding:
        return Use.by(
            scope, self.holder, line or scope.definition.line, "resolved", "base"
        ), verdict

    def missing_from(self, type_: Symbol | None = None) -> Verdict:
        lacking = f"{type_.name} lacks {self.new_name}, which" if type_ and type_.name else ""
        return Verdict(False, f"{lacking or self.new_name} is now required")

    def is_holder(self, value: Value) -> bool:
        """Whether this is an object of the member's type, or of one that extends it."""
        return isinstance(value, Object) and self.members.descends(value.type, self.holder)

    def as_base_of(self, own: Contract) -> Verdict:
        """Whether what could stand in for the member still can."""
        before, after = (
            best(judge_override(self.types, each, own) for each in side)
            for side in (self._replaced, self.news)
        )
        return after if before.fits is not False else FITS

    def as_override_of(self, base: Contract) -> Verdict:
        """Whether the member, if it could stand in for another, still can."""
        before, after = (
            best(judge_override(self.types, base, each) for each in side)
            for side in (self.olds, self.news)
        )
        if not self.olds or not before.fits:
            return FITS
        holder = self.holder.name or "the module"
        return Verdict(False, f"{holder} must have {self.name}") if self.is_gone else after

    @property
    def _replaced(self) -> Sequence[Contract]:
        return [each for each in self.olds if each not in self.news] or self.olds
