"""What surely does not fit in Python."""

from lain_server.languages.python.excuses import excused
from lain_server.languages.python.standard_bases import lacks_member, standard_method
from lain_server.languages.type_rules import TypeRules, families, operators, pairs


def _members(*types: type) -> str:
    return "|".join({name for each in types for name in dir(each)})


RULES = TypeRules(
    families=families(
        text="str string repr",
        number="int len",
        float="float complex",
        bool="bool",
        bytes="bytes bytearray",
        # The reader does not tell these apart, as in `sorted(x)` and `{x}`.
        list="list List tuple Tuple set Set frozenset FrozenSet deque iterator range",
        map="dict Dict defaultdict OrderedDict",
        abstract="Iterable Iterator Sequence MutableSequence Collection Generator Mapping"
        " MutableMapping",
        promise="Awaitable Coroutine Future Task",
    ),
    conversions=pairs("bool number", "number float")
    | pairs("text bytes list map", "abstract")
    | pairs("abstract", "list map text bytes"),
    members={
        "text": _members(str),
        "number": _members(int) + "|is_integer",
        "float": _members(float, complex),
        "bool": _members(bool),
        "bytes": _members(bytes, bytearray),
        "list": _members(list, tuple, set) + "|appendleft|popleft|extendleft|rotate|send|close",
        "map": _members(dict) + "|move_to_end|default_factory",
        "promise": "send|throw|close|cr_\\w+",
        "void": r"__\w+",
    },
    broad=r"(?!(pathlib|datetime|decimal|re|io|uuid|logging|argparse)\.|.*\b(Text|Binary)?IO$).*",
    anything=frozenset({"", "Any", "object"}),
    alike=operators("+ - / // < <= > >="),
    numeric=operators("- // **"),
    gives={
        "str": r"os\.path\.(join|\w+name|\w+path|expand\w+)|os\.(getcwd|fsdecode|getenv)"
        r"|json\.dumps|chr"
        r"|(str|string)\.([lr]?strip|lower|upper|replace|format|join|title|[lr]just|center)"
        r"|os\.environ\.get|(shlex|textwrap)\.(quote|join|dedent|indent|fill)|re\.escape"
        r"|bytes\.decode|pathlib\.\w+\.(name|stem|suffix|read_text|as_posix)",
        "int": r"ord|hash|(str|string|list)\.(count|index|r?find)",
        "float": r"time\.(time|monotonic|perf_counter)",
        "bool": r"isinstance|issubclass|hasattr|callable|any|all|os\.path\.(exists|is\w+)"
        r"|(str|string)\.(is\w+|\w+with)|pathlib\.\w+\.(exists|is_\w+)",
        "bytes": r"(str|string)\.encode|pathlib\.\w+\.read_bytes",
        "pathlib.Path": r"pathlib\.\w+\.(parent|resolve|absolute|expanduser|joinpath|with_\w+|cwd)",
    },
    takes={
        "float": r"range|chr|time\.sleep|math\.(ceil|floor|sqrt)",
        "str": r"(str|string)\.(split|\w+with|r?find|replace|[lr]?strip)"
        r"|pathlib\.\w+\.write_text"
        r"|(shlex|textwrap)\.(split|quote|dedent|indent|wrap|fill)|os\.(getenv|environ\.get)",
    },
    holds={"str": r"os\.environ|sys\.argv|(str|string)\.r?partition|shlex\.split", "int": "range"},
    adding=operators("append appendleft add remove discard index count"),
    by_key=operators("get pop setdefault"),
    iterating=frozenset({"len", "sorted", "list", "tuple", "set", "join", "extend", "zip", "any"}),
    standard_method=standard_method,
    lacks_member=lacks_member,
    universal=frozenset(dir(object)),
    dynamic=True,
    converts=False,
    unawaited="never runs",
    exact_tuples=True,
    explicit_self=True,
    excused=excused,
)
