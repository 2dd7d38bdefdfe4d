"""Print which files use each Python definition, as jedi resolves them.

Usage: python_users.py ROOT  (needs jedi)
"""

import ast
import json
import sys
from pathlib import Path

import jedi

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def definitions(tree: ast.Module):
    for node in tree.body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield node.lineno, node.name, "top"
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                if isinstance(member, FUNCTIONS) and not member.name.startswith("__"):
                    yield member.lineno, f"{node.name}.{member.name}", "method"


def main(root: Path) -> None:
    files = sorted(root.rglob("*.py"))
    symbols, at_line = {}, {}
    for file in files:
        path = file.relative_to(root).as_posix()
        for line, name, kind in definitions(ast.parse(file.read_bytes())):
            entry = {"path": path, "symbol": name, "kind": kind, "users": set()}
            at_line[file, line] = symbols.setdefault((path, name), entry)

    names = {name.split(".")[-1] for _, name in symbols}
    project = jedi.Project(root, added_sys_path=[str(root / "src")])
    for file in files:
        script = jedi.Script(path=file, project=project)
        for use in script.get_names(all_scopes=True, definitions=True, references=True):
            if use.name not in names:
                continue
            try:
                targets = script.goto(use.line, use.column, follow_imports=True)
            except Exception as error:  # jedi gives up on a few constructs
                print(f"{file}:{use.line}: {error!r}", file=sys.stderr)
                continue
            for target in targets:
                entry = at_line.get((target.module_path, target.line))
                if (
                    entry
                    and target.module_path != file
                    and target.type in ("function", "class", "property")
                ):
                    entry["users"].add(file.relative_to(root).as_posix())
    json.dump(list(symbols.values()), sys.stdout, default=sorted)


main(Path(sys.argv[1]).resolve())
