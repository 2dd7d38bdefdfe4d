"""The result of one check."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["ready", "degraded", "unusable"]
EXIT_CODES: dict[Level, int] = {"ready": 0, "degraded": 1, "unusable": 2}


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Level
    detail: str
    fix: str = ""
