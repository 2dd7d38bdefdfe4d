"""What surely does not fit in Java, Kotlin, C# and Swift."""

from dataclasses import replace

from lain_server.languages.type_rules import TypeRules, any_word, families, operators, pairs

_SHARED = TypeRules(
    families=families(
        text="String string",
        number="int long short byte float double decimal uint ulong Int Integer Long Short Byte"
        " Float Double",
        char="char Char Character",
        bool="boolean bool Boolean Bool",
        array="Array",
        void="void Void Unit",
    ),
    conversions=pairs("char number", "char number"),
    anything=frozenset({"Object", "object", "Any ?", "Any"}),
)
_OBJECT = "toString equals hashCode getClass compareTo "

JAVA = replace(
    _SHARED,
    order="type name",
    families={
        **_SHARED.families,
        **families(
            abstract="List Set Collection Iterable Iterator Map Queue Deque",
            promise="CompletableFuture",
            option="Optional",
        ),
    },
    members={
        "text": any_word(
            _OBJECT + r"length is(Empty|Blank) char\w+ codePoint\w+ (last)?[iI]ndexOf"
            r" sub\w+ trim strip\w* (starts|ends)With con\w+ matches"
            r" regionMatches replace\w* split lines repeat to(Lower|Upper)Case"
            r" toCharArray get(Bytes|Chars) \w+IgnoreCase intern format\w* indent"
        ),
        "number": any_word(_OBJECT + r"\w+Value isNaN isInfinite"),
        "bool": any_word(_OBJECT + "booleanValue"),
        "array": any_word(_OBJECT + "length clone"),
        "void": "",
    },
    broad=r"(?!java\.|StringBuilder$|Class$|Throwable$|\w*Exception$).*"
    r"|.*\b(Object|Number|Comparable|Serializable|CharSequence|Cloneable)",
    alike=operators("== != < <= > >= - * / % && ||"),
    numeric=operators("- * / % < <= > >= << >>"),
    gives={
        "int": r".*\.(size|length|indexOf|hashCode)",
        "String": r".*\.toString|.*String\.(trim|substring|to\w+Case|replace\w*|format|valueOf)",
        "boolean": r".*\.(isEmpty|equals\w*|contains\w*|(starts|ends)With)",
    },
    library_methods=dict.fromkeys(["toString", "hashCode", "iterator", "hasNext", "next"], 0)
    | dict.fromkeys(["close", "run", "call", "clone", "size"], 0)
    | {"equals": 1, "compareTo": 1, "compare": 2},
    universal=frozenset({"toString", "equals", "hashCode"}),
    converts=False,
)
KOTLIN = replace(_SHARED, static_on_objects=False)
CSHARP = replace(
    _SHARED,
    order="type name",
    families={**_SHARED.families, **families(promise="Task ValueTask")},
    members={"promise": r"Result|Wait\w*|Conf\w+|Cont\w+|Get\w+|Is\w+|As\w+|Status|Exception"},
    unawaited="runs",
    static_on_objects=False,
)
SWIFT = replace(_SHARED, conversions=pairs("text", "char"), static_on_objects=False)
