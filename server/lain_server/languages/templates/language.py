"""Which definitions a name in a template may mean. Every answer is a guess, and so `inferred`."""

import posixpath
import re

from lain_server.languages.expressions import Attr, Builtin, last_name
from lain_server.languages.facts import TYPES, FileFacts
from lain_server.languages.protocol import Language
from lain_server.languages.registry import extension_of
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import DEFINES, USES, SourceFile, Symbol
from lain_server.languages.templates.names import HELPER, RUBY, template_facts
from lain_server.languages.values import Entity, Foreign, Unknown, Value, Values

_REGISTERS = re.compile(r"filter|tag|template_(global|test)|global_function")
_ENGINE_OBJECTS = frozenset({"loop", "forloop", "block", "Math", "console", "JSON"})


class Templates(Language):
    family = ""
    """A template that cannot be read is a caveat for every language."""

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return template_facts(source, extension)

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        return ["A template is rendered by its name, so its users are unknown."]

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        if components := _components(resolver, scope.path):
            lineage = [type_of(e) for each in components for e in resolver.members.lineage(each)]
            own = [resolver.members.own(each).get(name, ()) for each in lineage if each]
            return _guesses(list(next(filter(None, own), ())))
        if extension_of(scope.path) in RUBY:
            seen = list(filter(_is_in_sight_of_views, _named(resolver, "ruby", name)))
            return _guesses(seen if _is_distinctive(seen) else [])
        is_called = any(each.kind == "call" for each in scope.file.references_by_name[name])
        return _guesses(_helpers(resolver, name, registered=False) if is_called else [])

    def accessed(self, resolver: Resolver, scope: Symbol, base: Value, name: str) -> Values:
        receiver = base.name if isinstance(base, Foreign) else ""
        family = _family(resolver, scope.path)
        if receiver == HELPER:
            return _guesses(_helpers(resolver, name, registered=True) if family == "python" else [])
        named = [] if receiver in _ENGINE_OBJECTS else _named(resolver, family, name)
        members = [each for each in named if each.owner and each.owner.name]
        hinted = [each for each in members if _is_hinted(each, receiver, scope)]
        return _guesses(hinted or (members if _is_distinctive(members) else []))


def passed_over(resolver: Resolver, symbol: Symbol) -> list[str]:
    """Templates that have this member's name, where it is too common to make them users."""

    def is_doubtful(file: SourceFile) -> bool:
        guesses = [
            file.language.accessed(resolver, file.top, Foreign(last_name(expr.base)), symbol.name)
            for reference in file.references_by_name[symbol.name]
            if isinstance(expr := reference.expr, Attr) and expr.base != Builtin(HELPER)
        ]
        return not all(any(isinstance(each, Entity) for each in found) for found in guesses)

    return [
        file.path
        for file in resolver.project.having(USES + symbol.name)
        if isinstance(file.language, Templates) and resolver.members.holder(symbol)
        if _family(resolver, file.path) == symbol.file.language.family and is_doubtful(file)
    ]


def _guesses(symbols: list[Symbol]) -> Values:
    return tuple(Entity(each, Unknown()) for each in symbols) or (Foreign(""),)


def _family(resolver: Resolver, path: str) -> str:
    if extension_of(path) in RUBY:
        return "ruby"
    return "typescript" if _components(resolver, path) else "python"


def _components(resolver: Resolver, path: str) -> list[Symbol]:
    """The Angular components that have this template. One is looked for in the same folder."""

    def find() -> list[Symbol]:
        folder, name = posixpath.split(path)
        scripts = [each for each in project.files_in(folder) if each.endswith(".ts")]
        files = [project.file(each) for each in scripts]
        return [
            symbol
            for file in files
            if file and file.has(USES + "Component") and name in project.text(file.path)
            for symbol in file.symbols
            if symbol.definition.kind == "class" and symbol.definition.decorators
        ]

    project = resolver.project
    return resolver.memo.get(("components of", path), find, [])


def _named(resolver: Resolver, family: str, name: str) -> list[Symbol]:
    def gather() -> list[Symbol]:
        files = resolver.project.having(DEFINES + name)
        return [
            symbol
            for file in files
            if file.language.family == family and not file.language.is_test_file(file.path)
            for symbol in file.symbols_by_name.get(name, ())
            if symbol.owner and symbol.owner.definition.kind in {*TYPES, "file", "module"}
        ]

    return resolver.memo.get(("for templates", family, name), gather, [])


def _helpers(resolver: Resolver, name: str, *, registered: bool) -> list[Symbol]:
    """Functions. A filter or a tag may be the engine's own, so it needs a sign of being ours."""
    return [
        each
        for each in _named(resolver, "python", name)
        if each.definition.kind == "function"
        if not registered
        or re.search("templatetags/|filters|jinja", each.path)
        or any(_REGISTERS.search(last_name(mark)) for mark in each.definition.decorators)
    ]


def _is_in_sight_of_views(symbol: Symbol) -> bool:
    """A top-level constant, a helper, or a method that a controller may offer as one."""
    if symbol.name[0].isupper():
        return symbol.owner is symbol.file.top
    is_helper = symbol.qualified.endswith(f"Helper.{symbol.name}")
    return is_helper or symbol.file.has(USES + "helper_method")


def _is_distinctive(members: list[Symbol]) -> bool:
    files = {each.file for each in members}
    return all(
        each.name not in each.file.language.common_members and len(files) <= Language.few_namesakes
        for each in members[:1]
    )


def _is_hinted(member: Symbol, receiver: str, template: Symbol) -> bool:
    """`order.total`, or `object.total` in `order_detail.html`, for a member of `Order`."""
    owner = member.owner.name.lower().removeprefix("abstract") if member.owner else ""
    if receiver in ("object", "instance", "self", "this"):
        return len(owner) > 2 and owner in template.path.replace("_", "").lower()
    receiver = receiver.replace("_", "").lower()
    return len(receiver) > 2 and (owner.endswith(receiver) or receiver.endswith(owner))
