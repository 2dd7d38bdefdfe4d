"""`lain undo`."""

from typing import Annotated

import typer

from lain_client import options
from lain_client.coordinator import Coordinator, Json
from lain_client.here import from_here, root_here
from lain_client.output import print_json, print_text, table, warn
from lain_client.sharing import wording
from lain_client.sharing.git import Git, GitFailedError
from lain_client.sharing.landing import head_now, refuse_if_under_way, reset_index
from lain_client.sharing.trees import FileVersion, tree_with, versions_in
from lain_client.sharing.workbench import workbench
from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain
from lain_server.repo.checkout import checkout_at


def undo(
    paths: options.ChangedPaths = None,
    agent: options.WhoseChange = "",
    turn: Annotated[bool, typer.Option("--turn", help="Only the part from its last turn.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check and list it.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Skip the check for breaks.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Take your uncommitted change out of the checkout, and keep everyone else's."""
    root = root_here()
    if checkout := checkout_at(str(root)):
        refuse_if_under_way(checkout, moves_head=False)
    done = Coordinator().call(
        "undo_change",
        agent=agent,
        paths=[*map(from_here, paths or ())],
        turn=turn,
        dry_run=dry_run,
        checks_breaks=not force,
    )
    restaged = versions_in(done.pop("restaged"))
    if done["undone"]:
        _unstage(Git(root), done["staged"], restaged)
    if as_json:
        print_json(done)
    if done["blocked"]:
        head = f"Others have built on the change of {plain(done['agent'])}, so nothing was undone."
        fix = "Undo their change first, or name only the other files."
        raise LainError("\n".join([head, *wording.why_not_undone(done), fix]))
    if not as_json:
        print_text("\n".join(_report(done)))


def _unstage(git: Git, paths: list[str], restaged: list[FileVersion]) -> None:
    """Left in the index, the change would go into the next plain commit."""
    try:
        reset_index(git, "--", paths)
        if restaged:
            with workbench() as bench:
                tree = tree_with(bench, git, head_now(git), restaged)
                reset_index(git, tree, [it.path for it in restaged])
    except GitFailedError as error:
        files = listed([*paths, *(it.path for it in restaged)])
        warn(f"The change is still staged in {plain(files, 400)}. {error}")


def _report(done: Json) -> list[str]:
    rows = ([it["path"], f"+{it['brought_back']} -{it['taken_out']}"] for it in done["files"])
    broken = [f"{it['path']}:{it['line']}" for it in done["snags"] if it["is_sure"]]
    return [
        f"{'Undid' if done['undone'] else 'It would undo'} the change of {done['agent']}:",
        *table(rows, "  "),
        *wording.inferred_note(done["files"]),
        *([f"No longer fits: {listed(broken, 10)}."] if broken else []),
        *wording.doubts(done),
        *(
            [f"To bring it back: `lain restore --undone {done['undone']}`"]
            if done["undone"]
            else []
        ),
    ]
