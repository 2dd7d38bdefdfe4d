"""Turn the recorded edits into pairs of branches, and compare the forecast with the compiler.

Usage: python -m benchmarks.breaks.merges [--misses] [--size 20] [--seed 1] [PACKAGE]...
One branch makes the edit, on a trunk from which the statements that use the edited definition
have been taken out. The other writes them. Their merge is the package with the edit, so the
recorded errors are the compiler's new errors on the merged tree.
Half the pairs are harmless. In half of those the compiler accepts the new uses. In the rest the
edit has broken its own branch, and the other only adds a comment to the files that it broke.
Exits 1 under 0.9 recall or 0.95 precision.
"""

import argparse
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tree_sitter import Node

from benchmarks.breaks.packages import CASES, PACKAGES, Case, Package, load, unpack
from benchmarks.breaks.score import share
from benchmarks.breaks.seeding import SYNTAX, syntax_tree
from tests.support.coordinator import Coordinator
from tests.support.repo import Repo

LANGUAGES = "python", "typescript"
RECALL, PRECISION = 0.9, 0.95
_HOLDERS = "module block program statement_block class_body interface_body switch_case"
_FILES_WITH_USES = 3
Files = dict[str, bytes | None]


@dataclass
class Pair:
    """Each tree as its differences from the package."""

    case: Case
    trunk: Files
    editor: Files
    user: Files
    errors: dict[str, list[int]]


@dataclass
class Outcome:
    package: Package
    pair: Pair
    findings: list[dict]
    checks: list[dict]


def name_of(case: Case) -> re.Pattern[bytes]:
    return re.compile(rb"\b%s\b" % re.escape(case.symbol.encode()))


def statement_at(tree: Node, offset: int) -> Node:
    node = tree.descendant_for_byte_range(offset, offset)
    while node.parent and node.parent.type not in _HOLDERS.split():
        node = node.parent
    return node


def uses_in(path: str, source: bytes, language: str, case: Case) -> list[tuple[int, int]]:
    """The statements that have an error or name the definition, outermost ones only."""
    starts = [found.end() for found in re.finditer(rb"(?m)^[ \t]*", source)]
    grown = case.edited(source).count(b"\n") - source.count(b"\n") if path == case.path else 0
    edit_line = source.count(b"\n", 0, case.splices[0][0]) + 1 if grown else 0
    lines = [line - grown * (line > edit_line) for line in case.errors.get(path, ())]
    offsets = [starts[line - 1] for line in lines if 0 < line <= len(starts)]
    offsets += [found.start() for found in name_of(case).finditer(source)]
    tree, spans = syntax_tree(path, source, language), []
    nodes = (statement_at(tree, offset) for offset in offsets)
    edited = [(start, end) for start, end, _ in case.splices if path == case.path]
    for node in sorted(nodes, key=lambda it: (it.start_byte, -it.end_byte)):
        start, end = node.byte_range
        is_edited = any(low <= end and start <= high for low, high in edited)
        if node.parent and node.is_named and not is_edited and (not spans or start >= spans[-1][1]):
            spans.append((start, end))
    return spans


def edit_of(case: Case, source: bytes) -> Files:
    if case.moved_to:
        return {case.path: None, case.moved_to: source}
    return {case.path: case.edited(source)}


def with_new_uses(case: Case, files: dict[str, bytes], language: str) -> Pair | None:
    naming = (path for path, source in files.items() if name_of(case).search(source))
    paths = {*case.errors, *islice(naming, _FILES_WITH_USES)} - {case.moved_to and case.path}
    trunk, editor = {}, edit_of(case, files[case.path])
    for path in sorted(paths & files.keys()):
        spans = uses_in(path, files[path], language, case)
        cuts = [(*span, "pass" if language == "python" else ";") for span in spans]
        if not cuts and path in case.errors:
            return None  # The error is in the edited definition, which no other branch writes.
        if cuts:
            trunk[path] = Case("", path, "", cuts).edited(files[path])
            own = case.splices * (path == case.path)
            editor[path] = Case("", path, "", sorted(cuts + own)).edited(files[path])
    return Pair(case, trunk, editor, {}, case.errors) if trunk else None


def with_a_comment(case: Case, files: dict[str, bytes], language: str) -> Pair | None:
    comment = f"{SYNTAX[language].comment}\n".encode()
    user = {path: comment + files[path] for path in case.errors if path in files}
    return Pair(case, {}, edit_of(case, files[case.path]), user, {}) if user else None


def pairs_of(package: Package, files: dict[str, bytes], size: int, seed: int) -> Iterator[Pair]:
    cases = load(package, CASES)
    random.Random(seed).shuffle(cases)
    breaking, harmless = ([it for it in cases if bool(it.errors) is each] for each in (True, False))
    for make, some, count in (
        (with_new_uses, breaking, size // 2),
        (with_new_uses, harmless, size // 4),
        (with_a_comment, breaking[::-1], size // 4),
    ):
        yield from islice(filter(None, (make(it, files, package.language) for it in some)), count)


def commit(repo: Repo, name: str, parent: str, files: Files) -> None:
    """Without touching the checkout. `files` are the differences from the package."""
    stream = f"commit refs/heads/{name}\ncommitter t <t@example.com> 0 +0000\ndata 0\n"
    stream += f'from {parent}^0\nM 040000 {repo.git("rev-parse", "main^{tree}").strip()} ""\n'
    for path, content in files.items():
        if content is None:
            stream += f"D {path}\n"
        else:
            (repo / ".git/content").write_bytes(content)
            stream += f"M 644 {repo.git('hash-object', '-w', '.git/content').strip()} {path}\n"
    repo.git("fast-import", "--force", "--quiet", stdin=stream)


def play(package: Package, size: int, seed: int) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as scratch:
        root = unpack(package, Path(scratch).resolve())
        extensions = SYNTAX[package.language].extensions.split()
        found = sorted(file for each in extensions for file in root.rglob(f"*.{each}"))
        files = {file.relative_to(root).as_posix(): file.read_bytes() for file in found}
        repo = Repo.create(root)
        with Coordinator(Path(scratch) / "home", repo.root) as coordinator:
            for pair in pairs_of(package, files, size, seed):
                commit(repo, "base", "main", pair.trunk)
                commit(repo, "editor", "base", pair.editor)
                commit(repo, "user", "base", pair.user)
                report = coordinator.call("get_forecast", base="base", refs=["editor", "user"])
                if not report["complete"]:
                    raise RuntimeError(report["caveats"])
                # A compiler has nothing to say of a merge that git cannot make.
                if all(row["kind"] == "break" for row in report["conflicts"]):
                    yield Outcome(package, pair, report["conflicts"], report["checks"])


def figures(outcomes: list[Outcome]) -> list[tuple[int, int]]:
    """Recall and precision by pair, named files with an error, and harmless pairs with a check."""
    found = sum(bool(each.findings and each.pair.errors) for each in outcomes)
    files = [p in it.pair.errors for it in outcomes for p in {row["path"] for row in it.findings}]
    harmless = [each for each in outcomes if not each.pair.errors]
    return [
        (found, len(outcomes) - len(harmless)),
        (found, sum(bool(each.findings) for each in outcomes)),
        (sum(files), len(files)),
        (sum(bool(each.checks) for each in harmless), len(harmless)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="PACKAGE")
    parser.add_argument("--size", type=int, default=20, help="pairs for each package")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="but not of held-out packages")
    given, outcomes = parser.parse_args(), []
    for package in PACKAGES:
        if package.language in LANGUAGES and package.name in (given.only or [package.name]):
            for each in play(package, given.size, given.seed):
                outcomes.append(each)
                case, is_right = each.pair.case, bool(each.pair.errors) == bool(each.findings)
                if given.misses and not package.held_out and not is_right:
                    said = [f"{it['path']}:{it['line']} {it['detail']}" for it in each.findings]
                    print(f"{package.name}, {case.kind}, {case.path} {case.symbol}")
                    print(f"    compiler: {case.message}\n    lain: {said[:2]}", flush=True)
    rows = {name: [it for it in outcomes if it.package.language == name] for name in LANGUAGES}
    rows |= {"held-out packages": [it for it in outcomes if it.package.held_out], "all": outcomes}
    print("| | Pairs | Recall | Precision | Named files with an error | Check on harmless |")
    print("| --- " * 6 + "|")
    for name, some in rows.items():
        print(f"| {name} | {len(some)} | " + " | ".join(share(*it) for it in figures(some)) + " |")
    recall, precision, *_ = (hits / (total or 1) for hits, total in figures(outcomes))
    sys.exit(recall < RECALL or precision < PRECISION)


if __name__ == "__main__":
    main()
