"""A limit on the processor time that detection may take, since it holds the graph meanwhile."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
FILE_SECS = 2.0
"""For reading the senders of one file."""
QUESTION_SECS = 10.0
"""For everything that leads into one file."""

_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))


class _TooCostly(BaseException):
    """Handlers of ordinary faults must let it pass."""


def within(seconds: float, find: Callable[[], T]) -> T | None:
    """None when `find` would take longer. It has to call `check_effort` as it goes."""
    outer = _deadline.get()
    own = time.thread_time() + seconds
    token = _deadline.set(min(outer, own))
    try:
        return find()
    except _TooCostly:
        if outer < own:
            raise
        return None
    finally:
        _deadline.reset(token)


def spend(seconds: float) -> None:
    """Count work that another process does."""
    _deadline.set(_deadline.get() - seconds)
    check_effort()


def check_effort() -> None:
    if time.thread_time() > _deadline.get():
        raise _TooCostly
