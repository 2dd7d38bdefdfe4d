"""A path as someone typed it, turned into the checkout's own spelling."""

import difflib
import os
import posixpath
import unicodedata

from lain_server.common.errors import LainError
from lain_server.common.text import counted, listed, plain
from lain_server.index.graph import Graph


def relative_path(graph: Graph, typed: str) -> str:
    """Empty for the root. The path need not exist, but must be inside the checkout."""
    spelled = typed.strip().replace("\\", "/")
    if "\0" in spelled:
        raise LainError(f"{plain(typed)} is not a valid path.")
    if graph.file(spelled):
        return spelled
    path = os.path.relpath(os.path.realpath(graph.root / spelled), graph.root)
    if path.partition("/")[0] == "..":
        raise LainError(f"{plain(typed)} is outside the checkout {plain(str(graph.root))}.")
    return "" if path == "." else path


def known_file(graph: Graph, typed: str) -> str | None:
    """The file that `typed` names, or the only one whose path ends that way."""
    path = relative_path(graph, typed)
    if graph.file(path):
        return path
    ending = _folded(f"/{path}")
    exists = os.path.isfile(graph.root / path)
    matches = [each for each in graph.files() if _folded(f"/{each}").endswith(ending)]
    same = [each for each in matches if _folded(f"/{each}") == ending]
    if exists:
        # A filesystem that ignores case or accents knows one file under several spellings.
        return next((each for each in same if _same_file(graph, each, path)), path)
    if os.path.isabs(typed) or same:
        matches = same
    if len(matches) > 1:
        choices = listed([plain(each) for each in sorted(matches)], 10)
        raise LainError(
            f"{plain(typed)} is ambiguous: it matches {counted(len(matches), 'file')}. "
            f"Ask again with one of: {choices}."
        )
    return matches[0] if matches else None


def find_file(graph: Graph, typed: str) -> str:
    if path := known_file(graph, typed):
        return path
    path = relative_path(graph, typed)
    if os.path.isdir(graph.root / path):
        inside = sorted(each for each in graph.files() if is_within(each, path))
        hint = f" It holds {listed([plain(each) for each in inside])}." if inside else ""
        raise LainError(f"{plain(path or '.')} is a folder: name one file.{hint}")
    by_name: dict[str, list[str]] = {}
    for each in graph.files():
        by_name.setdefault(posixpath.basename(each), []).append(each)
    near = difflib.get_close_matches(posixpath.basename(path)[:100], by_name, 3, 0.75)
    choices = [plain(each) for name in near for each in sorted(by_name[name])]
    hint = f" Near paths: {listed(choices)}." if choices else ""
    raise LainError(f"There is no file {plain(path)} in {plain(str(graph.root))}.{hint}")


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _same_file(graph: Graph, one: str, other: str) -> bool:
    try:
        return os.path.samefile(graph.root / one, graph.root / other)
    except OSError:
        return False
