"""What the methods of Ruby's core classes, and ActiveRecord's finders, give."""

from lain_server.languages.resolver.members import type_of
from lain_server.languages.values import UNKNOWN, Entity, Foreign, Object, String, Value, Values


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_SAME_OBJECT = _names("dup clone freeze tap itself presence reload")
_ONE_ELEMENT = _names("first last find detect fetch pop shift sample min_by max_by [] delete")
_SAME_ELEMENTS = _names(
    "select reject filter sort sort_by reverse uniq compact to_a each take drop flatten << + -"
    " where order limit includes joins merge"
)
_MAPPERS = _names("map collect filter_map")
_YIELD_ELEMENT = (
    _ONE_ELEMENT
    | _SAME_ELEMENTS
    | _MAPPERS
    | _names(
        "each_with_index each_with_object flat_map any? all? none? count sum group_by find_each"
    )
)
_FINDERS = _names("find find_by find_by! first last take create create! find_or_create_by")
_QUERIES = _names("all where order limit includes joins")
_TEXTUAL = _names("to_s to_str inspect join strip chomp downcase upcase gsub sub to_sym to_i")
OBJECT_METHODS = _SAME_OBJECT | _names(
    "class is_a? kind_of? instance_of? nil? respond_to? send public_send method then raise puts"
    " require private protected public loop lambda proc format block_given? warn"
)
COMMON_MEMBERS = (
    _YIELD_ELEMENT
    | _TEXTUAL
    | OBJECT_METHODS
    | _names(
        "* / []= empty? size length keys values key? include? push clear split match to_h name"
        " call read write close index replace insert update message describe context it expect to"
        " before after let subject"
    )
)


def result(receiver: Value | None, name: str, block: Values) -> Values:
    """`block` is what the call's block gives."""
    if receiver is None:
        return () if name == "raise" else UNKNOWN
    if name in _SAME_OBJECT:
        return (receiver,)
    if name == "then":
        return block
    if name == "class" and isinstance(receiver, Object):
        return (Entity(receiver.type),)
    if isinstance(receiver, Entity) and (model := type_of(receiver)):
        if name in _QUERIES:
            return (Foreign("Array", ((Object(model),),)),)
        return (Object(model),) if name in _FINDERS or name == "allocate" else UNKNOWN
    if name in _TEXTUAL or isinstance(receiver, String):
        return (Foreign("String"),)
    if name in _MAPPERS:
        return (Foreign("Array", (block,)),)
    if not isinstance(receiver, Foreign) or not receiver.arguments:
        return UNKNOWN
    if name == "values":
        return (Foreign("Array", receiver.arguments[-1:]),)
    if name in _ONE_ELEMENT or name in _FINDERS:
        return receiver.arguments[-1]
    return (receiver,) if name in _SAME_ELEMENTS else UNKNOWN


def yielded(receiver: Value | None, name: str, position: int) -> Values:
    """What a block receives at `position`."""
    if receiver and name in ("tap", "then") and position == 0:
        return (receiver,)
    if isinstance(receiver, Foreign) and name in _YIELD_ELEMENT:
        return next(iter(receiver.arguments[position:]), UNKNOWN)
    return UNKNOWN
