"""Where values go: into which parameter, variable or result, and what is asked of them there."""

import math
import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import cycle
from typing import NamedTuple

from lain_server.impact.edits.contracts import Slot, contract_of, family
from lain_server.impact.rows import is_type
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages import expressions as ex
from lain_server.languages.expressions import Arguments, Expr
from lain_server.languages.facts import (
    BUILT,
    CALLABLES,
    GIVEN,
    NARROWED,
    RETURNED,
    Parameter,
    Reference,
)
from lain_server.languages.nominal.pairing import flattened, parameters_for
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.type_rules import PROMISE, RECORD
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Value,
    Values,
    union,
)

MEMBER, ARGUMENT, HOLDING = ".", "(", "["
AWAIT, EACH, ITEM, TRY, INSIDE, MAYBE = "await", "each", "item", "try", "inside", "maybe"
Step = str | int
"""What is done to a value on its way. A number takes that part of a tuple."""
_GUARD = re.compile(r"is(?:instance|[A-Z_])")
_WRAPPERS = ("Some", "Ok")
_MAX_STEPS = 12
_MAX_FIELD_DEPTH = 3
"""Fields may be made from one another in circles."""


class Consumer(NamedTuple):
    """A `Demand`, the use of a `MEMBER`, an `ARGUMENT` of a call, or `HOLDING` an `other` value."""

    form: str
    steps: tuple[Step, ...]
    scope: Symbol
    line: int
    other: Expr = None
    call: Reference | None = None
    is_inside: bool = False
    """It gets a literal that holds the value, as in `return [total()]`."""

    @property
    def callee(self) -> str:
        return self.call.name if self.call else ""


class Flow(NamedTuple):
    scope: Symbol
    line: int
    given: Values
    wanted: Values


def references_of(graph: Graph, use: Use) -> list[Reference]:
    """Those on a use's line that name its target, perhaps under another name."""
    file, target = use.user.file, use.target
    on_line = [
        each for each in file.references_by_name.get(target.name, ()) if each.line == use.line
    ]
    if on_line and use.confidence != "resolved":
        return on_line
    return [
        each
        for each in on_line or (r for r in file.references if r.line == use.line)
        if target in graph.resolve(use.user, each.expr)
    ]


def consumers_of(graph: Graph, file: SourceFile, reference: Reference) -> list[Consumer]:
    """What becomes of a call's result, or of the value that is read there."""
    if reference.kind == "call":
        return result_consumers(graph, file, reference.result)
    found = _consumers_in(graph, file)
    # Reads of one name are alike, so each consumer is put down to the last one before it.
    alike = file.references_by_name[reference.name]
    lines = sorted(e.line for e in alike if (e.scope, e.expr) == (reference.scope, reference.expr))
    return [
        each
        for each in found.get((reference.scope, reference.expr), ())
        if reference.line == max((n for n in lines if n <= each.line), default=lines[0])
    ]


def part_consumers(graph: Graph, file: SourceFile, pattern: Reference, name: str) -> list[Consumer]:
    """What becomes of one field that a variant's pattern binds."""
    alike = file.references_by_name[pattern.name]
    later = [e.line for e in alike if e.scope == pattern.scope and e.line > pattern.line]
    found = _consumers_in(graph, file).get((pattern.scope, pattern.expr, name), [])
    return [each for each in found if pattern.line <= each.line < min(later, default=math.inf)]


def result_consumers(graph: Graph, file: SourceFile, local: int | None) -> list[Consumer]:
    return _consumers_in(graph, file).get(local, [])


def sure_consumers(consumers: list[Consumer]) -> list[Consumer]:
    """Those that the value itself reaches. One of several options does, unless it is narrowed."""
    is_tested = any(each.form == NARROWED or _GUARD.match(each.callee) for each in consumers)
    found = []
    for each in consumers:
        steps = tuple(step for step in each.steps if step != MAYBE)
        if steps[-1:] == (INSIDE,) and each.form in (ARGUMENT, GIVEN, RETURNED):
            steps, each = steps[:-1], each._replace(is_inside=True)
        if INSIDE not in steps and not (is_tested and MAYBE in each.steps):
            found.append(each._replace(steps=steps))
    return found


def wanted_by(graph: Graph, consumer: Consumer) -> Values:
    """The type that a value is passed, given or returned as."""
    if consumer.call is None:
        whole = graph.evaluate(consumer.scope, consumer.other) or UNKNOWN
    else:
        passed = _passed(graph, consumer.scope, consumer.call)
        whole = union(wanted for given, wanted in passed if given == consumer.other) or UNKNOWN
    return union(_parts(consumer.scope, each) for each in whole) if consumer.is_inside else whole


def _parts(scope: Symbol, container: Value) -> Values:
    """Its keys and elements together, since the facts do not say which of them a value is."""
    kind = family(scope.file.language.rules, container)
    if not isinstance(container, Foreign) or kind in ("", RECORD):
        return UNKNOWN
    parts = union(each or UNKNOWN for each in container.arguments) or UNKNOWN
    return union(_parts(scope, each) for each in parts) if kind == PROMISE else parts


def declaration_met(graph: Graph, consumer: Consumer) -> Slot | None:
    """`wanted_by` as it is written, where one definition says so."""
    scope, call = consumer.scope, consumer.call
    if consumer.is_inside:
        return None
    if consumer.form == RETURNED:
        is_own = consumer.other is not None and consumer.other == scope.definition.type
        return contract_of(graph, scope).result if is_own else None
    named = graph.resolve(scope, call.expr if call else consumer.other)
    if len(named) == 1 and call and is_type(named[0]):
        named = graph.resolver.calls.constructors(named[0])
    if len(named) != 1:
        return None
    contract = contract_of(graph, named[0])
    if call is None or call.arguments is None:
        return contract.result if contract.kind in ("field", "variable") else None
    taken = parameters_for(contract.parameters or (), call.arguments)
    return contract.slot(taken[flattened(call.arguments).index(consumer.other)])


def flows_into(graph: Graph, type_: Symbol) -> list[Flow]:
    """Where a value is passed, given or returned as this type, or as one that extends it."""

    def gather() -> Iterator[Flow]:
        members = graph.resolver.members
        for scope, line, expr, wanted in _candidates(graph, type_):
            if wanted != UNKNOWN:
                for given, each in _matched(graph.evaluate(scope, expr), wanted):
                    if any(isinstance(v, Object) and members.descends(v.type, type_) for v in each):
                        yield Flow(scope, line, given, each)

    return graph.remember(("flows into", type_), lambda: list(gather()))


def flows_out(graph: Graph, type_: Symbol) -> Iterator[tuple[Symbol, int, str]]:
    """Where an object of this type goes to a library, with the name of the type or function."""

    def is_ours(scope: Symbol, value: Expr) -> bool:
        return any(isinstance(e, Object) and e.type is type_ for e in graph.evaluate(scope, value))

    scopes = scopes_near(graph, type_)[0]
    takers = [each for each in _candidates(graph, type_) if each[3] != UNKNOWN]
    for file in {each.file for each in scopes}:
        for call in file.references:
            if call.arguments and (scope := file.scopes[call.scope]) in scopes:
                callees = graph.evaluate(scope, call.expr)
                takers += [(scope, call.line, each, callees) for each in call.arguments.positional]
    for scope, line, value, taker in takers:
        if len(taker) == 1 and isinstance(taker[0], Foreign) and is_ours(scope, value):
            yield scope, line, taker[0].name


def scopes_near(graph: Graph, type_: Symbol) -> tuple[set[Symbol], list[Use]]:
    """The scopes that name a type or use something declared with it, and those uses."""
    types = graph.subtypes(type_)
    mentions = [use for each in types for use in graph.users(each)]
    aliases = {use.user for use in mentions if use.user.definition.kind == "alias"}
    mentions += [use for each in aliases for use in graph.users(each)]
    declared = {e for use in mentions if use.kind == "type" for e in _declaring(use)}
    uses = [use for each in declared for use in graph.users(each) if use.confidence != "inferred"]
    return {use.user for use in (*mentions, *uses)}, uses


def _declaring(use: Use) -> list[Symbol]:
    """The definitions in whose header a type stands. A field's may be read in its holder."""
    members = (each for named in use.user.children.values() for each in named)
    fields = [each for each in members if each.definition.line == use.line]
    return fields or ([use.user] if use.user.owner else [])


def _candidates(graph: Graph, type_: Symbol) -> Iterator[tuple[Symbol, int, Expr, Values]]:
    scopes, uses = scopes_near(graph, type_)
    for use in (each for each in uses if each.kind == "call"):
        name = use.target.owner.name if use.target.owner else ""
        named = use.user.file.references_by_name.get(name, ())
        constructions = [each for each in named if each.line == use.line]
        for reference in references_of(graph, use) or constructions:
            yield from ((use.user, use.line, *pair) for pair in _passed(graph, use.user, reference))
    for file in {each.file for each in scopes}:
        for demand in file.demands:
            if (scope := file.scopes[demand.scope]) not in scopes:
                continue
            if demand.form in (GIVEN, RETURNED):
                yield scope, demand.line, demand.value, graph.evaluate(scope, demand.other)
            elif demand.form == BUILT and isinstance(literal := demand.value, ex.Call):
                for name, value in literal.arguments.keywords:
                    yield (
                        scope,
                        demand.line,
                        value,
                        graph.evaluate(scope, ex.Attr(literal.callee, name)),
                    )


def _matched(given: Values, wanted: Values, depth: int = 0) -> Iterator[tuple[Values, Values]]:
    """The pair itself, and what containers on both sides hold."""
    yield given, wanted
    if depth == 2:
        return
    match given, wanted:
        case (Foreign("tuple", parts),), (Foreign(_, slots),) if len(slots) in (1, len(parts)):
            for part, slot in zip(parts, cycle(slots)):
                yield from _matched(part, slot, depth + 1) if part and slot else ()
            return
    given, wanted = (
        union(each.arguments[-1] for each in side if isinstance(each, Foreign) and each.arguments)
        for side in (given, wanted)
    )
    if given and wanted:
        yield from _matched(given, wanted, depth + 1)


def _passed(graph: Graph, scope: Symbol, call: Reference) -> list[tuple[Expr, Values]]:
    """Each argument with the type that any of the possible callees wants for it."""
    arguments, found = call.arguments or Arguments(), dict[Expr, Values]()
    for callee in graph.resolver.concrete(scope, call.expr):
        pairs = list(_bound(graph, scope, callee, arguments))
        for given, wanted in pairs or [(each, UNKNOWN) for each in flattened(arguments)]:
            found[given] = union([found.get(given, ()), wanted or UNKNOWN])
    return list(found.items())


def _bound(
    graph: Graph, scope: Symbol, callee: Value, arguments: Arguments
) -> Iterator[tuple[Expr, Values]]:
    if isinstance(callee, Function):
        yield from zip(arguments.positional, callee.parameters, strict=False)
    if not isinstance(callee, Entity):
        return
    language, symbol = scope.file.language, callee.symbol
    arguments = language.passed_arguments(callee, arguments)
    options = (graph.resolver.calls.constructors(symbol) if is_type(symbol) else []) or [symbol]
    for each in graph.resolver.calls.fitting([Entity(one) for one in options], arguments):
        parameters: Iterable[Parameter] | None = each.symbol.definition.parameters
        if each.symbol.definition.kind not in CALLABLES and is_type(symbol):
            parameters = language.field_parameters(graph.resolver, symbol, {})
        taken = parameters_for(list(parameters or ()), arguments)
        for given, parameter in zip(flattened(arguments), taken, strict=True):
            yield given, graph.evaluate(each.symbol, parameter.type if parameter else None)


def _consumers_in(graph: Graph, file: SourceFile) -> dict[Hashable, list[Consumer]]:
    return graph.remember(("consumers", file), lambda: _consumers(graph, file))


def _consumers(graph: Graph, file: SourceFile) -> dict[Hashable, list[Consumer]]:
    """By where the value comes from: an entry of the locals, or a name in a scope."""
    graph.file(file.path)  # so that it is forgotten with the file
    found: dict[Hashable, list[Consumer]] = {}
    holding = file.language.rules.adding | file.language.rules.by_key

    def note(value: Expr, scope: int, consumer: Consumer) -> None:
        for origin, steps in _origins(file, scope, value, ()):
            found.setdefault(origin, []).append(consumer._replace(steps=steps))

    for each in file.references:
        scope = file.scopes[each.scope]
        if isinstance(each.expr, ex.Attr):
            member = Consumer(MEMBER, (), scope, each.line, each.expr.name)
            note(each.expr.base, each.scope, member)
            if each.name in holding and each.arguments and each.arguments.positional:
                held = each.arguments.positional[0]
                note(
                    each.expr.base, each.scope, Consumer(HOLDING, (), scope, each.line, held, each)
                )
        for given in flattened(each.arguments) if each.arguments else ():
            note(given, each.scope, Consumer(ARGUMENT, (), scope, each.line, given, each))
    for demand in file.demands:
        scope, value = file.scopes[demand.scope], demand.value
        if demand.form == BUILT and isinstance(value, ex.Call):
            for name, given in value.arguments.keywords:
                field = ex.Attr(value.callee, file.language.field_name(name))
                note(given, demand.scope, Consumer(GIVEN, (), scope, demand.line, field))
        else:
            note(value, demand.scope, Consumer(demand.form, (), scope, demand.line, demand.other))
    return found


def _origins(
    file: SourceFile, scope: int, value: Expr, steps: tuple[Step, ...], depth: int = 0
) -> Iterator[tuple[Hashable, tuple[Step, ...]]]:
    def through(
        inner: Expr, *step: Step, at: int = scope
    ) -> Iterator[tuple[Hashable, tuple[Step, ...]]]:
        return _origins(file, at, inner, (*step, *steps), depth + 1)

    if depth > _MAX_STEPS:
        return
    match value:
        case ex.Local(index):
            yield index, steps
            owner, held = file.local(index)
            yield from through(held, at=owner)
        case ex.Attr(ex.This(), name):
            yield (scope, value), steps
            holder = next(filter(is_type, file.scopes[scope].outward()), None)
            for each in holder.children.get(name, ()) if holder else ():
                if each.definition.kind == "field" and depth < _MAX_FIELD_DEPTH:
                    yield from through(each.definition.type, at=each.index)
        case ex.Attr() | ex.Imported():
            yield (scope, value), steps
        case str() | ex.Declared():
            yield (scope, value), steps
            named = (
                file.top.children.get(value, ())
                if isinstance(value, str)
                else [file.scopes[value.index]]
            )
            for each in named:
                if each.definition.kind in ("variable", "field"):
                    yield from through(each.definition.type, at=each.index)
        case ex.Await(base):
            yield from through(base, AWAIT)
        case ex.Each(base):
            yield from through(base, EACH)
        case ex.Item(base, position):
            yield from through(base, ITEM if position is None else position)
        case ex.Special("try" | "index" as form, (base, *_)):
            yield from through(base, TRY if form == "try" else ITEM)
        case ex.Special("part", ("Some" | "Ok", subject, _)):
            yield from through(subject, TRY)
        case ex.Special("part", (shape, _, ex.Text(name))):  # a field that a pattern binds
            whole = ex.Instance(ex.Special("type", (shape,)))
            yield (scope, ex.Attr(whole, file.language.field_name(name))), steps
            yield (scope, shape, name), steps
        case ex.Special("branches", options) if MAYBE not in steps:
            for option in options:
                yield from through(option)
        case ex.Either(options) if MAYBE not in steps:
            for option in options:
                yield from through(option, MAYBE)
        case ex.Builtin(_, parts) if INSIDE not in steps:
            for part in parts:
                yield from through(part, INSIDE)
        case ex.Call(callee, given) if INSIDE not in steps and ex.last_name(callee) in _WRAPPERS:
            for part in given.positional:
                yield from through(part, INSIDE)
        case ex.Lambda(returned) if INSIDE not in steps:
            yield from through(returned, INSIDE)
