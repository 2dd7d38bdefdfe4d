"""Remember across hook processes, for a day, that something was said or tried."""

import contextlib
import hashlib
import os
import time

from lain_hook.target import home

_LIFE_SECONDS = 24 * 3600


def mark(key: str) -> bool:
    """True for exactly one of the processes that mark this key."""
    for folder in _folders():
        try:
            with contextlib.suppress(FileExistsError):
                os.makedirs(os.path.dirname(folder), mode=0o700)
            with contextlib.suppress(FileExistsError):
                os.mkdir(folder, mode=0o700)
            if os.lstat(folder).st_uid != os.getuid():
                continue
            _forget_old(folder)
            os.close(os.open(f"{folder}/{_name(key)}", os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        except OSError:
            continue
        break
    return True


def _folders() -> tuple[str, str]:
    # An unusable home is one of the things to say, once.
    return f"{home()}/marks", f"{os.environ.get('TMPDIR') or '/tmp'}/lain-marks-{os.getuid()}"


def _name(key: str) -> str:
    return hashlib.sha256(ascii((home(), key)).encode()).hexdigest()[:32] + ".mark"


def _is_fresh(file: str) -> bool:
    try:
        return time.time() - os.stat(file).st_mtime < _LIFE_SECONDS
    except OSError:
        return False


def _forget_old(folder: str) -> None:
    for name in os.listdir(folder):
        if name.endswith(".mark") and not _is_fresh(f"{folder}/{name}"):
            with contextlib.suppress(OSError):
                os.unlink(f"{folder}/{name}")
