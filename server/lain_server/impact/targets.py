"""What a name, `Class.method`, `path::name` or a path stands for."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extract

from lain_server.common.errors import LainError
from lain_server.common.text import counted, listed, plain
from lain_server.impact.offers import offered
from lain_server.impact.paths import find_file, known_file
from lain_server.impact.rows import is_local, is_type
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_indexed, is_test_file
from lain_server.languages.symbols import Symbol

_MAX_LENGTH = 1000
_MAX_CANDIDATES = 20
_MEMBER_MARK = re.compile(r"::|->|(?<=\w)#|[\\/]")


@dataclass(frozen=True, slots=True)
class Target:
    path: str
    symbols: tuple[Symbol, ...] = ()
    """A definition with its overloads. Empty for a whole file."""

    @property
    def name(self) -> str | None:
        return self.symbols[0].qualified if self.symbols else None

    @property
    def key(self) -> tuple[str, str | None]:
        """For caches, which must not keep an old version's symbols alive."""
        return self.path, self.name

    def __str__(self) -> str:
        return plain(f"{self.path}::{self.name}" if self.symbols else self.path, 300)


def find_target(graph: Graph, text: str) -> Target:
    """The one thing that `text` names. Otherwise the error lists candidates or near names."""
    text = _cleaned(text)
    left, separator, right = text.partition("::")
    if separator and _is_path(graph, left):
        return target_in(graph, left, right)
    if not separator and is_indexed(text) and (path := known_file(graph, text)):
        return Target(path)
    if targets := _named(graph, text):
        return _only(text, targets)
    if not separator and _is_path(graph, text):
        return Target(find_file(graph, text))
    raise LainError(unknown_name(graph, text))


def target_in(graph: Graph, typed_path: str, name: str | None) -> Target:
    """A file, or a name that it defines or passes on."""
    path = find_file(graph, typed_path)
    if not name or not name.strip():
        return Target(path)
    name = _dotted(_cleaned(name).removeprefix(f"{typed_path}::").removeprefix(f"{path}::"))
    file = graph.file(path)
    if not file or file.packed.skipped:
        reason = file.packed.skipped if file else "it is not a source file that the index has read"
        raise LainError(
            " ".join([f"No definitions are known in {plain(path)}: {reason}.", *graph.gaps])
        )
    symbols = graph.definitions(name, path)
    exact = [symbol for symbol in symbols if symbol.qualified == name]
    if targets := _grouped(_likeliest(exact or symbols or offered(graph, file, name) or [])):
        return _only(name, targets)
    names = list(dict.fromkeys(each.qualified for each in file.symbols if not is_local(each)))
    near = _near(name, names)
    hint = f"Near names: {listed(near)}" if near else f"It defines {_shown(names) or 'nothing'}"
    raise LainError(f"{plain(path)} does not define {plain(name)}. {hint}.")


def find_targets(graph: Graph, text: str) -> list[Target]:
    """Every definition that a name may mean, or all those of a file."""
    text = _cleaned(text)
    left, separator, right = text.partition("::")
    if separator and _is_path(graph, left):
        return _grouped(graph.definitions(_dotted(right), find_file(graph, left)))
    file = graph.file(known_file(graph, text) or "") if is_indexed(text) else None
    return _grouped(file.symbols) if file else _named(graph, text)


def unknown_name(graph: Graph, text: str) -> str:
    """Why nothing was found, and what to try."""
    last = _dotted(text).rpartition(".")[2]
    names = [last] if graph.definitions(last) else _close(last, graph.defined_names())
    near = [str(target) for name in names for target in _grouped(graph.definitions(name))]
    hint = f"Near names: {listed(near)}." if near else "find_similar searches by words instead."
    return " ".join([f"No definition or file is named {plain(text)}.", hint, *graph.gaps])


def _cleaned(text: str) -> str:
    if len(text) > _MAX_LENGTH:
        raise LainError(f"A symbol or path can be at most {_MAX_LENGTH} characters long.")
    if not (text := text.strip().strip("`").removesuffix("()")):
        raise LainError("The symbol is empty: give a name, Class.method, path::name or a path.")
    return text


def _dotted(name: str) -> str:
    return _MEMBER_MARK.sub(".", name).strip(".")


def _is_path(graph: Graph, text: str) -> bool:
    return is_indexed(text) or "/" in text or "\\" in text or os.path.isfile(graph.root / text)


def _named(graph: Graph, text: str) -> list[Target]:
    if "/" in text:
        return []
    name = _dotted(text)
    symbols = graph.definitions(name) or [
        symbol
        for symbol in graph.definitions(name.rpartition(".")[2])
        if any(f".{home}.{symbol.qualified}".endswith(f".{name}") for home in _homes(symbol))
    ]
    return _grouped(_likeliest(symbols))


def _homes(symbol: Symbol) -> list[str]:
    """What may stand before a name in full, as in `billing.tax.rate`."""
    folder, _, file_name = f"/{symbol.path}".rpartition("/")
    package = folder.replace("/", ".")
    namespaces = [each.definition.namespace for each in symbol.outward()]
    return [f"{package}.{file_name.partition('.')[0]}", package, *filter(None, namespaces)]


def _likeliest(symbols: list[Symbol]) -> list[Symbol]:
    """Nobody means a local by a bare name, or a constructor by the name of its class."""
    symbols = [each for each in symbols if not is_local(each)] or symbols
    if any(map(is_type, symbols)):
        return [each for each in symbols if each.definition.kind != "constructor"]
    return symbols


def _grouped(symbols: Iterable[Symbol]) -> list[Target]:
    groups: dict[tuple[str, str], list[Symbol]] = {}
    for symbol in sorted(symbols, key=lambda each: (is_test_file(each.path), each.path)):
        groups.setdefault((symbol.path, symbol.qualified), []).append(symbol)
    return [Target(path, tuple(group)) for (path, _), group in groups.items()]


def _only(text: str, targets: list[Target]) -> Target:
    if len(targets) == 1:
        return targets[0]
    raise LainError(
        f"{plain(text)} is ambiguous: it names {counted(len(targets), 'definition')}. "
        f"Ask again with one of: {listed([str(each) for each in targets], _MAX_CANDIDATES)}."
    )


def _near(name: str, qualified: list[str]) -> list[str]:
    close = _close(name.rpartition(".")[2], {each.rpartition(".")[2] for each in qualified})
    return [plain(each) for last in close for each in qualified if each.rpartition(".")[2] == last]


def _close(name: str, names: Collection[str]) -> list[str]:
    wanted = name.casefold()[:100]
    spellings = {each.casefold(): each for each in sorted(names)}
    alike = [
        each
        for each, _, _ in extract(wanted, list(spellings), scorer=ratio, limit=3, score_cutoff=75)
    ]
    longer = sorted((each for each in spellings if wanted in each), key=len)[:3]
    return [spellings[each] for each in dict.fromkeys([*alike, *longer])]


def _shown(names: list[str]) -> str:
    return listed([plain(name) for name in names], 10)
