"""What surely does not fit in Rust."""

from lain_server.languages.type_rules import TypeRules, any_word, families, operators, pairs

_INTEGERS = " ".join(f"{sign}{size}" for sign in "iu" for size in (8, 16, 32, 64, 128, "size"))
_ANY = r"clone\w* to_owned to_string (try_)?into borrow\w* (partial_)?cmp eq ne fmt hash min max "
_NUMBER = any_word(
    _ANY + r"(checked|saturating|wrapping|overflowing|count|leading|trailing|rotate)_\w+"
    r" abs\w* pow\w* to_\w+"
    r" is_(ascii\w*|power_of_two|positive|negative|nan|finite) \w+_euclid clamp"
    r" signum i?log\w* i?sqrt floor ceil round div\w* add sub mul neg swap_bytes"
    r" next_\w+_of\w* eq_\w+"
)
_TEXT = any_word(
    _ANY + r"len is_empty is_ascii is_char_boundary as_(str|bytes\w*|ref|mut\w*|ptr) chars"
    r" bytes char_indices lines r?split\w* trim\w* (starts|ends)_with strip_\w+"
    r" contains r?find r?match\w* parse replace\w* repeat to_\w+ into_\w+ push"
    r" push_str pop insert\w* remove retain clear drain truncate extend\w* capacity"
    r" reserve\w* get\w* eq_\w+ make_\w+ escape_\w+ encode_\w+ write\w*"
)
_WRAPPER = (
    _ANY + r"unwrap\w* expect\w* map\w* and\w* or\w* as_(ref|mut|deref\w*|slice) (into_)?iter\w*"
    r" cloned copied flatten transpose inspect\w* (with_)?context "
)
_LIST = any_word(
    _ANY + r"len is_empty (into_)?iter\w* push\w* pop\w* insert remove swap\w*"
    r" retain\w* clear drain truncate extend\w* append capacity reserve\w*"
    r" get\w* first\w* last\w* front\w* back\w* sort\w* dedup\w* contains"
    r" (starts|ends)_with join concat r?split\w* r?chunks\w* windows reverse"
    r" fill\w* as_(slice|ref|mut\w*|ptr) to_vec into_boxed\w* binary_search\w*"
    r" copy_\w+ resize\w* splice write\w* read\w* \w*ascii\w* rotate\w* repeat"
    r" strip_\w+ shrink\w* par_\w+ partition_point"
)
_TRAITS = (
    r"Into\w* From\w* Try\w+ As(Ref|Mut) Borrow\w* Display Debug To\w+ \w*Iterator Any"
    r" Copy Clone Default (Partial)?(Eq|Ord) Hash Send Sync Sized Read Write BufRead Future"
    r" Error Pattern Fn\w*"
)

RULES = TypeRules(
    families={name: name for name in f"{_INTEGERS} f32 f64 char".split()}
    | families(text="str String", bool="bool", list="Vec slice VecDeque", tuple="tuple")
    | families(map="HashMap BTreeMap", set="HashSet BTreeSet", option="Option None")
    | families(result="Result", promise="Future", number="{integer}", float="{float}"),
    conversions=pairs("number", _INTEGERS) | pairs("float", "f32 f64"),
    members=dict.fromkeys(_INTEGERS.split(), _NUMBER)
    | {
        "bool": any_word(_ANY + "then then_some not"),
        "text": _TEXT,
        "list": _LIST,
        "option": any_word(
            _WRAPPER + r"is_some\w* is_none\w* ok_or\w* take\w* replace filter get_or\w+ xor zip"
        ),
        "result": any_word(_WRAPPER + r"is_ok\w* is_err\w* ok err wrap_err\w*"),
        "promise": any_word(r"then map\w* and_then boxed\w* fuse poll\w* instrument now_or_never"),
        "void": any_word(_ANY),
    },
    # Only the standard library's types can be told from traits by their names.
    broad=rf"(?!(std|core|alloc)\.).*|.*\b(?:{any_word(_TRAITS)}|[a-z]\w*)",
    alike=operators("== != < <= > >= + - * / % && ||"),
    numeric=operators("- * / % << >>"),
    gives={
        "usize": r".*\.(len|count)",
        "String": r".*\.(to_string|to_(lower|upper)case|as_str|trim)|String\.(new|from)",
        "bool": r".*\.(is_(empty|some|none|ok|err)|contains\w*|(starts|ends)_with)",
    },
    takes={"str": r".*String\.push_str"},
    adding=operators("push push_back push_front insert"),
    by_key=operators("insert entry"),
    library_methods=dict.fromkeys(["fmt", "from", "from_str", "try_from", "eq", "cmp", "hash"], 1)
    | dict.fromkeys(["partial_cmp", "read", "write", "seek", "index", "add", "serialize"], 1)
    | dict.fromkeys(["next", "default", "clone", "drop", "deref", "deref_mut", "flush"], 0)
    | dict.fromkeys(["into_iter", "as_ref", "source", "description", "size_hint"], 0)
    | dict.fromkeys(["into", "try_into", "as_mut", "borrow", "borrow_mut", "to_string"], 0)
    | dict.fromkeys(["neg", "not", "next_back", "fill_buf", "cause"], 0)
    | dict.fromkeys(["sub", "mul", "div", "rem", "bitand", "bitor", "index_mut", "ne"], 1)
    | dict.fromkeys(["add_assign", "sub_assign", "mul_assign", "extend", "from_iter"], 1)
    | dict.fromkeys(["write_all", "write_str", "consume", "poll", "deserialize"], 1),
    library_results={
        "Self": "from|default|clone|from_iter",
        "Result": "fmt|from_str|try_from|try_into|read|write(_all|_str)?|flush|seek|(de)?serialize",
        "Option": "next|next_back|partial_cmp|source|cause",
        "Ordering": "cmp",
        "bool": "eq|ne",
        "void": r"hash|drop|extend|consume|\w+_assign",
    },
    converts=False,
    unawaited="never runs",
    exact_tuples=True,
    pointers=True,
    explicit_self=True,
    static_on_objects=False,
)
