"""`lain hooks pre-commit`."""

import os
import subprocess
from pathlib import Path

from lain_client import options
from lain_client.coordinator import Coordinator
from lain_client.here import root_here
from lain_client.output import table, warn
from lain_client.sharing.git import COPY_OF
from lain_client.smoke_run import run_smoke
from lain_hook import Unavailable
from lain_server.common.errors import LainError

_REASONS = {"claimed": "claimed by {}", "uncommitted": "has uncommitted work by {}"}


def pre_commit(
    agent_name: options.AgentName = "",
    agent_kind: options.AgentKind = "",
    parent_session_id: options.ParentSessionId = "",
    url: options.Url = "",
) -> None:
    """Refuse a live peer's lines, then run the smoke command."""
    from lain_server.common.settings import load_settings

    options.act_as(agent_name, agent_kind, parent_session_id, url)
    root = root_here()
    settings = load_settings(os.environ, root)
    for problem in settings.problems:
        warn(problem)
    if not settings.pre_commit:
        return
    if COPY_OF not in os.environ:  # `lain commit` has judged the lines already.
        _refuse_peers_files(_staged(root))
    if settings.smoke_cmd:
        outcome = run_smoke(settings.smoke_cmd, root, settings.smoke_timeout_secs)
        if not outcome.passed:
            raise LainError(f"The smoke command {outcome}. Fix that, then commit again.")


def _staged(root: Path) -> dict[str, str]:
    """Each file's blob."""
    # `git commit -a` stages into a passing index, which only the inherited environment names.
    flags = "--raw", "--no-abbrev", "--no-renames", "--no-relative", "-z"
    done = subprocess.run(["git", "diff", "--cached", *flags], capture_output=True, check=False)
    if done.returncode:
        raise LainError(f"git cannot list the staged files: {os.fsdecode(done.stderr).strip()}")
    # A name that is not UTF-8 cannot travel as JSON, so nobody has claimed it either.
    fields = done.stdout.decode(errors="replace").split("\0")[:-1]
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return {str(root / name): facts.split()[3] for facts, name in pairs}


def _refuse_peers_files(blobs: dict[str, str]) -> None:
    try:
        answer = Coordinator().call("check_commit", paths=list(blobs), blobs=blobs) if blobs else {}
    except (Unavailable, LainError) as reason:
        warn(f"This commit was not checked against other agents' work. {reason}")
        return
    if conflicts := answer.get("conflicts"):
        rows = [(each["path"], _REASONS[each["reason"]].format(each["name"])) for each in conflicts]
        fix = (
            "`lain commit` takes one agent's lines. Or leave these out with "
            "`git restore --staged PATH`. "
            "If they are yours to commit, use `LAIN_PRE_COMMIT=off git commit`."
        )
        lines = ["This commit takes in another agent's work:", *table(rows, "  "), fix]
        raise LainError("\n".join(lines))
