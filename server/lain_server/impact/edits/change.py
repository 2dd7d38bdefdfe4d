"""What an edit did to one definition. It can be stored or sent, and holds no body text."""

from typing import Literal

import msgspec

from lain_server.impact.edits.contracts import Contract
from lain_server.impact.rows import Row
from lain_server.languages.facts import Kind, Parameter

Overloads = tuple[tuple[Parameter, ...] | None, ...]


class Caller(Row, frozen=True):
    fits: bool | None = None
    """Whether this use still works. None when that cannot be told."""
    reason: str = ""
    """Why it is broken or doubtful, in a few words. It may quote names from the code."""


class Change(msgspec.Struct, frozen=True):
    symbol: str
    kind: Literal["added", "body", "signature", "removed", "renamed"]
    old_signature: str = ""
    new_signature: str = ""
    new_name: str = ""
    callers: list[Caller] = []
    """Broken ones first."""
    line: int = 0
    """In the new version, or for a removed name in the old one."""
    symbol_kind: Kind = "function"
    old_parameters: Overloads = ()
    new_parameters: Overloads = ()
    same_result: bool = True
    """False when the return type or a modifier such as `async` changed."""
    hidden: bool = False
    """It is removed for other files only: it lost its export, or left its namespace."""
    needs_type_checker: bool = False
    """A type changed in a way that may break uses which only a type checker can judge."""
    old_contracts: tuple[Contract, ...] = ()
    """One for each overload. A member that is new and must be supplied has only new ones."""
    new_contracts: tuple[Contract, ...] = ()

    @property
    def may_break(self) -> bool:
        return self.kind in ("signature", "removed", "renamed")

    @property
    def broken_callers(self) -> list[Caller]:
        return [caller for caller in self.callers if caller.fits is False]
