"""Java's syntax for dispatch detection."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect

_SHAPES = {
    "method_invocation": s.call("name", "arguments", receiver="object"),
    "object_creation_expression": s.call("type", "arguments"),
    "annotation": s.call("name", "arguments"),
    "field_access": s.member("object", "field"),
    "method_reference": s.member("0", "-1"),
    "scoped_type_identifier": s.member("0", "-1"),
    "generic_type": s.generic("0", "type_arguments"),
    "array_access": s.index("array", "index"),
    "element_value_pair": s.pair("key", "value"),
    "variable_declarator": s.assignment("name", "value"),
    "assignment_expression": s.assignment("left", "right"),
    "enhanced_for_statement": s.loop("name", "value"),
    **dict.fromkeys(
        ["lambda_expression", "method_declaration", "constructor_declaration"], s.function()
    ),
    "ternary_expression": s.choice("consequence", "alternative"),
    "cast_expression": s.choice("value"),
    "string_literal": s.STRING,
    "binary_expression": s.OPERATION,
    "element_value_array_initializer": s.LIST,
    "array_initializer": s.LIST,
}

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_java", "language")},
    shapes=_SHAPES,
    loads_by_name=True,
    decorators=frozenset({"annotation", "marker_annotation"}),
    aliases=frozenset({"create", "unmodifiableMap"}),
    formatters=frozenset({"format", "formatted"}),
    patterns=(*common.MESSAGE_BUS, *common.CONTAINERS, *common.HTTP_CALLS, *common.JVM_FRAMEWORKS),
)
