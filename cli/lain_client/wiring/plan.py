"""What a client's module tells `lain setup`."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

Document = MutableMapping[str, Any]


@dataclass(frozen=True, slots=True)
class Request:
    root: Path | None
    """The checkout to wire, or None for all of this user's work."""
    http: bool = False
    status_line: bool = False


class Syntax(Protocol):
    def parse(self, text: str) -> Document:
        """Raises ValueError, naming the line."""

    def render(self, document: Document, like: str) -> str:
        """The text of `document`, in the layout of the text that it came from."""


@dataclass(frozen=True, slots=True)
class SettingsFile:
    path: Path
    syntax: Syntax
    add: Callable[[Document], None]
    """Changes nothing when lain's entries are already as they should be."""
    remove: Callable[[Document], None]
    machine_paths: bool = False
    """Such a file is kept out of git."""
    secret: bool = False
    """Such a file is readable by its owner alone."""


class Client(Protocol):
    TITLE: str
    AFTERWARDS: str
    """What the user does next."""

    def settings_files(self, request: Request) -> list[SettingsFile]: ...
