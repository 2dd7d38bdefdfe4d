"""`lain diff`."""

import sys
from typing import Annotated

import typer

from lain_client import options
from lain_client.coordinator import Coordinator
from lain_client.here import from_here
from lain_client.output import print_json, warn
from lain_client.sharing.trees import tree_with, versions_in
from lain_client.sharing.wording import name_with_state
from lain_client.sharing.workbench import workbench
from lain_server.common.text import plain


def diff(
    paths: options.ChangedPaths = None,
    agent: options.WhoseChange = "",
    stat: Annotated[bool, typer.Option("--stat", help="Only the files and line counts.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show your uncommitted change as a patch on HEAD. In a plain shell, show each agent's."""
    with workbench() as bench:
        answer = Coordinator().call(
            "read_changes", agent=agent, paths=[*map(from_here, paths or ())]
        )
        git, head = bench.private_git, answer["head"]
        form = ["--stat=100"] if stat and not as_json else ["--patch", "--binary"]
        for change in answer["changes"]:
            tree = tree_with(bench, git, head, versions_in(change.pop("versions")))
            patch = git("diff-tree", "-r", "-M", *form, head or bench.empty_tree(), tree)
            if as_json:
                change["patch"] = patch.decode(errors="surrogateescape")
                continue
            if not answer["is_one"]:
                sys.stdout.buffer.write(f"# {name_with_state(change)}\n".encode())
            _print_patch(patch)
    if as_json:
        print_json({"changes": answer["changes"]})
    elif not answer["changes"]:
        whose = f"by {plain(agent)}" if agent else "of yours" if answer["is_one"] else "by an agent"
        warn(f"There is no uncommitted change {whose}.")


def _print_patch(patch: bytes) -> None:
    """A terminal must not act on escape codes in the code. A pipe gets every byte."""
    sys.stdout.buffer.write(patch.replace(b"\x1b", b"^[") if sys.stdout.isatty() else patch)
    sys.stdout.buffer.flush()
