"""A shell's own state, and the builtins that change it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from lain_server.shell.call import Call
from lain_server.shell.options import parse_options
from lain_server.shell.syntax import Script
from lain_server.shell.words import UNKNOWN, Expander

if TYPE_CHECKING:
    from tree_sitter import Node


@dataclass(slots=True)
class Scope:
    folder: str
    variables: dict[str, tuple[str, ...]]
    functions: dict[str, tuple[Script, Node]] = field(default_factory=dict)
    pushed: tuple[str, ...] = ()
    stops_on_failure: bool = False
    """The running command is followed by `&&`."""

    def fork(self) -> Scope:
        return replace(self, variables=dict(self.variables), functions=dict(self.functions))

    def forget_what_differs(self, branch: Scope) -> None:
        """After a branch that may or may not have run."""
        if branch.folder != self.folder:
            self.folder = UNKNOWN
        for name, value in branch.variables.items():
            if self.variables.get(name) != value:
                self.variables[name] = (UNKNOWN,)

    def set_arguments(self, arguments: Sequence[str]) -> None:
        self.variables["@"] = self.variables["*"] = tuple(arguments)
        for number in range(1, 10):
            self.variables[str(number)] = tuple(arguments[number - 1 : number])

    def assign(self, node: Node, expander: Expander) -> None:
        value = node.child_by_field_name("value")
        if value is None:
            words = [""]
        elif value.type == "array":
            words = [word for item in value.named_children for word in expander.fields(item)]
        else:
            words = [expander.value(value)]
        name, subscript, _ = expander.script.text(node.children[0]).partition("[")
        replaces = not subscript and any(part.type == "=" for part in node.children)
        self.variables[name] = tuple(words) if replaces else (UNKNOWN,)


def _cd(call: Call, scope: Scope) -> None:
    target = (parse_options(call.arguments).operands or scope.variables["HOME"] or [UNKNOWN])[0]
    if target == "-":
        target = "".join(scope.variables.get("OLDPWD", UNKNOWN))
    # After a failed `cd`, what follows runs in the folder that it was meant to leave.
    may_exist = call.path(target) == UNKNOWN or call.is_folder(target) or call.effects.opaque
    if may_exist or scope.stops_on_failure:
        scope.variables["OLDPWD"] = (scope.folder,)
        scope.folder = call.path(target)


def _pushd(call: Call, scope: Scope) -> None:
    scope.pushed += (scope.folder,)
    _cd(call if call.arguments else replace(call, words=["cd", UNKNOWN]), scope)


def _popd(call: Call, scope: Scope) -> None:
    scope.folder = scope.pushed[-1] if scope.pushed and not call.arguments else UNKNOWN
    scope.pushed = scope.pushed[:-1]


def _forget_variables(call: Call, scope: Scope) -> None:
    scope.variables.update(dict.fromkeys(call.arguments, (UNKNOWN,)))


def _shift(call: Call, scope: Scope) -> None:
    scope.set_arguments([UNKNOWN] * 9 if call.arguments else scope.variables["@"][1:])


BUILTINS: dict[str, Callable[[Call, Scope], None]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "shift": _shift,
    "read": _forget_variables,
    "unset": _forget_variables,
    "mapfile": _forget_variables,
}
