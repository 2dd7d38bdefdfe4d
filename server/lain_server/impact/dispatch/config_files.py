"""The values in TOML, YAML, JSON and INI files that could be dotted paths, with their lines.

The formats' own parsers give no lines, and refuse a file that is half edited or a template.
"""

import re

from lain_server.impact.dispatch.dialects import dialect_of
from lain_server.impact.dispatch.modules import as_dotted
from lain_server.index.graph import Graph
from lain_server.languages.registry import extension_of

_EXTENSIONS = frozenset({"toml", "yaml", "yml", "json", "jsonc", "ini", "cfg", "properties"})
_GENERATED = re.compile(r"[-.]lock\.\w+$|(^|/)(node_modules|fixtures)/")
_MAX_CHARACTERS = 256 * 1024
_BEFORE_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|(?<=\S)(?:[#;]|//)|[^#;/]|/(?!/))*+""")
_VALUE = re.compile(
    r"""(?:^|["'=\[,]|[:-]\s)\s*+(?:\./)?([^\W\d][\w-]*+(?:[.:/\\]{1,2}[\w-]++)++)"""
    r"""(?=\s*+(?:$|["',\]}\[])(?!\s*[:=]))"""
)
# These tools name modules without running them.
_CHECKER_TABLE = re.compile(
    r"(?m)^\[+(?:tool\.)?(?:mypy|ruff|importlinter|coverage|pylint|isort|flake8)\b.*(?:\n(?!\[).*)*"
)
_PROSE_KEY = re.compile(r"""\s*["']?(description|summary|title|help|comment|note|doc)s?\W""")


def config_values(graph: Graph) -> dict[str, list[tuple[str, int, str]]]:
    """The file, line and spelling of each, by its dotted form."""

    def gather() -> dict[str, list[tuple[str, int, str]]]:
        paths = [
            path
            for path in graph.other_files()
            if extension_of(path) in _EXTENSIONS and not _GENERATED.search(path)
        ]
        paths += filter(_is_manifest, graph.files())
        values: dict[str, list[tuple[str, int, str]]] = {}
        for path in sorted(paths):
            for dotted, line, value in _values_in(graph, path):
                values.setdefault(dotted, []).append((path, line, value))
        return values

    return graph.remember("dispatch.config", gather)


def _is_manifest(path: str) -> bool:
    dialect = dialect_of(path)
    return bool(dialect and path.rpartition("/")[2] in dialect.manifests)


def _values_in(graph: Graph, path: str) -> list[tuple[str, int, str]]:
    def read() -> list[tuple[str, int, str]]:
        text = graph.text(path)
        text = text if len(text) <= _MAX_CHARACTERS else ""
        lines = _CHECKER_TABLE.sub(lambda table: "\n" * table[0].count("\n"), text).split("\n")
        return [
            (as_dotted(value), number, value)
            for number, line in enumerate(lines, 1)
            if ("." in line or ":" in line or "\\" in line) and not _PROSE_KEY.match(line)
            if (code := _BEFORE_COMMENT.match(line))
            for value in _VALUE.findall(code[0])
        ]

    return graph.remember(("dispatch.values", path), read)
