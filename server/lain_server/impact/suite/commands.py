"""One shell command that runs some test files, each with its project's own runner."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lain_server.common.text import plain
from lain_server.impact.rows import is_type
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file, language_name
from lain_server.languages.symbols import IMPORTS
from lain_server.languages.typescript.configuration import read_json, table

MAX_LENGTH = 400
_PYTHON_PROJECTS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "setup.py", "manage.py")
_PYTHON_LAUNCHERS = {"uv.lock": "uv run python", "poetry.lock": "poetry run python"}
_SCRIPT_RUNNERS = {
    "vitest": "vitest run",
    "jest": "jest",
    "mocha": "mocha --recursive",
    "ava": "ava",
}
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_PLAIN_PATH = re.compile(r"[\w./@+-]+")


class _Runner(NamedTuple):
    folder: str
    whole: str
    """The command for all of its tests."""
    picking: Callable[[str, Sequence[str]], Iterator[str]] | None = None
    """From `start` and some files, commands that run at least those, the narrowest first."""
    start: str = ""


def command_for(graph: Graph, tests: Sequence[str], limit: int = MAX_LENGTH) -> str:
    """To run from the checkout's root. Empty if no runner is known for any of them.

    To stay within `limit` characters, it names folders in place of files, or the whole suite.
    """
    groups: dict[_Runner, list[str]] = {}
    for path in tests:
        if runner := _runner_of(graph, path):
            groups.setdefault(runner, []).append(posixpath.relpath(path, runner.folder or "."))
    # Where one file needs the whole suite, the others are in it.
    wholes = {each[:2] for each in groups if not each.picking}
    groups = {e: paths for e, paths in groups.items() if not e.picking or e[:2] not in wholes}
    commands = [_fitted(each, paths, limit // len(groups)) for each, paths in groups.items()]
    return " && ".join(commands)


def without_runner(graph: Graph, tests: Sequence[str]) -> list[str]:
    """Those that `command_for` leaves out."""
    return [path for path in tests if not _runner_of(graph, path)]


def _runner_of(graph: Graph, path: str) -> _Runner | None:
    find = _FINDERS.get(language_name(path) or "")
    runner = find(graph, path) if find else None
    return runner if runner and plain(runner.folder) == runner.folder else None


def _fitted(runner: _Runner, paths: list[str], limit: int) -> str:
    def placed(command: str) -> str:
        return f"(cd {_word(runner.folder)} && {command})" if runner.folder else command

    options = runner.picking(runner.start or runner.whole, paths) if runner.picking else ()
    fitting = (each for each in map(placed, options) if plain(each, limit) == each)
    return next(fitting, placed(runner.whole))


# Ways to name the tests


def _by_path(start: str, paths: Sequence[str]) -> Iterator[str]:
    for wider in _widening(paths):
        yield " ".join([start, *map(_word, wider)])
        yield " ".join([start, *_braced(wider)])


def _by_file(start: str, paths: Sequence[str]) -> Iterator[str]:
    yield " ".join([start, *map(_word, paths)])
    yield " ".join([start, *_braced(paths)])


def _by_label(start: str, paths: Sequence[str]) -> Iterator[str]:
    for wider in _widening(paths):
        yield " ".join([start, *(_word(e.removesuffix(".py").replace("/", ".")) for e in wider)])


def _by_package(start: str, paths: Sequence[str]) -> Iterator[str]:
    folders = list(dict.fromkeys(map(posixpath.dirname, paths)))
    yield " ".join([start, *(_word(f"./{each}".rstrip("/")) for each in folders)])
    for wider in _widening(folders) if all(folders) else ():
        yield " ".join([start, *(_word(f"./{each}/...") for each in wider)])


def _by_target(start: str, paths: Sequence[str]) -> Iterator[str]:
    parts = [path.split("/") for path in paths]
    if all(each[0] == "tests" and len(each) == 2 for each in parts):
        yield " ".join([start, *(f"--test {_word(e[1].removesuffix('.rs'))}" for e in parts)])


def _by_class(start: str, paths: Sequence[str]) -> Iterator[str]:
    """`start` ends in the option that takes the names."""
    names = list(dict.fromkeys(map(_stem, paths)))
    if start.endswith("-Dtest="):
        yield start + _word(",".join(names))
    elif start.endswith("--tests"):
        yield f"{start} " + " --tests ".join(map(_word, names))
    else:
        yield f"{start} {_word('|'.join(names))}"


def _widening(paths: Sequence[str]) -> Iterator[list[str]]:
    """The paths, then with ever more of them replaced by their folder, the fullest first."""
    wider = list(paths)
    while True:
        yield wider
        folders = [each for each in map(posixpath.dirname, wider) if each]
        if not folders:
            return
        counts = Counter(folders)
        folder = max(counts, key=lambda each: (counts[each], each.count("/")))
        wider = list(dict.fromkeys(folder if e.startswith(f"{folder}/") else e for e in wider))


def _braced(paths: Sequence[str]) -> Iterator[str]:
    """`tests/test_{cart,tax}.py`, which bash and zsh expand."""
    groups: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        found = re.fullmatch(r"(.*/(?:test_)?|)([\w-]+?)((?:_test|_spec)?\.[\w.]+)", path)
        if found and _PLAIN_PATH.fullmatch(path) and not path.startswith("-"):
            groups.setdefault((found[1], found[3]), []).append(found[2])
        else:
            yield _word(path)
    for (start, end), names in groups.items():
        yield start + (names[0] if len(names) == 1 else "{" + ",".join(names) + "}") + end


def _word(text: str) -> str:
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


# Each language's runners


def _python(graph: Graph, path: str) -> _Runner:
    project, file = graph.project, graph.file(path)
    folder = _nearest_folder(graph, path, *_PYTHON_PROJECTS) or ""
    script = project.nearest(path, "runtests.py")
    launchers = (each for name, each in _PYTHON_LAUNCHERS.items() if project.nearest(path, name))
    has_own = (graph.root / folder / ".venv/bin/python").exists()
    python = next(launchers, ".venv/bin/python" if has_own else "python")
    if script and "django" in graph.text(script) and "pytest" not in graph.text(script):
        return _Runner(posixpath.dirname(script), "python runtests.py", _by_label)
    settings = [graph.text(posixpath.join(folder, name)) for name in _PYTHON_PROJECTS]
    is_case = file and any(each.definition.bases for each in file.symbols)
    if (
        any("pytest" in each for each in settings)
        or project.nearest(path, "conftest.py")
        or any(is_test_file(each) for each in project.paths_having(IMPORTS + "pytest"))
        or not is_case
    ):
        return _Runner(folder, f"{python} -m pytest", _by_path)
    if project.exists(posixpath.join(folder, "manage.py")):
        return _Runner(folder, f"{python} manage.py test", _by_label)
    top = posixpath.relpath(path, folder or ".").partition("/")[0]
    is_found = top.endswith(".py") or project.exists(posixpath.join(folder, top, "__init__.py"))
    whole = f"{python} -m unittest" + ("" if is_found else f" discover -s {_word(top)}")
    return _Runner(folder, whole, _by_file, f"{python} -m unittest")


def _javascript(graph: Graph, path: str) -> _Runner | None:
    project, file = graph.project, graph.file(path)
    modules = {each.module for each in file.facts.imports} if file else set()
    managers = (each for name, each in _PACKAGE_MANAGERS.items() if project.nearest(path, name))
    manager = next(managers, "npm")
    below, fallback = path, None
    while manifest := project.nearest(below, "package.json"):
        folder, written = posixpath.dirname(manifest), read_json(project, manifest)
        script = str(table(written.get("scripts")).get("test", ""))
        named = [*re.findall(r"[\w-]+", script), *modules, *table(written.get("devDependencies"))]
        name = next((each for each in named if each in _SCRIPT_RUNNERS), "")
        if "@playwright/test" in modules:
            return _Runner(folder, "npx playwright test", _by_path)
        if name in ("jest", "mocha") and re.fullmatch(rf"[^&;|]*\b{name} [^&;|]+", script):
            start = "npm test --" if manager == "npm" else f"{manager} test"  # keeps its options
            return _Runner(folder, f"{manager} test", _by_file, start)
        if name:
            return _Runner(folder, f"npx {_SCRIPT_RUNNERS[name]}", _by_path)
        if script and "no test specified" not in script:
            fallback = fallback or _Runner(folder, f"{manager} test")
        if not (below := folder):
            break
    if "bun:test" in modules:
        return _Runner(_nearest_folder(graph, path, "package.json") or "", "bun test", _by_path)
    if "node:test" in modules and path.endswith("js"):
        return _Runner(_nearest_folder(graph, path, "package.json") or "", "node --test", _by_file)
    return fallback


def _go(graph: Graph, path: str) -> _Runner:
    return _Runner(
        _nearest_folder(graph, path, "go.mod") or "", "go test ./...", _by_package, "go test"
    )


def _rust(graph: Graph, path: str) -> _Runner | None:
    folder = _nearest_folder(graph, path, "Cargo.toml")
    return None if folder is None else _Runner(folder, "cargo test", _by_target)


def _jvm(graph: Graph, path: str) -> _Runner | None:
    project = graph.project
    module = _nearest_folder(graph, path, "build.gradle", "build.gradle.kts")
    if module is not None:
        root = _nearest_folder(graph, path, "settings.gradle", "settings.gradle.kts")
        root = module if root is None else root
        gradle = "./gradlew" if project.exists(posixpath.join(root, "gradlew")) else "gradle"
        place = "" if module == root else f" -p {_word(posixpath.relpath(module, root or '.'))}"
        return _of_classes(graph, path, root, f"{gradle}{place} test", " --tests")
    poms = [each for each in project.files_named("pom.xml") if path.startswith(each[:-7])]
    if not poms:
        return None
    root = posixpath.dirname(min(poms, key=len))
    maven = "./mvnw" if project.exists(posixpath.join(root, "mvnw")) else "mvn"
    lenient = " -Dsurefire.failIfNoSpecifiedTests=false" if len(poms) > 1 else ""
    return _of_classes(graph, path, root, f"{maven} test", f"{lenient} -Dtest=")


def _csharp(graph: Graph, path: str) -> _Runner | None:
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        if any(each.endswith(".csproj") for each in graph.project.files_in(folder)):
            return _of_classes(graph, path, folder, "dotnet test", " --filter")
    return None


def _ruby(graph: Graph, path: str) -> _Runner:
    folder = _nearest_folder(graph, path, "Gemfile")
    bundle, folder = "" if folder is None else "bundle exec ", folder or ""
    if path.endswith("_spec.rb"):
        return _Runner(folder, f"{bundle}rspec", _by_path)
    if graph.project.exists(posixpath.join(folder, "bin/rails")):
        return _Runner(folder, "bin/rails test", _by_path)
    return _Runner(folder, f"{bundle}rake test")


def _php(graph: Graph, path: str) -> _Runner:
    folder = _nearest_folder(graph, path, "composer.json") or ""
    if "pestphp/pest" in graph.text(posixpath.join(folder, "composer.json")):
        return _Runner(folder, "vendor/bin/pest", _by_path)
    return _of_classes(graph, path, folder, "vendor/bin/phpunit", " --filter")


def _swift(graph: Graph, path: str) -> _Runner | None:
    folder = _nearest_folder(graph, path, "Package.swift")
    return None if folder is None else _of_classes(graph, path, folder, "swift test", " --filter")


def _c(graph: Graph, path: str) -> _Runner | None:
    if re.search(r"(?m)^(test|check):", makefile := graph.text("Makefile")):
        return _Runner("", "make test" if re.search(r"(?m)^test:", makefile) else "make check")
    is_configured = (graph.root / "build/CTestTestfile.cmake").exists()
    return _Runner("", "cmake --build build && ctest --test-dir build") if is_configured else None


def _of_classes(graph: Graph, path: str, folder: str, whole: str, option: str) -> _Runner:
    """A filter by the file's name finds only a class that is named after it."""
    file = graph.file(path)
    classes = {
        e.name for e in (file.symbols if file else ()) if is_type(e) and "." not in e.qualified
    }
    if {name for name in classes if re.search("Test|Spec|IT$", name)} != {_stem(path)}:
        return _Runner(folder, whole)
    return _Runner(folder, whole, _by_class, whole + option)


def _nearest_folder(graph: Graph, path: str, *names: str) -> str | None:
    found = filter(None, (graph.project.nearest(path, name) for name in names))
    return max(map(posixpath.dirname, found), key=len, default=None)


_FINDERS: dict[str, Callable[[Graph, str], _Runner | None]] = {
    "python": _python,
    "typescript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _jvm,
    "kotlin": _jvm,
    "csharp": _csharp,
    "ruby": _ruby,
    "php": _php,
    "swift": _swift,
    "c": _c,
}
