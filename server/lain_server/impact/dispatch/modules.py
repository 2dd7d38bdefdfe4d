"""The dotted names under which a file can be written in a string."""

import posixpath
import re

from lain_server.impact.dispatch.dialects import dialect_of
from lain_server.index.graph import Graph


def module_names(graph: Graph, path: str) -> list[str]:
    """One for each folder that could be a source root, which a package cannot be."""
    dialect = dialect_of(path)
    stem, extension = posixpath.splitext(path)
    parts = stem.split("/")
    marker = dialect.package_file if dialect else ""
    if parts[-1] == marker:
        parts.pop()
    return [
        ".".join(parts[start:])
        for start in range(len(parts))
        if not (start and graph.file("/".join([*parts[:start], marker + extension])))
    ]


def is_package_file(path: str) -> bool:
    dialect = dialect_of(path)
    return bool(dialect and posixpath.basename(path).partition(".")[0] == dialect.package_file)


def as_dotted(written: str) -> str:
    """`pkg.mod:func`, `src/mod.func` and `Pkg\\Class::method` alike."""
    return re.sub(r"[:/\\#@.]+", ".", written).strip(".")
