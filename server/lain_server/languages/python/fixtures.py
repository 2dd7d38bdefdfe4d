"""pytest passes fixtures by the names of a test's parameters."""

import posixpath

from lain_server.languages.expressions import last_name
from lain_server.languages.facts import Definition
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import DEFINES, Symbol
from lain_server.languages.values import Entity, Values, entities, union


def is_fixture(definition: Definition) -> bool:
    return any(last_name(each) in ("fixture", "yield_fixture") for each in definition.decorators)


def fixtures_named(resolver: Resolver, scope: Symbol, name: str) -> Values:
    """From the test's class, its module, the `conftest.py` files above it, or else a plugin."""

    def fixtures(values: Values) -> Values:
        return tuple(
            each
            for each in values
            if isinstance(each, Entity) and each.symbol is not scope
            if is_fixture(each.symbol.definition)
        )

    members, project = resolver.members, resolver.project
    found = fixtures(union(members.defined(own, name) for own in members.this(scope)))
    found = found or fixtures(resolver.names.lexical(scope.file.top, name))
    below = scope.path
    while not found and (path := project.nearest(below, "conftest.py")):
        if conftest := project.file(path):
            found = fixtures(resolver.names.lexical(conftest.top, name))
        below = posixpath.dirname(path)
    return found or fixtures(
        entities(
            symbol
            for file in project.having(DEFINES + name)
            if not posixpath.basename(file.path).startswith(("test_", "conftest."))
            for symbol in file.top.children.get(name, ())
        )
    )
