"""The names by which the facts of a file and their resolution understand each other."""

from collections.abc import Mapping

from lain_server.languages.expressions import OTHER_FIELDS, Builtin, Expr

WHOLE_EXPORT = "module.exports"
"""What `require` gives: the value assigned to `module.exports`, or else the module."""
GLOBAL = "globalThis"
"""The namespace of what TypeScript declares outside of any module."""
SCRIPT = "script"
"""The namespace of a JavaScript file's top level, when it neither imports nor exports."""
COMPUTED_IMPORTS = "computed imports"
"""A note: how each module name that is put together at run time begins."""
USED_WHOLE = "used whole: "
"""With the last word of a module's name, a note that lists modules which are used as a value."""

CALL_SIGNATURE, INDEX_SIGNATURE = "(call)", "(index)"
COMPONENT_TYPES = frozenset({"FC", "FunctionComponent", "VFC", "ComponentType"})
"""React's types of a function that takes its first type argument."""
GUARD = "is"
"""The built-in type of `x is T`."""

STRING, NUMBER, BOOLEAN = Builtin("string"), Builtin("number"), Builtin("boolean")
_MAX_FIELDS = 32


def array(element: Expr) -> Expr:
    return Builtin("Array", (element,))


def promise(result: Expr) -> Expr:
    return Builtin("Promise", (result,))


def record(fields: Mapping[str, Expr], *, is_open: bool = False) -> Expr:
    """An object of no named type. Its name lists the fields and its arguments are their values."""
    names = [name for name in fields if name.replace("$", "_").isidentifier()][:_MAX_FIELDS]
    more = [OTHER_FIELDS] if is_open or len(names) < len(fields) else []
    return Builtin("{" + ",".join(names + more), tuple([fields[name] for name in names]))
