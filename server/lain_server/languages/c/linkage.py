"""Which of a namespace's definitions a file means by a name: what it includes, and links with."""

import re

from lain_server.languages.c.file_reader import OPENED, TAG
from lain_server.languages.c.includes import included, includers, nearest, sees
from lain_server.languages.expressions import last_name
from lain_server.languages.facts import CALLABLES, FILE
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import DEFINES, NOTE, SourceFile, Symbol
from lain_server.languages.values import Package

FAMILY = "c"
_EXTERN_VARIABLE = re.compile(r"\bextern\b[^=]*;$")


def is_prototype(symbol: Symbol) -> bool:
    """Also the `extern` declaration of a variable."""
    definition = symbol.definition
    if definition.kind in CALLABLES:
        return definition.signature.endswith(";")
    return definition.kind == "variable" and bool(_EXTERN_VARIABLE.search(definition.signature))


def is_macro(symbol: Symbol) -> bool:
    return symbol.definition.signature.startswith("#")


def namespaces_defining(resolver: Resolver, name: str) -> dict[str, list[Symbol]]:
    """Every top-level definition of a name."""

    def gather() -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for file in resolver.project.having(DEFINES + name):
            for symbol in file.symbols_by_name.get(name, ()):
                is_top = symbol.definition.owner == FILE and not symbol.definition.decorators
                if is_top and file.language.family == FAMILY:
                    for namespace in _namespaces_of(resolver, symbol):
                        found.setdefault(namespace, []).append(symbol)
        return found

    return resolver.memo.get(("c definitions", name), gather, {})


def meant(resolver: Resolver, file: SourceFile, namespace: str, name: str) -> list[Symbol]:
    """The declarations that `file` sees, and the definitions that they stand for."""

    def select() -> list[Symbol]:
        candidates = namespaces_defining(resolver, name).get(namespace, [])
        seen = [each for each in candidates if sees(resolver, file, each.file)]
        seen = seen or _lent(resolver, file, candidates)
        unseen = [each for each in candidates if each not in seen]
        if unseen and not any(each.definition.kind == "class" for each in seen):
            seen += _completing(resolver, file, name, unseen)
        return seen + _linked(resolver, seen, unseen)

    if namespace not in namespaces_defining(resolver, name):
        return []
    return resolver.memo.get(("meant", file, namespace, name), select, [])


def _lent(resolver: Resolver, file: SourceFile, candidates: list[Symbol]) -> list[Symbol]:
    """A fragment, which has no includes for what it names, relies on those that include it."""
    if included(resolver, file):
        return []
    others = includers(resolver, file)
    return [each for each in candidates if any(sees(resolver, o, each.file) for o in others)]


def _namespaces_of(resolver: Resolver, symbol: Symbol) -> list[str]:
    """`void a::f() {}` is in the namespace `a`, unless that is a class."""
    definition = symbol.definition
    if definition.receiver is None:
        return [definition.namespace]
    qualifier = last_name(definition.receiver)
    if not resolver.project.paths_having(NOTE + OPENED + qualifier):
        return []
    return [v.name for v in resolver.members.introduced_by(symbol) if isinstance(v, Package)]


def _completing(
    resolver: Resolver, file: SourceFile, name: str, unseen: list[Symbol]
) -> list[Symbol]:
    """The type that a forward declaration in sight stands for."""
    types = [each for each in unseen if each.definition.kind == "class"]
    declarers = resolver.project.having(NOTE + TAG + name) if types else []
    if file not in declarers and not any(sees(resolver, file, each) for each in declarers):
        return []
    types = [each for each in types if each.definition.exported] or types
    closest = nearest(file.path, (each.path for each in types))
    return [each for each in types if each.path in closest]


def _linked(resolver: Resolver, seen: list[Symbol], unseen: list[Symbol]) -> list[Symbol]:
    """Several programs may define one name. A prototype's own is in a file that includes it."""
    linkable = [
        each
        for each in unseen
        if each.definition.exported and not each.definition.static
        if each.definition.kind not in ("class", "alias")
        if not is_prototype(each) and not is_macro(each)
    ]
    defined = {_arity(each) for each in seen if not is_prototype(each) and not is_macro(each)}
    found: dict[Symbol, None] = {}
    for prototype in seen if linkable else ():
        if not is_prototype(prototype) or prototype.definition.static:
            continue
        alike = [each for each in linkable if _arity(each) == _arity(prototype)] or linkable
        own = [each for each in alike if sees(resolver, each.file, prototype.file)]
        if _arity(prototype) not in defined:
            closest = nearest(prototype.path, (each.path for each in alike))
            own = own or [each for each in alike if each.path in closest]
        elif sum(map(is_prototype, seen)) == 1:
            own = []
        found.update(dict.fromkeys(own))
    return list(found)


def _arity(symbol: Symbol) -> int:
    return len(symbol.definition.parameters or ())
