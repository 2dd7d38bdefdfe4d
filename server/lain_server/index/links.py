"""What each reference points at."""

from enum import IntEnum

import msgspec

from lain_server.languages.expressions import Attr
from lain_server.languages.facts import Reference
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.values import Entity, Foreign, Unknown, Value, Values


class Doubt(IntEnum):
    """How likely it is that a reference also means something that was not found."""

    NONE = 0
    SLIGHT = 1
    """The receiver comes out of foreign code, or its type lacks the member."""
    FULL = 2


class Link(msgspec.Struct, frozen=True):
    reference: Reference
    scope: Symbol
    targets: dict[Symbol, Entity]
    receivers: tuple[Symbol, ...]
    """The types that the member was looked for in."""
    doubt: Doubt


def links_named(resolver: Resolver, file: SourceFile, name: str) -> list[Link]:
    return resolver.memo.get(
        ("links", file, name),
        lambda: [_link(resolver, file, each) for each in file.references_by_name.get(name, ())],
    )


def _link(resolver: Resolver, file: SourceFile, reference: Reference) -> Link:
    scope = file.scopes[reference.scope]
    try:
        bases, found = _look_up(resolver, scope, reference)
    except RecursionError:
        return Link(reference, scope, {}, (), Doubt.FULL)
    targets = [each for each in found if isinstance(each, Entity)]
    receivers = [type_of(each) for each in (*bases, *(target.receiver for target in targets))]
    if len(targets) > 1 and reference.arguments is not None:
        targets = file.language.overloads(resolver, scope, targets, reference.arguments)
    doubt = max(map(_doubt, found), default=Doubt.SLIGHT if any(receivers) else Doubt.NONE)
    by_symbol = {each.symbol: each for each in targets}
    return Link(reference, scope, by_symbol, tuple(dict.fromkeys(filter(None, receivers))), doubt)


def _look_up(resolver: Resolver, scope: Symbol, reference: Reference) -> tuple[Values, Values]:
    expr = reference.expr
    if not isinstance(expr, Attr):
        return (), resolver.named(scope, expr)
    bases, language = resolver.concrete(scope, expr.base), scope.file.language
    found = (language.accessed(resolver, scope, base, expr.name) for base in bases)
    return bases, tuple(value for values in found for value in values)


def _doubt(value: Value) -> Doubt:
    if isinstance(value, Unknown):
        return Doubt.FULL
    from_foreign_code = (
        isinstance(value, Foreign)
        and isinstance(value.receiver, Foreign)
        and value.receiver.receiver is not None
    )
    return Doubt.SLIGHT if from_foreign_code else Doubt.NONE
