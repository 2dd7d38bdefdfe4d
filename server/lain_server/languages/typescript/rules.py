"""What surely does not fit in TypeScript and JavaScript."""

import re
from collections.abc import Sequence

from lain_server.languages.type_rules import (
    Excuse,
    TypeRules,
    any_word,
    families,
    operators,
    pairs,
)

_OBJECT = "toString toLocaleString valueOf hasOwnProperty constructor "
_SEQUENCE = _OBJECT + "length at concat includes indexOf lastIndexOf slice "
_COLLECTION = _OBJECT + "size has delete clear keys values entries forEach "


def _excused(lines: Sequence[str], number: int) -> set[Excuse]:
    above = "".join(lines[max(number - 2, 0) : number - 1])
    if re.search(r"(?://|/\*)\s*@ts-expect-error", above):
        return {"name", "call", "type"}
    return {"type"} if "@ts-ignore" in above else set()


RULES = TypeRules(
    families=families(
        text="string",
        number="number",
        bigint="bigint",
        bool="boolean is",
        symbol="symbol",
        list="Array tuple",
        map="Map ReadonlyMap WeakMap",
        set="Set ReadonlySet WeakSet",
        promise="Promise PromiseLike",
        record="Record",
        date="Date",
        pattern="RegExp",
        abstract="Iterable ArrayLike",
    ),
    conversions=pairs("text list map set record", "abstract")
    | pairs("list map set date pattern promise", "record")
    | pairs("number", "bigint"),
    members={
        "text": any_word(
            _SEQUENCE + r"char\w+ codePointAt (starts|ends)With localeCompare match\w* normalize"
            r" pad\w+ repeat replace\w* search split substr\w* to\w+Case trim\w* \w+WellFormed"
        ),
        "number": any_word(_OBJECT + "toFixed toExponential toPrecision"),
        "bigint": any_word(_OBJECT),
        "bool": any_word(_OBJECT),
        "symbol": any_word(_OBJECT + "description"),
        "list": any_word(
            _SEQUENCE + r"copyWithin entries every fill filter find\w* flat\w* forEach join keys"
            r" map pop push reduce\w* reverse shift some sort splice to[RS]\w+ unshift values with"
        ),
        "map": any_word(_COLLECTION + "get set"),
        "set": any_word(_COLLECTION + r"add union intersection \w*[dD]ifference is\w+"),
        "promise": any_word(_OBJECT + "then catch finally"),
        "void": "",
    },
    anything=frozenset({"", "any", "unknown"}),
    alike=operators("=== !== == != < <= > >= - * / %"),
    numeric=operators("- * / % ** & | << >>"),
    universal=frozenset(_OBJECT.split()),
    gives={
        "number": r"(string|Array|tuple)\.length|(Map|Set)\.size|Math\.\w+|Date\.now|Number"
        r"|parse(Int|Float)|Date\.getTime|performance\.now",
        "string": r"String|encodeURI\w*|(node:)?path\.(join|resolve|relative|\w+name)|process\.cwd",
        "boolean": r"Boolean|Array\.isArray|RegExp\.test",
    },
    takes={
        "number": r"Math\.\w+|(string|Array)\.(slice|at|substring|charAt)",
        "string": r"JSON\.parse|parse(Int|Float)|(node:)?path\.(join|resolve|relative|\w+name)"
        r"|string\.(startsWith|endsWith|includes|indexOf)|RegExp\.(test|exec)|\w*Error",
    },
    adding=operators("push unshift includes indexOf add has delete"),
    by_key=operators("get set has delete"),
    dynamic=True,
    structural=True,
    converts=False,
    unawaited="runs",
    static_on_objects=False,
    excused=_excused,
)
