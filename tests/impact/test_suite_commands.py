"""The one command that runs some tests, and that the shell's reader then counts as running them."""

import pytest

from lain_server.impact.suite.commands import command_for, without_runner
from lain_server.shell.analysis import analyse_command
from lain_server.shell.programs.test_runners import covers
from tests.support.graph import graph_of

PLAIN = "def test_it(): ...\n"
CASE = "import unittest\nclass TestIt(unittest.TestCase): ...\n"


def manifest(script, dependency="x"):
    return f'{{"scripts": {{"test": "{script}"}}, "devDependencies": {{"{dependency}": "1"}}}}'


def covered(repo, command, paths):
    runs = analyse_command(command, str(repo.root)).tests
    return [path for path in paths if any(covers(run, str(repo / path)) for run in runs)]


@pytest.mark.parametrize(
    ("project", "tests", "command"),
    [
        ({}, {"tests/test_a.py": PLAIN}, "python -m pytest tests/test_a.py"),
        ({}, {"a b/test_$x.py": PLAIN}, "python -m pytest 'a b/test_$x.py'"),
        (
            {"uv.lock": "", "conftest.py": ""},
            {"test_a.py": CASE},
            "uv run python -m pytest test_a.py",
        ),
        ({}, {"tests/test_a.py": CASE}, "python -m unittest tests/test_a.py"),
        ({"manage.py": ""}, {"shop/tests.py": CASE}, "python manage.py test shop.tests"),
        (
            {"t/runtests.py": "import django"},
            {"t/a/tests.py": CASE},
            "(cd t && python runtests.py a.tests)",
        ),
        ({"package.json": manifest("jest")}, {"a.test.js": ""}, "npx jest a.test.js"),
        ({"package.json": manifest("mocha -r x")}, {"test/a.js": ""}, "npm test -- test/a.js"),
        ({"package.json": manifest("tap")}, {"test/a.js": ""}, "npm test"),
        (
            {"web/package.json": manifest("", "vitest"), "web/ui/package.json": "{}"},
            {"web/ui/a.test.ts": "", "tests/test_a.py": PLAIN},
            "(cd web && npx vitest run ui/a.test.ts) && python -m pytest tests/test_a.py",
        ),
        ({}, {"a.test.mjs": "import test from 'node:test'"}, "node --test a.test.mjs"),
        ({"go.mod": ""}, {"a/a_test.go": "", "a/b_test.go": "", "c_test.go": ""}, "go test ./a ."),
        ({"Cargo.toml": ""}, {"tests/api.rs": ""}, "cargo test --test api"),
        ({"core/Cargo.toml": ""}, {"core/src/lib.rs": ""}, "(cd core && cargo test)"),
        (
            {"pom.xml": ""},
            {"src/ATest.java": "class ATest {}", "src/BTest.java": "class BTest {}"},
            "mvn test -Dtest=ATest,BTest",
        ),
        (
            {"settings.gradle": "", "gradlew": "", "app/build.gradle": ""},
            {"app/ATest.kt": "class ATest"},
            "./gradlew -p app test --tests ATest",
        ),
        (
            {"build.gradle": ""},
            {"ATest.kt": "class ATest", "BTest.kt": "class CTest"},
            "gradle test",
        ),
        ({"Gemfile": ""}, {"spec/a_spec.rb": ""}, "bundle exec rspec spec/a_spec.rb"),
        ({"Gemfile": "", "bin/rails": ""}, {"test/a_test.rb": ""}, "bin/rails test test/a_test.rb"),
        ({}, {"tests/ATest.php": "<?php class ATest {}"}, "vendor/bin/phpunit --filter ATest"),
        (
            {"T/T.csproj": ""},
            {"T/ATests.cs": "class ATests {}", "T/BTests.cs": "class BTests {}"},
            "(cd T && dotnet test --filter 'ATests|BTests')",
        ),
        ({"Package.swift": ""}, {"ATests.swift": "class ATests {}"}, "swift test --filter ATests"),
        ({"Makefile": "check:\n"}, {"tests/a.c": ""}, "make check"),
    ],
)
def test_each_runner_gets_its_command(repo, project, tests, command):
    assert command_for(graph_of(repo, project | tests), list(tests)) == command
    assert covered(repo, command, tests) == list(tests)


def test_a_run_of_some_classes_does_not_cover_the_others(repo):
    assert covered(repo, "mvn test -Dtest=ATest", ["ATest.java", "BTest.java"]) == ["ATest.java"]


def test_without_a_known_runner_there_is_no_command(repo):
    assert command_for(graph_of(repo, {"ATest.java": "class ATest {}"}), ["ATest.java"]) == ""


@pytest.mark.parametrize(
    ("limit", "command"),
    [
        (70, "python -m pytest tests/unit/test_{a,b,c,d}.py tests/web/test_e.py"),
        (50, "python -m pytest tests/unit tests/web/test_e.py"),
        (25, "python -m pytest tests"),
        (5, "python -m pytest"),
    ],
)
def test_a_long_command_is_shortened_and_still_covers_every_file(repo, limit, command):
    tests = [*(f"tests/unit/test_{name}.py" for name in "abcd"), "tests/web/test_e.py"]
    assert command_for(graph_of(repo, dict.fromkeys(tests, PLAIN)), tests, limit) == command
    assert covered(repo, command, tests) == tests


def test_a_name_that_cannot_be_shown_is_covered_by_its_folder(repo):
    tests = ["tests/test_a\nb.py"]
    command = command_for(graph_of(repo, dict.fromkeys(tests, PLAIN)), tests)
    assert command == "python -m pytest tests"


def test_the_files_that_a_command_leaves_out_are_known(repo):
    files = {"test_a.py": PLAIN, "ATest.java": "class ATest {}"}
    assert without_runner(graph_of(repo, files), list(files)) == ["ATest.java"]
