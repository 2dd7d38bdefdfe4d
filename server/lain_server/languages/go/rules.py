"""What surely does not fit in Go."""

from lain_server.languages.go.type_reader import PREDECLARED
from lain_server.languages.type_rules import TypeRules, families, operators, pairs

_NUMBERS = {name: name for name in PREDECLARED - {"bool", "error", "string"}}

RULES = TypeRules(
    order="name type",
    families=_NUMBERS
    | families(text="string", bool="bool", list="slice", map="map", chan="chan", tuple="tuple")
    | families(abstract="error", uint8="byte", int32="rune")
    | {"untyped number": "number", "untyped string": "text"},
    conversions=pairs("number", " ".join(_NUMBERS)),
    members=dict.fromkeys([*_NUMBERS, "text", "bool", "list", "map", "tuple", "void"], ""),
    # A constant fits a library's own number or string, but no value of another type does.
    broad=r"(?!(io|bytes|bufio|context|sync|strings|regexp|testing)\.).*",
    anything=frozenset({"any", "interface { }"}),
    alike=operators("== != < <= > >= + - * / % & | && ||"),
    numeric=operators("- * / % & | << >>"),
    gives={
        "string": r"fmt\.Sprint\w*|strings\.(Join|To\w+|Trim\w*|Replace\w*|Repeat)|strconv\.Itoa"
        r"|(path|path/filepath)\.(Join|Base|Dir|Ext|Clean)|os\.Getenv",
        "bool": r"(strings|bytes)\.(Has\w+|Contains\w*|Equal\w*)",
        "int": r"(strings|bytes)\.(\w*Index\w*|Count)",
    },
    takes={
        "string": r"strings\.(?!Join|Map)\w+|strconv\.(Atoi|Parse\w+|Quote)|errors\.New"
        r"|(path|path/filepath)\.(Join|Base|Dir|Ext|Clean)|os\.(Open|ReadFile|Stat|Getenv)",
        "int": r"strconv\.Itoa",
    },
    iterating=operators("len cap"),
    library_methods={"Error": 0, "Len": 0, "Read": 1, "Write": 1}
    | dict.fromkeys(["Less", "Swap", "ServeHTTP"], 2),
    library_takers=dict.fromkeys(["Len", "Less", "Swap"], r"sort\.(Sort|Stable|Rev|Int)|\S*heap\.")
    | {
        "Error": "error$",
        "Read": r"io\.Read|bufio\.New(Reader|Scanner)",
        "Write": r"io\.Write|bufio\.NewWriter|fmt\.Fprint",
        "ServeHTTP": r"net/http\.Handler?$",
    },
    converts=False,
    exact_tuples=True,
    multiple_results=True,
    pointers=True,
    embeds=True,
    explicit_self=True,
)
