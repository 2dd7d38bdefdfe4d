"""Evaluates expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lain_server.languages import expressions as ex
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import TYPES
from lain_server.languages.project import Project
from lain_server.languages.resolver.calls import Calls
from lain_server.languages.resolver.members import Members
from lain_server.languages.resolver.names import Names
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Package,
    Placeholder,
    String,
    Value,
    Values,
    union,
)

if TYPE_CHECKING:
    from lain_server.languages.protocol import Language

_HOLD_VALUES = frozenset({"variable", "field", "property"})


class Resolver:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.memo = project.memo
        self.names = Names(self)
        self.members = Members(self)
        self.calls = Calls(self)

    def evaluate(self, scope: Symbol, expr: Expr) -> Values:
        """What `expr` holds: for a variable, its value."""
        return self.read(self.named(scope, expr))

    def concrete(self, scope: Symbol, expr: Expr) -> Values:
        """`evaluate`, with type parameters replaced by their bounds. Never empty."""
        values = self.evaluate(scope, expr)
        if any(isinstance(value, Placeholder) for value in values):
            return union(
                (v.bound or UNKNOWN) if isinstance(v, Placeholder) else (v,) for v in values
            )
        return values or UNKNOWN

    def read(self, values: Values) -> Values:
        """Replaces each variable, field and property by what it holds."""
        if len(values) == 1:
            return self._read(values[0])
        return union(map(self._read, values))

    def named(self, scope: Symbol, expr: Expr) -> Values:
        """What `expr` names: for a variable, the variable itself."""
        language = scope.file.language
        match expr:
            case None | ex.Opaque():
                return UNKNOWN
            case str():
                return self.memo.get((scope, expr), lambda: language.lookup(self, scope, expr))
            case ex.Attr(base, name):
                bases = self.concrete(scope, base)
                return union([language.accessed(self, scope, v, name) or UNKNOWN for v in bases])
            case ex.Local(index):
                return self.memo.get((scope.file, index), lambda: self._local(scope, index))
            case ex.This(static):
                own = self.members.this(scope)
                return tuple(Entity(v.type) if static and isinstance(v, Object) else v for v in own)
            case ex.Imported(index):
                return self.names.imported(scope.file, index)
            case ex.Declared(index):
                return (Entity(scope.file.scopes[index]),)
            case ex.Instance(type_, arguments):
                types = self.evaluate(scope, type_)
                return self.instantiate(types, self._each_of(scope, arguments))
            case ex.Call(callee, arguments):
                return self.calls.evaluate(scope, callee, arguments)
            case ex.Builtin(name, arguments):
                return (Foreign(name, self._each_of(scope, arguments)),)
            case ex.Either(options):
                return union([self.named(scope, option) for option in options])
            case ex.Text(text):
                return (String(text),)
            case ex.Item(base, position):
                return union([language.item(self, v, position) for v in self.concrete(scope, base)])
            case ex.Each(base):
                return union([language.each(self, v) for v in self.concrete(scope, base)])
            case ex.Await(base):
                return union([language.awaited(self, v) for v in self.evaluate(scope, base)])
            case ex.Super():
                return self.members.bases(scope) or UNKNOWN
            case ex.Namespace(name):
                return (Package(language.family, name),)
            case ex.Lambda(returns, parameters):
                return (Function(self.evaluate(scope, returns), self._each_of(scope, parameters)),)
            case ex.Passed():
                return self.calls.passed(scope, expr)
            case ex.Special():
                return language.special(self, scope, expr)

    def attribute(self, language: Language, bases: Values, name: str) -> Values:
        """The member of each base; unknown where one has none."""
        return union([self.member(language, base, name) or UNKNOWN for base in bases])

    def member(self, language: Language, base: Value, name: str) -> Values:
        """`base.name` by the rules of the language that defines `base`, else of `language`."""
        if isinstance(base, Entity):
            language = base.symbol.file.language
        elif isinstance(base, Object):
            language = base.type.file.language
        return self.memo.get(
            (type(language), base, name), lambda: language.member(self, base, name)
        )

    def instantiate(self, types: Values, arguments: tuple[Values, ...] = ()) -> Values:
        """A value of each type, through aliases."""
        return union([self._instance(each, arguments) for each in types]) or UNKNOWN

    def _instance(self, value: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(value, Entity):
            definition = value.symbol.definition
            if definition.kind in TYPES:
                return (Object(value.symbol, arguments),)
            return self.calls.declared(value, arguments) if definition.kind == "alias" else ()
        if isinstance(value, Foreign):
            return (Foreign(value.name, arguments or value.arguments),)
        return (value,)

    def _read(self, value: Value) -> Values:
        if isinstance(value, Entity) and value.symbol.definition.kind in _HOLD_VALUES:
            return self.calls.declared(value)
        return (value,)

    def _local(self, scope: Symbol, index: int) -> Values:
        owner, expr = scope.file.local(index)
        return self.evaluate(scope.file.scopes[owner], expr)

    def _each_of(self, scope: Symbol, expressions: tuple[Expr, ...]) -> tuple[Values, ...]:
        return tuple([self.evaluate(scope, each) for each in expressions])
