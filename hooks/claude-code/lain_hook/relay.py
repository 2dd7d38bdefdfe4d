"""Pass a hook's stdin to the coordinator and print its answer. Any failure lets the edit go on."""

import _signal  # type: ignore[import-not-found]
import posix
import sys
import time

from lain_hook import VERSION, NotRunning, Overdue, Unavailable
from lain_hook.target import Target, quote
from lain_hook.wire import Reply, post

# The promise is 2 s for the whole process, which includes starting Python and telling the user.
ANSWER_SECONDS = 1.75
# Telling takes milliseconds. This only ends a process whose stdout nobody reads.
LAST_WORDS_SECONDS = 2
# Nothing waits for this hook, and nothing would try it again.
WAKE_SECONDS = 25
MAX_PAYLOAD_BYTES = 32 << 20


def main(script: str, arguments: list[str]) -> None:
    """Never returns. The exit status is always 0, because 2 would block the edit."""
    try:
        _relay(script, arguments)
    finally:
        posix._exit(0)


def wake() -> None:
    """Never returns. An exit status of 2 starts a turn, in which the model reads stderr."""
    status = 0
    try:
        import json

        payload = read_stdin(patience=1.0)
        set_timer(WAKE_SECONDS)
        _, _, body = post(Target(), "/hooks/claude-code?script=wake", payload)
        print_lines(b"", json.loads(body)["hookSpecificOutput"]["additionalContext"])
        status = 2
    finally:
        posix._exit(status)


def _relay(script: str, arguments: list[str]) -> None:
    deadline = time.monotonic() + ANSWER_SECONDS
    client = "claude-code"
    if len(arguments) > 1 and arguments[0] == "--client":
        _, client, *arguments = arguments
    path = arguments[0] if arguments and script != "session" else ""
    route = f"/hooks/{_quoted(client)}?script={script}" + (f"&path={_quoted(path)}" if path else "")
    payload = read_stdin(patience=0.3 if path else 1.0)
    try:
        set_timer(deadline - time.monotonic())
        target = Target()
        _, headers, body = _ask(target, route, payload)
        print_lines(body, headers.get("lain-stderr", ""))
    except (Unavailable, Overdue) as failure:
        set_timer(LAST_WORDS_SECONDS)
        from lain_hook.notice import protection_is_off

        print_lines(protection_is_off(script, payload, failure))
        return
    if headers["lain-version"] != VERSION:
        from lain_hook.starter import replace_if_older

        replace_if_older(target, headers["lain-version"], ANSWER_SECONDS)


def _ask(target: Target, route: str, payload: bytes) -> Reply:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise Unavailable(f"This call is over the limit of {MAX_PAYLOAD_BYTES >> 20} MiB.")
    try:
        reply = post(target, route, payload)
    except NotRunning:
        from lain_hook.payload import event_of
        from lain_hook.starter import may_start, start

        if not may_start(target) or event_of(payload) == "SessionEnd":
            raise
        start(target, ANSWER_SECONDS)
        reply = post(target, route, payload)
    if reply[0] != 200:
        fix = "Check LAIN_API_KEY." if reply[0] == 401 else "Run `lain doctor`."
        raise Unavailable(f"The coordinator at {target.url} answered HTTP {reply[0]}. {fix}")
    return reply


def read_stdin(patience: float) -> bytes:
    """What has come within `patience` seconds: not every caller closes the pipe."""
    chunks, size = [], 0
    try:
        set_timer(patience)
        while not posix.isatty(0) and size <= MAX_PAYLOAD_BYTES:
            chunks.append(posix.read(0, 65536))
            if not chunks[-1]:
                break
            size += len(chunks[-1])
        set_timer(ANSWER_SECONDS)
    except (Overdue, OSError):
        pass
    return b"".join(chunks)


def print_lines(stdout: bytes, stderr: str = "") -> None:
    if b"COPILOT_PROJECT_DIR" in posix.environ and b'"systemMessage"' in stdout:
        from lain_hook.notice import with_progress_line

        stdout = with_progress_line(stdout)
    for descriptor, line in ((1, stdout.strip()), (2, stderr.encode())):
        rest = line and line + b"\n"
        while rest:
            rest = rest[posix.write(descriptor, rest) :]


def _quoted(argument: str) -> str:
    return quote(argument.encode(sys.getfilesystemencoding(), "surrogateescape"))


def set_timer(seconds: float) -> None:
    """Raise `Overdue` after that long."""
    _signal.signal(_signal.SIGALRM, _raise_overdue)
    _signal.setitimer(_signal.ITIMER_REAL, max(seconds, 0.001))


def _raise_overdue(number: int, frame: object) -> None:
    raise Overdue
