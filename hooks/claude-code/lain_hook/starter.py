"""Start, stop and replace the background coordinator."""

import fcntl
import io
import os
import re
import time

from lain_hook import VERSION, NotRunning, Unavailable
from lain_hook.launcher import find_lain, inside_lain
from lain_hook.target import CLIENT_PREFIXES, Target, home, setting
from lain_hook.wire import connect, post

_POLL_SECONDS = 0.02
_UNHEARD_SECONDS = 8


def may_start(target: Target) -> bool:
    return target.is_local and setting("LAIN_AUTOSTART").lower() not in ("0", "off", "false", "no")


def start(target: Target, seconds: float) -> None:
    """Return once something listens. Of any number of callers, one launches and the rest wait."""
    deadline, launched = time.monotonic() + seconds, False
    while not is_listening(target):
        if not launched:
            refuse_if_walled_off(target)
        try:
            os.makedirs(home(), mode=0o700, exist_ok=True)
            with open(f"{home()}/start-{target.port}.lock", "ab") as turn:
                if _try_lock(turn) and not is_alive(target):
                    if launched:
                        raise Unavailable(f"The coordinator could not start. {_last_words()}")
                    _launch(target, turn.fileno())
                    launched = True
        except OSError as error:
            fix = "Check LAIN_HOME. In a sandboxed shell, run `lain start` outside it."
            raise Unavailable(f"The coordinator cannot start: {error}. {fix}") from None
        if time.monotonic() > deadline:
            raise Unavailable(f"The coordinator is slow to start. See {home()}/server.log.")
        time.sleep(_POLL_SECONDS)


def stop(target: Target, seconds: float) -> None:
    """Return once the coordinator's process has let go of its port and its state."""
    deadline = time.monotonic() + seconds
    try:
        status, _, _ = post(target, "/shutdown", b"", seconds)
    except NotRunning:
        status = 200
    if status >= 300:
        raise Unavailable(
            f"The coordinator at {target.url} refused to stop (HTTP {status}). "
            "Run this with the LAIN_HOME and the key that it was started with."
        )
    while is_alive(target) or is_listening(target):
        if time.monotonic() > deadline:
            raise Unavailable(f"The coordinator is slow to stop. See {home()}/server.log.")
        time.sleep(_POLL_SECONDS)


def refuse_if_walled_off(target: Target) -> None:
    """A coordinator listens for nearly all of its life, so one that goes on not to is hidden."""
    is_sure = is_home_read_only()
    deadline = time.monotonic() + (_UNHEARD_SECONDS / 10 if is_sure else _UNHEARD_SECONDS)
    while target.is_local and is_alive(target) and not is_listening(target):
        if time.monotonic() > deadline:
            raise Unavailable(
                f"The coordinator is running, but this shell cannot reach {target.url}, as "
                "happens in a sandbox. Run the command outside the sandbox, or use lain's MCP "
                f"tools.{'' if is_sure else ' If there is no sandbox, run `lain stop`.'}"
            )
        time.sleep(_POLL_SECONDS)


def is_home_read_only() -> bool:
    return not os.access(home(), os.W_OK)


def replace_if_older(target: Target, running: str, seconds: float) -> None:
    if not is_older(running) or not may_start(target):
        return
    from lain_hook.marks import mark

    # A plugin can be newer than the installed `lain`, and a restart then changes nothing. So
    # each installation gets one try, and hooks that race do not stop each other's replacement.
    if inside_lain() or mark(f"{VERSION} replaces {running} at {target.port} by {find_lain()}"):
        stop(target, seconds)
        start(target, seconds)


def is_older(version: str) -> bool:
    return _numbers(version) < _numbers(VERSION)


def is_listening(target: Target) -> bool:
    connection = connect(target, timeout=0.5)
    if connection:
        connection.close()
    return connection is not None


def is_alive(target: Target) -> bool:
    """Whether a coordinator's process exists, though it may be starting, stopping or hung."""
    try:
        with open(lock_file(target), "rb") as lock:
            return not _try_lock(lock)
    except OSError:
        return False


def lock_file(target: Target) -> str:
    return f"{home()}/server-{target.port}.lock"


def _launch(target: Target, turn: int) -> None:
    import subprocess

    server = ["server", "--background", "--port", str(target.port), "--bind", target.address]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith((*CLIENT_PREFIXES, "GIT_")) or name.startswith("GIT_CONFIG_")
    }
    with open(f"{home()}/server.log", "ab") as log:
        # The shell exits at once, so a client that ends its hook's process tree cannot reach the
        # coordinator. That inherits `turn`, which keeps others from launching while it lives.
        subprocess.run(
            ["/bin/sh", "-c", '"$@" &', "sh", *find_lain(), *server],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env=environment | {"LAIN_HOME": home()},
            pass_fds=[turn],
            start_new_session=True,
            check=False,
        )


def _try_lock(file: io.BufferedIOBase) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _last_words() -> str:
    with open(f"{home()}/server.log", "rb") as log:
        log.seek(max(0, os.fstat(log.fileno()).st_size - 300))
        line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
    return f"{log.name} ends: {''.join(filter(str.isprintable, line)) or '(nothing)'}"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]
