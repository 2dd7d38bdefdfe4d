"""The project's own type checker, for the doubts that only it can settle. lain never runs it."""

import posixpath
import re
import shlex
from collections.abc import Callable

import msgspec

from lain_server.index.graph import Graph
from lain_server.languages.project import Project
from lain_server.languages.registry import language_of
from lain_server.shell.programs.type_checkers import SCRIPT

_Found = tuple[str, str] | None
"""The file that shows which checker it is, and the command to run beside that file."""

_PYTHON_SETTINGS = (
    ("mypy.ini", "", "mypy"),
    (".mypy.ini", "", "mypy"),
    ("pyrightconfig.json", "", "pyright"),
    ("ty.toml", "", "ty check"),
    ("pyrefly.toml", "", "pyrefly check"),
    ("pyproject.toml", "[tool.mypy", "mypy"),
    ("pyproject.toml", "[tool.basedpyright", "basedpyright"),
    ("pyproject.toml", "[tool.pyright", "pyright"),
    ("pyproject.toml", "[tool.ty.", "ty check"),
    ("pyproject.toml", "[tool.ty]", "ty check"),
    ("pyproject.toml", "[tool.pyrefly", "pyrefly check"),
    ("setup.cfg", "[mypy", "mypy"),
    (".pre-commit-config.yaml", "id: mypy", "pre-commit run mypy --all-files"),
    (".pre-commit-config.yaml", "id: pyright", "pre-commit run pyright --all-files"),
)
_MYPY_TARGETS = re.compile(r"(?ms)^\[(?:tool\.)?mypy\]$(?:(?!^\[).)*?^(?:files|packages)\s*=")
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


def type_check_command(graph: Graph, path: str) -> str:
    """To run at the checkout's root. Empty where the file's project has set up no checker."""
    found = _FINDERS.get(language_of(path).family, _none)(graph.project, path)
    return _beside(*found) if found else ""


def _beside(file: str, command: str) -> str:
    folder = posixpath.dirname(file)
    return f"(cd {shlex.quote('./' + folder)} && {command})" if folder else command


def _none(project: Project, path: str) -> _Found:
    return None


def _upwards(project: Project, path: str, *names: str) -> list[str]:
    """The files of these names in the folders above `path`, nearest first."""
    found: list[str] = []
    while path:
        path = posixpath.dirname(path)
        found += filter(project.exists, (posixpath.join(path, name) for name in names))
    return found


def _runner(project: Project, path: str, by_lock_file: dict[str, str]) -> str:
    locks = _upwards(project, path, *by_lock_file)
    return by_lock_file[posixpath.basename(locks[0])] if locks else ""


def _python(project: Project, path: str) -> _Found:
    for file in _upwards(project, path, *dict.fromkeys(name for name, _, _ in _PYTHON_SETTINGS)):
        text = project.text(file)
        for name, mark, command in _PYTHON_SETTINGS:
            if name == posixpath.basename(file) and mark in text:
                needs_target = command == "mypy" and not _MYPY_TARGETS.search(text)
                return file, _runner(project, file, _PYTHON_RUNNERS) + command + " ." * needs_target
    return None


class _Package(msgspec.Struct):
    scripts: dict[str, str] = {}


def _node(project: Project, path: str) -> _Found:
    for file in _upwards(project, path, "package.json"):
        try:
            scripts = msgspec.json.decode(project.text(file), type=_Package).scripts
        except msgspec.DecodeError:
            continue
        for name, script in scripts.items():
            if re.fullmatch(SCRIPT, name) or (name == "check" and _checks_types(script)):
                return file, f"{_runner(project, file, _NODE_RUNNERS) or 'npm'} run {name}"
    for file in _upwards(project, path, "tsconfig.json"):
        # With project references, a plain `tsc` checks nothing.
        return file, "npx tsc -b" if '"references"' in project.text(file) else "npx tsc --noEmit"
    return None


def _checks_types(script: str) -> bool:
    return bool(re.search(rf"\b(?:{SCRIPT}|svelte-check|astro check)\b", script))


def _go(project: Project, path: str) -> _Found:
    # Unlike `go build`, this compiles the tests too.
    return next(((file, "go vet ./...") for file in _upwards(project, path, "go.mod")), None)


def _outermost(commands: dict[str, str]) -> Callable[[Project, str], _Found]:
    """For tools whose outermost build file covers the modules below it."""

    def find(project: Project, path: str) -> _Found:
        files = _upwards(project, path, *commands)
        file = min(files, key=lambda each: each.count("/"), default=None)
        return (file, commands[posixpath.basename(file)]) if file else None

    return find


def _dotnet(project: Project, path: str) -> _Found:
    found = None
    while path:
        path = posixpath.dirname(path)
        builds = (f for f in project.files_in(path) if f.endswith((".sln", ".slnx", ".csproj")))
        found = next(builds, found)
    return (found, "dotnet build") if found else None


_FINDERS: dict[str, Callable[[Project, str], _Found]] = {
    "python": _python,
    "typescript": _node,
    "go": _go,
    "rust": _outermost({"Cargo.toml": "cargo check --workspace --all-targets"}),
    "jvm": _outermost(
        {
            "mvnw": "./mvnw -q test-compile",
            "gradlew": "./gradlew testClasses",
            "pom.xml": "mvn -q test-compile",
            "build.gradle": "gradle testClasses",
            "build.gradle.kts": "gradle testClasses",
        }
    ),
    "csharp": _dotnet,
    "swift": _outermost({"Package.swift": "swift build --build-tests"}),
    "php": _outermost(
        {
            "phpstan.neon": "vendor/bin/phpstan analyse",
            "phpstan.neon.dist": "vendor/bin/phpstan analyse",
            "psalm.xml": "vendor/bin/psalm",
        }
    ),
}
