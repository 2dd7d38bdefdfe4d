"""The time that leases and evidence are measured in."""

import time
from collections.abc import Callable

Clock = Callable[[], float]

# Both keep counting while the machine sleeps: BOOTTIME on Linux, MONOTONIC on macOS.
_ELAPSED = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def steady_clock() -> Clock:
    """Unix time as of now, from here on immune to the system clock being set."""
    origin = time.time() - time.clock_gettime(_ELAPSED)
    return lambda: origin + time.clock_gettime(_ELAPSED)
