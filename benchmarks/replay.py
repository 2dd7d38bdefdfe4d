"""Replay real commits as a lone agent's edits, and count how often lain speaks.

Usage: python -m benchmarks.replay [--commits 100] [--until REF] [--repository PATH]
    [--commits-per-session N]
Each commit is one turn: a Write for each new file, an Edit for each hunk, `rm` for a deletion.
Hooks have no deadline here, so a busy machine gives the same counts.
Exits 1 if anything was denied, or if one edit in ten got a note.
"""

import argparse
import difflib
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from tests.support.in_process import InProcess
from tests.support.repo import Repo
from tests.support.window import Said, Window


def text_at(repo: Repo, commit: str, path: str) -> str | None:
    """None for a missing or binary file."""
    shown = subprocess.run(["git", "show", f"{commit}:{path}"], cwd=repo.root, capture_output=True)
    return (
        None if shown.returncode or b"\0" in shown.stdout else shown.stdout.decode(errors="replace")
    )


def edit_by_hunks(agent: Window, path: str, before: str, after: str) -> Iterator[Said]:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    agent.read(path)
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        replaced, written = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        said = agent.begin_edit(path, replaced, written)
        (agent.repo / path).write_text("".join(new[:new_end] + old[old_end:]))
        yield said + agent.after()


def replay(agent: Window, commit: str) -> Iterator[Said]:
    repo = agent.repo
    changed = repo.git("diff", "--name-only", "--no-renames", "-z", "HEAD", commit)
    for path in filter(None, changed.split("\0")):
        before, after = text_at(repo, "HEAD", path), text_at(repo, commit, path)
        if after is None:
            yield from [agent.bash(f"rm {quote(path)}")] if before is not None else []
        elif before is None:
            yield agent.write(path, after)
        else:
            yield from edit_by_hunks(agent, path, before, after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--commits-per-session", type=int, default=100)
    parser.add_argument("--until", default="HEAD", help="the last commit to replay")
    parser.add_argument("--repository", type=Path, default=Path(__file__).parents[1])
    parser.add_argument("--show", action="store_true", help="print what was said")
    options, counts = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo(Path(scratch, "repo"))
        Repo(scratch).git("clone", "-q", options.repository.resolve(), repo.root)
        history = repo.git("rev-list", "--first-parent", f"-{options.commits + 1}", options.until)
        base, *commits = reversed(history.split())
        repo.git("reset", "-q", "--hard", base)
        with InProcess(Path(scratch, "home"), repo.root) as coordinator:
            for number, commit in enumerate(commits):
                if number % options.commits_per_session == 0:
                    agent = Window(coordinator, repo)
                    agent.hook("SessionStart", source="startup")
                for said in replay(agent, commit):
                    counts.update(edits=1, denied=bool(said.denial), model=bool(said.context))
                    counts.update(anyone=bool(said.context or said.notice))
                    if options.show and said.text:
                        print(said.text, end="\n\n")
                counts.update(finish=bool(agent.stop().text))
                agent.stop(again=True)
                repo.git("reset", "-q", "--hard", commit)
                if (number + 1) % options.commits_per_session == 0:
                    agent.hook("SessionEnd")
    edits = counts["edits"]
    print(
        f"{len(commits)} commits up to {commits[-1][:7]}, {edits} edits, {counts['denied']} denied"
    )
    print(f"edits with a note for the model: {counts['model'] / edits:.1%}")
    print(f"edits with a note for the model or the user: {counts['anyone'] / edits:.1%}")
    print(f"turns in which the finish check spoke: {counts['finish']}")
    sys.exit(bool(counts["denied"]) or counts["anyone"] >= edits / 10)


if __name__ == "__main__":
    main()
