"""Reads Rust's `use` trees, `extern crate` and `mod name;`."""

from tree_sitter import Node

from lain_server.languages.rust.path_reader import KEYWORDS, PathReader
from lain_server.languages.syntax import child, parts, text

MOD = "mod "
"""Starts the module of the import that `mod name;` is. The note of that name finds the parent."""
EXTERN = "extern "


def is_public(item: Node) -> bool:
    return item.children[0].type == "visibility_modifier"


def read_use(reader: PathReader, node: Node) -> None:
    argument = node.child_by_field_name("argument")
    pending: list[tuple[list[Node], Node]] = [([], argument)] if argument else []
    while pending:
        prefix, tree = pending.pop()
        if tree.type == "use_list":
            pending += [(prefix, each) for each in reversed(parts(tree))]
        elif tree.type == "scoped_use_list":
            pending.append((prefix + _steps(tree.child_by_field_name("path")), tree.children[-1]))
        elif tree.type == "use_wildcard":
            steps = prefix + _steps(next(iter(parts(tree)), None))
            _add(reader, steps, "*", "", tree, is_public(node))
        elif steps := prefix + _steps(tree.children[0] if tree.type == "use_as_clause" else tree):
            if len(steps) > 1 and steps[-1].type == "self":
                steps.pop()
            name = text(steps[-1])
            alias = text(tree.child_by_field_name("alias")) or name
            if len(steps) > 1 and name not in KEYWORDS:
                _add(reader, steps[:-1], name, alias, tree, is_public(node))
            else:
                _add(reader, steps, "", alias, tree, is_public(node))


def read_extern_crate(reader: PathReader, node: Node) -> None:
    name = text(node.child_by_field_name("name") or child(node, "self"))
    alias = text(node.child_by_field_name("alias")) or name
    reader.builder.add_import(EXTERN + name, "", alias, node, exported=is_public(node))


def read_mod(reader: PathReader, node: Node, path: str) -> None:
    """`path` is that of a `#[path]` attribute, if there is one."""
    name = text(node.child_by_field_name("name"))
    target = path or name.removeprefix("r#")
    reader.builder.add_import(MOD + target, "", name, node, exported=is_public(node))
    reader.builder.facts.notes[MOD + module_name(target)] = []


def module_name(path: str) -> str:
    """`net` for both `src/net.rs` and `src/net/mod.rs`."""
    return path.removesuffix(".rs").removesuffix("/mod").rpartition("/")[2]


def _add(
    reader: PathReader, steps: list[Node], name: str, alias: str, node: Node, public: bool
) -> None:
    builder, module = reader.builder, "::".join(map(text, steps))
    imported = builder.add_import(module, name, alias, node, exported=public)
    if name:
        reader.prefixes(steps, "import")
    elif module.rpartition(":")[2] not in KEYWORDS:
        builder.refer(imported, node, "import", name=module, alias="" if alias == module else alias)


def _steps(node: Node | None) -> list[Node]:
    steps = []
    while node and node.type == "scoped_identifier":
        steps.append(node.children[-1])
        node = node.child_by_field_name("path")
    return ([node] if node else []) + steps[::-1]
