"""Methods and fields of Rust's values, through traits, smart pointers and `Deref`."""

from lain_server.languages.expressions import last_name
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.generics import bindings_of, may_be_ours, substitute
from lain_server.languages.resolver.members import type_of
from lain_server.languages.rust.items import IMPL
from lain_server.languages.rust.standard import COMMON_METHODS, peeled
from lain_server.languages.symbols import DEFINES, NOTE, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Value,
    Values,
    entities,
    union,
)


def of_own_type(resolver: Resolver, base: Value, type_: Symbol, name: str) -> Values:
    """Inherent items come first. A trait's method is used along with its implementation."""
    members = resolver.members
    declared = members.own(type_).get(name, [])
    own = [each for each in declared if not _is_field(each)]
    if inherent := [each for each in own if not implements_trait(each)]:
        return entities(inherent, base)
    traits = filter(None, map(type_of, members.lineage(type_)[1:]))
    required = [each for trait in traits for each in trait.children.get(name, ())]
    if own:
        required = [each for each in required if each.definition.kind == "method"]
    if own or required:
        return entities(own + required, base)
    language = type_.file.language
    target = union(resolver.member(language, each, name) for each in _target(resolver, base))
    if any(isinstance(each, Entity) for each in target) or (target and name != "clone"):
        return target
    if _is_given_to_any_type(resolver, name):
        return UNKNOWN
    if name in COMMON_METHODS:
        return (Foreign(name, receiver=base if isinstance(base, Object) else Object(type_)),)
    return entities(declared, base)


def of_foreign(resolver: Resolver, base: Foreign, name: str) -> Values:
    plain = Foreign(f"{base.name[-200:]}.{name}", receiver=Foreign(base.name, base.arguments))
    if not _is_given_to_any_type(resolver, name):
        # A wrapper that is not known here may dereference to what it holds.
        is_unclear = name not in COMMON_METHODS and may_be_ours((base,))
        return (plain, *UNKNOWN) if is_unclear else (plain,)
    found = [each for each in resolver.members.of(base, name) if isinstance(each, Entity)]
    required = (
        trait_method(resolver, each.symbol.owner, name) for each in found if each.symbol.owner
    )
    own = union(required)
    return (*found, *own) if len(own) == 1 else (plain, *UNKNOWN)


def trait_method(resolver: Resolver, block: Symbol, name: str) -> Values:
    """What the trait of an `impl` block declares under this name."""
    traits = (type_of(v) for base in block.definition.bases for v in resolver.evaluate(block, base))
    return entities(each for trait in traits if trait for each in trait.children.get(name, ()))


def field(resolver: Resolver, value: Value, name: str) -> Values:
    """`value.name`, where the name may be a position."""

    def find() -> Values:
        if isinstance(value, Object):
            own = entities(filter(_is_field, value.type.children.get(name, ())), value)
            return (
                own
                or payload(resolver, value.type, value, name)
                or union(field(resolver, each, name) for each in _target(resolver, value))
            )
        if not isinstance(value, Foreign):
            return UNKNOWN
        if value.name == "tuple" and name.isdecimal():
            return union(value.arguments[int(name) :][:1])
        inner = peeled((value,))
        if inner != (value,):
            return union(field(resolver, each, name) for each in inner)
        return UNKNOWN if value.arguments else (Foreign(""),)

    return resolver.memo.get(("field", value, name), find)


def payload(resolver: Resolver, shape: Symbol, value: Value | None, name: str) -> Values:
    """A field of a variant or of a tuple struct, given the value that it is taken from."""
    parameters = shape.definition.parameters or ()
    types = union(resolver.evaluate(shape, each.type) for each in parameters if each.name == name)
    if isinstance(value, Object):
        return substitute(types, bindings_of(value.type, value.arguments))
    return types


def associated(resolver: Resolver, value: Value, name: str) -> Values:
    """An associated type, such as an iterator's `Item`."""
    found = resolver.members.defined(value, name)
    return resolver.instantiate(found) if found else ()


def implements_trait(member: Symbol) -> bool:
    block = member.owner.definition if member.owner else None
    return block is not None and block.kind == "extension" and bool(block.bases)


def _is_field(symbol: Symbol) -> bool:
    return symbol.definition.kind == "field" and not symbol.definition.static


def _target(resolver: Resolver, value: Value) -> Values:
    return associated(resolver, value, "Target") if isinstance(value, Object) else ()


def _is_given_to_any_type(resolver: Resolver, name: str) -> bool:
    """Whether one of our traits has this method and is implemented for types that are not ours."""
    project = resolver.project

    def is_spread(trait: str) -> bool:
        return any(
            (
                block.definition.type_parameters
                and block.name in dict(block.definition.type_parameters)
            )
            or not any(map(type_of, resolver.members.introduced_by(block)))
            for file in project.having(NOTE + IMPL + trait)
            for block in file.scopes
            if block.definition.kind == "extension"
            if trait in map(last_name, block.definition.bases)
        )

    return resolver.memo.get(
        ("blanket method", name),
        lambda: any(
            is_spread(each.owner.name)
            for file in project.having(DEFINES + name)
            for each in file.symbols_by_name.get(name, ())
            if each.owner and each.owner.definition.kind == "interface"
        ),
        False,
    )
