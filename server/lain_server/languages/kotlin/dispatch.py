"""Kotlin's syntax for dispatch detection, with Ktor's nested routes."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call_expression": s.call("0", "value_arguments", "annotated_lambda/lambda_literal"),
    "constructor_invocation": s.call("0", "value_arguments"),
    "navigation_expression": s.member("0", "-1"),
    "callable_reference": s.member("0", "-1"),
    "index_expression": s.index("0", "1"),
    "value_argument": s.pair("0", "-1"),
    "property_declaration": s.assignment("variable_declaration/0", "-1"),
    "assignment": s.assignment("left", "right"),
    "for_statement": s.loop("variable_declaration", "1"),
    "function_declaration": s.function("function_body"),
    "lambda_literal": s.function("-1"),
    "string_literal": s.STRING,
    "binary_expression": s.OPERATION,
    "infix_expression": s.OPERATION,
    "collection_literal": s.LIST,
}

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_kotlin", "language")},
    shapes=_SHAPES,
    loads_by_name=True,
    decorators=frozenset({"annotation"}),
    formatters=frozenset({"format"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        *common.HTTP_CALLS,
        *common.JVM_FRAMEWORKS,
        Pattern("route", "encloses", "route"),
    ),
)
