"""Which type checker a project has set up."""

import pytest

from lain_server.impact.type_checks import type_check_command
from lain_server.languages.registry import language_of
from lain_server.shell.analysis import analyse_command
from tests.support.graph import graph_of

PROJECTS = [
    ("a.py", {"pyproject.toml": "[tool.mypy]\nstrict = true\n[x]\nfiles = 1\n"}, "mypy ."),
    ("a.py", {"mypy.ini": "[mypy]\r\nfiles = src\r\n", "uv.lock": ""}, "uv run mypy"),
    ("my api/a.py", {"my api/pyrightconfig.json": "{}"}, "(cd './my api' && pyright)"),
    ("a.ts", {"tsconfig.json": "{}", "package.json": "{"}, "npx tsc --noEmit"),
    ("a.ts", {"tsconfig.json": '{"references": []}'}, "npx tsc -b"),
    (
        "web/a.tsx",
        {"package.json": '{"scripts": {"type-check": "turbo x"}}', "pnpm-lock.yaml": ""},
        "pnpm run type-check",
    ),
    ("cmd/a.go", {"go.mod": "module m\n"}, "go vet ./..."),
    (
        "core/src/lib.rs",
        {"Cargo.toml": "", "core/Cargo.toml": ""},
        "cargo check --workspace --all-targets",
    ),
    ("app/A.java", {"pom.xml": "", "app/pom.xml": ""}, "mvn -q test-compile"),
    ("A.kt", {"build.gradle.kts": "", "gradlew": ""}, "./gradlew testClasses"),
    ("App/A.cs", {"App/App.csproj": "", "All.sln": ""}, "dotnet build"),
]


@pytest.mark.parametrize(("path", "files", "command"), PROJECTS)
def test_the_command_comes_from_the_projects_own_files(repo, path, files, command):
    assert type_check_command(graph_of(repo, {path: "", **files}), path) == command
    (check,) = analyse_command(command, str(repo.root)).type_checks
    assert check.family == language_of(path).family


def test_a_project_with_no_checker_is_asked_for_none(repo):
    graph = graph_of(repo, {"a.py": "", "b.js": "", "pyproject.toml": "", "package.json": "{}"})
    assert not any(type_check_command(graph, path) for path in ("a.py", "b.js", "notes.txt"))


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("python3 -m mypy src", True),
        (".venv/bin/mypy --strict | tail", True),
        ("poetry run pyright", True),
        ("pnpm exec tsc -p web", True),
        ("timeout 60 go test -count=1 ./...", True),
        ("make typecheck", True),
        ("pytest", False),
        ("pip install mypy", False),
        ("grep -n mypy pyproject.toml", False),
        ("mypy --version", False),
        ("mypy price.py", False),
        ("go fmt ./...", False),
        ("go test ./one", False),
    ],
)
def test_what_counts_as_a_type_check(command, counts):
    assert bool(analyse_command(command, "/").type_checks) == counts
