"""`lain stop`."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from lain_hook import Unavailable, starter
from lain_hook.target import Target
from lain_server.common.errors import LainError

_PATIENCE_SECONDS = 5


def stop() -> None:
    """Stop the coordinator. Claims are kept for its next start."""
    target = Target()
    if not target.is_local:
        raise LainError(f"The coordinator at {target.url} can only be stopped on its own machine.")
    if not starter.is_listening(target) and not starter.is_alive(target):
        print(f"No coordinator is running at {target.url}.")
        return
    if starter.is_home_read_only():  # In a sandbox, its pid may be another process's.
        starter.refuse_if_walled_off(target)
    try:
        starter.stop(target, _PATIENCE_SECONDS)
    except Unavailable:
        if not _kill(target):
            raise
        starter.stop(target, _PATIENCE_SECONDS)
    print(f"Stopped the coordinator at {target.url}.")


def _kill(target: Target) -> bool:
    """The pid is the coordinator's for as long as its lock is held. Its state survives this."""
    pid = Path(starter.lock_file(target)).read_text().strip() if starter.is_alive(target) else ""
    if not pid.isdecimal() or int(pid) < 2:
        return False
    with suppress(ProcessLookupError):
        os.kill(int(pid), signal.SIGKILL)
    return True
