"""Swift's syntax for dispatch detection: NotificationCenter, Vapor and Swinject."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call_expression": s.call("0", "call_suffix/value_arguments", "call_suffix/lambda_literal"),
    "navigation_expression": s.member("target", "suffix/suffix"),
    "value_argument": s.pair("name", "value"),
    "property_declaration": s.assignment("name", "value"),
    "enum_entry": s.assignment("name", "raw_value"),
    "assignment": s.assignment("target", "result"),
    "for_statement": s.loop("item", "collection"),
    "function_declaration": s.function(),
    "lambda_literal": s.function("statements"),
    "ternary_expression": s.choice("if_true", "if_false"),
    "line_string_literal": s.STRING,
    "additive_expression": s.OPERATION,
    "array_literal": s.LIST,
    "dictionary_literal": s.ALTERNATING,
}

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_swift", "language")},
    shapes=_SHAPES,
    aliases=frozenset({"Name"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        Pattern("signal", "sends", "post", "name"),
        Pattern("signal", "handles", "addObserver", "name|forName", "selector|using|-1"),
        Pattern("route", "handles", common.VERBS, "0", "use|-1", common.ROUTER, "#name"),
        Pattern("route", "prefixes", "grouped"),
        Pattern("route", "sends", "URL", "string", loose=True),
        Pattern("route", "sends", "test", "1", receiver="app", qualifier="0"),
        Pattern("reflection", "sends", "NSSelectorFromString NSClassFromString Selector"),
    ),
)
