"""From a TypeScript or JavaScript file to its facts."""

import re
from collections import Counter

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Attr
from lain_server.languages.facts import FILE, TYPES, FileFacts
from lain_server.languages.typescript import (
    annotations,
    assignments,
    blocks,
    calls,
    classes,
    functions,
    imports,
    jsdoc,
    namespaces,
    objects,
    terms,
)
from lain_server.languages.typescript.forms import GLOBAL, SCRIPT, USED_WHOLE, WHOLE_EXPORT
from lain_server.languages.typescript.parsing import TYPED, parse
from lain_server.languages.typescript.reader import Reader
from lain_server.languages.walking import Handlers

_HANDLERS: Handlers = {
    **annotations.HANDLERS,
    **assignments.HANDLERS,
    **blocks.HANDLERS,
    **calls.HANDLERS,
    **classes.HANDLERS,
    **functions.HANDLERS,
    **imports.HANDLERS,
    **jsdoc.HANDLERS,
    **namespaces.HANDLERS,
    **objects.HANDLERS,
    **terms.HANDLERS,
}
_CONSTRUCTOR_FUNCTION = re.compile(
    rb"^(?:([\w$]+)\.prototype\b[\w$. ]*=|(?:util\.)?inherits\(([\w$]+))", re.MULTILINE
)


def extract(source: bytes, extension: str) -> FileFacts:
    typed = extension in TYPED
    root = parse(source, extension)
    reader = Reader(FactsBuilder(source, root), _HANDLERS, typed=typed)
    if b".prototype" in source or b"inherits(" in source:
        found = _CONSTRUCTOR_FUNCTION.findall(source)
        reader.constructor_functions = {b"".join(each).decode() for each in found}
    reader.value(root)
    classes.define_assigned_fields(reader)
    facts = reader.builder.facts
    _mark_merged(facts)
    _mark_exported(facts)
    _note_whole_modules(facts)
    if not _is_module(root, facts) and extension in ("ts", "tsx", "js", "jsx"):
        for definition in facts.definitions[1:]:
            if definition.owner == FILE:
                definition.exported, definition.namespace = True, GLOBAL if typed else SCRIPT
    return facts


def _is_module(root: Node, facts: FileFacts) -> bool:
    return bool(
        syntax.child(root, "import_statement", "export_statement")
        or facts.exports
        or facts.error_line
        or any(each.scope == FILE and each.name for each in facts.imports)
        or any(
            each.exported and not each.namespace
            for each in facts.definitions[1:]
            if each.owner == FILE
        )
    )


def _mark_merged(facts: FileFacts) -> None:
    """A class and interfaces of one name are one type."""
    types = [each for each in facts.definitions if each.kind in TYPES and each.name]
    counts = Counter((each.owner, each.name) for each in types)
    for each in types:
        each.partial = counts[each.owner, each.name] > 1


def _note_whole_modules(facts: FileFacts) -> None:
    """`Object.values(routes)` and `routes[name]` use every export, and name none."""
    modules = {i.alias: i.module for i in facts.imports if i.alias and i.name in ("", WHOLE_EXPORT)}
    spare: Counter[str] = Counter()
    for each in facts.references if modules else ():
        if each.kind == "value" and isinstance(each.expr, str):
            spare[each.expr] += 1
        elif isinstance(each.expr, Attr) and isinstance(each.expr.base, str):
            spare[each.expr.base] -= 1
    for alias, module in modules.items():
        for word in re.findall(r"\w+", module)[-3:] if spare[alias] > 0 else ():
            facts.notes.setdefault(USED_WHOLE + word, []).append(module)


def _mark_exported(facts: FileFacts) -> None:
    """`export { a }` may stand anywhere in the file."""
    for each in facts.definitions[1:]:
        if each.owner == FILE and facts.exports.get(each.name) == each.name:
            each.exported = True
