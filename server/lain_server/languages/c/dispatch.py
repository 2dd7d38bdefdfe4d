"""The syntax of C and C++ for dispatch detection: tables of functions, Qt, GLib and dlsym."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call_expression": s.call("function", "arguments"),
    "new_expression": s.call("type", "arguments"),
    "compound_literal_expression": s.call("type"),
    "field_expression": s.member("argument", "field"),
    "qualified_identifier": s.member("scope", "name"),
    "template_function": s.generic("name", "arguments"),
    "template_method": s.generic("name", "arguments"),
    "subscript_expression": s.index("argument", "index|indices"),
    "initializer_pair": s.pair("designator", "value"),
    "init_declarator": s.assignment("declarator", "value"),
    "assignment_expression": s.assignment("left", "right"),
    "preproc_def": s.assignment("name", "value"),
    "for_range_loop": s.loop("declarator", "right"),
    "function_definition": s.function(),
    "lambda_expression": s.function(),
    "conditional_expression": s.choice("consequence", "alternative"),
    "cast_expression": s.choice("value"),
    **dict.fromkeys(
        ["array_declarator", "pointer_declarator", "function_declarator"], s.choice("declarator")
    ),
    **dict.fromkeys(["string_literal", "concatenated_string", "preproc_arg"], s.STRING),
    "binary_expression": s.OPERATION,
    "initializer_list": s.LIST,
}

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_cpp", "language"), "c": ("tree_sitter_c", "language")},
    shapes=_SHAPES,
    patterns=(
        *common.MESSAGE_BUS,
        Pattern("message_bus", "handles", "subscribe", "<0>", "0"),
        Pattern("message_bus", "handles", "g_signal_connect g_signal_connect_after", "1", "2"),
        Pattern("message_bus", "sends", "g_signal_emit_by_name", "1"),
        Pattern("signal", "handles", "connect", "1", "-1", opening=r"[^,]*,\s*&", loose=True),
        Pattern("reflection", "sends", "dlsym GetProcAddress invokeMethod", "1"),
    ),
)
