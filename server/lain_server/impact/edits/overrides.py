"""Whether one function can stand in for another: an override, an implementation, a callback."""

from lain_server.impact.edits.contracts import INFERRED, UNWRITTEN, Contract, Slot
from lain_server.impact.edits.types import Types
from lain_server.impact.edits.verdicts import FITS, Verdict
from lain_server.languages.calls import misfit
from lain_server.languages.expressions import Arguments
from lain_server.languages.facts import CALLABLES
from lain_server.languages.type_rules import VOID
from lain_server.languages.values import UNKNOWN, Foreign, Object, Value, Values


def judge_override(types: Types, base: Contract, own: Contract) -> Verdict:
    rules = types.rules
    if (base.kind in CALLABLES) != (own.kind in CALLABLES):
        return Verdict(None if rules.structural else False, "only one of the two is a method")
    if base.kind in CALLABLES and (refusal := _refusal(types, base, own)).reason:
        return refusal
    for one, other, parameter in zip(base.slots, own.slots, own.parameters or (), strict=False):
        values = one.values(types.graph), other.values(types.graph)
        is_wrong = _clash(types, one, other, *values) or _differ(types, one, other, *values)
        if is_wrong and parameter.kind in ("positional", "either"):
            return Verdict(False, f"{other.shown} does not match {one.shown}", "type")
    if rules.structural and base.result.written == VOID and not base.is_async:
        return FITS
    if (
        base.kind != "function"
        and rules.unawaited == "never runs"
        and base.is_async != own.is_async
    ):
        is_sure = all(each.is_async == ("async" in each.words) for each in (base, own))
        return Verdict(False if is_sure else None, "only one of the two is async")
    if base.is_async and own.is_async:
        results = base.result.values(types.graph), own.result.values(types.graph)
    else:
        results = _returned(types, base), _returned(types, own)
    if base.is_async != own.is_async and types.accepts(*results) is False:
        return Verdict(False, "only one of the two is async")
    is_data = base.kind not in CALLABLES and base.result.written != INFERRED
    if is_data or INFERRED not in (base.result.written, own.result.written):
        return _judge_results(types, base.result, own.result, *results)
    return FITS


def _judge_results(types: Types, one: Slot, other: Slot, *values: Values) -> Verdict:
    is_exact = types.rules.pointers  # Java's results may be narrower
    if _clash(types, one, other, *values) or (is_exact and _differ(types, one, other, *values)):
        return Verdict(False, f"{other.shown} does not match {one.shown}", "type")
    return FITS


def _returned(types: Types, contract: Contract) -> Values:
    if contract.is_async:
        return (types.promise,)
    is_unwritten = contract.result.written == INFERRED and contract.kind != "field"
    return UNKNOWN if is_unwritten else contract.result.values(types.graph)


def _clash(types: Types, one: Slot, other: Slot, *values: Values) -> bool:
    if one.written == other.written:
        return False
    return types.accepts(*values) is False and types.accepts(*values[::-1]) is False


def _differ(types: Types, one: Slot, other: Slot, *values: Values) -> bool:
    """Where an override must have the very same types."""
    if types.rules.dynamic or one.written == other.written:
        return False
    is_one_a_pointer = one.written.startswith("*") != other.written.startswith("*")
    if types.rules.embeds and is_one_a_pointer and UNWRITTEN not in (one.written, other.written):
        return True
    if any(len(each) != 1 for each in values):
        return False
    names = [
        each.type.name
        if isinstance(each, Object)
        else types.family(each) or "any" * _is_anything(types, slot, each)
        for slot, (each,) in zip((one, other), values, strict=True)
    ]
    return all(names) and names[0] != names[1]


def _is_anything(types: Types, slot: Slot, value: Value) -> bool:
    return value == Foreign("Object") or slot.written in types.rules.anything


def _refusal(types: Types, base: Contract, own: Contract) -> Verdict:
    """Why it does not take every call that its base does."""
    theirs, ours = base.parameters or (), own.parameters or ()
    if not types.rules.dynamic:
        reason = f"it takes {len(ours)} parameters where {len(theirs)} are wanted"
        return FITS if len(theirs) == len(ours) else Verdict(False, reason)
    kinds = [each.kind for each in theirs]
    if types.rules.structural:
        extra = [e.name for e in ours[len(theirs) :] if not e.optional and "variadic" not in kinds]
        return Verdict(False, f"nothing gives it {extra[0]}") if extra else FITS
    if kinds == ["variadic", "keywords"]:
        return FITS
    # No call yet passes a new optional parameter, so only a type checker objects to its lack.
    is_typed = own.result.written != INFERRED or any(each.written for each in own.slots)
    for given, is_sure in (([e for e in theirs if not e.optional], True), (theirs, is_typed)):
        count = sum(each.kind in ("positional", "either") for each in given)
        names = tuple((each.name, None) for each in given if each.kind == "keyword")
        if reason := misfit(ours, Arguments((None,) * count, names)):
            return Verdict(False if is_sure else None, f"called as its base is, {reason}")
    return FITS
