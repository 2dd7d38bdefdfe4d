"""What one file says, read from its bytes alone. Lines count from 1."""

from typing import Literal

import msgspec

from lain_server.languages.expressions import Arguments, Expr

Kind = Literal[
    "file",
    "module",  # inside a file, as Rust's `mod` or TypeScript's `namespace`
    "class",  # also a struct, a record, an enum or a mixin
    "interface",  # also a trait or a protocol
    "extension",  # a block that adds members or bases to its `receiver`; it binds no name
    "alias",  # another name for a type
    "function",
    "method",
    "constructor",
    "property",  # written as a method, read as a field
    "field",
    "variable",
]
TYPES = frozenset({"class", "interface"})
CALLABLES = frozenset({"function", "method", "constructor"})

UseKind = Literal["call", "import", "export", "base", "type", "value", "write", "override", "patch"]
"""A test that `patch`es a definition runs none of it, and needs only its name to be there."""
ParameterKind = Literal["positional", "either", "keyword", "variadic", "keywords"]

INLINE_TESTS = "tests"
"""The note of a file that has tests beside its code: see `Language.is_test`."""

READ_AS = "read as"
"""The note of a script that has no extension: the one that its shebang stands for."""

PATCHES = "patches"
"""The note of a file that names a definition by its dotted path, to replace it."""

FILE = 0
"""The index of the definition that stands for the file itself."""


class _Fact(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    pass


class Parameter(_Fact):
    name: str
    kind: ParameterKind = "positional"
    """`either` may be passed by position or by name; `keywords` collects unknown names."""
    optional: bool = False
    type: Expr = None


class Definition(_Fact):
    """Overloads, and a getter and its setter, are separate definitions with one name."""

    name: str
    kind: Kind
    owner: int
    qualified: str
    """`Class.method`, without the namespace."""
    line: int
    """Where the name stands."""
    start_line: int
    end_line: int
    span: tuple[int, int]
    """Offsets into `extraction.code_in(path, source).text`."""
    signature: str = ""
    """The header on one line. When it changes, users may break."""
    type: Expr = None
    """What a variable holds, a function returns or an alias stands for."""
    parameters: tuple[Parameter, ...] | None = None
    """Without the receiver (`self`). None where they are not known."""
    decorators: tuple[Expr, ...] = ()
    bases: tuple[Expr, ...] = ()
    type_parameters: tuple[tuple[str, Expr], ...] = ()
    """Each name with a value of its bound."""
    exported: bool = True
    """Whether another file can reach it by this name."""
    static: bool = False
    namespace: str = ""
    """Dotted. Set on top-level definitions, in languages whose names span files."""
    receiver: Expr = None
    """The type that this member or extension belongs to, when declared outside of it."""
    partial: bool = False
    """A type that is one with all others of the same full name."""
    structural: bool = False
    """An interface that a type implements just by having its methods."""
    extends: Expr = None
    """A value of the type on which this is used like a member, wherever its name is in scope."""
    required: bool = False
    """A member that whoever implements or builds its type must supply."""


class Import(_Fact):
    module: str
    """As written; `Language.resolve_module` interprets it."""
    name: str
    """The member that is taken: empty for the module itself, `*` for all."""
    alias: str
    """The name that it binds, if any."""
    line: int
    scope: int = FILE
    exported: bool = False
    """Whether importers of this file see it too."""
    is_inert: bool = False
    """Loading this file does not run it: it is for a type checker, or for a script's own run."""


class Reference(_Fact):
    """One place that names something which is not a local variable."""

    name: str
    expr: Expr
    line: int
    scope: int
    kind: UseKind = "value"
    arguments: Arguments | None = None
    alias: str = ""
    """The other name that an import or export gives it."""
    result: int | None = None
    """For a call, the entry of `FileFacts.locals` that holds what it returns."""


GIVEN, RETURNED, UNPACKED, TESTED, DROPPED = "=", "return", ",", "if", ";"
NARROWED, CALLED, BUILT, ENTERED, FORMATTED = "typeof", "()", "{", "with", "format"


class Demand(_Fact):
    """Something that code does with a value, other than naming a member or passing it to a call."""

    form: str
    """`GIVEN` or `RETURNED` as `other`, `UNPACKED` into `Text(count)`, `TESTED`, `DROPPED`, an
    operator, `NARROWED` by its type, `ENTERED` as a context, `FORMATTED` into text, or `CALLED`
    to give `other`. `BUILT` is a literal: its value calls the type with the fields as arguments."""
    value: Expr
    line: int
    scope: int
    other: Expr = None


class Outline(_Fact):
    """The facts that are needed whenever a file is looked at."""

    definitions: list[Definition]
    """The file itself comes first, and an owner comes before its members."""
    imports: list[Import] = []
    exports: dict[str, Expr] = {}
    """Names offered to importers besides exported definitions and imports."""
    notes: dict[str, list[str]] = {}
    """Whatever else the language's own hooks need."""
    error_line: int = 0
    """The first syntax error, if any."""
    unparsed_words: list[str] = []
    """Words near syntax errors, whose meaning may have been lost."""


class FileFacts(Outline):
    references: list[Reference] = []
    locals: list[tuple[int, Expr]] = []
    """Each with the scope that it is evaluated in."""
    demands: list[Demand] = []
