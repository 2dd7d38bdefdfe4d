"""The lock, the token and the port that make a process the one coordinator."""

import errno
import fcntl
import os
import secrets
import socket
import time
from pathlib import Path

from lain_server.common.errors import LainError

# A starter looks at the lock by holding it for a moment.
_LOCK_TRIES, _LOCK_RETRY_SECS = 10, 0.01
_BACKLOG = 1024


class AlreadyRunningError(LainError):
    """Another coordinator holds the lock."""


def hold_locks(home: Path, port: int) -> None:
    """The locks are never unlocked: the kernel does that, however this process ends."""
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        if not _lock(home / f"server-{port}.lock", str(os.getpid())):
            raise AlreadyRunningError(
                f"A coordinator is running on port {port}. See `lain status`."
            )
        if not _lock(home / "state.lock", str(port)):
            raise LainError(
                f"The coordinator on port {(home / 'state.lock').read_text().strip()} is using "
                f"{home}. Point LAIN_URL at it, stop it, or set another LAIN_HOME."
            )
    except OSError as error:
        raise LainError(
            f"The home {home} cannot be used: {error.strerror}. See LAIN_HOME."
        ) from None


def local_token(home: Path) -> str:
    """Kept across restarts, because `lain setup --http` records it."""
    file = home / "token"
    try:
        token = file.read_text(errors="replace").strip() if file.exists() else ""
        if len(token) < 32 or not token.isascii():
            token = secrets.token_hex(32)
            file.touch(0o600)
            file.write_text(token)
        file.chmod(0o600)
    except OSError as error:
        raise LainError(f"The token {file} cannot be written: {error.strerror}.") from None
    return token


def listen(bind: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in bind else socket.AF_INET
    try:
        return socket.create_server((bind, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise LainError(
                f"Port {port} is taken by another program, or by a coordinator with another "
                "LAIN_HOME. Stop it, or choose another port with --port and LAIN_URL."
            ) from None
        raise LainError(f"The coordinator cannot listen on {bind}:{port}: {error}.") from None


def _lock(file: Path, note: str) -> bool:
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(_LOCK_TRIES):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_LOCK_RETRY_SECS)
            continue
        os.pwrite(descriptor, f"{note}\n".encode(), 0)
        os.ftruncate(descriptor, len(note) + 1)
        return True
    os.close(descriptor)
    return False
