"""From a TypeScript or JavaScript file to its facts."""

import re
from collections import Counter

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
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
from lain_server.languages.typescript.forms import GLOBAL, SCRIPT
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
_TYPED = ("ts", "tsx", "mts", "cts")
_CONSTRUCTOR_FUNCTION = re.compile(
    rb"^(?:([\w$]+)\.prototype\b[\w$. ]*=|(?:util\.)?inherits\(([\w$]+))", re.MULTILINE
)
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"(?<=\bexport )type(?= \*)"  # export type * from
    rb"|(?:(?<=<)|(?<=, )|(?<=  )|(?<=\t))(?:in out|in|out)(?= [A-Z]\w*(?:[,>\n]| extends| =))"
    rb"|\baccessor(?= [#\w])"
)


def extract(source: bytes, extension: str) -> FileFacts:
    typed = extension in _TYPED
    root = _parse(source, extension)
    reader = Reader(FactsBuilder(source, root), _HANDLERS, typed=typed)
    if b".prototype" in source or b"inherits(" in source:
        found = _CONSTRUCTOR_FUNCTION.findall(source)
        reader.constructor_functions = {b"".join(each).decode() for each in found}
    reader.value(root)
    classes.define_assigned_fields(reader)
    facts = reader.builder.facts
    _mark_merged(facts)
    _mark_exported(facts)
    if not _is_module(root, facts) and extension in ("ts", "tsx", "js", "jsx"):
        for definition in facts.definitions[1:]:
            if definition.owner == FILE:
                definition.exported, definition.namespace = True, GLOBAL if typed else SCRIPT
    return facts


def _parse(source: bytes, extension: str) -> Node:
    entry = "language_typescript" if extension in ("ts", "mts", "cts") else "language_tsx"
    if extension in _TYPED:
        root = syntax.parse(source, "tree_sitter_typescript", entry)
    else:
        root = syntax.parse(source, "tree_sitter_javascript")
    if not root.has_error:
        return root
    # The grammars lag behind the language, and JavaScript may carry Flow's annotations.
    simpler = _UNKNOWN_TO_GRAMMAR.sub(lambda found: b" " * len(found[0]), source)
    if simpler == source and extension in _TYPED:
        return root
    retried = syntax.parse(simpler, "tree_sitter_typescript", entry)
    return min(root, retried, key=lambda tree: len(list(syntax.errors(tree))))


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


def _mark_exported(facts: FileFacts) -> None:
    """`export { a }` may stand anywhere in the file."""
    for each in facts.definitions[1:]:
        if each.owner == FILE and facts.exports.get(each.name) == each.name:
            each.exported = True
