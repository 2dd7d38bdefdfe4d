"""Strings and configuration values that spell out where a definition lives."""

import re
from collections.abc import Iterable, Iterator

from lain_server.impact.dispatch.config_files import config_values
from lain_server.impact.dispatch.dialects import patterns_matching
from lain_server.impact.dispatch.forms import Pair, label
from lain_server.impact.dispatch.modules import as_dotted, is_package_file, module_names
from lain_server.impact.dispatch.reading import calls_on_line, lines_with_value
from lain_server.impact.dispatch.sites import Link, Site, unread_site
from lain_server.impact.dispatch.source import files_quoting, source_of, why_passed_over
from lain_server.impact.rows import NAMING_ONLY, is_local
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Detector, Pattern
from lain_server.languages.dispatching.quoting import LAST
from lain_server.languages.registry import language_name
from lain_server.languages.symbols import SourceFile, Symbol

_STRING = re.compile(r"""["'`](\\*[^\W\d]\w*+(?:[.:\\@#]{1,2}\w++)++)(?=["'`])""")
_ONLY_SHOWS = re.compile(
    r"(?i)print\w*|log|get_?logger|debug|info|warn(ing)?|error|exception|assert\w*|describe|it|test"
)


def dotted_path_links(graph: Graph, file: SourceFile, handlers: list[Site]) -> Iterator[Link]:
    named = _dotted_names(graph, file)
    tasks = {
        key.text: site.targets[0]
        for site in handlers
        if site.detector == "task_queue"
        for key in site.keys
    }
    values = config_values(graph)
    for name, target in (tasks | named).items():
        detector: Detector = "dotted_path" if name in named else "task_queue"
        for path, line, value in values.get(name, ()):
            yield Link(path, line, target, detector, value, "exact")
    for path in files_quoting(graph, {LAST + name.rpartition(".")[2] for name in named}):
        for string in (
            _strings(graph, path) if language_name(path) == language_name(file.path) else ()
        ):
            if (name := as_dotted(string)) in named:
                for line in _lines_that_load(graph, path, string):
                    yield Link(path, line, named[name], "dotted_path", string, "exact")


def unread_loaders(graph: Graph, path: str, names: Iterable[str]) -> list[Site]:
    """Files that were passed over, and have a dotted string that ends in one of these names."""
    return [
        unread_site(other, "dotted_path")
        for other in files_quoting(graph, {LAST + name for name in names})
        if language_name(other) == language_name(path) and why_passed_over(graph, other)
    ]


def _dotted_names(graph: Graph, file: SourceFile) -> dict[str, Symbol]:
    modules = module_names(graph, file.path)
    named = {module: file.top for module in modules if "." in module}
    for symbol in file.symbols:
        if not is_local(symbol):
            namespace = [each.definition.namespace for each in symbol.outward()]
            for home in filter(None, [*modules, *namespace]):
                named[f"{home}.{symbol.qualified}"] = symbol
    for use in graph.file_users(file.path):
        # A package offers what it imports under its own name.
        if use.kind in NAMING_ONLY and use.target.name and is_package_file(use.path):
            for home in module_names(graph, use.path):
                named.setdefault(f"{home}.{use.target.qualified}", use.target)
    return named


def _strings(graph: Graph, path: str) -> list[str]:
    return graph.remember(
        ("dispatch.dotted", path),
        lambda: sorted(set(_STRING.findall(source_of(graph, path).decode(errors="replace")))),
    )


def _takes_a_label(pattern: Pattern) -> bool:
    names_a_task = (pattern.detector, pattern.role) == ("task_queue", "handles")
    return names_a_task or pattern.detector == "message_bus"


def _lines_that_load(graph: Graph, path: str, string: str) -> list[int]:
    """Not where it is printed, or is a topic or a task's name that happens to look like a path."""

    def loads(line: int) -> bool:
        return not any(
            _ONLY_SHOWS.fullmatch(call.name) or any(map(_takes_a_label, patterns_matching(call)))
            for call in calls_on_line(graph, path, line)
            if string in (label(e.value if isinstance(e, Pair) else e) for e in call.arguments)
        )

    return graph.remember(
        ("dispatch.loading", path, string),
        lambda: list(filter(loads, lines_with_value(graph, path, string))),
    )
