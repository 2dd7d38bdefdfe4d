"""One step backwards: the code whose running makes a definition run.

A function runs when it is called, a variable when it is read, a file when it is loaded, and a
class when an instance is made.

Loading a file runs what it calls, for every importer. What it only keeps in a variable, such as a
callback or an object's other methods, runs for those who read that variable.
"""

import builtins
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from lain_server.impact.dispatch.links import heuristic_callers
from lain_server.impact.rows import FILE_LEVEL
from lain_server.impact.runtime.callers import runtime_callers
from lain_server.impact.suite.files import code_at, is_in_test
from lain_server.impact.suite.launching import entered_from, launchers, tests_with
from lain_server.impact.suite.loading import GUESS, loaders_of
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Special, last_name
from lain_server.languages.facts import CALLABLES, FILE, GIVEN, TYPES
from lain_server.languages.python.fixtures import is_fixture
from lain_server.languages.python.imports import GUARD
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import DEFINES, USES, SourceFile, Symbol
from lain_server.languages.values import Foreign

_PLAIN_BASES = frozenset({"object", "Object", "ABC", "Generic", "Protocol", "NamedTuple"})
_PLAIN_DECORATORS = re.compile(
    r"(?i).*(property|method|overload|override|cache|wraps|contextmanager|dataclass|setter|final)"
)
_ASKS_FOR_FIXTURES = ("usefixtures", "getfixturevalue", "lazy_fixture", "lf", "fixture_ref")
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_ONLY_TESTS_TYPE = re.compile(r"\b(isinstance|issubclass|instanceof|except|rescue|is_a\?)\b")
_DEFERRED = re.compile(r"=>|\b(lambda|function|func)\b")
_MADE_BY_NAME = frozenset({"python", "typescript", "ruby"})
_HAS_BODY = CALLABLES | {"property"}
_LOADING = ("dynamic_import", "dotted_path")
_BUILDING = re.compile(r"__(?:\w*init\w*|set_name|setattr|class_getitem|hash|eq)__")
_SERIALIZING = ("dumps", "loads")
"""A library takes any object with these in place of the `json` module."""
_FEW_FILES = 40


class Step(NamedTuple):
    to: Symbol
    length: int = 1
    needs: Symbol | None = None
    """A class. The step counts only for a test that also makes an instance of it."""
    is_traced: bool = False
    when: Literal["always", "loading", "later"] = "always"
    """A `loading` step runs as a file is loaded. A `later` one does not follow from such a step."""


def steps_from(graph: Graph, symbol: Symbol) -> list[Step]:
    """By the graph's edges and the runner's conventions, which are quick to look up."""
    if symbol.index == FILE:
        found = loaders_of(graph, symbol.path).lengths.items()
        return [Step(graph.project.symbol_at(each), length) for each, length in found]
    return graph.remember(("test steps", symbol), lambda: [*dict.fromkeys(_runners(graph, symbol))])


def traced_steps(graph: Graph, symbol: Symbol) -> list[Step]:
    rows = runtime_callers(graph, symbol.path, symbol.qualified).callers if symbol.name else []
    return [Step(each) for row in rows for each in code_at(graph, row.filepath, row.line)]


def may_be_dispatched(graph: Graph, symbol: Symbol) -> bool:
    """Whether `dispatch_steps` is worth its cost, for a definition."""
    if is_in_test(symbol) and symbol.name.lower().startswith("test"):
        return False
    if is_fixture(symbol.definition) or symbol.definition.kind in ("field", "constructor"):
        return False
    if _is_registered(symbol) or _is_an_entry_point(graph, symbol):
        return True
    return not any(
        (use.kind == "call" or symbol.definition.kind in ("variable", "property"))
        and not is_test_file(use.path)
        for use in graph.users(symbol)
    )


def dispatch_steps(graph: Graph, symbol: Symbol) -> list[Step]:
    """By a key, an entry point or a command line."""
    holder = _holder(graph, symbol)
    found = [each._replace(needs=holder) for each in _dispatchers(graph, symbol)]
    if symbol.index == FILE or symbol.name == "main":
        found += map(Step, launchers(graph, symbol.path))
    if not holder and _is_registered(symbol) and all(each.length == GUESS for each in found):
        # Whatever took it may run it by its name, as a template does a filter.
        names = {symbol.name, symbol.name.replace("_", "-")}
        found += [] if found or graph.users(symbol) else [Step(symbol.file.top, GUESS)]
        quoting = tests_with(graph, names, r"""["'`].*(?:NAME)""")
        found += (Step(each, 2) for each in quoting if not _has_namesake(each.file, symbol))
    return found


def _steps_of_use(graph: Graph, use: Use) -> Iterator[Step]:
    graph.checkpoint()
    target = use.target
    is_bound = not target.definition.static or use.confidence == "polymorphic"
    is_member = target.definition.kind != "constructor" and is_bound
    is_sure = use.confidence == "resolved"
    needs = graph.resolver.members.holder(target) if is_member and not is_sure else None
    is_passed_on = use.kind == "value" and target.definition.kind in CALLABLES | TYPES
    for step in _running(graph, use):
        yield step._replace(
            length=GUESS if use.confidence == "inferred" else 1,
            needs=needs,
            when="later" if is_passed_on or _is_in_wrapper(use) else step.when,
        )


def _running(graph: Graph, use: Use) -> list[Step]:
    """To the definitions that run the line of a use."""
    file, user = use.user.file, use.user.carrier
    definition, loading = user.definition, Step(file.top, when="loading")
    if definition.kind not in _HAS_BODY and (guard := _guard_around(graph, use.path, use.line)):
        return [Step(each) for each in launchers(graph, use.path)] if guard["main"] else []
    if definition.kind in _HAS_BODY | TYPES and use.line < definition.line and user.owner:
        if user.owner.definition.kind in CALLABLES:
            return [Step(user), Step(user.owner.carrier)]
        return [Step(user)] if _is_only_described(graph, use) else [Step(user), loading]
    if definition.kind in _HAS_BODY or use.kind == "base":
        return [Step(user)]
    holder = file.scope_at(use.line).carrier if definition.kind != "field" else user
    start = holder.definition.start_line if holder.index != FILE else use.line
    is_deferred = any(_DEFERRED.search(graph.line(use.path, n)) for n in {start, use.line})
    if holder.index == FILE and _is_only_described(graph, use):
        return []
    kept = _fields_written(graph, file, use.line) if holder.index == FILE else []
    steps = [Step(each) for each in kept or [holder]]
    if use.kind != "call" or is_deferred:
        return steps
    # What nothing is seen to read may be there for what making it does.
    is_read = holder.definition.kind == "field" or kept or graph.users(holder)
    return [*steps, loading if is_read else Step(file.top)]


def _is_only_described(graph: Graph, use: Use) -> bool:
    """As a function is in `@name.setter`, `@name.command()` or `name.params`."""
    target = use.target
    if use.kind == "call" or target.definition.kind not in _HAS_BODY:
        return False
    name, line = re.escape(target.name), graph.line(use.path, use.line)
    is_attribute = target.definition.kind != "property" and re.match(rf"{name}\.\w+[ .]", line)
    return bool(is_attribute or re.match(rf"\s*@{name}\.", line))


def _fields_written(graph: Graph, file: SourceFile, line: int) -> list[Symbol]:
    """For `Shop.cart_class = Cart`, outside any definition."""

    def gather() -> dict[int, list[Symbol]]:
        return {
            each.line: graph.resolve(file.top, each.other)
            for each in file.demands
            if (each.form, each.scope) == (GIVEN, FILE) and isinstance(each.other, Attr)
        }

    if not re.match(r"\w+\.\w+ = ", graph.line(file.path, line)):
        return []
    written = graph.remember(("fields written", file), gather).get(line, [])
    return [each for each in written if each.definition.kind == "field"]


def _is_in_wrapper(use: Use) -> bool:
    """In a nested function that takes any arguments, to stand in for another."""
    inner = takewhile(lambda each: each is not use.user.carrier, use.user.outward())
    return any(
        {"variadic", "keywords"} <= {each.kind for each in scope.definition.parameters or ()}
        for scope in inner
    )


def _guard_around(graph: Graph, path: str, line: int) -> re.Match[str] | None:
    """Python's `if __name__ == "__main__":` or `if TYPE_CHECKING:`, which no import runs."""

    def gather() -> dict[int, re.Match[str]]:
        guarded, guard = {}, None
        for number, text in enumerate(graph.text(path).split("\n"), 1):
            guard = GUARD.match(text) if re.match(r"[^\s#)\]}]", text) else guard
            if guard:
                guarded[number] = guard
        return guarded

    return graph.remember(("guards", path), gather).get(line) if path.endswith(".py") else None


def _runners(graph: Graph, symbol: Symbol) -> Iterator[Step]:
    definition = symbol.definition
    uses = [use for use in graph.users(symbol) if _may_run(graph, use)]
    for use in uses:
        yield from _steps_of_use(graph, use)
    if is_in_test(symbol) and definition.kind == "function" and symbol.name.startswith("test"):
        return
    holder = _holder(graph, symbol)
    if is_fixture(definition) or symbol.name.startswith("pytest_"):
        yield from _fixture_users(graph, symbol, holder)
    elif holder and (not uses or _is_called_unseen(graph, symbol, holder)):
        builds = definition.kind == "constructor" or _BUILDING.fullmatch(symbol.name)
        yield Step(holder, GUESS, when="always" if builds else "later")
    elif holder and _has_many_namesakes(graph, symbol):
        callers = _on_unknown_objects(graph, symbol.name)
        yield from (Step(each, GUESS, holder) for each in callers)
    elif symbol.name == "init" and symbol.file.language.family == "go":
        yield Step(symbol.file.top)


def _holder(graph: Graph, member: Symbol) -> Symbol | None:
    """Its class, or the definition that holds the object literal that it is in."""
    holder = graph.resolver.members.holder(member)
    return holder and (holder if holder.name else holder.carrier)


def _is_registered(symbol: Symbol) -> bool:
    names = map(last_name, symbol.definition.decorators)
    return not all(map(_PLAIN_DECORATORS.fullmatch, names))


def _has_namesake(test: SourceFile, registered: Symbol) -> bool:
    """Whether a test that quotes the name means something that it registers itself."""
    namesakes = test.symbols_by_name.get(registered.name, ())
    return test is not registered.file and any(
        _is_registered(each) and not is_fixture(each.definition) for each in namesakes
    )


def _is_an_entry_point(graph: Graph, symbol: Symbol) -> bool:
    """As `main` is in `name = "pkg.cli:main"`, which the package's own code may call too."""
    is_python = symbol.path.endswith(".py") and symbol.owner is symbol.file.top
    manifests = (graph.project.nearest(symbol.path, each) for each in _MANIFESTS if is_python)
    return any(f":{symbol.name}" in graph.text(each) for each in manifests if each)


def _may_run(graph: Graph, use: Use) -> bool:
    graph.checkpoint()
    target = use.target
    if use.kind == "type":  # a framework makes an instance for a declared type
        is_made = target.definition.decorators or target.file.language.family not in _MADE_BY_NAME
        return bool(is_made) and target.definition.kind in TYPES
    if use.kind == "value" and target.definition.kind in TYPES:
        return not _ONLY_TESTS_TYPE.search(graph.line(use.path, use.line))
    if use.kind == "import":  # inside a function, it may get a local name that is not followed
        return use.user.definition.kind in _HAS_BODY
    return use.kind not in ("export", "override")


def _is_called_unseen(graph: Graph, member: Symbol, holder: Symbol) -> bool:
    """By the language, by a library's base class, or under a name too common to follow."""
    name, language = member.name, member.file.language
    if member.definition.kind == "constructor" or not re.match(r"_?[^\W_]", name):
        return True
    if member.definition.kind == "field" and not _is_plain_attribute(graph, member, holder):
        return True
    if name in language.common_members or (name in _SERIALIZING and _is_made_here(graph, holder)):
        return True
    is_widely_used = len(graph.project.paths_having(USES + name)) > _FEW_FILES
    if is_widely_used and _has_many_namesakes(graph, member):
        return True
    lineage = graph.resolver.members.lineage(holder) if holder.definition.kind in TYPES else ()
    return any(isinstance(base, Foreign) and _may_call(base, member) for base in lineage)


def _is_made_here(graph: Graph, type_: Symbol) -> bool:
    return any(use.kind == "call" and not is_test_file(use.path) for use in graph.users(type_))


def _may_call(base: Foreign, member: Symbol) -> bool:
    built_in = getattr(builtins, base.name, None) if member.path.endswith(".py") else None
    if isinstance(built_in, type):
        return hasattr(built_in, member.name)
    return base.name.rpartition(".")[2] not in _PLAIN_BASES


def _has_many_namesakes(graph: Graph, member: Symbol) -> bool:
    """Then its users leave out some of those on an object of unknown type."""
    defining = graph.project.paths_having(DEFINES + member.name)
    return len(defining) > member.file.language.few_namesakes


def _on_unknown_objects(graph: Graph, name: str) -> list[Symbol]:
    """The definitions that use a member of this name, on an object that may be of any type."""

    def gather() -> Iterator[Symbol]:
        links = (each for each in graph.in_doubt(name) if each.meaning.base is not None)
        for path, carrier in sorted({(e.path, e.carrier) for link in links for e in link.sites}):
            graph.checkpoint()
            yield graph.project.opened(path).scopes[carrier]

    return graph.remember(("on unknown objects", name), lambda: list(gather()))


def _is_plain_attribute(graph: Graph, field: Symbol, holder: Symbol) -> bool:
    """Its class reads it by name, and no decorator makes a record of the class."""
    if field.file.language.family not in _MADE_BY_NAME or holder.definition.decorators:
        return False
    return any(
        use.kind != "write" and use.confidence != "inferred" and not is_test_file(use.path)
        for use in graph.users(field)
    )


def _dispatchers(graph: Graph, symbol: Symbol) -> Iterator[Step]:
    for row in heuristic_callers(graph, symbol.path, symbol.qualified or None):
        # A call of a handler does not load the handler's file.
        loads = row.target == FILE_LEVEL or row.detector in _LOADING
        if loads if symbol.index == FILE else row.target == symbol.qualified:
            is_manifest = not graph.file(row.filepath) or row.filepath.endswith("setup.py")
            found = (entered_from if is_manifest else code_at)(graph, row.filepath, row.line)
            yield from (Step(each, GUESS if row.match == "any" else 2) for each in found)


def _fixture_users(graph: Graph, fixture: Symbol, holder: Symbol | None) -> Iterator[Step]:
    """Those that do not take it as a parameter: by `autouse`, by a string or under its `name=`."""
    definition = fixture.definition
    lines = range(definition.start_line, definition.line)
    header = " ".join(graph.line(fixture.path, number) for number in lines)
    if re.search(r"autouse\s*=\s*True", header) or fixture.name.startswith("pytest_"):
        yield Step(holder or fixture.file.top)
    alias = re.search(r"""\bname\s*=\s*["'](\w+)""", header)
    name = alias[1] if alias else fixture.name
    for file in graph.files_mentioning(name) if alias else ():
        parameters = (e for e in file.references_by_name[name] if isinstance(e.expr, Special))
        yield from (Step(file.scopes[each.scope].carrier) for each in parameters)
    quoted = re.compile(rf"""["']{name}["']""")
    for file in {each for word in _ASKS_FOR_FIXTURES for each in graph.files_mentioning(word)}:
        for number, text in enumerate(graph.text(file.path).split("\n"), 1):
            if quoted.search(text):
                yield from map(Step, code_at(graph, file.path, number))
