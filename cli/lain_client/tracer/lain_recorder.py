"""Runs inside the traced interpreter: Python 3.7 or later, and the standard library alone.

Each distinct call is appended to a file when first seen, so a process that forks, is killed or
leaves through `os._exit` loses nothing.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
from os import (
    access,
    close,
    fsencode,
    getpid,
    write,
)  # Bound now, since tests replace parts of `os`.
from os import open as open_file
from os.path import realpath
from types import FrameType

_IS_FUNCTION = 0x1  # CO_OPTIMIZED, which module and class bodies lack.
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
_INSTALLED = ("/site-packages/", "/dist-packages/")
_EVENT_LOOP = "/asyncio/events.py"


def start(folder: str) -> None:
    with open(folder + "/root", "rb") as stream:
        root = os.fsdecode(stream.read()) + "/"
    paths: dict[str, str] = {}
    tests = {"": ""}
    started_in, environment = os.getcwd(), os.environ
    seen: set[tuple[str, int, str, int, str]] = set()

    def locate(filename: str) -> str:
        """The path within the checkout, or "" for other code."""
        try:
            real = realpath(filename) if filename.endswith((".py", ".pyw")) else ""
            path = real[len(root) :] if real.startswith(root) else ""
        except Exception:  # A mocked filesystem must not fail the program that mocks it.
            return ""
        paths[filename] = "" if any(part in "/" + path for part in _INSTALLED) else path
        return paths[filename]

    def test_file(current: str) -> str:
        """The file of the test that pytest is in. Its fixtures' results may outlive it."""
        name, base = current.partition("::")[0], started_in
        while not access(f"{base}/{name}", 0) and len(base) > len(root):
            base = base.rpartition("/")[0]
        is_ours = current.endswith(" (call)") and f"{base}/".startswith(root)
        tests[current] = (
            f"{base}/{name}"[len(root) :] if is_ours and access(f"{base}/{name}", 0) else ""
        )
        return tests[current]

    def append(kind: str, *fields: object) -> None:
        try:
            record = fsencode("\0".join([str(field) for field in fields]) + "\0\n")
            # Opened each time: a daemon closes descriptors, and the number is then reused.
            descriptor = open_file(f"{folder}/{getpid()}.{kind}", _APPEND, 0o600)
            try:
                write(descriptor, record)
            finally:
                close(descriptor)
        except Exception:  # The process may outlive the trace and its folder.
            pass

    def on_event(frame: FrameType, event: str, _argument: object) -> None:
        if event != "call":
            return
        code = frame.f_code
        path = paths.get(code.co_filename)
        if path is None:
            path = locate(code.co_filename)
        if not path or not code.co_flags & _IS_FUNCTION:
            return
        current = environment.get("PYTEST_CURRENT_TEST", "")
        test = tests[current] if current in tests else test_file(current)
        during = (test or path, 0, path, code.co_firstlineno, code.co_name)
        if during not in seen:
            seen.add(during)
            append("during", *during, 0)
        # A library that calls back, such as a signal or a test client, is looked through.
        caller, direct = frame.f_back, 1
        while caller is not None:
            filename = caller.f_code.co_filename
            source = paths.get(filename)
            if source is None:
                source = locate(filename)
            if source:
                call = (source, caller.f_lineno, path, code.co_firstlineno, code.co_name)
                if call not in seen:
                    seen.add(call)
                    append("calls", *call, direct)
                return
            if filename.endswith(_EVENT_LOOP):
                return  # Whoever started the loop did not make this call.
            caller, direct = caller.f_back, 0

    def note_if_displaced() -> None:
        if sys.getprofile() is not on_event:
            append("displaced")
        sys.setprofile(None)

    atexit.register(note_if_displaced)
    # The profile hook, unlike the trace hook, leaves coverage tools and debuggers working.
    threading.setprofile(on_event)
    sys.setprofile(on_event)
