"""Whether one use of a definition still works after a change."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from lain_server.impact.edits.arguments import judge_arguments, judge_value
from lain_server.impact.edits.callbacks import judge_passed_on
from lain_server.impact.edits.change import Change, Overloads
from lain_server.impact.edits.compatibility import is_same_result, keeps_clauses
from lain_server.impact.edits.contracts import INFERRED, Contract, Slot
from lain_server.impact.edits.flows import Consumer, consumers_of, part_consumers, references_of
from lain_server.impact.edits.results import judge_result
from lain_server.impact.edits.types import Types
from lain_server.impact.edits.verdicts import FITS, UNRELATED, Verdict, worst
from lain_server.impact.rows import is_type
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.calls import fits
from lain_server.languages.expressions import Arguments, Attr, Super
from lain_server.languages.facts import CALLABLES, GIVEN, TYPES, Reference
from lain_server.languages.resolver.members import type_of
from lain_server.languages.values import Entity, Function, Object

_DATA = frozenset({"variable", "field", "property"})
_VISIBILITY = frozenset({"public", "protected", "internal", "private"})


def judge_use(graph: Graph, change: Change, use: Use) -> Verdict:
    if not change.may_break:
        return FITS
    if change.kind == "signature":
        return _Judge(graph, change, use).verdict()
    if use.confidence != "resolved":
        return Verdict(None, "it may mean the name that is gone", "name")
    return Verdict(False, "it is not visible here" if change.hidden else "the name is gone", "name")


def _as_released(change: Change, overloads: Overloads, result: str) -> tuple[Contract, ...]:
    """All that a change from lain 0.1.0 says of a contract."""
    return tuple(
        Contract(
            change.symbol_kind,
            parameters,
            tuple(Slot(repr(each.type) if each.type else "") for each in parameters or ()),
            Slot(result),
            writable=True,
        )
        for parameters in overloads
    )


class _Judge:
    def __init__(self, graph: Graph, change: Change, use: Use) -> None:
        self._graph = graph
        self._change = change
        self._use = use
        self._types = Types(graph, use.target.file.language)
        self._olds, self._news = change.old_contracts, change.new_contracts
        if not self._news:
            result = "as it was" if change.same_result else "of another type"
            self._olds = _as_released(change, change.old_parameters, "as it was")
            self._news = _as_released(change, change.new_parameters, result)

    def verdict(self) -> Verdict:
        use, olds, news = self._use, self._olds, self._news
        if not olds or not news:  # a new member asks nothing of those who use it
            return FITS
        old, new, is_call = olds[0], news[0], use.kind == "call" or use.arguments is not None
        if old.kind in CALLABLES and new.kind in _DATA:
            is_wrong = False if self._holds_data(new) else None
            return Verdict(is_wrong, f"it is now a {new.kind}") if is_call else FITS
        if old.kind in _DATA and new.kind in CALLABLES:
            if not self._holds_data(old):
                return Verdict(None, f"it is now a {new.kind}")
            return FITS if is_call else Verdict(False, f"it is now a {new.kind}, and is not called")
        if is_call and "abstract" in new.words - old.words and new.kind in TYPES:
            return Verdict(False, "it is now abstract")
        takes_arguments = new.kind != "property" and (old.parameters, new.parameters) != (None,) * 2
        if use.arguments is not None and takes_arguments:
            return self._call(use.arguments)
        if new.kind in CALLABLES:
            verdict = judge_passed_on(self._types, olds, news, self._consumers())
        elif new.kind in _DATA:
            verdict = self._write() if use.kind == "write" else self._read(old, new)
        else:
            verdict = FITS
        return worst([verdict, self._access(old, new)])

    def _holds_data(self, contract: Contract) -> bool:
        """Whether it is surely no function."""
        values = contract.result.values(self._graph)
        if contract.kind == "property":
            return not any(isinstance(each, Function) for each in values)
        return all(map(self._types.family, values))

    def _references(self) -> list[Reference]:
        found = references_of(self._graph, self._use)
        return [each for each in found if each.kind == self._use.kind]

    def _consumers(self) -> list[list[Consumer]]:
        """For each place on the line."""
        file = self._use.user.file
        return [consumers_of(self._graph, file, each) for each in self._references()] or [[]]

    def _call(self, given: Arguments) -> Verdict:
        use = self._use
        olds, news = ([self._as_called(each) for each in side] for side in (self._olds, self._news))
        is_foreign = all(fits(each.parameters, given) is False for each in (*olds, *news))
        if is_foreign and use.confidence == "inferred":
            return UNRELATED
        if use.confidence == "polymorphic" and self._types.rules.structural:
            # The call is its base's, and in JavaScript an override may ignore the last arguments.
            counts = [len(each.parameters or ()) for each in news]
            if not any(p.kind == "variadic" for each in news for p in each.parameters or ()):
                given = replace(given, positional=given.positional[: max(counts)])
        verdict, old, new = judge_arguments(self._types, use.user, given, olds, news)
        if verdict.fits is not False:
            read = self._decorating(old, new) or self._matched(old, new) or self._read(old, new)
            return worst([verdict, read, self._access(old, new)])
        is_sure = use.confidence != "polymorphic" or self._names_its_base()
        return verdict if is_sure else verdict._replace(fits=None)

    def _decorating(self, old: Contract, new: Contract) -> Verdict | None:
        line = self._graph.line(self._use.path, self._use.line)
        is_decorator = re.match(rf"\s*@(\w+\.)*{re.escape(self._use.target.name)}\b", line)
        if is_decorator and new.is_async and not old.is_async:
            return Verdict(False, "it is now async, and a decorator is not awaited")
        return None

    def _matched(self, old: Contract, new: Contract) -> Verdict | None:
        """What is broken in the use of the fields that a variant's pattern binds."""
        file, was = self._use.user.file, {each.name: each for each in old.parameters or ()}
        for field in (new.parameters or ()) if new.kind == "field" else ():
            sides = Contract(result=old.slot(was.get(field.name))), Contract(result=new.slot(field))
            for pattern in self._references() if field.name in was else ():
                used = part_consumers(self._graph, file, pattern, field.name)
                if (verdict := judge_result(self._types, *sides, used)).fits is False:
                    return verdict
        return None

    def _names_its_base(self) -> bool:
        """Whether the target's type is more than a look-alike of an interface."""
        holder = self._graph.resolver.members.holder(self._use.target)
        return bool(holder and holder.definition.bases) and not self._types.rules.embeds

    def _as_called(self, own: Contract) -> Contract:
        """A record's own fields, with those that the type being built has from elsewhere."""
        built, resolver = self._use.target, self._graph.resolver
        if own.kind not in TYPES:
            return own
        lineage = filter(None, map(type_of, resolver.members.lineage(built)))
        changed = next((each for each in lineage if each.qualified == self._change.symbol), built)
        fields = built.file.language.field_parameters(resolver, built, {changed: own.parameters})
        slots = {each.name: own.slot(each) for each in own.parameters or ()}
        ordered = tuple(slots.get(each.name, Slot()) for each in fields or ())
        return replace(own, parameters=fields, slots=ordered)

    def _read(self, old: Contract, new: Contract) -> Verdict:
        if is_same_result(self._types, old, new):
            return FITS
        return worst(judge_result(self._types, old, new, each) for each in self._consumers())

    def _write(self) -> Verdict:
        use, old, new = self._use, self._olds[0], self._news[0]
        targets = [each.expr for each in self._references() if isinstance(each.expr, Attr | str)]
        is_fixed = _is_writable(self._olds) and not _is_writable(self._news)
        if is_fixed and targets and use.user.definition.kind != "constructor":
            return Verdict(False, "it can no longer be written")
        if INFERRED in (old.result.written, new.result.written):
            return FITS
        given = [
            demand.value
            for demand in use.user.file.demands
            if (demand.form, demand.line) == (GIVEN, use.line) and demand.other in targets
        ]
        if targets and not given and (read := self._read(old, new)).fits is False:
            return read  # as in `+=`
        slots, name = (old.result, new.result), use.target.name
        return worst(judge_value(self._types, use.user, each, *slots, name) for each in given)

    def _access(self, old: Contract, new: Contract) -> Verdict:
        """What is left of a header: how it is reached, by whom, and its clauses."""
        use, language = self._use, self._types.language
        if old.static != new.static and not (verdict := self._receiver(new)).fits:
            return verdict
        was, now = old.words & _VISIBILITY, new.words & _VISIBILITY
        if was != now and "public" not in now and use.user.file is not use.target.file:
            if not language.is_visible(self._graph.resolver, use.target, use.user.file):
                return Verdict(False, "it is not visible here", "name")
            if "protected" in now and not self._is_in_subtype():
                # In Java, the rest of the package sees it too.
                return Verdict(False if language.rules.dynamic else None, "it is now protected")
        return FITS if keeps_clauses(old, new) else Verdict(None, "its type changed", "type")

    def _receiver(self, new: Contract) -> Verdict:
        rules = self._types.rules
        members = (each.expr for each in self._references() if isinstance(each.expr, Attr))
        for base in (each.base for each in members if not isinstance(each.base, Super)):
            values = self._graph.resolver.concrete(self._use.user, base)
            if new.static and not rules.static_on_objects:
                if all(isinstance(each, Object) for each in values):
                    return Verdict(False, "it is now static")
            elif not new.static and not rules.explicit_self:
                types = [each for each in values if isinstance(each, Entity)]
                if len(types) == len(values) and all(is_type(each.symbol) for each in types):
                    return Verdict(False, "it is no longer static")
        return FITS

    def _is_in_subtype(self) -> bool:
        members = self._graph.resolver.members
        holder = members.holder(self._use.target)
        own = filter(None, map(type_of, members.this(self._use.user)))
        return any(members.descends(each, holder) for each in own if holder)


def _is_writable(accessors: Sequence[Contract]) -> bool:
    return any(each.writable for each in accessors)
