"""What a request says about its sender."""

from collections.abc import Mapping

import msgspec

ANOTHER_HOME = (
    "The coordinator on this port belongs to another LAIN_HOME. Use that home, or set LAIN_URL "
    "to a free port for a coordinator of this one's own."
)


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
    def is_from_another_home(self) -> bool:
        """lain's own commands and hooks send their home's token, so this one's did not fit."""
        return bool(self.wiring) and not self.trusted and not self.has_key

    @property
    def may_see_tasks(self) -> bool:
        return self.trusted or self.has_key
