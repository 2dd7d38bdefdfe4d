"""A type and all that descend from it, by address, so that few of their files are decoded."""

from collections.abc import Callable, Collection

import msgspec

from lain_server.index.links import Subtype
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import MAX_GENERATIONS
from lain_server.languages.symbols import Address, Symbol


class Hierarchy(msgspec.Struct, frozen=True):
    types: dict[Address, Subtype]
    """The type itself comes first."""
    owners: dict[str, set[Address]]
    """For each of the type's own members, all here and among their bases that have the name."""
    bases: set[Address]
    """Every base of these types that is not one of them."""
    descendants: dict[Address, list[Address]]
    """For each of the types and bases that has any."""
    members: dict[Address, Collection[str]]
    """The names that each of the types and bases declares."""
    names: set[str]
    """All of those."""
    is_cut: bool = False
    """There are more generations of subtypes than are followed."""

    def has_type_with(self, wanted: frozenset[str], among: list[Address]) -> bool:
        """Whether one of them is seen to have all these members."""
        lineages = (self.types[each].lineage for each in among)
        return wanted <= self.names and not all(
            wanted.difference(*map(self.members.__getitem__, each)) for each in lineages
        )

    def heirs(self, name: str, holders: set[Address]) -> list[Address]:
        """The types on whose instances the name means the member that the holders have."""
        owners = self.owners.get(name, set())
        if owners <= holders:
            return list(self.types) if owners else []
        others = owners - holders
        # Only a type that has another owner in its lineage needs a look at their order.
        doubtful = others.union(*(self.descendants.get(each, ()) for each in others))
        passed_over = {
            address
            for address in doubtful.intersection(self.types)
            if next(filter(owners.__contains__, self.types[address].lineage)) not in holders
        }
        return [each for each in self.types if each not in passed_over] if owners & holders else []

    def bases_of(self, types: list[Address]) -> set[Address]:
        """Their bases, but for those that are among them."""
        if len(types) == len(self.types):
            return self.bases
        given = set(types)
        others = self.descendants.keys() - given
        return {each for each in others if not given.isdisjoint(self.descendants[each])}


def hierarchy_of(
    resolver: Resolver, root: Symbol, own: Subtype, below: Callable[[Address], list[Subtype]]
) -> Hierarchy:
    """`own` is the root's. `below` gives the types whose declarations name a type as a base."""
    types = {root.address: own}
    parts = {each.address for each in resolver.members.parts(root)}
    level = [root.address]
    for _ in range(MAX_GENERATIONS):
        children = [
            each
            for parent in level
            for each in below(parent)
            if parent in each.lineage or not parts.isdisjoint(each.lineage)
        ]
        fresh = {each.lineage[0]: each for each in children if each.lineage[0] not in types}
        types |= fresh
        if not (level := list(fresh)):
            break
    descendants: dict[Address, list[Address]] = {}
    for address, subtype in types.items():
        for base in subtype.lineage[1:]:
            descendants.setdefault(base, []).append(address)
    bases = descendants.keys() - types.keys()
    owners: dict[str, set[Address]] = {name: set() for name in types[root.address].members}
    members: dict[Address, Collection[str]] = {at: each.members for at, each in types.items()}
    members |= {at: tuple(resolver.members.own(resolver.project.symbol_at(at))) for at in bases}
    for address, names in members.items():
        for name in filter(owners.__contains__, names):
            owners[name].add(address)
    all_names = set[str]().union(*members.values())
    is_cut = any(map(below, level))
    return Hierarchy(types, owners, bases, descendants, members, all_names, is_cut)
