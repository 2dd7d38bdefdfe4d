"""Type checkers, and the builds and tests that cannot pass without one."""

import re

from lain_server.shell.call import Call
from lain_server.shell.effects import TypeCheck

SCRIPT = r"(?:type-?checks?|check[:-]types?|(?:test|lint):types?|types:check|tsc)"
"""What a project calls the script or task that checks its types."""
_COMMANDS = {
    "python": r"d?mypy|(?:based)?pyright|(?:ty|pyrefly) check|pre-commit run (?:mypy|pyright)",
    "typescript": r"(?:vue-)?tsc|tsgo|svelte-check|astro check"
    rf"|(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run)? (?:{SCRIPT}|check)",
    "go": r"go (?:vet|build|test)(?: .*)? \./\.\.\.",
    "rust": r"cargo(?: \+\S+)? (?:check|build|clippy|test|nextest)",
    "jvm": r"mvnw?(?: .*)? (?:test-compile|compile|test|verify|package|install)"
    r"|gradlew?(?: .*)?[ :](?:testClasses|classes|build|check|test)",
    "csharp": r"dotnet (?:build|test)",
    "swift": r"swift (?:build|test)",
    "php": r"phpstan|psalm",
    "": rf"(?:make|just|task) (?:{SCRIPT}|mypy|pyright)",
}
_CHECKS = {family: re.compile(rf"(?:{words})(?: |$)") for family, words in _COMMANDS.items()}
_CHECKS_LESS = re.compile(r"--(?:help|version|init|watch|showConfig)|-h|.*\.(?:pyi?|tsx?|php)")
_ERRORS = re.compile(
    r"\berror(?::|\[| TS\d| CS\d)|\[ERROR\]|BUILD FAILED|\b[1-9]\d* errors?\b|\.go:\d+:\d+: "
)
_MAX_WORDS = 40


def note_type_check(call: Call) -> None:
    """A check of single files leaves out their users, so it does not count."""
    arguments = call.arguments[:_MAX_WORDS]
    line = " ".join([call.name, *arguments])
    for family, check in _CHECKS.items():
        if check.match(line) and not any(map(_CHECKS_LESS.fullmatch, arguments)):
            call.effects.type_checks.append(TypeCheck(family, call.folder))


def shows_type_errors(output: str) -> bool:
    """After `| tail` or `|| true`, the exit status says nothing of the checker."""
    return bool(_ERRORS.search(output))
