"""Break a package's functions in turn, run its whole suite, and record the files that fail.

Usage: make_truth.py pypi:NAME==VERSION SOURCE_FOLDER TEST_FOLDER [REQUIREMENT]... > truth/NAME.json
Functions are drawn at random with a fixed seed. One that no test notices is passed over.
"""

import ast
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from accuracy.corpora import checkout

FUNCTIONS = 20


def broken(source: bytes, line: int) -> bytes:
    """With a `raise` before the statement that starts this line."""
    lines = source.splitlines(keepends=True)
    indent = lines[line - 1].removesuffix(lines[line - 1].lstrip())
    lines.insert(line - 1, indent + b'raise RuntimeError("broken")\n')
    return b"".join(lines)


def functions(root: Path, folder: str, tests: str):
    for file in sorted((root / folder).rglob("*.py")):
        if file.is_relative_to(root / tests) and tests != folder:
            continue
        for node in ast.walk(ast.parse(file.read_bytes())):
            if (
                isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
                and "tests" not in file.parts
            ):
                first, *_ = node.body[bool(ast.get_docstring(node)) :] or [node]
                line = min(each.lineno for each in [first, *getattr(first, "decorator_list", ())])
                if line > node.lineno and not ast.unparse(first).startswith("..."):
                    yield str(file.relative_to(root)), node.name, line


def run_suite(root: Path, tests: str, known: list[str] | None) -> dict | None:
    """None when the suite cannot even start."""
    outcome, known_file = root.parent / "outcome.json", root.parent / "known.json"
    outcome.unlink(missing_ok=True)
    known_file.write_text(json.dumps(known or []))
    environment = os.environ | {
        "PATH": f"{root.parent}/env/bin:{os.environ['PATH']}",
        "PYTHONPATH": str(Path(__file__).resolve().parent),
        "KNOWN_FAILURES": str(known_file),
        "OUTCOME": str(outcome),
        **({"BASELINE": "1"} if known is None else {}),
    }
    options = ["-p", "failing_files", "--tb=no", "--timeout=20", "--continue-on-collection-errors"]
    command = ["python", "-m", "pytest", "-o", "addopts=", *options, tests]
    subprocess.run(command, cwd=root, env=environment, capture_output=True, timeout=1800)
    return json.loads(outcome.read_text()) if outcome.exists() else None


def installed(corpus: str, requirements, scratch: str) -> Path:
    """A copy of the package, with a virtual environment beside it."""
    root = shutil.copytree(checkout(corpus), Path(scratch, "package"))
    subprocess.run([sys.executable, "-m", "venv", f"{scratch}/env"], check=True)
    install = ["install", "-q", "pytest<9", "pytest-timeout", *requirements, "-e", root]
    subprocess.run([f"{scratch}/env/bin/pip", *install], check=True, stdout=sys.stderr)
    return root


def main(corpus: str, folder: str, tests: str, *requirements: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = installed(corpus, requirements, scratch)
        baseline = run_suite(root, tests, None)
        assert baseline and baseline["files"], "the suite does not run"
        candidates, breaks = list(functions(root, folder, tests)), []
        random.Random(1).shuffle(candidates)
        for path, name, line in candidates:
            source = (root / path).read_bytes()
            (root / path).write_bytes(broken(source, line))
            outcome = run_suite(root, tests, baseline["failed"])
            (root / path).write_bytes(source)
            # A failure to collect a folder, or to start at all, fails every file in it.
            places = {each.partition("::")[0] for each in outcome["failed"]} if outcome else {""}
            failing = [e for e in baseline["files"] if e.startswith(tuple(places)) or "." in places]
            if failing:
                breaks.append({"path": path, "name": name, "line": line, "failing": failing})
            if len(breaks) == FUNCTIONS:
                break
    rows = ",\n".join(map(json.dumps, breaks))
    head = json.dumps(
        {"corpus": corpus, "tests": tests, "requirements": requirements, "suite": baseline["files"]}
    )
    print(f'{head[:-1]},\n"breaks": [\n{rows}\n]}}')


if __name__ == "__main__":
    main(*sys.argv[1:])
