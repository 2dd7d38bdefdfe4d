"""A Graph of a repository as it is now, built in this process with no cache and no watcher."""

import os
from dataclasses import replace
from pathlib import Path

from lain_server.index.graph import Graph
from lain_server.index.table import builder
from lain_server.index.table.coverage import Coverage, differing
from lain_server.index.table.reader import LinkTable
from lain_server.languages.extraction import digest_of, extract
from lain_server.languages.reading import Skipped, read_inside
from lain_server.languages.registry import is_read
from lain_server.languages.symbols import SourceFile, skipped
from lain_server.repo.checkout import find_checkout
from lain_server.repo.git import git_paths


def _parse(path, source):
    return SourceFile(path, digest_of(source), extract(path, source))


def _load(root, path):
    if not (root / path).is_file():
        return False
    try:
        return _parse(path, read_inside(root, path)) if is_read(root, path) else True
    except Skipped as reason:
        return SourceFile(path, "", skipped(str(reason)))


def graph_of(repo, files=None):
    """`repo` is a Repo or a checkout's root. `files` are written to a Repo first."""
    if files:
        repo.write(files)
    graph = Graph(find_checkout(repo / "."), Path(os.environ.get("LAIN_HOME", os.devnull)), _parse)
    paths = git_paths(graph.root, "ls-files", "--cached", "--others", "--exclude-standard")
    refresh(graph, *paths)
    return graph


def refresh(graph, *paths):
    """Tell a graph from `graph_of` that these files were written or removed."""
    changes = {path: _load(graph.root, path) for path in paths}
    graph.move_to(graph.snapshot.after(graph.root, changes))


def with_table(graph, file):
    """Build a link table of the graph's files in this process, and have the graph use it."""
    tree = graph.snapshot.tree
    builder.prepare(file, graph.root, tree)
    builder.build(file, graph.root)
    table = LinkTable(file)
    coverage = Coverage(table).after(graph.root, tree, differing(table, tree))
    graph.move_to(replace(graph.snapshot, coverage=coverage))
    return graph
