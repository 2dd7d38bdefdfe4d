"""How Ruby steers the shared resolver."""

import posixpath

from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import MARK, Arguments, Special, Text
from lain_server.languages.facts import FileFacts, Import
from lain_server.languages.protocol import Language
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.ruby import caveats, definitions, lookup, runtime, sends, statements
from lain_server.languages.ruby.reader import IMPLICIT, STATIC, Reader
from lain_server.languages.symbols import Symbol
from lain_server.languages.tokens import Lexicon
from lain_server.languages.type_rules import TypeRules
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Package,
    String,
    Value,
    Values,
    union,
)

_HANDLERS = {**definitions.HANDLERS, **sends.HANDLERS, **statements.HANDLERS}
_LOAD_PATH = ("lib", "test", "spec", "app", "src", "")
"""The last folder before a required name."""


class Ruby(Language):
    family = lookup.FAMILY
    rules = TypeRules(dynamic=True)
    lexicon = Lexicon(r"\#.*|(?<=\n)=begin(?s:.*?)\n=end")
    common_members = runtime.COMMON_MEMBERS
    few_namesakes = 20  # classes share an interface just by having its methods

    def extract(self, source: bytes, extension: str) -> FileFacts:
        root = syntax.parse(source, "tree_sitter_ruby")
        reader = Reader(FactsBuilder(source, root), _HANDLERS)
        reader.value(root)
        reader.type_assigned_fields(define=True)
        return reader.builder.facts

    def is_test_file(self, path: str) -> bool:
        *folders, name = path.split("/")
        is_named = name.endswith(("_spec.rb", "_test.rb")) or name.startswith("test_")
        return is_named or "spec" in folders or super().is_test_file(path)

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        return caveats.of(resolver, symbol)

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        name = (
            imported.module
            if imported.module.endswith((".rb", ".rake"))
            else imported.module + ".rb"
        )
        if name.startswith("."):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(scope.path), name))
            return resolver.names.file(beside) or resolver.names.file(posixpath.normpath(name))
        named = resolver.project.files_named(posixpath.basename(name))
        roots = [path[: -len(name)] for path in named if f"/{path}".endswith(f"/{name}")]
        if "/" not in name:
            roots = [root for root in roots if posixpath.basename(root[:-1]) in _LOAD_PATH]
        own = [root for root in roots if scope.path.startswith(root)]
        found = union(resolver.names.file(root + name) for root in own or roots)
        return found or (Foreign(imported.module),)

    def namespace_of(self, resolver: Resolver, symbol: Symbol) -> str:
        """A qualified name is already the full one."""
        return ""

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        if name[:1].isupper() and MARK not in name:
            return lookup.constant(resolver, scope, name)
        name = name.partition(MARK)[0]
        found = lookup.top_level_method(resolver, scope, name)
        return found or ((Foreign(name),) if name in runtime.COMMON_MEMBERS else UNKNOWN)

    def accessed(self, resolver: Resolver, scope: Symbol, base: Value, name: str) -> Values:
        found = resolver.member(self, base, name)
        if name.endswith(IMPLICIT) and not any(isinstance(each, Entity) for each in found):
            return lookup.top_level_method(resolver, scope, name.removesuffix(IMPLICIT)) or found
        return found

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        plain_name, type_ = name.partition(MARK)[0], type_of(base)
        if isinstance(base, Package):
            return lookup.constant_at(resolver, base.name, name) or (Foreign(name),)
        if type_ is None:
            if isinstance(base, Foreign) and name[:1].isupper():
                return (Foreign(f"{base.name}.{name}"),)
            is_known = isinstance(base, Foreign | String | Function)
            return _core_extension(resolver, base, plain_name) if is_known else UNKNOWN
        if name[:1].isupper() and (found := lookup.constant_of(resolver, type_, name)):
            return found
        if name.startswith("@"):
            return resolver.members.defined(base, name)
        static = isinstance(base, Entity) or name.endswith(STATIC)
        found = lookup.method(resolver, base, type_, plain_name, static=static)
        # `module_function`, and blocks that run with another `self`, cross that line.
        is_module = type_.definition.signature.startswith("module")
        if not found and (is_module or name.endswith(IMPLICIT)):
            found = lookup.method(resolver, base, type_, plain_name, static=not static)
        if not found and (
            name in runtime.OBJECT_METHODS or lookup.outside_ancestors(resolver, type_)
        ):
            return (Foreign(plain_name, receiver=base),)
        return found

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        if not isinstance(callee, Foreign):
            return resolver.calls.result(scope, callee, arguments)
        if isinstance(callee.receiver, Function):
            return callee.receiver.returns
        if callee.receiver is None and callee.name[:1].isupper():
            return (callee,)
        blocks = union(resolver.evaluate(scope, each) for each in arguments.trailing)
        block = union(each.returns for each in blocks if isinstance(each, Function))
        return runtime.result(callee.receiver, callee.name, block or UNKNOWN)

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        """What a method passes to its block."""
        callee, position = expr.operands
        index = int(position.value) if isinstance(position, Text) else 0
        return union(
            runtime.yielded(each.receiver, each.name, index)
            if isinstance(each, Foreign)
            else UNKNOWN
            for each in resolver.concrete(scope, callee)
        )

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        """A method without keyword parameters receives keywords as one hash."""
        parameters = callee.symbol.definition.parameters
        if parameters is None or not arguments.keywords:
            return arguments
        if any(each.kind in ("keyword", "keywords") for each in parameters):
            return arguments
        return Arguments((*arguments.positional, None), spread=arguments.spread)


def _core_extension(resolver: Resolver, base: Value, name: str) -> Values:
    """The repository may reopen a core class, such as `String`."""
    class_name = base.name if isinstance(base, Foreign) else "String"
    reopened = filter(None, map(type_of, lookup.constant_at(resolver, "", class_name)))
    found = union(resolver.members.defined(Object(each), name) for each in reopened)
    return found or (Foreign(name, receiver=base),)
