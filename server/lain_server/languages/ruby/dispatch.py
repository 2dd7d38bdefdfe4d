"""Ruby's syntax for dispatch detection: send, Rails, Sinatra, Sidekiq and Active Job."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call": s.call("method", "arguments", "block", receiver="receiver"),
    "scope_resolution": s.member("scope", "name"),
    "element_reference": s.index("object", "1"),
    "pair": s.pair("key", "value"),
    "assignment": s.assignment("left", "right"),
    "operator_assignment": s.assignment("left", "right"),
    "for": s.loop("pattern", "value"),
    **dict.fromkeys(["method", "singleton_method", "block", "do_block", "lambda"], s.function()),
    "conditional": s.choice("consequence", "alternative"),
    **dict.fromkeys(
        ["string", "bare_string", "simple_symbol", "delimited_symbol", "hash_key_symbol"], s.STRING
    ),
    "binary": s.OPERATION,
    **dict.fromkeys(["array", "string_array", "hash"], s.LIST),
}
_CALLBACKS = (
    "before_action after_action around_action before_save after_save before_create after_create"
    " before_update after_update before_destroy after_destroy after_commit validate"
)

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_ruby", "language")},
    shapes=_SHAPES,
    loads_by_name=True,
    aliases=frozenset({"freeze", "to_sym", "to_s"}),
    formatters=frozenset({"format"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        *common.HTTP_CALLS,
        Pattern("message_bus", "sends", "instrument"),
        Pattern("task_queue", "handles", "def:perform", "@owner", "@", loose=True),
        Pattern("task_queue", "sends", "perform_async perform_later perform_in perform_at", "^"),
        Pattern(
            "route", "handles", common.VERBS, "0", "to|1", "^$", "#name", loose=True, by_name=True
        ),
        Pattern("route", "sends", common.VERBS, "0", "", "^$", "#name", common.URL_OPENING, True),
        Pattern("route", "encloses", "namespace"),
        Pattern("reflection", "sends", "send public_send __send__ const_get", qualifier="^|#self"),
        Pattern("reflection", "sends", _CALLBACKS, "0..", "", "^$", "#self", loose=True),
    ),
)
