"""What a language provides. Only `family` and `extract` have no default.

Hooks must read other files through `resolver.project`, and cache only through
`resolver.project.memo`: that is how their answers stay fresh.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol

from lain_server.common.errors import LainError
from lain_server.languages.expressions import Arguments, Special
from lain_server.languages.facts import FileFacts, Import, Parameter
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.tokens import Lexicon
from lain_server.languages.type_rules import TypeRules
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Package,
    Value,
    Values,
)

if TYPE_CHECKING:
    from lain_server.languages.resolver import Resolver

_TEST_FOLDERS = frozenset({"test", "tests", "__tests__"})


class Language(Protocol):
    family: str
    """Languages of one family see each other's names, as Java and Kotlin do."""

    common_members: frozenset[str] = frozenset()
    """Members of built-in types. On an unknown receiver, such a name alone proves little."""

    few_namesakes: int = 5
    """A name that more files define says too little about which definition is meant."""

    module_slots: frozenset[str] = frozenset()
    """Names that most files offer, such as `default`, and that only direct importers can use."""

    overloads_constructors: bool = False
    """Whether `overloads` chooses among a type's constructors. Else a call uses them all."""

    lexicon: Lexicon = Lexicon()
    """What counts as a comment or as layout, and so as no change."""

    rules: TypeRules = TypeRules()
    """Which values surely do not fit where. With none, only counts and names are judged."""

    def extract(self, source: bytes, extension: str) -> FileFacts:
        """Read UTF-8 source. The result is cached by content, so the path is not given."""

    def rereader(self) -> Callable[[bytes, str], FileFacts]:
        """An `extract` that may keep what makes it quicker on the next version of a file."""
        return self.extract

    def is_test_file(self, path: str) -> bool:
        return not _TEST_FOLDERS.isdisjoint(path.lower().split("/")[:-1])

    def is_test(self, symbol: Symbol) -> bool:
        """Whether this is test code inside a file that is not a test file."""
        return False

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        """Sentences on why users of this definition or file may be missing."""
        return []

    # Names

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        """What `imported.module` names: files, packages, types, or something `Foreign`.

        Return nothing for what should be in the repository and is not: that becomes a caveat.
        """
        if resolver.names.has_namespace(self.family, imported.module):
            return (Package(self.family, imported.module),)
        return (Foreign(imported.module),)

    def import_words(self, resolver: Resolver, path: str) -> list[str]:
        """An import of this file has one of these among the last three words of its module."""
        folder, _, name = path.rpartition("/")
        stem = name.partition(".")[0]
        return [*re.findall(r"\w+", stem)[-1:], *re.findall(r"\w+", folder)[-1:]]

    def namespace_of(self, resolver: Resolver, symbol: Symbol) -> str:
        """The namespace of a top-level definition, or of a file."""
        return symbol.definition.namespace

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        """What a bare name means. Compose it from the steps in `resolver.names`."""
        return resolver.names.lexical(scope, name) or (Foreign(name),)

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        """`base.name`, or nothing. Override it for submodules, dereferencing and the like."""
        return resolver.members.of(base, name)

    def accessed(self, resolver: Resolver, scope: Symbol, base: Value, name: str) -> Values:
        """`base.name` as written in `scope`, which may see extension functions.

        An `Entity` whose receiver is `Unknown` is a guess, and gives an `inferred` edge.
        """
        return resolver.member(self, base, name)

    def star_imported(self, resolver: Resolver, module: Value, name: str) -> Values:
        """What importing everything from `module` binds to `name`."""
        return () if isinstance(module, Foreign) else resolver.member(self, module, name)

    # Values

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        """A call's result. Override it for built-in functions and containers' methods."""
        return resolver.calls.result(scope, callee, arguments)

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        """`base[...]`: a tuple's part, or a built-in container's last type argument."""
        if not isinstance(base, Foreign) or not base.arguments:
            return UNKNOWN
        if base.name == "tuple" and position is not None and position < len(base.arguments):
            return base.arguments[position]
        return base.arguments[-1]

    def each(self, resolver: Resolver, base: Value) -> Values:
        """What a loop yields: a built-in container's first type argument."""
        return base.arguments[0] if isinstance(base, Foreign) and base.arguments else UNKNOWN

    def awaited(self, resolver: Resolver, base: Value) -> Values:
        return base.arguments[-1] if isinstance(base, Foreign) and base.arguments else (base,)

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        """Evaluate one of the language's own forms."""
        return UNKNOWN

    # Uses

    def other_names(self, symbol: Symbol) -> list[str]:
        """Other names by which code reaches a definition, such as `name` for `getName`."""
        return []

    def overloads(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        """Which of several definitions a call uses. `resolver.calls.fitting` picks by arity."""
        return candidates

    def targets(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        """The definitions that a call is an edge to. Override it to doubt a lone candidate."""
        if len(candidates) == 1:
            return candidates
        return self.overloads(resolver, scope, candidates, arguments)

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        """A call's arguments without an explicit receiver, as in `Base.save(self)`."""
        return arguments

    def field_name(self, name: str) -> str:
        """The name in an `Attr` that means a field, where a method may have the same one."""
        return name

    def field_parameters(
        self,
        resolver: Resolver,
        type_: Symbol,
        replaced: Mapping[Symbol, tuple[Parameter, ...] | None],
    ) -> tuple[Parameter, ...] | None:
        """What a type with no constructor takes, were some types' own `parameters` replaced."""
        return replaced.get(type_, type_.definition.parameters)

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        """Whether a use of this member may reach another type's member of the same name."""
        return True

    def is_overload(self, resolver: Resolver, member: Symbol, inherited: Symbol) -> bool:
        """Whether a member merely shares its name with a base's, and does not override it."""
        return False

    def is_declaration(self, symbol: Symbol) -> bool:
        """Whether this only promises a definition, as a prototype does, and cannot replace one."""
        return False

    def is_built_with(self, symbol: Symbol, file: SourceFile) -> bool:
        """Whether a definition is there whenever `file` is, and not just on another platform."""
        return True

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        """Whether `file` could use this definition at all. If not, no use is inferred."""
        return True

    def linearize(self, own: Object, lineages: list[Values]) -> Values:
        """The order in which a type and its bases, each with its own lineage, are searched."""
        return tuple(dict.fromkeys([own, *(each for line in lineages for each in line)]))


class Unreadable(Language):
    family = ""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def extract(self, source: bytes, extension: str) -> FileFacts:
        raise LainError(self._reason)
