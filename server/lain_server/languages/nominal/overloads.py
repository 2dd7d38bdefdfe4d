"""Chooses among overloads by the number, the names and the types of a call's arguments."""

from lain_server.languages.calls import fits
from lain_server.languages.expressions import Arguments, last_name
from lain_server.languages.nominal.hierarchy import foreign_bases
from lain_server.languages.nominal.library import Library, is_built_in, short_name
from lain_server.languages.nominal.pairing import flattened, parameters_for
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Entity, Foreign, Function, Object, Value, Values

# How well a value suits a type. A base in the repository ranks between CERTAIN and EXACT.
IMPOSSIBLE, POSSIBLE, ANYTHING, CERTAIN, EXACT = 0, 1, 2, 3, 1000
_TOP_TYPES = frozenset({"object", "any", "anyobject"})

_Rank = list[tuple[int | None, str]]
"""For each argument: its closeness, None if its type is unknown, and the parameter's type."""


def closeness(resolver: Resolver, library: Library, wanted: Values, given: Value) -> int | None:
    """How well `given` suits the best of the `wanted` types. None if its type is unknown."""
    given = library.plain(given)
    if isinstance(given, Foreign) and not given.name and not given.arguments:
        return None
    if not isinstance(given, Foreign | Function) and not type_of(given):
        return None
    return max((_closeness(resolver, library, each, given) for each in wanted), default=POSSIBLE)


def best(
    resolver: Resolver, library: Library, scope: Symbol, calls: list[tuple[Entity, Arguments]]
) -> list[Entity]:
    """Every candidate that the compiler might choose; all of them if the call suits none."""
    fitting = [
        (each, given)
        for each, given in calls
        if fits(each.symbol.definition.parameters, given) is not False
    ]
    if len(fitting) < 2:
        return [each for each, _ in fitting or calls]
    ranks = {each: _rank(resolver, library, scope, each.symbol, given) for each, given in fitting}
    viable = {each: rank for each, rank in ranks.items() if IMPOSSIBLE not in dict(rank)} or ranks
    members = {each: rank for each, rank in viable.items() if not each.symbol.definition.extends}
    viable = members or viable
    return [
        each
        for each, rank in viable.items()
        if not any(_beats(other, rank) for other in viable.values())
    ]


def suits(
    resolver: Resolver, library: Library, scope: Symbol, callee: Symbol, arguments: Arguments
) -> bool:
    """Whether nothing rules the call out."""
    if fits(callee.definition.parameters, arguments) is False:
        return False
    return IMPOSSIBLE not in dict(_rank(resolver, library, scope, callee, arguments))


def _rank(
    resolver: Resolver, library: Library, scope: Symbol, callee: Symbol, arguments: Arguments
) -> _Rank:
    rank: _Rank = []
    parameters = parameters_for(callee.definition.parameters or (), arguments)
    for parameter, argument in zip(parameters, flattened(arguments), strict=True):
        declared = parameter.type if parameter else None
        wanted = resolver.evaluate(callee, declared)
        given = resolver.concrete(scope, argument)
        scores = {closeness(resolver, library, wanted, each) for each in given}
        score = None if None in scores else min(each or IMPOSSIBLE for each in scores)
        if parameter and parameter.kind == "variadic":
            score = POSSIBLE  # it also takes a whole array, and any other overload comes first
        rank.append((score, last_name(declared)))
    return rank


def _beats(one: _Rank, other: _Rank) -> bool:
    """Certain to apply wherever the two differ, nowhere worse, and somewhere better."""
    differing = [(a, b) for (a, x), (b, y) in zip(one, other, strict=False) if x != y]
    scores = [(a or IMPOSSIBLE, b or IMPOSSIBLE) for a, b in differing]
    return all(a >= max(b, CERTAIN) for a, b in scores) and any(a > b for a, b in scores)


def _closeness(resolver: Resolver, library: Library, wanted: Value, given: Value) -> int:
    wanted, own = _as_primitive(library, wanted), type_of(given)
    if isinstance(wanted, Foreign):
        given = _as_primitive(library, given)
    if isinstance(wanted, Object):
        if own:
            parts = resolver.members.parts(wanted.type)
            lineage = enumerate(resolver.members.lineage(own))
            return next((EXACT - i for i, each in lineage if type_of(each) in parts), IMPOSSIBLE)
        return POSSIBLE if wanted.type.definition.kind == "interface" else IMPOSSIBLE
    if isinstance(wanted, Function):
        return EXACT if isinstance(given, Function) else POSSIBLE
    if not isinstance(wanted, Foreign):
        return ANYTHING
    name = short_name(wanted).lower()
    if name in _TOP_TYPES:
        return ANYTHING
    if isinstance(given, Function):
        return IMPOSSIBLE if name in library.scalars else POSSIBLE
    bases = foreign_bases(resolver, given)
    names = [short_name(each).lower() for each in bases]
    if name in names:
        return CERTAIN if type_of(given) else EXACT
    if short_name(wanted) in library.sequences and any(each.arguments for each in bases):
        return CERTAIN
    if name in library.scalars:
        converts = all(each in library.scalars or not each for each in names)
        is_text = "string" in (name, *names)
        return POSSIBLE if names and converts and not is_text else IMPOSSIBLE
    return POSSIBLE if bases else IMPOSSIBLE


def _as_primitive(library: Library, value: Value) -> Value:
    """`String`, `Integer` or `Object` by name: literals, boxing and any type convert to them."""
    if isinstance(value, Object) and is_built_in(value.type):
        name = value.type.name
        if name.lower() in library.scalars or name.lower() in _TOP_TYPES:
            return Foreign(name)
    return value
