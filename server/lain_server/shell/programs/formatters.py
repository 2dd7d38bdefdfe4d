"""Formatters and fixers, which rewrite the files of their language below the paths given."""

import os
from dataclasses import dataclass

from lain_server.shell.call import Call, Program, each
from lain_server.shell.options import parse_options

_PYTHON = ".py .pyi"
_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue"
_WEB = f"{_SCRIPTS} .json .css .scss .html .md .yaml .yml"
_VALUED = "--config --line-length --select --ignore --exclude --target-version --profile --ext"


@dataclass(frozen=True, slots=True)
class _Formatter:
    extensions: str
    writes_with: str = ""
    """Options or subcommands, of which it needs one to write. None: it writes by default."""
    checks_with: str = "--check --diff --check-only --dry-run --version --help"
    subcommands: str = ""

    def __call__(self, call: Call) -> None:
        words = {word.partition("=")[0] for word in call.arguments}
        if words & set(self.checks_with.split()):
            return
        if self.writes_with and not words & set(self.writes_with.split()):
            return
        operands = parse_options(call.arguments, _VALUED).operands
        for word in [it for it in operands if it not in self.subcommands.split()] or ["."]:
            if call.is_folder(word):
                call.writes(word, "edit", below=self._formats)
            elif os.path.isfile(call.path(word)):
                call.writes(word, "edit")
            else:
                call.may_write_anything()

    def _formats(self, file: str) -> bool:
        return file.endswith(tuple(self.extensions.split()))


PROGRAMS: dict[str, Program] = {
    **each("black isort pyupgrade", _Formatter(_PYTHON)),
    **each("autopep8 yapf autoflake", _Formatter(_PYTHON, "-i --in-place")),
    **each("gofmt goimports gofumpt", _Formatter(".go", "-w")),
    "ruff": _Formatter(_PYTHON, "format --fix --fix-only", subcommands="format check"),
    "prettier": _Formatter(_WEB, "-w --write"),
    "eslint": _Formatter(_SCRIPTS, "--fix"),
    "biome": _Formatter(_WEB, "--write --fix --apply", subcommands="format check lint"),
    "rustfmt": _Formatter(".rs"),
    "clang-format": _Formatter(".c .h .cc .cpp .hpp", "-i"),
    "rubocop": _Formatter(".rb", "-a -A -x --autocorrect --autocorrect-all"),
    "ktlint": _Formatter(".kt .kts", "-F --format"),
    "swiftformat": _Formatter(".swift", checks_with="--lint --dryrun"),
    "shfmt": _Formatter(".sh", "-w --write"),
}
