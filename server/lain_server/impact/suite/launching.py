"""The code that starts a program or loads a plugin by giving its name."""

import re

from lain_server.impact.dispatch.effort import spend
from lain_server.impact.suite.files import code_at
from lain_server.impact.text_search import lines_with
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import Symbol
from lain_server.languages.tree import ANY_FILE

_SEARCH_SECS_A_FILE = 2e-5
_LOADS_PLUGINS = ("entry_points", "iter_entry_points", "load_setuptools_entrypoints")
_PICKS_A_PLUGIN = re.compile(r"\.name == [a-z_]|entry_points\(.*\bname=[a-z_]")
_SETTINGS = (".yml", ".yaml", ".toml", ".ini", ".cfg", ".json")


def entered_from(graph: Graph, manifest: str, line: int) -> list[Symbol]:
    """For `name = "pkg.cli:main"`: the tests that give that name, and code that loads plugins."""
    key = re.search(r"""([\w.-]+)["']?\s*(?:=|:\s)""", graph.line(manifest, line))
    loaders = [
        file.scopes[each.scope].carrier
        for word in _LOADS_PLUGINS
        for file in graph.files_mentioning(word)
        for each in file.references_by_name[word]
        if each.kind == "call"
    ]
    picking = [each for each in loaders if _picks_by_name(graph, each)]
    if key and picking and (naming := _code_naming(graph, key[1], manifest)) is not None:
        loaders = [each for each in loaders if each not in picking] + naming
    return _tests_quoting(graph, {key[1]} if key else set()) + loaders


def _picks_by_name(graph: Graph, loader: Symbol) -> bool:
    """Whether it loads only the plugin that it is asked for, or else each of its callers does."""

    def picks(code: Symbol) -> bool:
        lines = range(code.definition.start_line, code.definition.end_line + 1)
        return any(_PICKS_A_PLUGIN.search(graph.line(code.path, each)) for each in lines)

    callers = {use.user.carrier for use in graph.users(loader) if use.kind != "import"}
    return picks(loader) or (bool(callers) and all(map(picks, callers)))


def _code_naming(graph: Graph, plugin: str, manifest: str) -> list[Symbol] | None:
    """None if a file of settings names it, since anything may read that."""
    places = [each for each in _searched(graph, {plugin}) if each[0] != manifest]
    # Those at the root are for the project's own tools.
    if any("/" in path and path.endswith(_SETTINGS) for path, _ in places):
        return None
    quoted = re.compile(rf"""["'][^"']*{re.escape(plugin)}""")
    in_strings = (each for each in places if quoted.search(graph.line(*each)[:500]))
    return [code for each in in_strings for code in code_at(graph, *each)]


def launchers(graph: Graph, path: str) -> list[Symbol]:
    """The tests that may start a file as a program, by its name or its module's or command's."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    parts = [each for each in [*folders, stem] if each not in ("src", "__main__", "main", "bin")]
    names = {name, ".".join(parts), *(parts[-1:] if "main" in stem or "bin" in folders else ())}
    for manifest in filter(
        None, (graph.project.nearest(path, e) for e in ("package.json", "Cargo.toml"))
    ):
        commands = r'"([\w.-]+)":\s*"(?:\./)?[\w/.-]*?' + re.escape(name)
        crate = r'(?m)^name = "(.+)"' if name == "main.rs" else commands
        names.update(
            set(re.findall(crate, graph.text(manifest)))
            - {"main", "module", "default", "import", "require", "types"}
        )
    return _tests_quoting(graph, names - {""})


def _tests_quoting(graph: Graph, names: set[str]) -> list[Symbol]:
    words = {*names, *(f"CARGO_BIN_EXE_{each}" for each in names)}
    return tests_with(graph, words, r"""(?:["'`]|-m |["'`][^"'`\s]*/)(?:NAME)["'`\s]""")


def tests_with(graph: Graph, words: set[str], shape: str) -> list[Symbol]:
    pattern = re.compile(shape.replace("NAME", "|".join(map(re.escape, words))))
    return [
        each
        for path, line in _searched(graph, words)
        if is_test_file(path) and pattern.search(graph.line(path, line)[:500])
        for each in code_at(graph, path, line)
    ]


def _searched(graph: Graph, words: set[str]) -> list[tuple[str, int]]:
    spend(len(graph.files()) * _SEARCH_SECS_A_FILE + 0.005)
    graph.project.memo.reads.add(ANY_FILE)  # git reads them all, unseen by the graph.
    return lines_with(graph.root, words)
