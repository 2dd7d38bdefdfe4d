"""`lain hooks pre-commit`."""

import os
import subprocess
from pathlib import Path

from lain_client import options
from lain_client.coordinator import Coordinator
from lain_client.here import root_here
from lain_client.output import table, warn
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
    """Refuse a live peer's files, then run the smoke command."""
    from lain_server.common.settings import load_settings

    options.act_as(agent_name, agent_kind, parent_session_id, url)
    root = root_here()
    settings = load_settings(os.environ, root)
    for problem in settings.problems:
        warn(problem)
    if not settings.pre_commit:
        return
    _refuse_peers_files(_staged(root))
    if settings.smoke_cmd:
        outcome = run_smoke(settings.smoke_cmd, root, settings.smoke_timeout_secs)
        if not outcome.passed:
            raise LainError(f"The smoke command {outcome}. Fix that, then commit again.")


def _staged(root: Path) -> list[str]:
    # `git commit -a` stages into a passing index, which only the inherited environment names.
    command = ["git", "diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode:
        raise LainError(f"git cannot list the staged files: {os.fsdecode(done.stderr).strip()}")
    # A name that is not UTF-8 cannot travel as JSON, so nobody has claimed it either.
    names = done.stdout.decode(errors="replace").split("\0")
    return [str(root / name) for name in names if name]


def _refuse_peers_files(paths: list[str]) -> None:
    try:
        conflicts = Coordinator().call("check_commit", paths=paths)["conflicts"] if paths else []
    except (Unavailable, LainError) as reason:
        warn(f"This commit was not checked against other agents' work. {reason}")
        return
    if conflicts:
        rows = [(each["path"], _REASONS[each["reason"]].format(each["name"])) for each in conflicts]
        fix = (
            "Leave these out with `git restore --staged PATH`, or wait for their agent. "
            "If they are yours to commit, use `LAIN_PRE_COMMIT=off git commit`."
        )
        lines = ["This commit takes in another agent's files:", *table(rows, "  "), fix]
        raise LainError("\n".join(lines))
