"""Reads a C or C++ file: its directives, namespaces, classes and enumerations."""

import re

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.c import macros
from lain_server.languages.c.declarations import DeclarationReader
from lain_server.languages.c.declarators import declarator, path_of
from lain_server.languages.c.repair import repaired
from lain_server.languages.c.type_reader import PLAIN
from lain_server.languages.expressions import Declared, Expr, Instance, Lambda, Special
from lain_server.languages.facts import FILE, FileFacts
from lain_server.languages.syntax import child, parse, parts, text

TAG = "struct "
"""With a type's name, the note of a file that declares it without defining it."""
OPENED = "namespace "
"""With its last name, the note of a file that opens a namespace."""

_LOOKS_LIKE_CPP = re.compile(rb"(?m)^\s*(?:class|namespace|template|using)\b|\w::\w|\w ?& ?\w+[,)]")
_SPECIFIERS = "struct_specifier union_specifier class_specifier enum_specifier"


def extract(source: bytes, extension: str) -> FileFacts:
    is_cpp = bool(_LOOKS_LIKE_CPP.search(source)) if extension == "h" else extension != "c"
    grammar = "tree_sitter_cpp" if is_cpp else "tree_sitter_c"
    root, removed = parse(source + b"\n", grammar), []
    if root.has_error or (is_cpp and re.search(rb"\b(?:class|struct) [A-Z_]+ \w", source)):
        repair = repaired(source)
        root, removed = parse(bytes(repair.source) + b"\n", grammar), repair.removed
    builder = FactsBuilder(source, root)
    _FileReader(builder, is_cpp, extension.startswith("h")).walk(root)
    number, counted = 1, 0
    for offset, code in sorted(removed):
        number, counted = number + source.count(b"\n", counted, offset), offset
        macros.read_words(builder, code.decode(errors="replace"), number, [])
    return builder.facts


class _FileReader(DeclarationReader):
    def __init__(self, builder: FactsBuilder, is_cpp: bool, is_header: bool) -> None:
        super().__init__(builder, is_cpp, is_header)
        self.on("preproc_include", lambda node: macros.read_include(builder, node))
        self.on("preproc_def preproc_function_def", self._macro)
        self.on("namespace_definition", self._namespace)
        self.on("namespace_alias_definition using_declaration", self._using)
        self.on(_SPECIFIERS, self._specifier)
        self.on("type_definition", self._typedef)
        self.on("friend_declaration", self._friend)

    def _macro(self, node: Node) -> None:
        macros.read_macro(self.builder, node, self.is_header)

    def _namespace(self, node: Node) -> None:
        builder, name = self.builder, node.child_by_field_name("name")
        outer = builder.namespace, self.is_hidden
        self.is_hidden |= name is None
        if name and not child(node, "inline"):
            steps = [builder.namespace, *re.findall(r"\w+", text(name))]
            builder.namespace = ".".join(filter(None, steps))
            builder.facts.notes[OPENED + steps[-1]] = []
            # Code outside any definition looks names up from the file's main namespace.
            whole = builder.facts.definitions[FILE]
            if builder.namespace.startswith(whole.namespace):
                whole.namespace = builder.namespace
        self.field(node, "body")
        builder.namespace, self.is_hidden = outer

    def _using(self, node: Node) -> None:
        builder, written = self.builder, parts(node)[-1]
        path = "".join(text(written).split())
        if alias := node.child_by_field_name("name"):
            builder.add_import(path, "", text(alias), node)
        elif child(node, "namespace", "enum"):
            builder.add_import(path, "*", "", node)
        elif builder.current.kind == "class":
            self.named(written, "import")
        else:
            module, _, name = path.rpartition("::")
            builder.add_import(module or "::", name, name, node, exported=self.is_header)

    def _specifier(
        self, node: Node, typedef: Node | None = None, whole: Node | None = None
    ) -> Expr:
        """A `typedef` lends its name to a type that has none."""
        builder, body = self.builder, node.child_by_field_name("body")
        name = node.child_by_field_name("name") or typedef
        if body is None:
            return self._tag(name) if name else None
        is_enum = node.type == "enum_specifier"
        is_bare = node.next_sibling is not None and node.next_sibling.type == ";"
        if name is None and (is_enum or is_bare):  # its members belong to the scope around it
            self._members(body, PLAIN)
            return PLAIN
        is_scoped = not is_enum or child(node, "class", "struct")
        outer = builder.current.qualified
        with self.defining(path_of(name) if name else [], "class", whole or node, body) as type_:
            own = Instance(Declared(builder.scope))
            type_.qualified = type_.qualified if name else outer
            bases = (each for each in parts(child(node, "base_class_clause")))
            type_.bases = tuple(filter(None, [self.type_(each, "base") for each in bases]))
            if is_scoped:
                self._members(body, own)
        if not is_scoped:
            self._members(body, own)
        return own

    def _tag(self, name: Node) -> Expr:
        if name.child_count:
            return self.type_(name)
        self.builder.facts.notes[TAG + text(name)] = []
        return Instance(
            self.builder.refer(Special("tag", (text(name),)), name, "type", name=text(name))
        )

    def _members(self, body: Node, type_: Expr) -> None:
        if body.type == "enumerator_list":
            self._enumerators(body, type_)
        else:
            self.walk(body)

    def _enumerators(self, body: Node, type_: Expr) -> None:
        is_member = self.builder.current.kind == "class"
        for each in parts(body):
            if each.type == "enumerator":
                with self.defining(
                    each.children[:1], "field" if is_member else "variable", each
                ) as item:
                    item.type = type_
                    self.field(each, "value")
            elif each.type.startswith(("preproc_if", "preproc_el")):
                self._enumerators(each, type_)
            else:
                self.value(each)

    def _typedef(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        declarators = [declarator(each) for each in node.children_by_field_name("declarator")]
        type_: Expr = None
        if written and declarators and written.child_by_field_name("body"):
            first, tag = declarators[0], written.child_by_field_name("name")
            is_one = not first.is_indirect and (tag is None or text(tag) == text(first.name))
            if is_one:
                type_ = self._specifier(written, declarators.pop(0).name, node)
            else:
                type_ = self._specifier(written)
        for each in declarators:
            with self.defining([each.name] if each.name else [], "alias", node) as alias:
                alias.type = self.declared_type(type_ or self.type_(written), each)
                if each.is_function:
                    taken = tuple([parameter.type for parameter in self.parameters(each.call)])
                    alias.type = Lambda(alias.type, taken)

    def _friend(self, node: Node) -> None:
        """A friend is not a member, and only one with a body is a definition."""
        if defined := child(node, "function_definition"):
            self.value(defined)
        else:
            self.walk(child(node, "declaration") or node)
