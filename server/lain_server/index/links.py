"""What each reference points at."""

import logging
from enum import IntEnum

import msgspec

from lain_server.languages.expressions import Attr
from lain_server.languages.facts import Reference
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.values import Entity, Foreign, Unknown, Value, Values

_log = logging.getLogger(__name__)


class Doubt(IntEnum):
    """How likely it is that a reference also means something that was not found."""

    NONE = 0
    SLIGHT = 1
    """The receiver comes out of foreign code, or its type lacks the member."""
    FULL = 2


class Link(msgspec.Struct, frozen=True, gc=False):
    reference: Reference
    scope: Symbol
    targets: dict[Symbol, Entity]
    receivers: tuple[Symbol, ...]
    """The types that the member was looked for in."""
    doubt: Doubt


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
    return resolver.memo.get(
        ("links", file, name),
        lambda: [_link(resolver, file, each) for each in file.references_by_name.get(name, ())],
    )


def _link(resolver: Resolver, file: SourceFile, reference: Reference) -> Link:
    scope = file.scopes[reference.scope]
    with contained(file, reference.line):
        return _follow(resolver, scope, reference)
    return Link(reference, scope, {}, (), Doubt.FULL)


def _follow(resolver: Resolver, scope: Symbol, reference: Reference) -> Link:
    file = scope.file
    bases, found = _look_up(resolver, scope, reference)
    targets = [each for each in found if isinstance(each, Entity)]
    receivers = [type_of(each) for each in (*bases, *(target.receiver for target in targets))]
    if targets and reference.arguments is not None:
        targets = file.language.targets(resolver, scope, targets, reference.arguments)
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
