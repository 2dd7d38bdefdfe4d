"""Files that are not indexed but can use these languages, such as Razor pages and Scala."""

import re

from lain_server.common.text import listed, plain
from lain_server.languages.resolver import Resolver

_MAX_FILES = 2000
_SHOWN = 3
_WORD = re.compile(r"\w+")


def mentions(resolver: Resolver, suffixes: tuple[str, ...], names: list[str]) -> list[str]:
    """A caveat that lists the files with one of these endings which contain one of the names."""
    project = resolver.project

    def words(path: str) -> set[str]:
        return resolver.memo.get(("words in", path), lambda: set(_WORD.findall(project.text(path))))

    paths = resolver.memo.get(
        ("neighbours", suffixes),
        lambda: sorted(each for each in project.others() if each.endswith(suffixes)),
    )
    found = [plain(each) for each in paths[:_MAX_FILES] if not words(each).isdisjoint(names)]
    if not found:
        return []
    return [f"Files that are not indexed may use it, since they name it: {listed(found, _SHOWN)}."]
