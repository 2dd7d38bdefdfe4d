"""Finds a definition's users among the files that mention its name."""

from collections.abc import Iterable, Iterator

from lain_server.index.edges import STRENGTH, Confidence, Use
from lain_server.index.imports import importers, imports_of, likely_importers
from lain_server.index.links import Doubt, Link, links_named
from lain_server.index.matching import Matcher
from lain_server.languages.expressions import Imported
from lain_server.languages.facts import FILE
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import DEFINES, USES, SourceFile, Symbol
from lain_server.languages.values import Entity, Unknown

_MAX_GUESSES = 3
"""A name that more files define is not followed outwards from an unknown receiver."""


class Users:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._project = resolver.project
        self._memo = resolver.memo

    def of(self, symbol: Symbol) -> list[Use]:
        return self._memo.get(("users", symbol), lambda: _ordered(self._find(symbol)), [])

    def of_file(self, path: str) -> list[Use]:
        file = self._project.file(path)
        if file is None:
            return []
        return self._memo.get(
            ("file users", file),
            lambda: _ordered(
                use
                for symbol in (file.top, *file.symbols)
                if self._may_be_used_elsewhere(symbol)
                for use in self.of(symbol)
                if use.user.file is not file
            ),
        )

    def possible(self, symbol: Symbol) -> list[str]:
        """Where no other file is known to use a member: those that could, by its name alone."""
        if not self._resolver.members.holder(symbol) or symbol.definition.kind == "constructor":
            return []
        if any(use.user.file is not symbol.file for use in self.of(symbol)):
            return []
        language, name = symbol.file.language, symbol.name
        return [
            file.path
            for file in self._project.having(USES + name)
            if file is not symbol.file and file.language.family == language.family
            if language.is_visible(self._resolver, symbol, file)
            if any(each.doubt is Doubt.FULL for each in links_named(self._resolver, file, name))
        ]

    def within(self, symbol: Symbol) -> list[Use]:
        return self._memo.get(("uses", symbol), lambda: _ordered(self._outgoing(symbol)))

    def subtypes(self, type_: Symbol) -> list[Symbol]:
        """The type and all that descend from it."""

        def gather() -> list[Symbol]:
            found = {type_: None}
            pending = [type_]
            while pending:
                for each in self._direct_subtypes(pending.pop()):
                    if each not in found:
                        found[each] = None
                        pending.append(each)
            return list(found)

        return self._memo.get(("subtypes", type_), gather, [type_])

    def _direct_subtypes(self, type_: Symbol) -> Iterator[Symbol]:
        members = self._resolver.members
        for link in self._links_to(type_):
            if link.reference.kind == "base" and type_ in link.targets:
                # A language may record a base inside the subtype, or beside it.
                for scope in (link.scope, link.scope.file.scope_at(link.reference.line)):
                    for each in filter(None, map(type_of, members.this(scope))):
                        if members.descends(each, type_):
                            yield each

    def _may_be_used_elsewhere(self, symbol: Symbol) -> bool:
        if symbol.index == FILE or symbol.definition.kind == "constructor":
            return True
        if symbol.file.language.other_names(symbol):
            return True
        mentions = self._project.paths_having(USES + symbol.name)
        return (
            len(mentions) > (symbol.path in mentions)
            or len(self._project.paths_having(DEFINES + symbol.name)) > 1
            or any(each.alias for each in symbol.file.references_by_name.get(symbol.name, ()))
        )

    def _find(self, symbol: Symbol) -> Iterator[Use]:
        if symbol.index == FILE:
            yield from importers(self._resolver, symbol.file)
        matcher = Matcher(self._resolver, symbol, self.subtypes)
        for link in self._links_to(symbol):
            if confidence := matcher.confidence(link):
                yield _use(link, symbol, confidence)
        if symbol.definition.kind == "constructor":
            yield from self._constructions(symbol)
        else:
            yield from self._overrides(symbol)

    def _overrides(self, symbol: Symbol) -> Iterator[Use]:
        members = self._resolver.members
        holder = members.holder(symbol) if self._may_be_overridden(symbol) else None
        for type_ in self.subtypes(holder) if holder else ():
            namesakes = members.own(type_).get(symbol.name, [])
            for each in namesakes if symbol not in namesakes else ():
                if not symbol.file.language.is_overload(self._resolver, each, symbol):
                    yield Use(each, symbol, each.definition.line, "polymorphic", "override")
        if holder and holder.definition.structural:
            for each in self._satisfying(holder, symbol.name):
                yield Use(each, symbol, each.definition.line, "polymorphic", "override")

    def _satisfying(self, interface: Symbol, name: str) -> Iterator[Symbol]:
        """The methods by which types satisfy an interface that they do not name."""
        for file in self._project.having(DEFINES + name):
            same_language = file.language is interface.file.language
            for each in file.symbols_by_name.get(name, ()) if same_language else ():
                is_method = each.definition.kind == "method"
                if is_method and Matcher(self._resolver, each, self.subtypes).implements(interface):
                    yield each

    def _may_be_overridden(self, symbol: Symbol) -> bool:
        return symbol.definition.kind in (
            "method",
            "property",
        ) and symbol.file.language.is_overridable(self._resolver, symbol)

    def _links_to(self, symbol: Symbol) -> Iterator[Link]:
        """References by the symbol's name, and by each alias that it is given on the way."""
        names = [symbol.name, *symbol.file.language.other_names(symbol)]
        if symbol.index == FILE:
            names = symbol.file.language.import_words(self._resolver, symbol.path)[:]
        pending = [(file, name) for name in names for file in self._mentioning(name, symbol.file)]
        seen = set(pending)
        while pending:
            file, name = pending.pop()
            for link in links_named(self._resolver, file, name):
                yield link
                if (alias := link.reference.alias) and symbol in link.targets:
                    fresh = {(each, alias) for each in self._seeing_alias(link)} - seen
                    seen |= fresh
                    pending += fresh

    def _seeing_alias(self, link: Link) -> list[SourceFile]:
        reference, file = link.reference, link.scope.file
        private = (
            reference.kind == "import"
            and isinstance(reference.expr, Imported)
            and not file.facts.imports[reference.expr.index].exported
        )
        return [file] if private else self._mentioning(reference.alias, file)

    def _mentioning(self, name: str, origin: SourceFile) -> list[SourceFile]:
        """The files in which `name` may mean what `origin` offers under it."""
        if name not in origin.language.module_slots:
            return self._project.having(USES + name)
        nearby = (origin, *likely_importers(self._resolver, origin))
        return [file for file in nearby if file.has(USES + name)]

    def _constructions(self, constructor: Symbol) -> Iterator[Use]:
        resolver = self._resolver
        holder = resolver.members.holder(constructor)
        for type_ in self.subtypes(holder) if holder else ():
            offered = [Entity(each) for each in resolver.calls.constructors(type_)]
            for use in self.of(type_) if Entity(constructor) in offered else ():
                if use.kind == "call" and use.arguments is not None:
                    language = use.user.file.language
                    chosen = language.overloads(resolver, use.user, offered, use.arguments)
                    if Entity(constructor) in chosen:
                        yield Use(
                            use.user, constructor, use.line, use.confidence, "call", use.arguments
                        )

    def _outgoing(self, symbol: Symbol) -> Iterator[Use]:
        file = symbol.file
        inside = {each.index for each in file.scopes if symbol in each.outward()}
        names = dict.fromkeys(r.name for r in file.references if r.scope in inside)
        for name in names:
            for link in links_named(self._resolver, file, name):
                if link.scope.index in inside:
                    for target, entity in link.targets.items():
                        is_guess = isinstance(entity.receiver, Unknown)
                        yield _use(link, target, "inferred" if is_guess else "resolved")
                    yield from self._guesses(link) if link.doubt else ()
        resolved = imports_of(self._resolver, file.path)
        for written, found in zip(file.facts.imports, resolved, strict=False):
            for other in map(self._project.file, found.paths if written.scope in inside else ()):
                if other and other is not file:
                    yield Use(
                        file.scopes[written.scope], other.top, found.line, "resolved", "import"
                    )

    def _guesses(self, link: Link) -> Iterator[Use]:
        name = link.reference.name
        if len(self._project.paths_having(DEFINES + name)) <= _MAX_GUESSES:
            for file in self._project.having(DEFINES + name):
                for symbol in file.symbols_by_name.get(name, ()):
                    if confidence := Matcher(self._resolver, symbol, self.subtypes).confidence(
                        link
                    ):
                        yield _use(link, symbol, confidence)


def _use(link: Link, target: Symbol, confidence: Confidence) -> Use:
    reference, arguments = link.reference, link.reference.arguments
    if arguments is not None and (callee := link.targets.get(target)):
        arguments = link.scope.file.language.passed_arguments(callee, arguments)
    return Use(link.scope, target, reference.line, confidence, reference.kind, arguments)


def _ordered(uses: Iterable[Use]) -> list[Use]:
    return sorted(
        set(uses),
        key=lambda use: (
            use.user.file.path,
            use.line,
            -STRENGTH[use.confidence],
            use.target.file.path,
            use.target.index,
            use.user.index,
            use.kind,
        ),
    )
