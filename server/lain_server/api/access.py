"""Who may reach the coordinator."""

from collections.abc import Sequence

import msgspec


class Access(msgspec.Struct, frozen=True):
    token: str
    keys: Sequence[str] = ()
    beyond_loopback: bool = False
    """Other machines know this one by names that it cannot list, so keys stand in for `Host`."""
