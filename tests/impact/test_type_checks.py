"""Which type checker a project has set up."""

import pytest

from lain_server.impact.type_checks import runs_type_checker, type_check_commands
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
    assert type_check_commands(graph_of(repo, {path: "", **files}), [path, path]) == [command]
    assert runs_type_checker(command)


def test_a_project_with_no_checker_is_asked_for_none(repo):
    graph = graph_of(repo, {"a.py": "", "b.js": "", "pyproject.toml": "", "package.json": "{}"})
    assert type_check_commands(graph, ["a.py", "b.js", "notes.txt"]) == []


@pytest.mark.parametrize("command", ["pytest", "cat mypy.ini", "ls tsconfig.json", "go fmt ./..."])
def test_other_commands_are_no_type_check(command):
    assert not runs_type_checker(command)
