"""What the hook scripts and the `lain` command share: reaching a coordinator, and starting one.

Standard library only, from Python 3.9. A hook that gets its answer loads `relay`, `target` and
`wire` and nothing else, since importing `os` or `json` would cost more than the whole exchange.
"""

VERSION = "0.2.0"


class Unavailable(Exception):
    """No coordinator gave an answer. The message says why, and what to do."""


class NotRunning(Unavailable):
    """Nothing listens at the address, or it went away in mid-request."""


class NotInstalled(Unavailable):
    """There is no `lain` to start."""


class Overdue(BaseException):
    """The hook's time is up. Raised by a signal, so ordinary handlers must let it pass."""
