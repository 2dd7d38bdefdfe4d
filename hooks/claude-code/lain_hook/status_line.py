"""Print the coordinator's one line about a window. It runs every few seconds, so it starts none."""

import posix

from lain_hook import NotRunning, Overdue, Unavailable
from lain_hook.relay import print_lines, read_stdin, set_timer
from lain_hook.target import Target
from lain_hook.wire import post

_ANSWER_SECONDS = 1


def main() -> None:
    """Never returns. The exit status is 0, since a client hides the line of one that fails."""
    try:
        print_lines(_line(read_stdin(patience=0.2)))
    finally:
        posix._exit(0)


def _line(payload: bytes) -> bytes:
    try:
        set_timer(_ANSWER_SECONDS)
        status, _, body = post(Target(), "/statusline", payload)
        set_timer(_ANSWER_SECONDS)
    except NotRunning:
        return b"lain: not running"
    except Overdue:
        return b"lain: no answer"
    except Unavailable:
        status = 0
    return body if status == 200 else b"lain: unavailable, see `lain doctor`"
