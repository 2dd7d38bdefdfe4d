"""Whether a call's arguments still fit: by count, by name and by type."""

import re
from collections.abc import Sequence

from lain_server.impact.edits.contracts import Contract, Slot
from lain_server.impact.edits.types import Types, is_plain
from lain_server.impact.edits.verdicts import FITS, Verdict, best, worst
from lain_server.languages.calls import fits, misfit
from lain_server.languages.expressions import NULL, Arguments, Builtin, Expr, Text, record_fields
from lain_server.languages.facts import Parameter
from lain_server.languages.nominal.pairing import flattened, parameters_for
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Foreign, Object, Values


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


def takes_every_call(types: Types, old: Contract, new: Contract) -> bool:
    """Whether whatever fitted the old parameters fits the new, and means the same."""
    if old.parameters is None or new.parameters is None:
        return old.parameters == new.parameters
    ordered = [
        [p for p in c.parameters or () if p.kind in ("positional", "either")] for c in (old, new)
    ]
    pairs = list(zip(*ordered, strict=False))
    for was in old.parameters:
        if was.kind in ("keyword", "variadic", "keywords"):
            same = [
                p
                for p in new.parameters
                if p.kind == was.kind or (was.kind, p.kind) == ("keyword", "either")
            ]
            pairs += [(was, p) for p in same if was.kind != "keyword" or p.name == was.name][:1]
    kept = [now for _, now in pairs]
    has_rest = any(p.kind == "variadic" for p in old.parameters)
    return (
        len(pairs) == len(old.parameters)
        and all(p.optional for p in new.parameters if not any(p is each for each in kept))
        and not (has_rest and len(ordered[1]) > len(ordered[0]))
        and all(
            now.optional >= was.optional
            and (was.kind != "either" or (now.kind, now.name) == (was.kind, was.name))
            and not _is_shifted(old, new, was, now)
            and _takes_as_much(types, old.slot(was), new.slot(now))
            for was, now in pairs
        )
    )


def judge_value(
    types: Types, scope: Symbol, given: Expr, old: Slot, new: Slot, name: str
) -> Verdict:
    """One value, where a type that took it has become another."""
    if _takes_as_much(types, old, new):
        return FITS
    values = types.graph.evaluate(scope, given)
    if old.keys != new.keys and new.keys:
        return _judge_keys(types, values, old, new)
    reason = f"{name} is now {new.shown}"
    before, after = (_takes(types, each, given, values) for each in (old, new))
    # Where the old type does not fit either, it is our reading that is wrong.
    if after is False and (before is not False or isinstance(given, Text | Builtin)):
        return Verdict(False, reason, "type")
    was_mended = before is False and types.accepts(new.values(types.graph), values) is not False
    return FITS if after or was_mended or not old.written else Verdict(None, reason, "type")


def _takes_as_much(types: Types, old: Slot, new: Slot) -> bool:
    if old.keys == new.keys or not new.keys:
        return types.widens(old, new)
    # Only keys that may be left out were added, and the text of the others is as it was.
    was, now = (iter(re.findall(r"\w+|[^\s;,]", each.written)) for each in (old, new))
    added = [each for each in new.keys if each not in old.keys]
    is_kept = len(added) == len(new.keys) - len(old.keys) and all(token in now for token in was)
    return bool(old.keys) and is_kept and all(each.optional for each in added)


def _takes(types: Types, slot: Slot, given: Expr, values: Values) -> bool | None:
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
    answer = types.accepts(slot.values(types.graph), values)
    # The facts do not say whether a variable may be null, or is a pointer.
    is_literal = isinstance(given, Text | Builtin)
    is_exact = is_literal or (types.rules.dynamic or not types.rules.explicit_self)
    return answer if is_exact and is_plain(slot) else answer and None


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
        literals = [each for each in values if isinstance(each, Foreign | Object)]
        if any(name in (record_fields(e.name) or ()) for e in literals if isinstance(e, Foreign)):
            is_sure = bool(new.written) or bool(now.keys() - was.keys())
            verdicts.append(Verdict(False if is_sure else None, f"it no longer takes {name}"))
    return worst(verdicts)


def _is_shifted(old: Contract, new: Contract, was: Parameter, now: Parameter) -> bool:
    """An argument lands on another parameter, and not on one that was just renamed."""
    before, after = ({each.name for each in side.parameters or ()} for side in (old, new))
    return was.name != now.name and (was.name in after or now.name in before)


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
        if is_rival or self._counts(old) is False:
            # It was written for these parameters, so only plain evidence counts against it.
            answer = self._absolute(new)
            if answer is False and is_rival:
                return Verdict(False, "no overload takes these arguments", "type")
            return (
                Verdict(None, "it may have meant the overload that changed")
                if is_rival and not answer
                else FITS
            )
        if counts is None and not takes_every_call(self._types, old, new):
            unseen = (
                "its arguments are not all in sight"
                if new.parameters is not None
                else "what it takes is not known"
            )
            return worst([*self._changes(old, new), Verdict(None, unseen)])
        return worst(self._changes(old, new))

    def _counts(self, contract: Contract) -> bool | None:
        parameters = contract.parameters
        return True if self._given.props and parameters == () else fits(parameters, self._given)

    def _landing(self, contract: Contract) -> list[Parameter | None]:
        return parameters_for(contract.parameters or (), self._given)

    def _absolute(self, contract: Contract) -> bool | None:
        types, graph = self._types, self._types.graph
        answers = {
            types.accepts(contract.slot(each).values(graph), graph.evaluate(self._scope, given))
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
                if _is_shifted(old, new, was, now):
                    verdicts.append(Verdict(None, f"what it gave as {was.name} is now {now.name}"))
            elif now:  # an element's attributes, for a component that took none
                slots = Slot("{ }"), new.slot(now)
                verdict = judge_value(self._types, self._scope, given, *slots, now.name)
                verdicts.append(verdict if verdict.fits is False else FITS)
            elif was and was.kind in ("either", "keyword"):
                verdicts.append(Verdict(None, f"{was.name} is no longer a parameter of its own"))
        return verdicts
