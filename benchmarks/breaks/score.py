"""Play the recorded edits through the hooks, and compare what lain says with the compiler.

Usage: python -m benchmarks.breaks.score [--misses] [--no-hooks] [PACKAGE | LANGUAGE]...
An edit counts as called broken if its report has "No longer fits:" or "Still used at".
Exits 1 when a language is under its target.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from benchmarks.breaks.packages import CASES, PACKAGES, Case, Package, load, unpack
from benchmarks.breaks.seeding import KINDS
from lain_server.impact.edit_diff import edit_impact
from tests.support.graph import graph_of, refresh
from tests.support.in_process import InProcess
from tests.support.repo import Repo
from tests.support.window import Window

TARGETS = {"python": 0.95, "typescript": 0.95, "go": 0.9, "rust": 0.9, "java": 0.9}
MOST_CHECKS = 0.2
_LISTS = re.compile(r"(No longer fits:|Still used at|Check) ((?:(?!\. |Check ).)*)")
Sites = set[tuple[str, int]]


@dataclass
class Outcome:
    package: Package
    case: Case
    broken: Sites
    doubtful: Sites
    said: str

    def __post_init__(self) -> None:
        first, last = self.case.own_lines
        own = {(self.case.path, line) for line in range(first, last + 1)}
        self.broken, self.doubtful = self.broken - own, self.doubtful - own


Play = Callable[[Case], tuple[Sites, Sites, str]]


@contextmanager
def through_hooks(repo: Repo) -> Iterator[Play]:
    """The hooks' payloads go to a coordinator in this process, which has no deadline to miss."""
    with InProcess(repo.root.with_name("home"), repo.root) as coordinator:

        def play(case: Case) -> tuple[Sites, Sites, str]:
            agent = Window(coordinator, repo)
            # A question waits for the index to take up the last edit's undoing.
            coordinator.call("find_symbol", name=case.symbol)
            agent.read(case.path)
            if case.moved_to:
                said = agent.bash(f"git mv {quote(case.path)} {quote(case.moved_to)}")
            else:
                original = (repo / case.path).read_bytes()
                edited = case.edited(original)
                content = edited.decode(errors="replace")
                said = agent.before("Write", file_path=str(repo / case.path), content=content)
                (repo / case.path).write_bytes(edited)
                said += agent.after(originalFile=original.decode(errors="replace"))
            coordinator.settle()
            said += agent.end_batch()
            repo.git("reset", "-q", "--hard")
            agent.hook("SessionEnd", reason="other")
            broken, doubtful = set(), set()
            for label, listed in _LISTS.findall(said.text):
                sites = {(path, int(n)) for path, n in re.findall(r"([^\s,]+):(\d+)", listed)}
                (doubtful if label == "Check" else broken).update(sites)
            return broken, doubtful, said.text

        yield play


@contextmanager
def from_the_graph(repo: Repo) -> Iterator[Play]:
    """Faster, and with no limit on how many lines are named."""
    graph = graph_of(repo)

    def play(case: Case) -> tuple[Sites, Sites, str]:
        original = (repo / case.path).read_bytes()
        edited = None if case.moved_to else case.edited(original)
        moved = {case.moved_to: original} if case.moved_to else {}
        repo.write({case.path: edited, **moved})
        refresh(graph, case.path, *moved)
        changes = edit_impact(graph, case.path, original, edited, lambda _: False).changes
        repo.write({case.path: original, **dict.fromkeys(moved)})
        refresh(graph, case.path, *moved)
        callers = [each for change in changes for each in change.callers if not each.fits]
        said = [f"{e.filepath}:{e.line} {e.fits} {e.reason}" for e in callers[:3]]
        broken, doubtful = (
            {(each.filepath, each.line) for each in callers if each.fits is fits}
            for fits in (False, None)
        )
        return broken, doubtful, "; ".join([*(f"{e.kind} {e.symbol}" for e in changes[:3]), *said])

    yield play


def share(hits: int, total: int) -> str:
    return f"{hits / total:.3f} ({hits}/{total})" if total else "-"


def figures(outcomes: list[Outcome]) -> list[tuple[int, int]]:
    """Recall, precision, harmless edits with a "Check", and named lines that have an error."""
    breaking = [each for each in outcomes if each.case.errors]
    harmless = [each for each in outcomes if not each.case.errors]
    found = sum(bool(each.broken) for each in breaking)
    files = [(path in e.case.errors) for e in outcomes for path in {path for path, _ in e.broken}]
    return [
        (found, len(breaking)),
        (found, found + sum(bool(each.broken) for each in harmless)),
        (sum(bool(each.doubtful) for each in harmless), len(harmless)),
        (sum(files), len(files)),
    ]


def print_table(title: str, rows: dict[str, list[Outcome]]) -> None:
    print(f"\n| {title} | Recall | Precision | Check on harmless | Named files with an error |")
    print("| --- " * 5 + "|")
    for name, outcomes in rows.items():
        if outcomes:
            print(f"| {name} | " + " | ".join(share(*each) for each in figures(outcomes)) + " |")


def is_on_target(language: str, outcomes: list[Outcome]) -> bool:
    recall, precision, checks, _ = (hits / (total or 1) for hits, total in figures(outcomes))
    return not outcomes or (min(recall, precision) >= TARGETS[language] and checks <= MOST_CHECKS)


def print_miss(outcome: Outcome) -> None:
    case = outcome.case
    is_noise = outcome.doubtful and not case.errors
    if bool(case.errors) != bool(outcome.broken) or is_noise:
        kind = "missed" if case.errors else "false alarm" if outcome.broken else "check"
        edit = [text for _, _, text in case.splices[:2]]
        print(f"{kind}: {outcome.package.name}, {case.kind}, {case.path} {case.symbol} {edit}")
        print(f"    compiler: {case.message}\n    lain: {outcome.said}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="packages or languages")
    parser.add_argument("--no-hooks", action="store_true")
    parser.add_argument("--misses", action="store_true", help="but not of held-out packages")
    parser.add_argument("--cases", type=Path, default=CASES)
    given, outcomes = parser.parse_args(), []
    for package in PACKAGES:
        is_chosen = not given.only or {package.name, package.language} & set(given.only)
        if not is_chosen or not (given.cases / f"{package.name}.jsonl").exists():
            continue
        with tempfile.TemporaryDirectory() as scratch:
            root = unpack(package, Path(scratch) / "source")
            files = {
                str(f.relative_to(root)): f.read_bytes() for f in root.rglob("*") if f.is_file()
            }
            repo = Repo.create(Path(scratch).resolve() / package.name, files)
            with (from_the_graph if given.no_hooks else through_hooks)(repo) as play:
                for case in load(package, given.cases):
                    outcomes.append(Outcome(package, case, *play(case)))
                    if given.misses and not package.held_out:
                        print_miss(outcomes[-1])
    languages = {each: [o for o in outcomes if o.package.language == each] for each in TARGETS}
    print_table(
        "Language",
        {
            language + ", held out" * held_out: [e for e in own if e.package.held_out == held_out]
            for language, own in languages.items()
            for held_out in (False, True)
        },
    )
    print_table("Edit", {kind: [e for e in outcomes if e.case.kind == kind] for kind in KINDS})
    sys.exit(not all(is_on_target(*each) for each in languages.items()))


if __name__ == "__main__":
    main()
