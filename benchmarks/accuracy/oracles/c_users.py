"""Print which files use each C or C++ definition, as libclang resolves them.

Usage: c_users.py CORPUS_SPEC FOLDER [COMPILER_ARGUMENT...]

A use counts where its name is written, so one that a macro expands to does not. Overloads are one
symbol. Only files that compile without errors, and the headers that they include, are judged.
"""

import json
import os
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from clang.cindex import CursorKind as Kind
from clang.cindex import Diagnostic, Index

SOURCES = {".c", ".cc", ".cpp", ".cxx"}
CLASSES = {Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.UNION_DECL, Kind.CLASS_TEMPLATE}
FUNCTIONS = {Kind.FUNCTION_DECL, Kind.FUNCTION_TEMPLATE, Kind.CXX_METHOD}
TOP_LEVEL = CLASSES | FUNCTIONS | {Kind.ENUM_DECL, Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL}
USES = {Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR, Kind.TYPE_REF, Kind.TEMPLATE_REF}
SCOPES = {Kind.TRANSLATION_UNIT, Kind.NAMESPACE, Kind.LINKAGE_SPEC}


@cache
def words_in(path):
    return set(re.findall(r"\w+", Path(path).read_text(errors="replace")))


def path_of(cursor):
    file = cursor.location.file
    path = os.path.normpath(file.name) if file else "/"
    return None if os.path.isabs(path) else path


def identity(cursor):
    """One for a template and its instances, and for a prototype and its definition."""
    while template := cursor.specialized_template:
        cursor = template
    return cursor.get_usr()


class Findings:
    def __init__(self):
        self.judged = set()
        self.defined = defaultdict(set)
        self.users = defaultdict(set)
        self._walked = set()

    def read(self, unit):
        pending = list(unit.cursor.get_children())
        while pending:
            cursor = pending.pop()
            if (path := path_of(cursor)) is None:
                continue
            self.judged.add(path)
            kind = cursor.kind
            if kind in TOP_LEVEL:
                place = (path, cursor.location.offset, cursor.spelling, kind)
                if place in self._walked:
                    continue
                self._walked.add(place)
                self._define(cursor, path)
            elif kind in USES and (target := cursor.referenced):
                self._use(target, path)
            pending += cursor.get_children()

    def _use(self, target, path):
        if target.spelling in words_in(path):
            self.users[identity(target)].add(path)

    def _define(self, cursor, path):
        name, owner = cursor.spelling, cursor.semantic_parent
        is_pure = cursor.kind == Kind.CXX_METHOD and cursor.is_pure_virtual_method()
        if name not in words_in(path) or not (cursor.is_definition() or is_pure):
            return
        if owner.kind in SCOPES:
            self.defined[path, name, "top"].add(identity(cursor))
        elif cursor.kind in FUNCTIONS and owner.semantic_parent.kind in SCOPES:
            holder = owner.spelling
            if name != holder and holder in words_in(path):
                self.defined[path, f"{holder}.{name}", "method"].add(identity(cursor))

    def symbols(self):
        for (path, symbol, kind), identities in sorted(self.defined.items()):
            users = {user for each in identities for user in self.users[each]} - {path}
            yield {"path": path, "symbol": symbol, "kind": kind, "users": sorted(users)}


def main():
    corpus, folder, *arguments = sys.argv[1:]
    os.chdir(folder)
    findings, index = Findings(), Index.create()
    for source in sorted(each for each in Path().rglob("*") if each.suffix in SOURCES):
        unit = index.parse(str(source), arguments)
        if errors := [each for each in unit.diagnostics if each.severity >= Diagnostic.Error]:
            print(f"left out {source}: {errors[0].spelling}", file=sys.stderr)
        else:
            findings.read(unit)
    truth = {"corpus": corpus, "oracle": "libclang", "judged": sorted(findings.judged)}
    text = json.dumps(truth | {"symbols": list(findings.symbols())}, separators=(",", ":"))
    print(text.replace('{"path"', '\n{"path"'))


if __name__ == "__main__":
    main()
