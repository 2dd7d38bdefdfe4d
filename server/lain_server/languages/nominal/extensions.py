"""Extension functions, which are found like functions and called like members."""

from collections.abc import Iterable

from lain_server.languages.nominal.library import Library
from lain_server.languages.nominal.overloads import IMPOSSIBLE, POSSIBLE, closeness
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Entity, Placeholder, Unknown, Value, Values, union


def extended_by(resolver: Resolver, symbol: Symbol) -> Values:
    """A value of the type that an extension function, or a member of an extension, is for."""
    if symbol.definition.extends is not None:
        return resolver.evaluate(symbol, symbol.definition.extends)
    return resolver.members.this(symbol)


def applicable(
    resolver: Resolver, library: Library, base: Value, candidates: Iterable[Symbol]
) -> Values:
    """Those that are for `base`; else, as guesses, those that a type from outside may make so."""
    scores: dict[Symbol, int] = {}
    for symbol in candidates:
        wanted = union(
            (each.bound or (each,)) if isinstance(each, Placeholder) else (each,)
            for each in extended_by(resolver, symbol)
        )
        score = closeness(resolver, library, wanted, base)
        if score != IMPOSSIBLE:
            scores[symbol] = score or POSSIBLE
    receiver = base if max(scores.values(), default=POSSIBLE) > POSSIBLE else Unknown()
    certain = [each for each, score in scores.items() if score > POSSIBLE]
    return tuple(Entity(each, receiver) for each in _nearest(certain, scores) or scores)


def is_called_statically(callee: Entity) -> bool:
    """Whether an extension function is reached through its class or file, receiver first."""
    holder = callee.receiver
    if callee.symbol.definition.extends is None or not isinstance(holder, Entity):
        return False
    return callee.symbol.owner is (type_of(holder) or holder.symbol)


def _nearest(symbols: list[Symbol], scores: dict[Symbol, int]) -> list[Symbol]:
    """Of those that take the same number of arguments, the ones for the most specific type."""

    def shape(symbol: Symbol) -> list[str]:
        return [each.name for each in symbol.definition.parameters or ()]

    return [
        each
        for each in symbols
        if not any(
            shape(other) == shape(each) and scores[other] > scores[each] for other in symbols
        )
    ]
