"""A type's members across its bases, where overloads add up and overrides hide."""

from lain_server.languages.expressions import last_name
from lain_server.languages.facts import CALLABLES
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Foreign, Object, Value, Values, entities


def members_named(resolver: Resolver, base: Value, name: str) -> Values:
    """What the repository defines for a type, or an object of it, nearest first."""
    type_ = type_of(base)
    if type_ is None:
        return ()
    found = resolver.memo.get(("visible", type_, name), lambda: _visible(resolver, type_, name))
    return entities(found, base)


def foreign_bases(resolver: Resolver, value: Value) -> list[Foreign]:
    """The types from outside the repository that a value is, with their type arguments."""
    if type_ := type_of(value):
        value = value if isinstance(value, Object) else Object(type_)
    return [each for each in resolver.members.ancestry(value) if isinstance(each, Foreign)]


def is_overriding(resolver: Resolver, symbol: Symbol) -> bool:
    """Whether a base in the repository declares this member too."""
    holder = resolver.members.holder(symbol)
    bases = resolver.members.direct_bases(holder) if holder else ()
    return any(members_named(resolver, base, symbol.name) for base in bases)


def differ_in_parameters(resolver: Resolver, one: Symbol, other: Symbol) -> bool:
    """Whether two methods certainly take different things. Libraries' types may be aliases."""
    ours, theirs = one.definition.parameters, other.definition.parameters
    if ours is None or theirs is None:
        return False
    if len(ours) != len(theirs):
        return True
    for own, their in zip(ours, theirs, strict=True):
        pair = (*resolver.evaluate(one, own.type), *resolver.evaluate(other, their.type))
        are_known = len(pair) == 2 and all(isinstance(each, Object | Foreign) for each in pair)
        types = {each.name if each else "" for each in map(type_of, pair)}
        is_relabelled = own.kind == their.kind == "keyword" and own.name != their.name
        if is_relabelled or (are_known and len(types) > 1):
            return True
    return False


def _visible(resolver: Resolver, type_: Symbol, name: str) -> list[Symbol]:
    found: list[Symbol] = []
    for each in filter(None, map(type_of, resolver.members.lineage(type_))):
        found += [
            symbol
            for symbol in resolver.members.own(each).get(name, ())
            if not (symbol.definition.kind == "constructor" and name == each.name)
            if not any(_hides(nearer, symbol, each) for nearer in found)
        ]
    return found


def _hides(nearer: Symbol, farther: Symbol, holder: Symbol) -> bool:
    near, far = nearer.definition, farther.definition
    if near.kind not in CALLABLES or far.kind not in CALLABLES:
        return (near.kind in CALLABLES) == (far.kind in CALLABLES)
    ours, theirs = near.parameters or (), far.parameters or ()
    generic = {name for name, _ in (*holder.definition.type_parameters, *far.type_parameters)}
    return len(ours) == len(theirs) and all(
        last_name(other.type) in (last_name(own.type), *generic)
        and (own.kind != "keyword" or own.name == other.name)
        for own, other in zip(ours, theirs, strict=True)
    )
