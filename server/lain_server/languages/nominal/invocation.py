"""One call: what it returns, and what it expects of its arguments."""

from lain_server.languages.expressions import Arguments, Lambda
from lain_server.languages.facts import TYPES
from lain_server.languages.nominal.callbacks import as_function
from lain_server.languages.nominal.extensions import is_called_statically
from lain_server.languages.nominal.library import (
    OPAQUE,
    Library,
    Role,
    container,
    may_be_ours,
    short_name,
    taken_from,
)
from lain_server.languages.nominal.pairing import flattened, parameters_for
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.generics import Bindings, bindings_of, is_generic, substitute
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Unknown,
    Value,
    Values,
    union,
)

_TAKE_ELEMENTS = frozenset(
    {Role.ELEMENT, Role.SAME, Role.MAPPED, Role.FLATTENED, Role.VISITED},
)


class Invocation:
    def __init__(
        self, resolver: Resolver, library: Library, scope: Symbol, arguments: Arguments
    ) -> None:
        self._resolver = resolver
        self._library = library
        self._scope = scope
        self._arguments = arguments

    def result(self, callee: Value) -> Values:
        if isinstance(callee, Entity):
            return self._of_definition(callee)
        if function := as_function(self._resolver, self._library, callee):
            return function.returns
        if isinstance(callee, Foreign):
            return self._of_library(callee) or self._unspecified(callee, union(self._given()))
        # A property and a method of a container may share a name, as `first` does in Swift.
        return (callee,) if isinstance(callee, Object) else UNKNOWN

    def expected(self, callee: Value, slot: int) -> Values:
        """The declared type of the argument at `slot`."""
        if isinstance(callee, Entity):
            parameters = callee.symbol.definition.parameters or ()
            if not (parameter := parameters_for(parameters, self._arguments)[slot]):
                return ()
            declared = self._resolver.evaluate(callee.symbol, parameter.type)
            return (
                substitute(declared, self._bindings(callee)) if is_generic(declared) else declared
            )
        if isinstance(callee, Function):
            return union(callee.parameters[slot : slot + 1])
        if not isinstance(callee, Foreign):
            return UNKNOWN
        held, role, given = callee.receiver, self._role(callee), flattened(self._arguments)
        is_lambda = isinstance(given[slot], Lambda)
        if isinstance(held, Foreign) and held.arguments:
            if is_lambda and role in _TAKE_ELEMENTS:
                return (Function(UNKNOWN, self._library.passed(short_name(callee), held)),)
            if role in (Role.STORING, Role.VISITED) and slot == len(given) - 1:
                return taken_from(held, Role.STORED)
        others = (each for each in union(self._given()) if not isinstance(each, Function))
        found = self._unspecified(callee, tuple(others))
        if is_lambda and found != UNKNOWN:
            # What it receives may follow from where the result goes, as in `sort(comparing(f))`.
            return (Function(UNKNOWN, () if role == Role.RESULT else (UNKNOWN,)),)
        return found

    def _of_definition(self, callee: Entity) -> Values:
        resolver, kind = self._resolver, callee.symbol.definition.kind
        if isinstance(callee.receiver, Unknown):
            return UNKNOWN
        if kind in TYPES and self._arguments.types:
            return (Object(callee.symbol, self._types()),)
        if kind not in ("function", "method"):
            return resolver.calls.result(self._scope, callee, self._arguments)
        returned = resolver.calls.declared(callee)
        return substitute(returned, self._bindings(callee)) if is_generic(returned) else returned

    def _bindings(self, callee: Entity) -> Bindings:
        resolver, symbol, arguments = self._resolver, callee.symbol, self._arguments
        bindings = resolver.calls.through_receiver(callee) | bindings_of(symbol, self._types())
        extends = symbol.definition.extends
        if extends is not None and callee.receiver and not is_called_statically(callee):
            resolver.calls.unify(resolver.evaluate(symbol, extends), (callee.receiver,), bindings)
        parameters = parameters_for(symbol.definition.parameters or (), arguments)
        for parameter, argument in zip(parameters, flattened(arguments), strict=True):
            wanted = resolver.evaluate(symbol, parameter.type) if parameter else ()
            if is_generic(wanted):
                given = resolver.evaluate(self._scope, argument)
                if any(isinstance(each, Function | Entity) for each in given):
                    wanted = tuple(as_function(resolver, self._library, v) or v for v in wanted)
                resolver.calls.unify(wanted, given, bindings)
        return bindings

    def _of_library(self, callee: Foreign) -> Values:
        role = self._role(callee)
        match role:
            case None:
                return self._constructed(callee) if callee.receiver is None else ()
            case Role.ARGUMENT:
                return union(self._given()[:1])
            case Role.OF_ARGUMENTS:
                return container(union(self._types() or self._given()))
            case Role.OF_PAIRS:
                pairs = [v.arguments for v in union(self._given()) if isinstance(v, Foreign)]
                sides = tuple(map(union, zip(*pairs, strict=False)))
                return (Foreign("", self._types() or sides or (UNKNOWN, UNKNOWN)),)
            case Role.TYPE:
                return self._named_type()
            case Role.OF_TYPE:
                return container(self._named_type())
            case Role.RESULT:
                return self._callback_result()
            case Role.MAPPED:
                return container(self._callback_result())
            case Role.FLATTENED:
                each = self._scope.file.language.each
                return container(union(each(self._resolver, v) for v in self._callback_result()))
        held = callee.receiver
        return taken_from(held, role) if isinstance(held, Foreign) and held.arguments else ()

    def _constructed(self, type_: Foreign) -> Values:
        unsure = (UNKNOWN,) if any(map(may_be_ours, union(self._given()))) else ()
        return (Foreign(type_.name, self._types() or type_.arguments or unsure),)

    def _unspecified(self, callee: Foreign, given: Values) -> Values:
        """A library knows the repository's types only through the generics that it is given."""
        involved = union([(callee.receiver or callee,), *self._types(), given])
        return UNKNOWN if any(map(may_be_ours, involved)) else (OPAQUE,)

    def _named_type(self) -> Values:
        literals = (v for v in union(self._given()) if isinstance(v, Foreign) and v.name == "Class")
        return union(self._types()[:1]) or union(union(each.arguments) for each in literals)

    def _callback_result(self) -> Values:
        return union(map(self._resolver.calls.returned, union(self._given()[-1:]))) or UNKNOWN

    def _role(self, callee: Foreign) -> Role | None:
        methods = self._library.methods
        return methods.get(".".join(callee.name.split(".")[-2:])) or methods.get(short_name(callee))

    def _given(self) -> list[Values]:
        return [self._resolver.evaluate(self._scope, each) for each in flattened(self._arguments)]

    def _types(self) -> tuple[Values, ...]:
        return tuple([self._resolver.evaluate(self._scope, each) for each in self._arguments.types])
