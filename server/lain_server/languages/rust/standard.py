"""What the containers, wrappers and iterators of Rust's standard library give."""

from lain_server.languages.resolver.generics import may_be_ours
from lain_server.languages.values import (
    UNKNOWN,
    Foreign,
    Object,
    Placeholder,
    Value,
    Values,
    union,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OUTSIDE: Values = (Foreign(""),)
"""Some value of a type from outside the repository."""

_POINTERS = _words("""Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard
    Lazy LazyLock LazyCell ManuallyDrop""")
_SAME = _words("""clone to_owned to_vec as_ref as_mut as_deref as_deref_mut as_slice as_mut_slice
    cloned copied or or_else map_err context with_context wrap_err inspect inspect_err take replace
    deref deref_mut split_off default from new""")
_ITERATING = _words("""iter iter_mut into_iter par_iter drain rev filter skip skip_while take_while
    step_by chain peekable by_ref fuse cycle""")
_UNWRAPPING = _words("""unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut
    into_inner or_insert or_insert_with or_default get_or_insert get_or_insert_with get_or_init
    swap_remove""")
_OPTIONAL = _words("""get get_mut first first_mut last last_mut pop pop_front pop_back front back
    next next_back nth peek find max min max_by min_by max_by_key min_by_key ok ok_or ok_or_else
    upgrade recv try_recv entry""")
_GUARDING = _words("lock try_lock read write")
_MAPPING = _words("map then")
_FLATTENING = _words("and_then filter_map flat_map find_map map_while")
_PLAIN = _words("""len is_empty is_some is_none is_ok is_err contains contains_key count any all
    position to_string eq ne cmp partial_cmp fmt hash push insert extend clear join""")
_CONVERTING = _words("into try_into parse collect sum product downcast downcast_ref downcast_mut")
COMMON_METHODS = _SAME.union(
    _ITERATING, _UNWRAPPING, _OPTIONAL, _GUARDING, _MAPPING, _FLATTENING, _PLAIN, _CONVERTING
) | {"enumerate", "zip", "keys", "values", "remove", "for_each", "fold"}


def tail(value: Value) -> str:
    """The last name of a foreign path."""
    return value.name.rpartition(".")[2] if isinstance(value, Foreign) else ""


def peeled(values: Values) -> Values:
    """What smart pointers point to."""
    return union(
        peeled(each.arguments[0])
        if isinstance(each, Foreign) and each.arguments and tail(each) in _POINTERS
        else (each,)
        for each in values
    )


def bounded(values: Values) -> Values:
    """Type parameters replaced by their bounds."""
    return union((v.bound or UNKNOWN) if isinstance(v, Placeholder) else (v,) for v in values)


def content(value: Value) -> Values:
    """What indexing gives, or `?`: a map's values, or else the first type argument."""
    if not isinstance(value, Foreign):
        return UNKNOWN
    if not value.arguments:
        return OUTSIDE if tail(value) in ("", "str", "String") else UNKNOWN
    return value.arguments[1 if _is_map(value) else 0] or UNKNOWN


def elements(value: Value) -> Values:
    if isinstance(value, Foreign) and _is_map(value):
        return (Foreign("tuple", value.arguments[:2]),)
    return content(value)


def wrapped(name: str, inner: Values) -> Values:
    return (Foreign(name, (inner,)),)


def method_result(receiver: Value, name: str, items: Values, given: list[Values]) -> Values:
    """`items` is what iterating over the receiver yields; `given` are the arguments' results."""
    kind, first = tail(receiver), given[0] if given else UNKNOWN
    inside = items if isinstance(receiver, Object) else content(receiver)
    if name in ("into", "as_ref", "borrow") and kind in ("Into", "AsRef", "Borrow"):
        return inside
    if name in _PLAIN:
        return OUTSIDE
    if name in _SAME or (name == "filter" and kind == "Option"):
        return (receiver,)
    if name in _ITERATING:
        return wrapped("Iterator", items)
    if name in _UNWRAPPING or (kind, name) in (("Vec", "remove"), ("RefCell", "get_mut")):
        return inside
    if name in _GUARDING:
        return wrapped("LockResult", inside)
    if name in _OPTIONAL or name == "remove":
        return wrapped("Option", inside)
    if name in _MAPPING or name in _FLATTENING:
        return wrapped("Iterator", first if name in _MAPPING else union(map(elements, first)))
    if name in ("enumerate", "zip"):
        pair = (OUTSIDE, items) if name == "enumerate" else (items, union(map(elements, first)))
        return wrapped("Iterator", (Foreign("tuple", pair),))
    if name.endswith(("keys", "values", "values_mut")) and isinstance(receiver, Foreign):
        is_keys = name.endswith("keys") and receiver.arguments
        return wrapped("Iterator", receiver.arguments[0] if is_keys else inside)
    return UNKNOWN if name in _CONVERTING or may_be_ours((receiver, *union(given))) else OUTSIDE


def _is_map(value: Foreign) -> bool:
    return tail(value).endswith("Map") and len(value.arguments) > 1
