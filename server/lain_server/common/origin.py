"""What a request says about its sender."""

from collections.abc import Mapping

import msgspec


class Origin(msgspec.Struct, frozen=True):
    environment: Mapping[str, str]
    cwd: str = ""
    pid: int = 0
    trusted: bool = False
    """It carried the local token."""
    wiring: str = ""
    """Which installed copy of the hooks sent it."""
    has_key: bool = False

    @property
    def may_see_tasks(self) -> bool:
        return self.trusted or self.has_key
