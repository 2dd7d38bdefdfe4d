"""A function that is not called where it is named, but passed on."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from lain_server.impact.edits.arguments import judge_arguments
from lain_server.impact.edits.compatibility import changes_types, is_same_result, takes_every_call
from lain_server.impact.edits.contracts import Contract, contract_of_value
from lain_server.impact.edits.flows import (
    ARGUMENT,
    EACH,
    INSIDE,
    ITEM,
    MAYBE,
    Consumer,
    result_consumers,
    sure_consumers,
    wanted_by,
)
from lain_server.impact.edits.overrides import judge_override
from lain_server.impact.edits.results import judge_result
from lain_server.impact.edits.types import Types
from lain_server.impact.edits.verdicts import FITS, Verdict, best, worst
from lain_server.languages.expressions import Call, Local
from lain_server.languages.facts import CALLED, GIVEN, RETURNED, TESTED

_OUT_OF_SIGHT = Verdict(None, "it is passed on, and called out of sight")
_CONSTANT_KEY = re.compile(r"""\w\[(?:["'][^"']*["']|[\w.]*\b[A-Z_]+)\]""")


def judge_passed_on(
    types: Types, olds: Sequence[Contract], news: Sequence[Contract], places: list[list[Consumer]]
) -> Verdict:
    old = next((each for each in olds if each not in news), olds[0])
    if any(_can_replace(types, old, each) for each in news):
        return FITS
    consumers = [each for found in places for each in sure_consumers(found) if not each.steps]
    verdicts = [_judge(types, olds, news, old, each) for each in consumers if each.form != TESTED]
    picked = (each for found in places for each in found if _calls_any_element(types, each))
    verdicts += (v for e in picked if (v := _judge(types, olds, news, old, e)).fits is False)
    # In JavaScript, a callback may ignore the arguments that it is given.
    shorter = replace(old, parameters=(old.parameters or ())[: len(news[0].parameters or ())])
    if types.rules.structural and _can_replace(types, shorter, news[0]):
        return next((each for each in verdicts if each.fits is False), FITS)
    return worst(verdicts) if verdicts else _OUT_OF_SIGHT


def _calls_any_element(types: Types, consumer: Consumer) -> bool:
    """As `TABLE[key](row)` does. With a constant key, it may never be this function."""
    steps = tuple(each for each in consumer.steps if each != MAYBE)
    if consumer.form != CALLED or steps not in ((INSIDE, ITEM), (INSIDE, EACH)):
        return False
    lines = range(consumer.scope.definition.line, consumer.line + 1)
    texts = (types.graph.line(consumer.scope.path, each) for each in lines)
    return steps[1] == EACH or not any(map(_CONSTANT_KEY.search, texts))


def _can_replace(types: Types, old: Contract, new: Contract) -> bool:
    is_alike = types.rules.dynamic or len(old.parameters or ()) == len(new.parameters or ())
    if types.rules.embeds and (old.slots, old.result) != (new.slots, new.result):
        return False  # In Go, a function's type must be the very same.
    return is_alike and takes_every_call(types, old, new) and is_same_result(types, old, new)


def _judge(
    types: Types, olds: Sequence[Contract], news: Sequence[Contract], old: Contract, taker: Consumer
) -> Verdict:
    graph, scope = types.graph, taker.scope
    if taker.form == CALLED and isinstance(taker.other, Local):
        call = scope.file.local(taker.other.index)[1]
        assert isinstance(call, Call)
        verdict, was, now = judge_arguments(types, scope, call.arguments, olds, news)
        used = result_consumers(graph, scope.file, taker.other.index)
        return worst([verdict, judge_result(types, was, now, used)])
    if taker.form not in (ARGUMENT, GIVEN, RETURNED):
        return _OUT_OF_SIGHT
    wanted = [contract_of_value(graph, each) for each in wanted_by(graph, taker)]
    met = [each for each in wanted if each and judge_override(types, each, old).fits]
    if not met or not all(wanted):
        return _OUT_OF_SIGHT
    verdict = best(judge_override(types, each, new) for each in met for new in news)
    return _OUT_OF_SIGHT if verdict.fits and changes_types(types, olds, news) else verdict
