"""Whether what is done with a result, or with a field's value, still works."""

import re

from lain_server.impact.edits.awaiting import judge_no_longer_async, judge_now_async
from lain_server.impact.edits.compatibility import is_same_result
from lain_server.impact.edits.contracts import Contract, Slot
from lain_server.impact.edits.flows import (
    ARGUMENT,
    AWAIT,
    EACH,
    HOLDING,
    MEMBER,
    TRY,
    Consumer,
    Step,
    declaration_met,
    sure_consumers,
    wanted_by,
)
from lain_server.impact.edits.library_types import taken_by, value_of
from lain_server.impact.edits.types import Types, any_of, is_plain
from lain_server.impact.edits.verdicts import FITS, Verdict
from lain_server.languages.expressions import Text, last_name
from lain_server.languages.facts import (
    CALLED,
    DROPPED,
    ENTERED,
    FORMATTED,
    GIVEN,
    NARROWED,
    RETURNED,
    TESTED,
    UNPACKED,
)
from lain_server.languages.type_rules import (
    ABSTRACT,
    BOOL,
    LIST,
    MAP,
    PROMISE,
    RECORD,
    TEXT,
    VOID,
    Excuse,
)
from lain_server.languages.values import UNKNOWN, Foreign, Object, Value, Values, union

_CONTAINERS = frozenset(
    ["", TEXT, LIST, MAP, RECORD, ABSTRACT, *"bytes set array tuple chan option result".split()]  # noqa: SIM905
)
"""The families that may have elements. A value of none that is known may have them too."""
_STATEMENT = (DROPPED, ())
_AWAITED = {(DROPPED, (AWAIT,))}


def judge_result(types: Types, old: Contract, new: Contract, consumers: list[Consumer]) -> Verdict:
    if is_same_result(types, old, new):
        return FITS
    if old.is_async != new.is_async:
        return (judge_now_async if new.is_async else judge_no_longer_async)(types, consumers)
    sure = sure_consumers(consumers)
    if new.is_async and types.rules.unawaited:
        sure = [each for each in sure if each.steps[:1] == (AWAIT,)]
    before, after = ([_outcome(types, side.result, each) for each in sure] for side in (old, new))
    now = "nothing" if new.result.written == VOID else new.result.shown
    for consumer, was, fits in zip(sure, before, after, strict=True):
        # Where the old type does not fit either, it is our reading that is wrong.
        if fits is False and was is not False:
            about: Excuse = "call" if consumer.form == UNPACKED else "type"
            return Verdict(False, f"it is now {now}, which {_deed(consumer)}", about)
    if "None" in new.result.options - old.result.options and (bare := _unguarded(types, sure)):
        return Verdict(False, f"it may now be null, which {_deed(bare)}", "type")
    is_unused = {(each.form, each.steps) for each in consumers} in ({_STATEMENT}, _AWAITED)
    was_mended = False in before and False not in after and is_plain(new.result)
    return FITS if is_unused or was_mended else Verdict(None, f"it is now {now}", "type")


def _deed(consumer: Consumer) -> str:
    if set(consumer.steps) - {AWAIT} and consumer.form != UNPACKED:
        return f"does not suit line {consumer.line}"
    if consumer.form == HOLDING:
        return f"does not hold what line {consumer.line} gives it"
    if consumer.form == MEMBER:
        return f"has no {last_name(consumer.other).lstrip('.')}"
    if consumer.call:
        return f"{consumer.call.name} does not take"
    deeds = {RETURNED: "returns", GIVEN: "uses", UNPACKED: "unpacks"}
    return f"is not what line {consumer.line} {deeds.get(consumer.form, 'works on')}"


def _unguarded(types: Types, consumers: list[Consumer]) -> Consumer | None:
    """A use that null would fail, of a value that is nowhere tested."""
    whole = [each for each in consumers if set(each.steps) <= {AWAIT}]
    if any(
        each.form in (TESTED, NARROWED, "==", "!=") or "?." in _text(types, each) for each in whole
    ):
        return None
    if any(re.match("is|assert|ensure|require|check|invariant", each.callee) for each in whole):
        return None

    def fails(each: Consumer) -> bool:
        if (
            each.form in (MEMBER, UNPACKED, CALLED, "+", "<", ">", *types.rules.numeric)
            or each not in whole
        ):
            return True
        slot = each.form in (ARGUMENT, GIVEN, RETURNED) and declaration_met(types.graph, each)
        return bool(slot and types.refuses_null(slot))

    return next(filter(fails, consumers), None)


def _text(types: Types, consumer: Consumer) -> str:
    return types.graph.line(consumer.scope.path, consumer.line)


def _outcome(types: Types, slot: Slot, consumer: Consumer) -> bool | None:
    values, steps = slot.values(types.graph), consumer.steps
    for step in steps:
        taken = [_stepped(types, each, step, slot) for each in values]
        if not any(taken):
            return False
        values = union(taken)
    return any_of(_suits(types, each, consumer, slot) for each in values) if values else None


def _stepped(types: Types, value: Value, step: Step, slot: Slot) -> Values:
    """Nothing where the step is impossible."""
    language, resolver, family = types.language, types.graph.resolver, types.family(value)
    if step == AWAIT:
        return (value,)
    if step == TRY:
        if isinstance(value, Foreign) and family in ("option", "result"):
            return union(value.arguments[:1]) or UNKNOWN
        return () if family or isinstance(value, Object) else UNKNOWN
    if family not in _CONTAINERS and not (
        step == EACH and types.rules.multiple_results and family != BOOL
    ):
        return ()
    if family == TEXT and types.rules.pointers and types.rules.explicit_self:
        return ()  # Rust's strings have no elements of their own
    if family == TEXT and types.rules.dynamic:
        return (value,)
    if isinstance(step, int) and (length := _length(value, slot)) and step >= length:
        return ()
    if step == EACH:
        return language.each(resolver, value) or UNKNOWN
    return language.item(resolver, value, step if isinstance(step, int) else None) or UNKNOWN


def _length(value: Value, slot: Slot) -> int:
    """Of a tuple, if it is fixed."""
    if isinstance(value, Foreign) and value.name.lower().rpartition(".")[2] == "tuple":
        return 0 if ". . ." in slot.written else len(value.arguments)
    return 0


def _suits(types: Types, value: Value, consumer: Consumer, slot: Slot) -> bool | None:
    rules, form, family = types.rules, consumer.form, types.family(value)
    if form == DROPPED:
        return True
    if form == UNPACKED and isinstance(consumer.other, Text):
        return _unpacks(types, value, int(consumer.other.value), _length(value, slot))
    if form == CALLED:
        return False if family not in ("", RECORD, ABSTRACT) else None
    if form == MEMBER:
        return types.has(value, str(consumer.other))
    if form == HOLDING:
        return _holds(types, value, consumer)
    if form == FORMATTED and family == "bytes" and "!r" not in _text(types, consumer):
        return False
    if form == ENTERED and family != ABSTRACT:  # a decorator makes a manager of a generator
        return types.has(value, "__enter__")
    if rules.multiple_results and family in ("tuple", VOID) and form != RETURNED:
        is_sole = consumer.call and consumer.call.arguments and consumer.call.arguments.spread
        return None if is_sole and family != VOID else False
    if form in (ARGUMENT, GIVEN, RETURNED):
        return _is_taken(types, value, consumer)
    if form in rules.numeric and family in (TEXT, LIST if rules.structural else TEXT, VOID):
        return False
    if form in ("//", "**") and family:  # the other side may have changed too
        return False if family in (LIST, MAP, "bytes") else None
    if form in rules.alike and family:
        others = value_of(types.graph, consumer.scope, consumer.other)
        # Another type may define the operator for itself.
        if others and (not rules.dynamic or all(map(types.family, others))):
            return any_of([types.accepts(others, (value,)), types.accepts((value,), others)])
    return None


def _holds(types: Types, container: Value, use: Consumer) -> bool | None:
    """Whether a built-in container takes an element, or a key."""
    rules, family = types.rules, types.family(container)
    if not (isinstance(container, Foreign) and container.arguments and use.call):
        return None
    is_alone = bool(use.call.arguments and len(use.call.arguments.positional) == 1)
    is_element = family in (LIST, "set") and use.callee in rules.adding and is_alone
    is_key = family == MAP and use.callee in rules.by_key
    if "tuple" in container.name.lower() or not (is_element or is_key):
        return None
    return types.accepts(container.arguments[0], value_of(types.graph, use.scope, use.other))


def _unpacks(types: Types, value: Value, count: int, length: int) -> bool | None:
    family = types.family(value)
    if length:
        return count == length
    if types.rules.multiple_results:
        return None if value in UNKNOWN else count == 1 and family != VOID
    is_text = types.rules.exact_tuples and family in (TEXT, "bytes")
    return None if family in _CONTAINERS and not is_text else False


def _is_taken(types: Types, value: Value, consumer: Consumer) -> bool | None:
    graph, wanted = types.graph, wanted_by(types.graph, consumer)
    if consumer.is_inside:
        return types.accepts(wanted, (value,)) and None
    call = consumer.call
    given = call.arguments.positional if call and call.arguments else ()
    if wanted == UNKNOWN and call and given[:1] == (consumer.other,):
        wanted = taken_by(graph, consumer.scope, call.expr, len(given)) or UNKNOWN
    if wanted == UNKNOWN and consumer.callee in types.rules.iterating:
        return None if types.family(value) in _CONTAINERS else False
    if consumer.form == RETURNED and all(types.family(each) == PROMISE for each in wanted):
        wanted = union(types.language.awaited(graph.resolver, each) for each in wanted)
    return types.accepts(wanted, (value,))
