"""Whether one use of a definition still works after a change."""

from collections.abc import Sequence

from msgspec.structs import replace

from lain_server.impact.edits.arguments import judge_arguments, judge_value, takes_every_call
from lain_server.impact.edits.change import Change, Overloads
from lain_server.impact.edits.contracts import INFERRED, Contract, Slot, contract_of_value
from lain_server.impact.edits.flows import (
    ARGUMENT,
    Consumer,
    consumers_of,
    references_of,
    sure_consumers,
    wanted_by,
)
from lain_server.impact.edits.overrides import judge_override
from lain_server.impact.edits.results import is_same_result, judge_result
from lain_server.impact.edits.types import Types
from lain_server.impact.edits.verdicts import FITS, Verdict, best, worst
from lain_server.impact.rows import is_type
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.calls import fits
from lain_server.languages.expressions import Attr, Call, Local, Super
from lain_server.languages.facts import CALLABLES, CALLED, GIVEN, RETURNED, TESTED, TYPES, Reference
from lain_server.languages.values import Entity, Function, Object

GONE = Verdict(False, "the name is gone", "name")
_OUT_OF_SIGHT = Verdict(None, "it is passed on, and called out of sight")
_DATA = frozenset({"variable", "field", "property"})
_VISIBILITY = frozenset({"public", "protected", "internal", "private", "pub"})


def judge_use(graph: Graph, change: Change, use: Use) -> Verdict:
    if not change.may_break:
        return FITS
    if change.kind != "signature":
        if use.confidence == "polymorphic":
            return Verdict(None, "it may mean the name that is gone", "name")
        return Verdict(False, "it is no longer visible here", "name") if change.hidden else GONE
    olds, news = change.old_contracts, change.new_contracts
    if not news:
        olds = _as_released(change, change.old_parameters, "as it was")
        result = "as it was" if change.same_result else "of another type"
        news = _as_released(change, change.new_parameters, result)
    if not olds or not news:
        return FITS
    return _Judge(graph, use, change.symbol, olds, news).verdict()


def changes_types(types: Types, olds: Sequence[Contract], news: Sequence[Contract]) -> bool:
    """Whether a type was changed in a way that may upset uses which cannot be followed."""

    def is_retyped(old: Contract, new: Contract) -> bool:
        before = {each.name: old.slot(each) for each in old.parameters or ()}
        after = [(each.name, new.slot(each)) for each in new.parameters or ()]
        slots = [(before[name], slot) for name, slot in after if before.get(name, Slot()).written]
        narrowed = not all(types.widens(*pair) for pair in slots)
        return narrowed or not is_same_result(types, old, new) or not _keeps_rest(old, new)

    return any(all(is_retyped(old, new) for new in news) for old in olds if news)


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


def _keeps_rest(old: Contract, new: Contract) -> bool:
    """A type may gain bases or options. A function may lose exceptions."""
    if old.kind in (*TYPES, "alias"):
        return set(old.rest) <= set(new.rest) and (old.rest[:1] == ("<",)) == (
            new.rest[:1] == ("<",)
        )
    return set(new.rest) <= set(old.rest)


class _Judge:
    def __init__(
        self,
        graph: Graph,
        use: Use,
        symbol: str,
        olds: Sequence[Contract],
        news: Sequence[Contract],
    ) -> None:
        self._graph = graph
        self._use = use
        self._symbol = symbol
        self._types = Types(graph, use.target.file.language)
        self._olds = olds
        self._news = news

    def verdict(self) -> Verdict:
        use, olds, news = self._use, self._olds, self._news
        was_method, is_method = (any(e.kind in CALLABLES for e in side) for side in (olds, news))
        was_data, is_data = (any(e.kind in _DATA for e in side) for side in (olds, news))
        is_call = use.kind == "call" or use.arguments is not None
        if was_method and is_data and not is_method:
            holds_function = any(
                isinstance(e, Function) for e in news[0].result.values(self._graph)
            )
            is_sure = not holds_function and (
                news[0].kind == "property" or news[0].result.written != INFERRED
            )
            return (
                Verdict(False if is_sure else None, f"it is now a {news[0].kind}")
                if is_call
                else FITS
            )
        if was_data and is_method and not is_data:
            is_sure = olds[0].kind == "property" or olds[0].result.written != INFERRED
            return (
                FITS
                if is_call and is_sure
                else Verdict(False if is_sure else None, "it is now a method, and is not called")
            )
        if (
            is_call
            and any(each.parameters is not None for each in (*olds, *news))
            and news[0].kind != "property"
        ):
            return self._call()
        if was_method and is_method:
            return self._passed_on()
        old, new = olds[0], news[0]
        if new.kind in _DATA:
            return worst(
                [
                    self._access(old, new),
                    self._write() if use.kind == "write" else self._read(old, new),
                ]
            )
        if is_call and "abstract" in new.words - old.words:
            return Verdict(False, "it is now abstract")
        if (old.kind in TYPES) != (new.kind in TYPES) and is_call:
            return Verdict(None, f"it is now a {new.kind}")
        return self._access(old, new)

    def _references(self) -> list[Reference]:
        found = references_of(self._graph, self._use)
        return [each for each in found if each.kind == self._use.kind]

    def _call(self) -> Verdict:
        use, olds, news = self._use, self._olds, self._news
        if use.arguments is None:
            return self._passed_on()
        if news[0].kind in TYPES:
            olds, news = ([self._constructor(each) for each in side] for side in (olds, news))
            if olds[0].parameters is None and news[0].parameters is None:
                return self._access(olds[0], news[0])
        verdict, old, new = judge_arguments(self._types, use.user, use.arguments, olds, news)
        if use.confidence == "inferred" and not any(
            fits(e.parameters, use.arguments) is not False for e in (*olds, *news)
        ):
            return FITS  # it never meant this one
        if verdict.fits is False and use.confidence == "polymorphic" and not self._is_inherited():
            return verdict._replace(fits=None)
        results = []
        if verdict.fits is not False and not is_same_result(self._types, old, new):
            calls = self._references()
            consumers = [consumers_of(self._graph, use.user.file, each) for each in calls]
            results = [judge_result(self._types, old, new, each) for each in consumers or [[]]]
        return worst([verdict, *results, self._access(old, new)])

    def _is_inherited(self) -> bool:
        """Whether the target's type names a base, and does not merely look like an interface."""
        holder = self._graph.resolver.members.holder(self._use.target)
        return bool(holder and holder.definition.bases) and not self._types.rules.multiple_results

    def _constructor(self, own: Contract) -> Contract:
        """A record's own fields, with those that the type being built has from elsewhere."""
        use, graph = self._use, self._graph
        made = next(
            (
                e
                for e in graph.resolver.members.lineage(use.target)
                if isinstance(e, Object) and e.type.qualified == self._symbol
            ),
            None,
        )
        changed = made.type if made else use.target
        parameters = use.target.file.language.field_parameters(
            graph.resolver, use.target, {changed: own.parameters}
        )
        slots = {
            each.name: slot for each, slot in zip(own.parameters or (), own.slots, strict=True)
        }
        return replace(
            own,
            parameters=parameters,
            slots=tuple(slots.get(e.name, Slot()) for e in parameters or ()),
        )

    def _passed_on(self) -> Verdict:
        """A function that is not called here, or whose arguments are out of sight."""
        types, use = self._types, self._use
        old = next((each for each in self._olds if each not in self._news), self._olds[0])
        for new in self._news:
            is_alike = types.rules.dynamic or len(old.parameters or ()) == len(new.parameters or ())
            if is_alike and takes_every_call(types, old, new) and is_same_result(types, old, new):
                return self._access(old, new)
        found = [consumers_of(self._graph, use.user.file, each) for each in self._references()]
        consumers = [e for each in found for e in sure_consumers(each) if not e.steps]
        verdicts = [self._as_value(each, old) for each in consumers if each.form != TESTED]
        # In JavaScript, a callback may ignore the arguments that it is given.
        kept = replace(
            old, parameters=(old.parameters or ())[: len(self._news[0].parameters or ())]
        )
        is_shorter = types.rules.structural and takes_every_call(types, kept, self._news[0])
        if is_shorter and is_same_result(types, old, self._news[0]):
            return next((each for each in verdicts if each.fits is False), FITS)
        return worst(verdicts) if verdicts else _OUT_OF_SIGHT

    def _as_value(self, consumer: Consumer, old: Contract) -> Verdict:
        types, scope = self._types, consumer.scope
        if consumer.form == CALLED and isinstance(result := consumer.other, Local):
            call = scope.file.local(result.index)[1]
            if isinstance(call, Call):
                verdict, *meant = judge_arguments(
                    types, scope, call.arguments, self._olds, self._news
                )
                own = Reference("", None, consumer.line, scope.index, "call", result=result.index)
                used = consumers_of(self._graph, scope.file, own)
                return worst([verdict, judge_result(types, meant[0], meant[1], used)])
        if consumer.form not in (ARGUMENT, GIVEN, RETURNED):
            return _OUT_OF_SIGHT
        wanted = [contract_of_value(self._graph, e) for e in wanted_by(self._graph, consumer)]
        expected = [each for each in wanted if each and judge_override(types, each, old).fits]
        if not expected or not all(wanted):
            return _OUT_OF_SIGHT
        verdict = best(judge_override(types, each, new) for each in expected for new in self._news)
        is_retyped = changes_types(types, self._olds, self._news)
        return _OUT_OF_SIGHT if verdict.fits and is_retyped else verdict

    def _read(self, old: Contract, new: Contract) -> Verdict:
        if is_same_result(self._types, old, new):
            return FITS
        file = self._use.user.file
        consumers = [consumers_of(self._graph, file, each) for each in self._references()]
        return worst(judge_result(self._types, old, new, each) for each in consumers or [[]])

    def _write(self) -> Verdict:
        use, old, new = self._use, self._olds[0], self._news[0]
        assignments = [each for each in self._references() if isinstance(each.expr, Attr | str)]
        given = [
            demand.value
            for demand in use.user.file.demands
            if demand.form == GIVEN and demand.line == use.line
            if any(demand.other == each.expr for each in assignments)
        ]
        is_fixed = any(e.writable for e in self._olds) and not any(e.writable for e in self._news)
        if is_fixed and assignments and use.user.definition.kind != "constructor":
            return Verdict(False, "it can no longer be written")
        if INFERRED in (old.result.written, new.result.written):
            return FITS
        if assignments and not given and (read := self._read(old, new)).fits is False:
            return read  # as in `+=`
        name = use.target.name
        return worst(
            judge_value(self._types, use.user, each, old.result, new.result, name) for each in given
        )

    def _access(self, old: Contract, new: Contract) -> Verdict:
        """What is left of a header: how it is reached, by whom, and its clauses."""
        use, rules = self._use, self._types.rules
        if (old.static != new.static and new.kind != "field") or (
            old.static != new.static and not rules.explicit_self
        ):
            for reference in self._references():
                if isinstance(expr := reference.expr, Attr) and not isinstance(expr.base, Super):
                    receivers = self._graph.evaluate(use.user, expr.base)
                    on_type = all(isinstance(e, Entity) and is_type(e.symbol) for e in receivers)
                    on_object = all(isinstance(each, Object) for each in receivers)
                    if new.static and on_object and not rules.static_on_objects:
                        return Verdict(False, "it is now static")
                    if old.static and on_type and not rules.explicit_self:
                        return Verdict(False, "it is no longer static")
        was, now = old.words & _VISIBILITY, new.words & _VISIBILITY
        if (
            was != now
            and not now & {"public"}
            and use.user.file is not use.target.file
            and (was or now - {"pub"})
        ):
            language = use.target.file.language
            if not language.is_visible(self._graph.resolver, use.target, use.user.file):
                return Verdict(False, "it is no longer visible here", "name")
            if "protected" in now and not self._is_in_subtype():
                return Verdict(False if rules.structural else None, "it is now protected", "type")
        return FITS if _keeps_rest(old, new) else Verdict(None, "its type changed", "type")

    def _is_in_subtype(self) -> bool:
        members = self._graph.resolver.members
        holder = members.holder(self._use.target)
        own = (e.type for e in members.this(self._use.user) if isinstance(e, Object))
        return bool(holder) and any(members.descends(each, holder) for each in own if holder)
