"""Seed edits in the packages, and record the errors that the compiler newly finds after each.

Usage: python -m benchmarks.breaks.record [--seed 1] [--size 66] [--kind KIND]... [PACKAGE]...
It needs mypy, npm, go, cargo, a JDK, and the Debian packages that `packages.py` lists.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import msgspec

from benchmarks.breaks.packages import CASES, PACKAGES, Case, Package, unpack
from benchmarks.breaks.seeding import KINDS, seed

CHECKERS = Path(__file__).with_name("checkers")
Error = tuple[str, int, str, str]
"""The path, the line, the code and the message."""
Check = Callable[[], list[Error]]

_MYPY = """--check-untyped-defs --ignore-missing-imports --no-site-packages --strict-equality
    --enable-error-code truthy-bool --output json"""
_JARS = "junit4 hamcrest jsr305 commons-cli jericho-html"
_SYNTAX_ERROR = re.compile(r"syntax|1\d{3}$|compiler\.err\.(expected|illegal\.start)")


@contextmanager
def serving(root: Path, *command: str | Path, **environment: str) -> Iterator[Check]:
    """A checker that stays up, since starting is most of its work."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=root, env=os.environ | environment, **pipes) as process:

        def check() -> list[Error]:
            print(file=process.stdin, flush=True)
            rows = (row.rstrip("\n").split("\t", 3) for row in iter(process.stdout.readline, ".\n"))
            return [(path, int(line), code, message) for path, line, code, message in rows]

        yield check


def json_lines(root: Path, *command: str | Path) -> list[dict]:
    output = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if output.returncode and not output.stdout:
        raise SystemExit(output.stderr)
    return [json.loads(line) for line in output.stdout.splitlines() if line.startswith("{")]


@contextmanager
def python(package: Package, root: Path) -> Iterator[Check]:
    # A module of the package that cannot be found must stay an error.
    own = [p.parent.name for p in (*root.glob("*/__init__.py"), *root.glob("src/*/__init__.py"))]
    sections = "".join(f"[mypy-{name}.*]\nignore_missing_imports = False\n" for name in own)
    settings = root.with_name("mypy.ini")
    settings.write_text(f"[mypy]\nexclude = /(live_apps|typing)/\n{sections}")
    command = [sys.executable, "-m", "mypy", *_MYPY.split(), "--config-file", settings]

    def check() -> list[Error]:
        # A cache that saw a module missing may go on saying so once it is back.
        cache = root.with_name(f"cache{hash(frozenset(root.rglob('*.py')))}")
        return [
            (each["file"], each["line"], each["code"] or "syntax", each["message"])
            for each in json_lines(root, *command, "--cache-dir", cache, *package.keep.split())
            if each["severity"] == "error"
        ]

    yield check


def typescript(package: Package, root: Path) -> AbstractContextManager[Check]:
    install = ["npm", "install", "--silent", "--prefix", root.parent, "typescript@5.7.2"]
    subprocess.run([*install, *package.needs.split()], check=True)
    modules = str(root.with_name("node_modules"))
    return serving(root, "node", CHECKERS / "check.cjs", NODE_PATH=modules)


def go(package: Package, root: Path) -> AbstractContextManager[Check]:
    program = root.with_name("check")
    subprocess.run(["go", "build", "-o", program, CHECKERS / "check.go"], check=True)
    home = subprocess.run(["go", "env", "GOROOT"], capture_output=True, text=True).stdout.strip()
    module = re.search(r"module (\S+)", (root / "go.mod").read_text())[1]
    return serving(root, program, module, GOROOT=home, CGO_ENABLED="0")


def java(package: Package, root: Path) -> AbstractContextManager[Check]:
    jars = [f"/usr/share/java/{name}.jar" for name in _JARS.split()]
    return serving(root, "java", "-XX:TieredStopAtLevel=1", CHECKERS / "Check.java", *jars)


@contextmanager
def rust(package: Package, root: Path) -> Iterator[Check]:
    """Dependencies are Debian's, in whichever version it has."""
    manifest = root / "Cargo.toml"
    unwanted = r"(?:dev|build)-dependencies|target\.[^]]*windows|features"
    tables = re.sub(rf"(?m)^\[(?:{unwanted})[^]]*\]\n(?:(?!\[).*\n)*", "", manifest.read_text())
    tables = re.sub(
        r'(?m)^(\[(?:target.*)?dependencies\.(?!clap).*\]\nversion = )".*"', r'\1"*"', tables
    )
    manifest.write_text(re.sub(r"(?m)^build = .*\n", "", tables))
    command = [
        *("cargo", "check", "--offline", "--keep-going", "--message-format=json"),
        *("--target-dir", root.with_name("target")),
        *("--config", 'source.crates-io.replace-with="debian"'),
        *("--config", 'source.debian.directory="/usr/share/cargo/registry"'),
    ]

    def check() -> list[Error]:
        messages = [each.get("message") for each in json_lines(root, *command, "--all-targets")]
        return [
            (
                span["file_name"],
                span["line_start"],
                (each["code"] or {}).get("code", ""),
                each["message"],
            )
            for each in messages
            if each and each["level"] == "error" and (each["code"] or {}).get("code", "E")[0] == "E"
            for span in each["spans"]
            if span["is_primary"]
        ]

    yield check


COMPILERS = {"python": python, "typescript": typescript, "go": go, "rust": rust, "java": java}


def errors_after(root: Path, case: Case, check: Check) -> dict[Error, tuple[tuple, tuple]]:
    """Each error with two ways to recognise it when lines have moved: its code line, its words."""
    file, edited = root / case.path, root / (case.moved_to or case.path)
    original, found = file.read_bytes(), {}
    file.unlink()
    edited.write_bytes(case.edited(original))
    for error in check():
        path, line, code, message = error
        lines = (root / path).read_bytes().splitlines() if (root / path).is_file() else []
        path = case.path if path == case.moved_to else path
        found[error] = (path, code, b"".join(lines[line - 1 : line]).strip()), (path, code, message)
    edited.unlink()
    file.write_bytes(original)
    return found


def record(package: Package, size: int, number: int, kinds: list[str]) -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as scratch:
        root = unpack(package, Path(scratch))
        with COMPILERS[package.language](package, root) as check:
            # With a cache, some of mypy's errors come and go. Edits of nothing bring them out.
            known: Counter[tuple] = Counter()
            for case in seed(root, package.language, 4, 0, ["comment"]):
                known |= Counter(
                    k for keys in errors_after(root, case, check).values() for k in keys
                )
            for case in seed(root, package.language, size, number, kinds):
                errors, (first, last) = errors_after(root, case, check), case.own_lines
                fresh = Counter(key for keys in errors.values() for key in keys) - known
                new = sorted(e for e, keys in errors.items() if all(key in fresh for key in keys))
                if any(_SYNTAX_ERROR.match(code) for _, _, code, _ in new):
                    continue
                for path, line, _, message in new:
                    if path != case.path or not first <= line <= last:
                        case.errors[path] = sorted({*case.errors.get(path, ()), line})
                        words = message.replace(f"{root}/", "")
                        case.message = case.message or f"{path}:{line}: {words}"[:160]
                yield case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=sum(KINDS.values()))
    parser.add_argument("--kind", action="append", choices=KINDS)
    parser.add_argument("--cases", type=Path, default=CASES, help="the folder to write to")
    given = parser.parse_args()
    given.cases.mkdir(exist_ok=True)
    for package in PACKAGES:
        if package.name in given.packages or not given.packages:
            cases = list(record(package, given.size, given.seed, given.kind or list(KINDS)))
            lines = msgspec.json.Encoder().encode_lines(cases)
            (given.cases / f"{package.name}.jsonl").write_bytes(lines)
            breaking = sum(bool(case.errors) for case in cases)
            print(f"{package.name}: {len(cases)} edits, {breaking} breaking", file=sys.stderr)


if __name__ == "__main__":
    main()
