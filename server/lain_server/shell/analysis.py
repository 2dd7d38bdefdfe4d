"""Follow a command as bash would, and collect its effects.

Every branch is taken to run. The disk is consulted only to match globs and to tell folders
from files. What cannot be followed makes the command opaque, never an error.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from lain_server.shell.builtins import BUILTINS, Scope
from lain_server.shell.call import Call, Stream
from lain_server.shell.effects import Effects
from lain_server.shell.programs.catalog import program_named
from lain_server.shell.programs.launches import note_launch
from lain_server.shell.programs.readers import LOOKERS
from lain_server.shell.programs.type_checkers import note_type_check
from lain_server.shell.redirects import redirect_input, redirect_output
from lain_server.shell.syntax import Pipeline, Script, Stage, TooComplexError
from lain_server.shell.words import MAX_WORDS, UNKNOWN, Expander

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_COMMAND_LENGTH = 128 * 1024
MAX_NESTING = 24
_MAX_STEPS = 20_000
_DECLARATIONS = {"export", "declare", "local", "readonly", "typeset"}
_BRANCHES = {"if_statement", "case_statement", "while_statement", "c_style_for_statement"}


def analyse_command(command: str, folder: str) -> Effects:
    """What `command` would do when started in the absolute path `folder`. Never raises."""
    shell = _Shell(os.path.normpath(folder))
    call = Call(shell, (), shell.start, Stream(), Stream())
    try:
        shell.run_script(command, call)
    except (TooComplexError, RecursionError):
        call.may_write_anything()
    shell.effects.reads = list(dict.fromkeys(call.stdout.shown))
    return shell.effects


@dataclass(slots=True)
class _Shell:
    start: str
    effects: Effects = field(default_factory=Effects)
    made_folders: set[str] = field(default_factory=set)
    derived_from: dict[str, set[str]] = field(default_factory=dict)
    _steps: int = 0
    _depth: int = 0

    def run_program(self, call: Call) -> None:
        with self._nested(len(call.words)):
            note_type_check(call)
            note_launch(call)
            program_named(call.name)(call)

    def run_script(self, text: str, call: Call, arguments: Sequence[str] = ()) -> None:
        scope = Scope(call.folder, {"HOME": (os.path.expanduser("~"),)})
        scope.set_arguments(arguments)
        self._run_text(text, scope, call)

    def _run_text(self, text: str, scope: Scope, io: Call) -> None:
        if len(text) > MAX_COMMAND_LENGTH:
            raise TooComplexError
        with self._nested(len(text) // 16):
            script = Script(text)
            if UNKNOWN in text or script.root.has_error:
                io.may_write_anything()
            self._run_all(script, script.root.children, scope, io)

    @contextmanager
    def _nested(self, steps: int = 0) -> Iterator[None]:
        self._steps += 1 + steps
        self._depth += 1
        if self._steps > _MAX_STEPS or self._depth > MAX_NESTING:
            raise TooComplexError
        yield
        self._depth -= 1

    def _run_all(self, script: Script, nodes: Iterable[Node], scope: Scope, io: Call) -> None:
        printed: list[str] = []
        for pipeline in script.pipelines(nodes):
            if pipeline.stages != [Stage()]:
                stream = self._run_pipeline(script, pipeline, scope, io.stdin)
                printed.append(stream.text)
                io.stdout.files += stream.files
                io.stdout.shown += stream.shown
                io.stdout.found += stream.found
        io.stdout.text = printed[0] if len(printed) == 1 else UNKNOWN

    def _run_pipeline(
        self, script: Script, pipeline: Pipeline, scope: Scope, stream: Stream
    ) -> Stream:
        forks = len(pipeline.stages) > 1 or pipeline.followed_by == "&"
        scope.stops_on_failure = pipeline.followed_by == "&&"
        for stage in pipeline.stages:
            with self._nested(len(stage.words)):
                stream = self._run_stage(script, stage, scope.fork() if forks else scope, stream)
        return stream

    def _run_stage(self, script: Script, stage: Stage, scope: Scope, stdin: Stream) -> Stream:
        expander = self._expander(script, scope)
        words = self._words(stage, scope, expander)
        call = Call(self, words, scope.folder, stdin, Stream())
        call = replace(call, stdin=redirect_input(call, stage.redirects, expander))
        if stage.compound:
            self._run_compound(script, stage.compound, scope, call)
        elif words:
            self._run_simple(call, scope)
        call.stdout.files[:] = dict.fromkeys(call.stdin.files + call.stdout.files)
        return redirect_output(call, stage.redirects, expander)

    def _words(self, stage: Stage, scope: Scope, expander: Expander) -> list[str]:
        """The command's words. Assignments that stand alone take effect on the way."""
        commands = [node for node in stage.words if node.type != "variable_assignment"]
        lasting = not commands or commands[0].type in _DECLARATIONS
        words: list[str] = []
        for node in stage.words:
            if node.type == "variable_assignment" and (lasting or not words):
                (scope if lasting else scope.fork()).assign(node, expander)
            else:
                words += expander.fields(node, globs=not words or words[0] not in LOOKERS)
            if len(words) > 2 * MAX_WORDS:
                raise TooComplexError
        return words

    def _run_simple(self, call: Call, scope: Scope) -> None:
        name = call.words[0]
        if name in scope.functions:
            script, body = scope.functions[name]
            outer = scope.variables["@"]
            scope.set_arguments(call.arguments)
            self._run_all(script, [body], scope, call)
            scope.set_arguments(outer)
        elif name == "eval" and UNKNOWN not in (text := " ".join(call.arguments)):
            self._run_text(text, scope, call)
        elif name in BUILTINS:
            BUILTINS[name](call, scope)
        else:
            self.run_program(call)

    def _run_compound(self, script: Script, node: Node, scope: Scope, io: Call) -> None:
        body = node.child_by_field_name("body")
        name = node.child_by_field_name("name") or node.child_by_field_name("variable")
        values = node.children_by_field_name("value")
        expander = self._expander(script, scope)
        words = [word for value in values for word in expander.fields(value)]
        if node.type == "test_command" or node.children[0].type == "((":
            for part in node.named_children:
                expander.value(part)
        elif node.type == "function_definition" and name and body:
            scope.functions[script.text(name)] = (script, body)
        elif node.type == "for_statement" and name and body:
            for word in words if values else scope.variables["@"]:
                scope.variables[script.text(name)] = (word,)
                self._run_all(script, [body], scope, io)
        else:
            inner = scope.fork() if node.type in ("subshell", *_BRANCHES) else scope
            header = node.named_children[:-1] if node.type == "c_style_for_statement" else values
            self._run_all(script, [it for it in node.children if it not in header], inner, io)
            if node.type in _BRANCHES:
                scope.forget_what_differs(inner)

    def _expander(self, script: Script, scope: Scope) -> Expander:
        def output_of(substitution: Node) -> str:
            io = Call(self, (), scope.folder, Stream(), Stream())
            self._run_all(script, substitution.children, scope.fork(), io)
            return io.stdout.text

        return Expander(script, scope.variables, scope.folder, output_of)
