"""What a piece of code stands for, in a form that is the same for every language.

Each expression describes a value. `"Cart"` is the class itself and `Instance("Cart")` is one
cart, so the annotation `cart: Cart` is written `Instance("Cart")`. A plain string is a name that
is not a local variable, and `None` is a value about which nothing is known.
"""

from __future__ import annotations

from typing import TypeAlias

import msgspec


class _Form(
    msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False, tag_field="_"
):
    pass


class Arguments(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    positional: tuple[Expr, ...] = ()
    keywords: tuple[tuple[str, Expr], ...] = ()
    spread: bool = False
    """More positional arguments follow, as in `f(*rest)`."""
    keyword_spread: bool = False
    trailing: tuple[Expr, ...] = ()
    """Closures after the brackets, which fill the last parameters."""
    types: tuple[Expr, ...] = ()
    """Explicit type arguments, each as a value of the type."""
    props: bool = False
    """They are an element's attributes, which a component need not take."""


class Attr(_Form, frozen=True, tag=0):
    """A member of an object, a type, a module or a namespace."""

    base: Expr
    name: str


class Call(_Form, frozen=True, tag=1):
    """What a function returns. Calling a type gives an instance of it."""

    callee: Expr
    arguments: Arguments = Arguments()


class Instance(_Form, frozen=True, tag=2):
    """A value of a type, with type arguments: `Instance("Box", (Instance("Cart"),))`."""

    type: Expr
    arguments: tuple[Expr, ...] = ()


class Builtin(_Form, frozen=True, tag=3):
    """A value of a type from outside the repository: `Builtin("list", (Instance("Cart"),))`."""

    name: str
    arguments: tuple[Expr, ...] = ()


class Item(_Form, frozen=True, tag=4):
    """`base[...]`, or with a position one part of a tuple."""

    base: Expr
    position: int | None = None


class Each(_Form, frozen=True, tag=5):
    """What a loop over `base` yields."""

    base: Expr


class Await(_Form, frozen=True, tag=6):
    base: Expr


class Either(_Form, frozen=True, tag=7):
    """A union, or the branches of a condition. With no options it is null."""

    options: tuple[Expr, ...] = ()


class Text(_Form, frozen=True, tag=8):
    """A string literal."""

    value: str


class This(_Form, frozen=True, tag=9):
    """The current object, or with `static` its type."""

    static: bool = False


class Super(_Form, frozen=True, tag=10):
    """The current object, seen as its bases."""


class Local(_Form, frozen=True, tag=11):
    """An entry of `FileFacts.locals`: stored and evaluated once, however often it is used."""

    index: int


class Declared(_Form, frozen=True, tag=12):
    """An entry of `FileFacts.definitions`."""

    index: int


class Imported(_Form, frozen=True, tag=13):
    """What an entry of `FileFacts.imports` brings in."""

    index: int


class Namespace(_Form, frozen=True, tag=14):
    """A namespace by its full dotted name. The global one is `Namespace("")`."""

    name: str


class Lambda(_Form, frozen=True, tag=15):
    """An anonymous function, or a value of a function type."""

    returns: Expr = None
    parameters: tuple[Expr, ...] = ()


class Passed(_Form, frozen=True, tag=16):
    """What `callee` declares for its argument at `position`.

    With `parameter`, that argument is a callback and this is what the callback receives there.
    """

    callee: Expr
    position: int
    parameter: int | None = None


class Special(_Form, frozen=True, tag=17):
    """A form that only one language has, evaluated by its `Language.special`."""

    form: str
    operands: tuple[Expr, ...] = ()


class Opaque(_Form, frozen=True, tag=18):
    """A variable about which only its name is known. `cart.total()` hints at a `Cart`."""

    name: str


Expr: TypeAlias = (
    str
    | Attr
    | Call
    | Instance
    | Builtin
    | Item
    | Each
    | Await
    | Either
    | Text
    | This
    | Super
    | Local
    | Declared
    | Imported
    | Namespace
    | Lambda
    | Passed
    | Special
    | Opaque
    | None
)

NULL = Either()
OTHER_FIELDS = "..."
"""Ends the fields of a record that may have more."""
OPERATION = "operation"
"""The form of a `Special` that is arithmetic on its operands. No name is resolved through one."""
PARTIAL = "Partial"
"""A last type argument, which says that a value of the type need not have every member."""
MARK = "`"
"""What follows it in a name tells a language's hooks which kind of definition is meant."""


def either(*options: Expr) -> Expr:
    """A union without repeats, nesting or nulls."""
    if len(options) == 1 and type(options[0]) is not Either:
        return options[0]
    flat: dict[Expr, None] = {}
    for option in options:
        if type(option) is Either:
            for inner in option.options:
                flat[inner] = None
        else:
            flat[option] = None
    return next(iter(flat)) if len(flat) == 1 else Either(tuple(flat))


def record_fields(type_name: str) -> list[str] | None:
    """An object of no named type is a `Builtin` whose name lists its fields: `{a,b`."""
    return type_name[1:].split(",") if type_name.startswith("{") else None


def dotted(name: str, separator: str = ".") -> Expr:
    """`a.b.c` as an expression."""
    first, *rest = name.split(separator)
    expr: Expr = first
    for part in rest:
        expr = Attr(expr, part)
    return expr


def last_name(expr: Expr) -> str:
    """The name that an expression ends in: `c` for `a.b.c`, `a.b.c()` and `c<T>`."""
    if type(expr) is str:
        return expr.partition(MARK)[0]
    if type(expr) is Attr or type(expr) is Builtin or type(expr) is Opaque:
        return expr.name.partition(MARK)[0]
    if type(expr) is Call:
        return last_name(expr.callee)
    return last_name(expr.type) if type(expr) is Instance else ""
