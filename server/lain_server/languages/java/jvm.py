"""What Java and Kotlin share: packages, imports, test layout and each other's names."""

import re
from collections.abc import Iterator

from lain_server.languages.expressions import last_name
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.hierarchy import members_named
from lain_server.languages.nominal.language import Nominal
from lain_server.languages.nominal.library import BUILT_IN, is_built_in
from lain_server.languages.nominal.naming import defined
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import NOTE, Symbol
from lain_server.languages.values import Entity, Foreign, Package, Value, Values, entities, union

FACADE_NOTE = "facade "
"""With a name: the class through which Java sees a Kotlin file's top-level definitions."""

_IMPLIED_BASES = frozenset({"Object", "Enum", "Record"})
_LOMBOK = frozenset({"Data", "Value", "Getter", "Setter"})
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z]\w*)")
_TEST_FOLDER = re.compile(r"tests?|test[A-Z]\w*|\w+Test")
_TEST_NAME = re.compile(r"\w*[a-z0-9](?:Tests?|TestCase|IT)")
_SOURCE_SET = re.compile(r"(?:^|/)src/(\w+)/(?:java|kotlin)/")


class Jvm(Nominal):
    family = "jvm"
    neighbours = (".scala", ".groovy", ".jsp", ".fxml", "AndroidManifest.xml")

    def is_test_file(self, path: str) -> bool:
        """A source set decides, since `src/main/java/org/test` is no test. Else the names do."""
        if source_set := _SOURCE_SET.search(path):
            return bool(_TEST_FOLDER.fullmatch(source_set[1]) or source_set[1] == "it")
        stem = path.rpartition("/")[2].partition(".")[0]
        return bool(_TEST_NAME.fullmatch(stem)) or super().is_test_file(path)

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        types = (each[0] for each in symbol.file.top.children.values())
        is_implied = any(each.name in _IMPLIED_BASES and is_built_in(each) for each in types)
        unseen = "Types extend it without naming it, and uses by way of those may be missing."
        return super().caveats(resolver, symbol) + [unseen] * is_implied

    def outer_levels(self, resolver: Resolver, scope: Symbol, name: str) -> Iterator[Values]:
        names, top = resolver.names, scope.file.top
        yield union(names.imported(scope.file, index) for index in top.imports.get(name, ()))
        siblings = defined(resolver.member(self, Package(self.family, names.namespace(top)), name))
        yield union([entities(top.children.get(name, ())), siblings])
        yield names.starred(top, name)
        if names.has_namespace(self.family, BUILT_IN):
            yield defined(names.in_namespace(self.family, BUILT_IN, name))
        yield (Package(self.family, name),) if names.has_namespace(self.family, name) else ()

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        is_text = self.library.plain(base) == Foreign(self.library.string)
        if is_text and resolver.names.has_namespace(self.family, BUILT_IN):
            strings = defined(resolver.names.in_namespace(self.family, BUILT_IN, "String"))
            base = next(iter(resolver.instantiate(strings)), base) if strings else base
        found = super().member(resolver, base, name)
        if defined(found):
            return found
        bare, mark = marks.split(name)
        if isinstance(base, Package):
            return _facades(resolver, base.name, bare) or found
        if isinstance(base, Entity) and type_of(base) and bare in ("Companion", "INSTANCE"):
            return (base,)
        if mark in ("", marks.CALLED):
            return _properties(resolver, base, property_names(bare)) or found
        return found

    def other_names(self, symbol: Symbol) -> list[str]:
        """Java reaches a property through its accessors, and Kotlin reads a getter as one."""
        if has_accessors(symbol):
            flag = "is" + accessor_name("get", symbol.name).removeprefix("get")
            return [accessor_name("get", symbol.name), accessor_name("set", symbol.name), flag]
        is_getter = symbol.name.startswith("get") and symbol.definition.parameters == ()
        return property_names(symbol.name) if is_getter and not is_kotlin(symbol) else []


def is_kotlin(symbol: Symbol) -> bool:
    return symbol.path.endswith((".kt", ".kts"))


def has_accessors(symbol: Symbol) -> bool:
    """Whether a getter and a setter are generated for it, by Kotlin or by Lombok."""
    if is_kotlin(symbol):
        return symbol.definition.kind in ("property", "variable")
    marked = (symbol, symbol.owner) if symbol.definition.kind == "field" and symbol.owner else ()
    annotations = (last_name(each) for holder in marked for each in holder.definition.decorators)
    return not _LOMBOK.isdisjoint(annotations) and any(
        each.module.startswith("lombok") for each in symbol.file.facts.imports
    )


def property_names(accessor: str) -> list[str]:
    """The properties that `getName` or `setOpen` may stand for."""
    if not (match := _ACCESSOR.fullmatch(accessor)):
        return []
    name = match[1]
    leading = re.match(r"[A-Z]+(?![a-z])|[A-Z]", name)
    lowered = name[: leading.end()].lower() + name[leading.end() :] if leading else name
    return [lowered, f"is{name}"] if accessor.startswith("set") else [lowered]


def accessor_name(verb: str, name: str) -> str:
    """What Java calls the getter (`get`) or the setter (`set`) of a property."""
    if re.match(r"is[A-Z]", name):
        return name if verb == "get" else verb + name[2:]
    return verb + name[:1].upper() + name[1:]


def _properties(resolver: Resolver, base: Value, names: list[str]) -> Values:
    is_file = isinstance(base, Entity) and not base.symbol.owner
    found = union(
        resolver.members.of(base, name) if is_file else members_named(resolver, base, name)
        for name in names
    )
    readable = marks.suited(found, marks.VALUE)
    return tuple(
        each for each in readable if isinstance(each, Entity) and has_accessors(each.symbol)
    )


def _facades(resolver: Resolver, package: str, name: str) -> Values:
    project = resolver.project
    files = project.having(NOTE + FACADE_NOTE + name)
    if name.endswith("Kt"):
        stems = {name[:-2], name[:1].lower() + name[1:-2]}
        paths = (path for stem in sorted(stems) for path in project.files_named(f"{stem}.kt"))
        files += filter(None, map(project.file, paths))
    return entities(file.top for file in files if file.top.definition.namespace == package)
