"""The one error that users are meant to read."""


class LainError(Exception):
    """A failure whose message is a whole sentence that names the cause, and the fix if any."""
