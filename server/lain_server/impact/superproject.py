"""Uses of a submodule's definitions in the checkout around it, which has an index of its own."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from lain_server.common.text import counted, plain
from lain_server.impact.text_search import lines_with
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Imported, last_name
from lain_server.languages.facts import Reference
from lain_server.languages.reading import Skipped, read_inside
from lain_server.languages.registry import is_read
from lain_server.languages.symbols import USES, SourceFile, Symbol
from lain_server.repo.checkout import checkout_around
from lain_server.repo.git import GitError, git

_MAX_FILES = 200


def superproject_of(graph: Graph) -> Path | None:
    outer = checkout_around(str(graph.root.parent))
    if not outer or not (outer.root / ".gitmodules").is_file():
        return None
    try:
        status = os.stat(outer.git_dir / "index")
        stamp = outer.root, status.st_ino, status.st_size, status.st_ctime_ns
        return outer.root if _is_submodule(graph.root, stamp) else None
    except FileNotFoundError:
        return None
    except (GitError, OSError):
        return outer.root


@lru_cache(maxsize=256)
def _is_submodule(root: Path, stamp: object) -> bool:
    """Git tells by the outer checkout's index, so the answer holds until that is written."""
    return bool(git(root, "rev-parse", "--show-superproject-working-tree").strip())


def uses_in_superproject(graph: Graph, symbols: Sequence[Symbol]) -> tuple[list[Use], list[str]]:
    """`inferred` uses, with paths that start with `../`, and what could not be searched."""
    root = superproject_of(graph) if symbols else None
    if root is None:
        return [], []
    names = set(map(_spelling, symbols))
    try:
        found = dict(lines_with(root, names))
    except GitError as error:
        return [], [f"The superproject was not searched: {plain(str(error))}"]
    paths = [path for path in found if is_read(root, path)]
    uses: list[Use] = []
    unread = len(paths[_MAX_FILES:])
    for path in paths[:_MAX_FILES]:
        try:
            file = graph.parse(os.path.relpath(root / path, graph.root), read_inside(root, path))
        except Skipped:
            unread += 1
            continue
        unread += bool(file.packed.skipped or names.intersection(file.facts.unparsed_words))
        uses += [use for symbol in symbols for use in _uses(graph, file, symbol)]
    caveat = f"{counted(unread, 'file')} of the superproject with a changed name could not be read."
    return uses, [caveat] if unread else []


def _spelling(symbol: Symbol) -> str:
    is_constructor = symbol.definition.kind == "constructor"
    return symbol.owner.name if is_constructor and symbol.owner else symbol.name


def _uses(graph: Graph, file: SourceFile, symbol: Symbol) -> Iterator[Use]:
    if file.language.family not in (symbol.file.language.family, ""):
        return
    for each in file.references_by_name.get(_spelling(symbol), ()):
        if _may_mean(graph, file, each, symbol):
            user = file.scopes[each.scope]
            yield Use.by(user, symbol, each.line, "inferred", each.kind, each.arguments)


def _may_mean(graph: Graph, file: SourceFile, reference: Reference, symbol: Symbol) -> bool:
    owner, language = symbol.owner, symbol.file.language
    if owner and owner.name and symbol.definition.kind != "constructor":
        is_rare = symbol.name not in language.common_members
        return isinstance(reference.expr, Attr) and (is_rare or file.has(USES + owner.name))
    if isinstance(reference.expr, Attr):
        modules = {graph.root.name, *symbol.path.replace(".", "/").split("/")}
        aliases = {
            each.alias for each in file.facts.imports if each.module.endswith(tuple(modules))
        }
        return last_name(reference.expr.base) in modules | aliases
    return isinstance(reference.expr, Imported) or reference.name not in file.top.children
