"""Rust's syntax for dispatch detection: actix, rocket, axum, reqwest and Tauri's events."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call_expression": s.call("function", "arguments"),
    "macro_invocation": s.call("macro", "token_tree"),
    "attribute": s.call("0", "arguments"),
    "struct_expression": s.call("name"),
    "field_expression": s.member("value", "field"),
    "scoped_identifier": s.member("path", "name"),
    "scoped_type_identifier": s.member("path", "name"),
    "generic_function": s.generic("function", "type_arguments"),
    "index_expression": s.index("0", "1"),
    "const_item": s.assignment("name", "value"),
    "static_item": s.assignment("name", "value"),
    "let_declaration": s.assignment("pattern", "value"),
    "assignment_expression": s.assignment("left", "right"),
    "for_expression": s.loop("pattern", "value"),
    "function_item": s.function(),
    "closure_expression": s.function(),
    "type_cast_expression": s.choice("value"),
    "string_literal": s.STRING,
    "raw_string_literal": s.STRING,
    "binary_expression": s.OPERATION,
    "array_expression": s.LIST,
    "tuple_expression": s.LIST,
}

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_rust", "language")},
    shapes=_SHAPES,
    decorators=frozenset({"attribute"}),
    aliases=frozenset({"new", "from", "into", "to_string", "to_owned", "as_str", "clone"}),
    formatters=frozenset({"format"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.HTTP_CALLS,
        Pattern("route", "handles", "@get @post @put @patch @delete", "0", "@", qualifier="#name"),
        Pattern("route", "handles", "route", handler="1"),
        Pattern("route", "encloses", "nest"),
        Pattern("route", "mounts", "nest", handler="1"),
        Pattern("route", "prefixes", "scope"),
        Pattern("route", "sends", "uri", loose=True),
    ),
)
