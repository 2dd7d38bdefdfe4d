"""Why a list of users may be incomplete."""

import re
from contextlib import suppress

from lain_server.common.text import listed, plain
from lain_server.index.finder import Finder
from lain_server.index.users import Users
from lain_server.languages.facts import FILE, TYPES
from lain_server.languages.reading import Skipped
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import MAX_GENERATIONS
from lain_server.languages.symbols import SKIPPED, UNPARSED, SourceFile, Symbol
from lain_server.languages.templates.language import passed_over

_SEARCHED_BYTES = 16 * 1024 * 1024
_SHOWN = 3
_WORD = re.compile(r"\w+")


def caveats_for(resolver: Resolver, finder: Finder, users: Users, symbol: Symbol) -> list[str]:
    return resolver.memo.get(("caveats", symbol), lambda: _gather(resolver, finder, users, symbol))


def _gather(resolver: Resolver, finder: Finder, users: Users, symbol: Symbol) -> list[str]:
    file, project = symbol.file, resolver.project
    if file.packed.skipped:
        return [f"{plain(file.path)} is not indexed, because {plain(file.packed.skipped)}."]
    found = []
    if line := file.facts.error_line:
        found.append(
            f"{plain(file.path)} could not be fully parsed (syntax error at line {line}), "
            "so some of its definitions may be missing."
        )
    words = file.language.import_words(resolver, file.path)[:1]
    whole = symbol.index == FILE
    names = [*words, *filter(None, file.top.children)] if whole else [symbol.name]
    subject = "this file or its names" if whole else plain(symbol.name)

    def related(other: SourceFile) -> bool:
        return other is not file and other.language.family in (file.language.family, "")

    broken = {each for name in names for each in project.having(UNPARSED + name) if related(each)}
    if places := sorted(f"{plain(each.path)}:{each.facts.error_line}" for each in broken):
        found.append(f"Code with a syntax error mentions {subject}: {listed(places, _SHOWN)}.")
    if skipped := [
        f"{plain(each.path)} ({plain(each.packed.skipped)})"
        for each in project.having(SKIPPED)
        if related(each) and _may_mention(resolver, each, names)
    ]:
        found.append(f"Skipped files may mention {subject}: {listed(skipped, _SHOWN)}.")
    if unresolved := _unresolved(resolver, finder, symbol, {*words, *names}):
        found.append(f"Unresolved imports may lead here: {listed(unresolved, _SHOWN)}.")
    if possible := [plain(path) for path in users.possible(symbol) + passed_over(resolver, symbol)]:
        found.append(
            f"The name {subject} is used on values of unknown type in {listed(possible, _SHOWN)}."
        )
    overloads = [e for e in file.scopes.named[symbol.name] if e.qualified == symbol.qualified]
    groups = file.symbols_by_name.values() if whole else [overloads]
    if crowds := [plain(group[0].name) for group in groups if users.is_cut(group)]:
        found.append(
            f"There are very many definitions of {listed(crowds, _SHOWN)} here, so uses that may "
            "mean any of them can be missing."
        )
    if _is_too_deep(resolver, users, symbol):
        found.append(
            f"Inheritance here is more than {MAX_GENERATIONS} generations deep, "
            "so uses through farther bases and subtypes may be missing."
        )
    return found + file.language.caveats(resolver, symbol)


def _is_too_deep(resolver: Resolver, users: Users, symbol: Symbol) -> bool:
    members = resolver.members
    if holder := members.holder(symbol):
        return members.is_too_deep(holder) or users.hierarchy(holder).is_cut
    inside = symbol.file.symbols if symbol.index == FILE else [symbol]
    return any(members.is_too_deep(each) for each in inside if each.definition.kind in TYPES)


def _may_mention(resolver: Resolver, file: SourceFile, names: list[str]) -> bool:
    def words() -> str | None:
        with suppress(Skipped):
            source = resolver.project.source(file.path, _SEARCHED_BYTES)
            return " ".join(["", *set(_WORD.findall(source.decode(errors="replace"))), ""])
        return None

    known = resolver.memo.get(("words", file), words)
    return known is None or any(f" {name} " in known for name in names)


def _unresolved(resolver: Resolver, finder: Finder, symbol: Symbol, names: set[str]) -> list[str]:
    """A definition is reached through its own name, its class's or its module's."""
    file, taking = symbol.file, [] if symbol.index == FILE else _WORD.findall(symbol.qualified)
    return sorted(
        {
            f"{plain(link.meaning.base or '')} in {plain(site.path)}:{site.line}"
            for link in finder.unresolved(file, names, taking)
            if not names.isdisjoint(
                [link.meaning.alias, *_WORD.findall(link.meaning.base or "")[-1:]]
            )
            for site in link.sites
            if resolver.project.opened(site.path).language.family == file.language.family
        }
    )
