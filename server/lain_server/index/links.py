"""What a file's references and imports point at, as plain data that can be stored."""

import logging
from collections.abc import Iterable, Iterator
from enum import IntEnum

import msgspec

from lain_server.index.edges import ResolvedImport
from lain_server.languages.expressions import Arguments, Attr, Imported, Super, last_name
from lain_server.languages.facts import Reference, UseKind
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Address, SourceFile, Symbol
from lain_server.languages.values import UNKNOWN, Entity, Foreign, Package, Unknown, Value, Values

IMPORTED = "/imports"
"""The name that the links of imports to files go by."""
DECLARED = "/declared"
"""The name that the links of a file's own subtypes go by."""
_MAX_OVERLOADS = 200
"""Choosing among more takes quadratic time at each call, so a call may then mean any."""
_log = logging.getLogger(__name__)


class Doubt(IntEnum):
    """How likely it is that a reference also means something that was not found."""

    NONE = 0
    SLIGHT = 1
    """The receiver comes out of foreign code, or its type lacks the member."""
    FULL = 2


class _Plain(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    pass


class Subtype(_Plain, frozen=True):
    """Enough of a type to tell what it inherits, without decoding its file."""

    lineage: tuple[Address, ...]
    """Itself, then its bases in search order."""
    members: tuple[str, ...]
    has_constructor: bool
    is_open: bool = False
    """It has a base whose members are not known."""


class Meaning(_Plain, frozen=True):
    kind: UseKind
    targets: tuple[Address, ...] = ()
    receivers: tuple[Address, ...] = ()
    """The types that the member was looked for in."""
    doubt: Doubt = Doubt.NONE
    base: str | None = None
    """For a member in doubt, the last name before the dot. For an import, its module."""
    alias: str = ""
    """For an import's link to a file, the name that it takes."""
    is_private: bool = False
    """The alias holds in its own file alone."""
    is_super: bool = False
    guesses: tuple[Address, ...] = ()
    """The targets that were chosen for an unknown receiver."""
    structural: tuple[Address, ...] = ()
    """The receivers that a type implements without naming them."""
    passed: tuple[tuple[Address, Arguments], ...] = ()
    """The arguments, for each target that does not get them as they are written."""
    subtypes: tuple[Subtype, ...] = ()
    """The types that this makes descend from its targets."""
    is_inert: bool = False
    """See `Import`."""
    constructors: tuple[Address, ...] | None = None
    """For a call of a type, those that its arguments choose. None for all that the type has."""


class Site(_Plain, frozen=True):
    path: str
    line: int
    scope: int
    label: str
    carrier: int
    call: int = -1
    """For a reference with arguments, its place among those of its name in the file."""


class Link(_Plain, frozen=True):
    """References of one name that mean the same."""

    meaning: Meaning
    sites: list[Site]


Importer = tuple[str, int, bool]
"""A path, the `carrier` of its import, and whether that `is_inert`."""


class contained:
    """A fault in following one reference leaves it unknown, and does not cost the whole answer."""

    def __init__(self, file: SourceFile, line: int) -> None:
        self._place = file.path, line

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception) and not isinstance(error, RecursionError):
            _log.error("Could not resolve %r, line %d", *self._place, exc_info=error)
        return isinstance(error, Exception)


def links_named(resolver: Resolver, file: SourceFile, name: str) -> list[Link]:
    return resolver.memo.get(("links", file, name), lambda: resolve(resolver, file, name))


def resolve(resolver: Resolver, file: SourceFile, name: str) -> list[Link]:
    """Leaves out references that surely mean nothing in the repository."""
    sites: dict[Meaning, list[Site]] = {}
    places: dict[Symbol, tuple[int, str, int]] = {}
    for position, reference in enumerate(file.references_by_name.get(name, ())):
        scope, meaning = file.scopes[reference.scope], None
        with contained(file, reference.line):
            meaning = _meaning(resolver, scope, reference)
        meaning = meaning or Meaning(reference.kind, doubt=Doubt.FULL)
        if meaning.targets or meaning.receivers or meaning.doubt:
            place = places.get(scope) or places.setdefault(scope, _place_of(scope))
            call = -1 if reference.arguments is None else position
            site = Site(file.path, reference.line, *place, call)
            sites.setdefault(meaning, []).append(site)
    return [Link(*each) for each in sites.items()]


def import_links(resolver: Resolver, file: SourceFile, indexes: Iterable[int]) -> Iterator[Link]:
    """Links to the files that these imports reach. An unresolved one is in doubt."""
    for index in indexes:
        found, written = follow(resolver, file, index), file.facts.imports[index]
        if found.paths or found.unresolved:
            tops = tuple((path, "", 0) for path in found.paths)
            doubt = Doubt.FULL if found.unresolved else Doubt.NONE
            site = Site(file.path, found.line, *_place_of(file.scopes[written.scope]))
            meaning = Meaning(
                "import", tops, (), doubt, found.module, found.name, is_inert=written.is_inert
            )
            yield Link(meaning, [site])


def importers_in(links: Iterable[Link]) -> dict[str, set[Importer]]:
    """By the file that they import."""
    found: dict[str, set[Importer]] = {}
    for link in links:
        for target, _, _ in link.meaning.targets:
            others = (each for each in link.sites if each.path != target)
            importers = ((each.path, each.carrier, link.meaning.is_inert) for each in others)
            found.setdefault(target, set()).update(importers)
    return found


def declared_links(resolver: Resolver, file: SourceFile) -> Iterator[Link]:
    """For each type with a base, its lineage. Resolving one may read hundreds of files."""
    for type_ in file.scopes:
        if type_.definition.bases:
            with contained(file, type_.definition.line):
                meaning = Meaning("base", (type_.address,), subtypes=(subtype_of(resolver, type_),))
                yield Link(meaning, [Site(file.path, 0, type_.index, "", 0)])


def follow(resolver: Resolver, file: SourceFile, index: int) -> ResolvedImport:
    return resolver.memo.get(("followed", file, index), lambda: _follow(resolver, file, index))


def subtype_of(resolver: Resolver, type_: Symbol) -> Subtype:
    own, lineage = resolver.members.own(type_), list(map(type_of, resolver.members.lineage(type_)))
    return Subtype(
        _addresses([type_, *lineage]),
        tuple(own),
        any(each.definition.kind == "constructor" for named in own.values() for each in named),
        is_open=None in lineage,
    )


def _place_of(scope: Symbol) -> tuple[int, str, int]:
    return scope.index, scope.label, scope.carrier.index


def _follow(resolver: Resolver, file: SourceFile, index: int) -> ResolvedImport:
    written = file.facts.imports[index]
    modules = reached = UNKNOWN
    with contained(file, written.line):
        modules = resolver.names.module(file.scopes[written.scope], written)
        reached = (*modules, *resolver.names.imported(file, index))
    paths = dict.fromkeys(each.symbol.path for each in reached if isinstance(each, Entity))
    is_known = bool(paths) or any(isinstance(each, Foreign | Package) for each in modules)
    return ResolvedImport(written.module, written.name, written.line, tuple(paths), not is_known)


def _meaning(resolver: Resolver, scope: Symbol, reference: Reference) -> Meaning:
    file, expr, arguments = scope.file, reference.expr, reference.arguments
    bases, found = _look_up(resolver, scope, reference)
    named = [each for each in found if isinstance(each, Entity)]
    if len(named) > _MAX_OVERLOADS:
        named, found = [], UNKNOWN
    receivers = [*filter(None, map(type_of, (*bases, *(each.receiver for each in named))))]
    if named and arguments is not None:
        named = file.language.targets(resolver, scope, named, arguments)
    targets = {each.symbol.address: each for each in named}
    doubt = max(map(_doubt, found), default=Doubt.SLIGHT if receivers else Doubt.NONE)
    passed = (
        [(at, file.language.passed_arguments(each, arguments)) for at, each in targets.items()]
        if arguments is not None
        else []
    )
    return Meaning(
        reference.kind,
        tuple(targets),
        _addresses(receivers) if receivers else (),
        doubt,
        last_name(expr.base) if (doubt or not targets) and isinstance(expr, Attr) else None,
        reference.alias,
        is_private=bool(reference.alias)
        and reference.kind == "import"
        and isinstance(expr, Imported)
        and not file.facts.imports[expr.index].exported,
        is_super=isinstance(expr, Attr) and isinstance(expr.base, Super),
        guesses=tuple([at for at, each in targets.items() if isinstance(each.receiver, Unknown)]),
        structural=_addresses([each for each in receivers if each.definition.structural]),
        passed=tuple([each for each in passed if each[1] is not arguments]),
        subtypes=_subtypes(resolver, scope, reference, named) if reference.kind == "base" else (),
        constructors=_constructors(resolver, scope, reference, named),
    )


def _constructors(
    resolver: Resolver, scope: Symbol, reference: Reference, called: list[Entity]
) -> tuple[Address, ...] | None:
    language, arguments = scope.file.language, reference.arguments
    if not language.overloads_constructors or arguments is None or reference.kind != "call":
        return None
    offers = [resolver.calls.constructors(each) for each in map(type_of, called) if each]
    if not 1 < max(map(len, offers), default=0) <= _MAX_OVERLOADS:
        return None
    return tuple(
        each.symbol.address
        for offered in offers
        for each in language.overloads(resolver, scope, list(map(Entity, offered)), arguments)
    )


def _subtypes(
    resolver: Resolver, scope: Symbol, reference: Reference, bases: list[Entity]
) -> tuple[Subtype, ...]:
    # A language may record a base inside the subtype, or beside it.
    scopes = (scope, scope.file.scope_at(reference.line)) if bases else ()
    types = dict.fromkeys(type_of(own) for each in scopes for own in resolver.members.this(each))
    return tuple(subtype_of(resolver, each) for each in types if each)


def _look_up(resolver: Resolver, scope: Symbol, reference: Reference) -> tuple[Values, Values]:
    expr = reference.expr
    if not isinstance(expr, Attr):
        return (), resolver.named(scope, expr)
    bases, language = resolver.concrete(scope, expr.base), scope.file.language
    if len(bases) == 1:
        return bases, language.accessed(resolver, scope, bases[0], expr.name)
    found = (language.accessed(resolver, scope, base, expr.name) for base in bases)
    return bases, tuple(value for values in found for value in values)


def _addresses(symbols: list[Symbol | None] | list[Symbol]) -> tuple[Address, ...]:
    return tuple({each.address: None for each in symbols if each}) if symbols else ()


def _doubt(value: Value) -> Doubt:
    if isinstance(value, Unknown):
        return Doubt.FULL
    from_foreign_code = (
        isinstance(value, Foreign)
        and isinstance(value.receiver, Foreign)
        and value.receiver.receiver is not None
    )
    return Doubt.SLIGHT if from_foreign_code else Doubt.NONE
