"""The project's own type checker, asked for where lain cannot judge a changed type."""

import os
from collections.abc import Callable, Iterable, Sequence

from lain_server.breaks.records import Break
from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.recent import Recent
from lain_server.common.text import listed, plain
from lain_server.impact.edit_diff import callers_of_change
from lain_server.index.checkouts import Checkouts
from lain_server.index.graph import Graph
from lain_server.languages.registry import language_of
from lain_server.shell.effects import TypeCheck


class TypeChecks:
    def __init__(self, checkouts: Checkouts, clock: Callable[[], float]) -> None:
        self._checkouts, self._clock = checkouts, clock
        self._passed: Recent[TypeCheck, float] = Recent(64)

    def note(self, checks: Sequence[TypeCheck], output: str) -> None:
        """For a command that ended well."""
        from lain_server.shell.programs.type_checkers import shows_type_errors  # Slow to import.

        if checks and not shows_type_errors(output):
            for check in checks:
                self._passed[check] = self._clock()

    async def owed(self, root: str, breaks: Iterable[Break]) -> list[tuple[list[Break], str]]:
        """A sentence for each checker, with the changes that call for it."""
        from lain_server.impact.type_checks import type_check_command  # Slow to import.

        def question(graph: Graph) -> dict[str, list[Break]]:
            by_command: dict[str, list[Break]] = {}
            for row in unchecked:
                path, is_new = row.place.path, not row.change.old_contracts
                command = type_check_command(graph, path)
                if command and (is_new or callers_of_change(graph, path, row.change)):
                    by_command.setdefault(command, []).append(row)
            return by_command

        unchecked = [it for it in breaks if it.change.needs_type_checker and not self._covers(it)]
        ask = self._checkouts.ask
        found = await ask(root, question, LATE_ANSWER_SECS, urgent=True) if unchecked else {}
        return [(rows, _request(command, rows)) for command, rows in found.items()]

    def _covers(self, row: Break) -> bool:
        family, root = language_of(row.place.path).family, row.place.root
        return any(
            at >= row.at
            and check.family in (family, "")
            and f"{(folder := os.path.realpath(check.folder))}/".startswith(f"{root}/")
            and row.place.file.startswith(f"{folder}/")
            for check, at in self._passed.items()
            if "\0" not in check.folder
        )


def _request(command: str, rows: Sequence[Break]) -> str:
    names = listed(list(dict.fromkeys(plain(row.change.symbol, 80) for row in rows)), 3)
    return f"Only a type checker can judge every use of {names}. Run `{plain(command, 300)}`."
