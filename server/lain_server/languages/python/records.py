"""Classes whose constructor is made of their fields: dataclasses, models and typed dicts."""

from collections.abc import Mapping

from msgspec.structs import replace

from lain_server.languages.expressions import last_name
from lain_server.languages.facts import Parameter
from lain_server.languages.python.definitions import DATA_DECORATORS
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Foreign, Object, Value

_BY_NAME = frozenset({"BaseModel", "SQLModel", "TypedDict"})
_BY_POSITION = frozenset({"NamedTuple", "Struct"})


def is_typed_dict(resolver: Resolver, value: Value) -> bool:
    return isinstance(value, Object) and "TypedDict" in _library_bases(resolver, value.type)


def field_parameters(
    resolver: Resolver, type_: Symbol, replaced: Mapping[Symbol, tuple[Parameter, ...] | None]
) -> tuple[Parameter, ...] | None:
    lineage = resolver.members.lineage(type_)
    libraries = _library_bases(resolver, type_)
    classes = [each.type for each in reversed(lineage) if isinstance(each, Object)]
    by_name = not _BY_NAME.isdisjoint(libraries)
    if not by_name and _BY_POSITION.isdisjoint(libraries):
        if not all(isinstance(each, Object | Foreign) for each in lineage):
            return None
        classes = [each for each in classes if _is_decorated(each)]
    # Another library's base may have fields of its own.
    if not classes or libraries - _BY_NAME - _BY_POSITION - {"Exception"}:
        return None
    fields: dict[str, Parameter] = {}
    for each in classes:
        own = replaced.get(each, each.definition.parameters)
        if own is None:
            return None
        fields |= {field.name: field for field in own}
    if libraries & {"BaseModel", "SQLModel"}:
        fields = {name: each for name, each in fields.items() if not name.startswith("_")}
    return tuple(replace(each, kind="keyword") if by_name else each for each in fields.values())


def _library_bases(resolver: Resolver, type_: Symbol) -> set[str]:
    lineage = resolver.members.lineage(type_)
    return {each.name.rpartition(".")[2] for each in lineage if isinstance(each, Foreign)}


def _is_decorated(type_: Symbol) -> bool:
    return any(last_name(each) in DATA_DECORATORS for each in type_.definition.decorators)
