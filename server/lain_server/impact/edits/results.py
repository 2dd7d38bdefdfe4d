"""Whether what is done with a result, or with a field's value, still works."""

import builtins
import re

from lain_server.impact.edits.contracts import INFERRED, Contract, Slot
from lain_server.impact.edits.flows import (
    ARGUMENT,
    AWAIT,
    EACH,
    MEMBER,
    TRY,
    Consumer,
    Step,
    declaration_met,
    sure_consumers,
    wanted_by,
)
from lain_server.impact.edits.types import Types, any_of, is_plain
from lain_server.impact.edits.verdicts import FITS, Verdict, worst
from lain_server.languages.expressions import Text, last_name
from lain_server.languages.facts import CALLED, DROPPED, GIVEN, RETURNED, TESTED, UNPACKED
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
    {
        "",
        TEXT,
        LIST,
        MAP,
        RECORD,
        ABSTRACT,
        "bytes",
        "set",
        "array",
        "tuple",
        "chan",
        "option",
        "result",
    }
)
_SCHEDULERS = frozenset(
    """run gather wait wait_for create_task ensure_future as_completed shield run_until_complete
    run_coroutine_threadsafe spawn spawn_local block_on timeout pin all allSettled race WhenAll
    WhenAny""".split()  # noqa: SIM905
)
_STATEMENT = (DROPPED, ())
_AWAITED = {(DROPPED, (AWAIT,))}
_PYTHON_NEEDS_ELEMENTS = frozenset({"len", "sorted", "list", "tuple", "set", "enumerate", "join"})


def is_same_result(types: Types, old: Contract, new: Contract) -> bool:
    """Declaring a result for the first time, or a narrower one, takes nothing from its users."""
    was, now = old.result, new.result
    if old.is_async != new.is_async:
        return False
    if INFERRED in (was.written, now.written):
        return not was.written.endswith(" values") and not now.written.endswith(" values")
    return was.options == now.options or types.widens(now, was)


def judge_result(types: Types, old: Contract, new: Contract, consumers: list[Consumer]) -> Verdict:
    if is_same_result(types, old, new):
        return FITS
    if old.is_async != new.is_async:
        return (_now_async if new.is_async else _no_longer_async)(types, consumers)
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
    if consumer.form == MEMBER:
        return f"has no {last_name(consumer.other).lstrip('.')}"
    if consumer.call:
        return f"{consumer.call.name} does not take"
    deeds = {RETURNED: "returns", GIVEN: "uses", UNPACKED: "unpacks"}
    return f"is not what line {consumer.line} {deeds.get(consumer.form, 'works on')}"


def _unguarded(types: Types, consumers: list[Consumer]) -> Consumer | None:
    """A use that null would fail, of a value that is nowhere tested."""
    whole = [each for each in consumers if set(each.steps) <= {AWAIT}]
    if any(each.form in (TESTED, "==", "!=") or "?." in _text(types, each) for each in whole):
        return None
    if any(re.match("is|assert|ensure|require|check|invariant", each.callee) for each in whole):
        return None

    def fails(each: Consumer) -> bool:
        if each.form in (MEMBER, UNPACKED, CALLED, *types.rules.numeric) or each not in whole:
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
    if isinstance(step, int) and (length := _length(types, value, slot)) and step >= length:
        return ()
    if step == EACH:
        return language.each(resolver, value) or UNKNOWN
    return language.item(resolver, value, step if isinstance(step, int) else None) or UNKNOWN


def _length(types: Types, value: Value, slot: Slot) -> int:
    """Of a tuple, if it is fixed."""
    is_tuple = isinstance(value, Foreign) and value.name.lower().rpartition(".")[2] == "tuple"
    return len(value.arguments) if is_tuple and ". . ." not in slot.written else 0  # type: ignore[union-attr]


def _suits(types: Types, value: Value, consumer: Consumer, slot: Slot) -> bool | None:
    rules, form, family = types.rules, consumer.form, types.family(value)
    if form == DROPPED:
        return True
    if form == UNPACKED and isinstance(consumer.other, Text):
        count, length = int(consumer.other.value), _length(types, value, slot)
        if rules.multiple_results:
            return count == (length or family != VOID) if length or value != UNKNOWN[0] else None
        return count == length if length else None if family in _CONTAINERS else False
    if form == CALLED:
        return False if family not in ("", RECORD, ABSTRACT) else None
    if form == MEMBER:
        return types.has(value, str(consumer.other))
    is_sole = consumer.call and consumer.call.arguments and consumer.call.arguments.spread
    if rules.multiple_results and family in ("tuple", VOID) and form != RETURNED:
        return None if is_sole and family != VOID else False
    if form in (ARGUMENT, GIVEN, RETURNED):
        wanted = wanted_by(types.graph, consumer)
        if consumer.call and rules.exact_tuples and rules.dynamic and wanted == UNKNOWN:
            needs_elements = consumer.call.name in _PYTHON_NEEDS_ELEMENTS
            return False if needs_elements and family not in _CONTAINERS else None
        if form == RETURNED:
            awaited = types.language.awaited
            is_promise = [types.family(each) == PROMISE for each in wanted]
            wanted = (
                union(awaited(types.graph.resolver, e) for e in wanted)
                if all(is_promise)
                else wanted
            )
        return types.accepts(wanted, (value,))
    if form in rules.numeric and family in (TEXT, VOID):
        return False
    if form in rules.alike and family:
        others = types.graph.evaluate(consumer.scope, consumer.other)
        if others and all(types.family(each) or not rules.dynamic for each in others):
            return any_of([types.accepts(others, (value,)), types.accepts((value,), others)])
    return None


def _now_async(types: Types, consumers: list[Consumer]) -> Verdict:
    unawaited = "it is now async, and is not awaited"
    if any(AWAIT in each.steps or _is_scheduled(types, each) for each in consumers):
        return FITS
    direct = sure_consumers(consumers)
    answers = [_takes_promise(types, each) for each in direct]
    if types.rules.unawaited and False in answers:
        return Verdict(False, unawaited)
    if True in answers:
        return FITS
    # A coroutine that is handed to nobody is never run.
    is_kept = len(direct) < len(consumers) or any(_may_await(types, each) for each in direct)
    is_lost = types.rules.unawaited == "never runs" and direct and not is_kept
    return Verdict(False if is_lost else None, unawaited)


def _is_scheduled(types: Types, consumer: Consumer) -> bool:
    call = consumer.call
    return bool(
        call and call.name in _SCHEDULERS and not types.graph.resolve(consumer.scope, call.expr)
    )


def _takes_promise(types: Types, consumer: Consumer) -> bool | None:
    promise = Foreign(next((n for n, f in types.rules.families.items() if f == PROMISE), "Future"))
    if consumer.steps or consumer.form in (TESTED, UNPACKED, "format", "with"):
        return False
    if consumer.form == MEMBER:
        return types.has(promise, str(consumer.other))
    if consumer.form == RETURNED and "async" in consumer.scope.definition.signature.split():
        return types.rules.unawaited == "runs"
    if consumer.form in (ARGUMENT, GIVEN, RETURNED):
        wanted = wanted_by(types.graph, consumer)
        return any(types.family(each) == PROMISE for each in wanted) or types.accepts(
            wanted, (promise,)
        )
    return None if consumer.form == DROPPED else False


def _may_await(types: Types, consumer: Consumer) -> bool:
    if consumer.call:
        return not (isinstance(consumer.call.expr, str) and hasattr(builtins, consumer.call.name))
    return consumer.form == GIVEN and consumer.other is not None


def _no_longer_async(types: Types, consumers: list[Consumer]) -> Verdict:
    reason, rules = "it is no longer async", types.rules

    def judge(each: Consumer) -> Verdict:
        if each.steps[:1] == (AWAIT,):
            return FITS if rules.structural else Verdict(False, reason)
        if each.form == MEMBER and not each.steps and each.other in ("then", "catch", "finally"):
            return Verdict(False, reason)
        return (
            Verdict(None, reason) if _is_scheduled(types, each) and not rules.structural else FITS
        )

    return worst(map(judge, consumers))
