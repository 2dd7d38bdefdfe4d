"""One attempt at a commit: plan it, run the hooks, and land it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import msgspec

from lain_client.coordinator import Coordinator, Json
from lain_client.output import warn
from lain_client.sharing import landing
from lain_client.sharing.copies import copy_of
from lain_client.sharing.git_hooks import Hooks, hooks_folder
from lain_client.sharing.trees import FileVersion, tree_with, versions_in
from lain_client.sharing.workbench import Workbench
from lain_hook import Unavailable
from lain_server.changes.contents import digest_of
from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain


@dataclass(frozen=True, slots=True)
class Made:
    commit: str
    subject: str


@contextmanager
def one_at_a_time(bench: Workbench) -> Iterator[None]:
    """Otherwise two agents would both run the hooks, and one would have to run them again."""
    with bench.slot.folder.with_name("commit.lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def commit_plan(
    lain: Coordinator, bench: Workbench, choice: Json, plan: Json, message: bytes
) -> Made | None:
    """None if HEAD has moved since the plan was made."""
    git, head, versions = bench.git, plan["head"], versions_in(plan["versions"])
    tree, hooks = tree_with(bench, git, head, versions), None

    def merge(staged: list[FileVersion]) -> list[FileVersion]:
        rows = lain.call("stage_change", **choice, staged=msgspec.to_builtins(staged))["files"]
        return versions_in(rows)

    with ExitStack() as stack:
        if folder := hooks_folder(git):
            copy = stack.enter_context(copy_of(bench, head, tree, left_out_of(plan)))
            hooks = Hooks(copy, folder)
            refusal = hooks.refusal(message)
            fixed = _bring_back(lain, choice, versions, hooks.fixed_files(tree))
            if refusal:
                again = f" Its fixes to {fixed} are in the checkout now, so try again." * bool(
                    fixed
                )
                raise LainError(f"The {refusal} hook refused, so nothing was committed.{again}")
            tree, message = hooks.staged_tree(tree, git), git("stripspace", stdin=hooks.message())
        if head and tree == git.word("rev-parse", f"{head}^{{tree}}"):
            lain.call("note_commit", author_id=plan["agent_id"], commit="")
            raise LainError("As git stores it, the change is none, so there is nothing to commit.")
        subject = os.fsdecode(message.partition(b"\n")[0])
        commit = landing.new_commit(git, head, tree, message)
        if not landing.land(bench, head, commit, subject, merge):
            return None
        made = Made(commit, subject)
        _note(lain, plan, made)
        if hooks:
            hooks.after(commit)
    return made


def left_out_of(plan: Json) -> list[str]:
    return [file["path"] for change in plan["left_out"] for file in change["files"]]


def _bring_back(
    lain: Coordinator, choice: Json, given: list[FileVersion], fixed: list[FileVersion]
) -> str:
    """The files in which a hook's fixes were made."""
    if not fixed:
        return ""
    digests = {version.path: digest_of(version.data) for version in given}
    fixes = [
        {"version": msgspec.to_builtins(it), "made_from": digests.get(it.path)} for it in fixed
    ]
    if partly := lain.call("take_fixes", **choice, fixes=fixes)["partly"]:
        warn(
            f"Some of the hook's fixes to {plain(listed(partly), 400)} are to lines that have "
            "changed since, and were not made in the checkout."
        )
    return plain(listed([it.path for it in fixed if it.path not in partly]), 400)


def _note(lain: Coordinator, plan: Json, made: Made) -> None:
    try:
        lain.call(
            "note_commit",
            author_id=plan["agent_id"],
            commit=made.commit,
        )
    except (LainError, Unavailable) as error:
        warn(f"The commit was made, but the coordinator has not heard of it yet. {error}")
