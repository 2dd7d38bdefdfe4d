"""How TypeScript and JavaScript steer the shared resolver."""

import re

from lain_server.languages.expressions import Arguments, Special, record_fields
from lain_server.languages.facts import CALLABLES, FILE, FileFacts, Import
from lain_server.languages.protocol import Language
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.typescript import caveats, inference, modules, runtime
from lain_server.languages.typescript.extraction import extract
from lain_server.languages.typescript.forms import GLOBAL, SCRIPT, WHOLE_EXPORT
from lain_server.languages.typescript.rules import RULES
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

_TEST_FOLDERS = frozenset(["test", "tests", "__tests__", "__mocks__", "spec", "e2e", "cypress"])
_TEST_NAME = re.compile(r"(?:^test|[._-](?:test|spec|cy|e2e|test-d))\.[cm]?[jt]sx?$")


class TypeScript(Language):
    family = "typescript"
    common_members = runtime.COMMON_MEMBERS
    rules = RULES
    module_slots = frozenset(["default", WHOLE_EXPORT])

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source, extension)

    def is_test_file(self, path: str) -> bool:
        *folders, name = path.split("/")
        return bool(_TEST_NAME.search(name)) or not _TEST_FOLDERS.isdisjoint(folders)

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        return caveats.of(resolver.project, symbol)

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        paths = resolver.memo.get(
            ("npm module", scope.path, imported.module),
            lambda: modules.resolve(resolver.project, scope.path, imported.module),
        )
        if paths is None:
            return (Foreign(imported.module),)
        return union(map(resolver.names.file, paths))

    def import_words(self, resolver: Resolver, path: str) -> list[str]:
        return modules.import_words(resolver.project, path)

    def namespace_of(self, resolver: Resolver, symbol: Symbol) -> str:
        return symbol.definition.namespace or symbol.path

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        names = resolver.names
        if found := names.explicit(scope, name):
            return found
        if name in runtime.STANDARD_TYPES:
            return (Foreign(name),)
        if found := names.in_namespace(self.family, GLOBAL, name):
            return found
        # Nothing says which scripts share a page, and Nuxt imports names by itself.
        if names.in_namespace(self.family, SCRIPT, name) or _is_nuxt(resolver, scope.path):
            return UNKNOWN
        return (Foreign(name),)

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        if isinstance(base, Entity) and base.symbol.index == FILE:
            return self._exported(resolver, base, name)
        if isinstance(base, Foreign):
            return _foreign_member(resolver, base, name)
        if isinstance(base, Entity) and base.symbol.definition.kind in CALLABLES:
            holders = (Object(each) for each in base.symbol.children.get("", ()))
            added = union(resolver.members.defined(holder, name) for holder in holders)
            return added or (Foreign(name, receiver=base),)
        if isinstance(base, Function):
            return (Foreign(name, receiver=base),)
        found = resolver.members.of(base, name)
        if isinstance(base, Object) and not base.type.name:
            return union([found, *(_passed_on(resolver, each) for each in found)])
        if len(found) > 1 and type_of(base):
            static = isinstance(base, Entity)
            kept = (
                v
                for v in found
                if not isinstance(v, Entity) or v.symbol.definition.static == static
            )
            return tuple(kept) or found
        return found

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        return member.definition.exported

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        return file is symbol.file or not symbol.name.startswith("#")

    def star_imported(self, resolver: Resolver, module: Value, name: str) -> Values:
        if name in self.module_slots or (
            isinstance(module, Entity)
            and not resolver.names.may_export(module.symbol, name, WHOLE_EXPORT)
        ):
            return ()
        return resolver.member(self, module, name)

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        if isinstance(callee, Foreign):
            return runtime.call(resolver, scope, callee, arguments)
        functions = inference.callables(resolver, (callee,))
        return union(resolver.calls.result(scope, each, arguments) for each in functions)

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        return runtime.item(resolver, base, position)

    def each(self, resolver: Resolver, base: Value) -> Values:
        return runtime.each(resolver, base)

    def awaited(self, resolver: Resolver, base: Value) -> Values:
        return runtime.awaited(base)

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        return inference.evaluate(resolver, scope, expr)

    def _exported(self, resolver: Resolver, module: Entity, name: str) -> Values:
        if found := resolver.names.exported(module.symbol, name):
            # `export *` from a package seems to offer every name.
            return tuple(each for each in found if not isinstance(each, Foreign)) or found
        whole = resolver.names.exported(module.symbol, WHOLE_EXPORT)
        if name in self.module_slots:
            return whole or (module,)
        return union(resolver.member(self, each, name) for each in resolver.read(whole))


def _is_nuxt(resolver: Resolver, path: str) -> bool:
    return resolver.memo.get(
        ("nuxt", path),
        lambda: bool(modules.framework_config(resolver.project, path, "nuxt.config")),
    )


def _passed_on(resolver: Resolver, member: Value) -> Values:
    """Who uses `api.list`, where `api` is `{ list }`, uses `list`."""
    if isinstance(member, Entity) and member.symbol.definition.type == member.symbol.name:
        return resolver.named(member.symbol, member.symbol.name)
    return ()


def _foreign_member(resolver: Resolver, base: Foreign, name: str) -> Values:
    if name in ("default", WHOLE_EXPORT) and base.receiver is None and not base.arguments:
        return (base,)
    if (fields := record_fields(base.name)) is not None:
        return base.arguments[fields.index(name)] if name and name in fields else UNKNOWN
    if base.name == "Record" and base.arguments:
        return base.arguments[-1]
    return resolver.members.of(base, name)
