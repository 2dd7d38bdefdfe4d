"""Start the coordinator. Light to import, so that a start that loses the lock ends at once."""

import gc
import logging
import os
from collections.abc import Sequence
from logging.handlers import RotatingFileHandler
from pathlib import Path

from lain_server.api import singleton
from lain_server.common.clock import Clock, steady_clock
from lain_server.common.errors import LainError
from lain_server.common.home import lain_home
from lain_server.common.limits import MIB
from lain_server.common.network import is_loopback
from lain_server.repo.checkout import Checkout, find_checkout

log = logging.getLogger("lain_server")


def serve(
    port: int,
    bind: str,
    workspaces: Sequence[str | Path],
    background: bool,
    clock: Clock | None = None,
) -> None:
    home = lain_home()
    keys = [key for each in os.environ.get("LAIN_API_KEYS", "").split(",") if (key := each.strip())]
    if not keys and not is_loopback(bind):
        raise LainError(f"Binding to {bind} reaches beyond this machine: set LAIN_API_KEYS first.")
    checkouts = [_workspace(path) for path in workspaces]
    if not background and (here := find_checkout(".")):
        checkouts.append(here)
    try:
        singleton.hold_locks(home, port)
    except singleton.AlreadyRunningError:
        if background:
            return
        raise
    _start_logging(home / "server.log" if background else None)
    try:
        token = singleton.local_token(home)
        # Listening first lets a hook's request wait in the backlog while the rest is imported.
        with singleton.listen(bind.strip("[]"), port) as listener:
            gc.disable()  # Importing leaves no garbage. `run` turns it on again.
            from lain_server.api.access import Access
            from lain_server.api.running import run

            access = Access(token, keys, not is_loopback(bind))
            run(home, clock or steady_clock(), listener, access, checkouts)
    except LainError as error:
        if background:
            log.error("%s", error)
        raise


def _workspace(path: str | Path) -> Checkout:
    checkout = find_checkout(path) if os.path.exists(path) else None
    if checkout is None:
        raise LainError(f"The workspace {path} is not inside a git checkout.")
    return checkout


def _start_logging(file: Path | None) -> None:
    handler = RotatingFileHandler(file, "a", MIB, 1, "utf-8") if file else logging.StreamHandler()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])
    logging.raiseExceptions = False  # A full disk is reported elsewhere.
    log.setLevel(logging.INFO)
