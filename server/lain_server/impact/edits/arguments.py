"""Whether a call's arguments still fit: by count, by name and by type."""

from collections.abc import Sequence

from lain_server.impact.edits.compatibility import is_shifted, takes_as_much, takes_every_call
from lain_server.impact.edits.contracts import Contract, Slot
from lain_server.impact.edits.library_types import value_of
from lain_server.impact.edits.types import Types, is_plain
from lain_server.impact.edits.verdicts import FITS, Verdict, best, worst
from lain_server.languages.calls import fits, misfit
from lain_server.languages.expressions import NULL, Arguments, Builtin, Expr, Text, record_fields
from lain_server.languages.facts import Parameter
from lain_server.languages.nominal.pairing import flattened, parameters_for
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import UNKNOWN, Foreign, Object, Placeholder, Values

_SEALED = ("option", "result")
"""Families that no bound lets a type parameter pass for."""


def judge_arguments(
    types: Types,
    scope: Symbol,
    given: Arguments,
    olds: Sequence[Contract],
    news: Sequence[Contract],
) -> tuple[Verdict, Contract, Contract]:
    """With the overloads that the call meant before, and means now."""
    if types.rules.multiple_results and given.spread and len(given.positional) == 1:
        given = _spread_results(types, scope, given, olds[0])
    call = _Call(types, scope, given)
    viable = [each for each in olds if call.is_viable(each)] if len(olds) > 1 else list(olds)
    changed = [each for each in viable if each not in news]
    if viable and not changed:
        return FITS, viable[0], viable[0]
    old = (changed or olds)[0]
    # An overload that it may have meant all along answers for itself.
    options = [(call.judge(old, new, is_rival=new in olds), new) for new in news]
    options.sort(key=lambda option: option[1] in olds)
    verdict = best(each for each, _ in options)
    new = next(each for found, each in options if found is verdict)
    return verdict, new if new in viable else old, new


def _spread_results(types: Types, scope: Symbol, given: Arguments, old: Contract) -> Arguments:
    """In Go, `f(g())` passes all the results of `g`. A library's are as many as `f` took."""
    parameters, values = old.parameters or (), types.graph.evaluate(scope, given.positional[0])
    if any(each.kind == "variadic" for each in parameters):
        return given
    tuples = [each for each in values if isinstance(each, Foreign) and each.name == "tuple"]
    is_single = all(isinstance(each, Object) or types.family(each) for each in values)
    count = len(tuples[0].arguments) if tuples else 1 if is_single else len(parameters)
    return Arguments(given.positional if count == 1 else (None,) * count)


def judge_value(
    types: Types, scope: Symbol, given: Expr, old: Slot, new: Slot, name: str
) -> Verdict:
    """One value, where a type that took it has become another."""
    if takes_as_much(types, old, new):
        return FITS
    values = value_of(types.graph, scope, given)
    if old.keys != new.keys and new.keys:
        return _judge_keys(types, values, old, new)
    reason = f"{name} is now {new.shown}"
    before, after = (_takes(types, scope, each, given, values) for each in (old, new))
    # Where the old type does not fit either, it is our reading that is wrong.
    if after is False and (before is not False or isinstance(given, Text | Builtin)):
        return Verdict(False, reason, "type")
    # One way of reaching the call is enough, though the others give what cannot be told.
    known = tuple(each for each in values if each not in UNKNOWN)
    if known and known != values:
        was, now = (_takes(types, scope, each, given, known) for each in (old, new))
        if was and now is False:
            return Verdict(False, reason, "type")
    was_mended = before is False and types.accepts(new.values(types.graph), values) is not False
    return FITS if after or was_mended or not old.written else Verdict(None, reason, "type")


def _takes(types: Types, scope: Symbol, slot: Slot, given: Expr, values: Values) -> bool | None:
    options = slot.options
    if given == NULL and types.rules.dynamic:
        if "None" in options or slot.written in types.rules.anything:
            return True
        return False if all(map(types.family, slot.values(types.graph))) else None
    is_listed = slot.written and all(each[0] == '"' or each == "None" for each in options)
    if (
        isinstance(given, Text)
        and is_listed
        and (types.rules.structural or "Literal" in slot.written)
    ):
        return f'"{given.value}"' in options
    is_constant = isinstance(given, Text) or given == Builtin("untyped number")
    if is_constant and types.rules.embeds and slot.written.startswith("*"):
        return False
    wanted = slot.values(types.graph)
    if _is_own_parameter(types, scope, values) and all(types.family(e) in _SEALED for e in wanted):
        return False
    answer = types.accepts(wanted, values)
    # The facts do not say whether a variable may be null, or is a pointer.
    is_literal = isinstance(given, Text | Builtin)
    is_exact = is_literal or not types.rules.pointers
    return answer if is_exact and is_plain(slot) else answer and None


def _is_own_parameter(types: Types, scope: Symbol, values: Values) -> bool:
    """Whether the value's type is a type parameter of the calling function."""
    own = {name for name, _ in scope.definition.type_parameters if not types.rules.dynamic}
    return bool(values) and all(isinstance(e, Placeholder) and e.name in own for e in values)


def _judge_keys(types: Types, values: Values, old: Slot, new: Slot) -> Verdict:
    was, now = ({each.name: each for each in side.keys} for side in (old, new))
    verdicts = []
    for name, key in now.items():
        if not key.optional and (name not in was or was[name].optional):
            present = {types.has(each, name) for each in values}
            if present != {True}:
                is_sure = present == {False}
                verdicts.append(Verdict(False if is_sure else None, f"{name} is now required"))
    for name in was.keys() - now.keys():
        literals = (record_fields(each.name) for each in values if isinstance(each, Foreign))
        if any(name in (keys or ()) for keys in literals):
            is_sure = bool(new.written) or bool(now.keys() - was.keys())
            verdicts.append(Verdict(False if is_sure else None, f"it no longer takes {name}"))
    return worst(verdicts)


class _Call:
    def __init__(self, types: Types, scope: Symbol, given: Arguments) -> None:
        self._types = types
        self._scope = scope
        self._given = given

    def is_viable(self, contract: Contract) -> bool:
        return self._counts(contract) is not False and self._absolute(contract) is not False

    def judge(self, old: Contract, new: Contract, *, is_rival: bool) -> Verdict:
        given, counts = self._given, self._counts(new)
        if counts is False:
            reason = misfit(new.parameters or (), given)
            was_wrong_alike = old.parameters is not None and misfit(old.parameters, given) == reason
            return Verdict(None if was_wrong_alike else False, reason)
        if is_rival:
            answer = self._absolute(new)
            return FITS if answer else Verdict(answer, "the overload for it has changed", "type")
        if self._counts(old) is False:  # it was written for the new parameters
            return FITS
        verdicts = self._changes(old, new)
        if counts is None and not takes_every_call(self._types, old, new):
            unseen = "its arguments" if new.parameters is not None else "the parameters"
            verdicts.append(Verdict(None, f"{unseen} are not all in sight"))
        return worst(verdicts)

    def _counts(self, contract: Contract) -> bool | None:
        parameters = contract.parameters
        return True if self._given.props and parameters == () else fits(parameters, self._given)

    def _landing(self, contract: Contract) -> list[Parameter | None]:
        return parameters_for(contract.parameters or (), self._given)

    def _absolute(self, contract: Contract) -> bool | None:
        types, graph = self._types, self._types.graph
        answers = {
            types.accepts(contract.slot(each).values(graph), value_of(graph, self._scope, given))
            for given, each in zip(flattened(self._given), self._landing(contract), strict=True)
            if each and each.kind != "variadic"
        }
        return False if False in answers else None if None in answers else True

    def _changes(self, old: Contract, new: Contract) -> list[Verdict]:
        verdicts = []
        landings = zip(flattened(self._given), self._landing(old), self._landing(new), strict=True)
        for given, was, now in landings:
            if was and now:
                slots = old.slot(was), new.slot(now)
                verdicts.append(
                    judge_value(self._types, self._scope, given, *slots, now.name or "a parameter")
                )
                if is_shifted(old, new, was, now):
                    verdicts.append(Verdict(None, f"what it gave as {was.name} is now {now.name}"))
            elif now:  # an element's attributes, for a component that took none
                slots = Slot("{ }"), new.slot(now)
                verdict = judge_value(self._types, self._scope, given, *slots, now.name)
                verdicts.append(verdict if verdict.fits is False else FITS)
            elif was and was.kind in ("either", "keyword"):
                verdicts.append(Verdict(None, f"{was.name} is no longer a parameter of its own"))
        return verdicts
