"""Whether a call still works now that its function is async, or no longer is."""

import builtins

from lain_server.impact.edits.flows import (
    ARGUMENT,
    AWAIT,
    MEMBER,
    Consumer,
    sure_consumers,
    wanted_by,
)
from lain_server.impact.edits.types import Types
from lain_server.impact.edits.verdicts import FITS, Verdict, worst
from lain_server.languages.expressions import Attr
from lain_server.languages.facts import DROPPED, GIVEN, NARROWED, RETURNED
from lain_server.languages.type_rules import LIST, MAP, PROMISE, TEXT
from lain_server.languages.values import Placeholder

_SCHEDULERS = frozenset(
    """run gather wait wait_for create_task ensure_future as_completed shield run_until_complete
    run_coroutine_threadsafe spawn spawn_local block_on timeout pin all allSettled race WhenAll
    WhenAny""".split()  # noqa: SIM905
)


def judge_now_async(types: Types, consumers: list[Consumer]) -> Verdict:
    reason = "it is now async, and is not awaited"
    if any(AWAIT in each.steps or _is_scheduled(types, each) for each in consumers):
        return FITS
    sure = sure_consumers(consumers)
    answers = {_takes_promise(types, each) for each in sure}
    if types.rules.unawaited and False in answers:
        return Verdict(False, reason)
    if True in answers:
        return FITS
    # A coroutine that is handed to nobody is never run.
    is_kept = len(sure) < len(consumers) or any(map(_may_await, sure))
    is_lost = types.rules.unawaited == "never runs" and sure and not is_kept
    return Verdict(False if is_lost else None, reason)


def judge_no_longer_async(types: Types, consumers: list[Consumer]) -> Verdict:
    reason = "it is no longer async"
    awaits_anything = types.rules.structural  # as JavaScript does

    def judge(each: Consumer) -> Verdict:
        if each.form == MEMBER and not each.steps and each.other in ("then", "catch", "finally"):
            return Verdict(False, reason)
        if each.steps[:1] == (AWAIT,) and not awaits_anything:
            return Verdict(False, reason)
        return Verdict(None, reason) if _is_scheduled(types, each) and not awaits_anything else FITS

    return worst(map(judge, consumers))


def _is_scheduled(types: Types, consumer: Consumer) -> bool:
    if consumer.call is None or consumer.callee not in _SCHEDULERS:
        return False
    return not types.graph.resolve(consumer.scope, consumer.call.expr)


def _takes_promise(types: Types, consumer: Consumer) -> bool | None:
    if consumer.steps:
        return False
    if consumer.form == MEMBER:
        return types.has(types.promise, str(consumer.other))
    if consumer.form == ARGUMENT and not consumer.is_inside and _is_merged(types, consumer):
        return False
    if consumer.is_inside:
        wanted = wanted_by(types.graph, consumer)
        return types.accepts(wanted, (types.promise,)) and None
    if consumer.form == RETURNED and "async" in consumer.scope.definition.signature.split():
        return types.rules.unawaited == "runs" and (types.rules.structural or None)
    if consumer.form in (ARGUMENT, GIVEN, RETURNED):
        wanted = wanted_by(types.graph, consumer)
        if consumer.form == RETURNED and all(isinstance(each, Placeholder) for each in wanted):
            return False
        return PROMISE in map(types.family, wanted) or types.accepts(wanted, (types.promise,))
    return None if consumer.form in (DROPPED, NARROWED) else False


def _is_merged(types: Types, argument: Consumer) -> bool:
    """As in `names.extend(load())`, where a built-in value wants its elements."""
    callee = argument.call.expr if argument.call else None
    if not isinstance(callee, Attr) or callee.name not in ("extend", "update", "join"):
        return False
    receivers = types.graph.evaluate(argument.scope, callee.base)
    return bool(receivers) and all(types.family(each) in (TEXT, LIST, MAP) for each in receivers)


def _may_await(consumer: Consumer) -> bool:
    if consumer.is_inside:
        return consumer.callee not in ("max", "min", "sum", "sorted", "join")
    if consumer.call:
        return not (isinstance(consumer.call.expr, str) and hasattr(builtins, consumer.callee))
    return consumer.form == GIVEN and consumer.other is not None
