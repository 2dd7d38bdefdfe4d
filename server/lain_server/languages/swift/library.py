"""Swift's collections."""

from lain_server.languages.nominal.library import Library, roles, words

LIBRARY = Library(
    string="String",
    methods=roles(
        element="first last min max removeFirst removeLast popLast randomElement next",
        stored="remove removeValue get",
        storing="append insert send",
        same="filter sorted reversed shuffled prefix suffix dropFirst dropLast makeIterator",
        numbered="enumerated",
        mapped="map compactMap",
        flattened="flatMap",
        visited="forEach contains allSatisfy firstIndex lastIndex removeAll sort sink reduce",
        argument="XCTUnwrap type",
        type="decode",
    ),
    properties=roles(
        element="first last", key="key", stored="value", keys="keys", values="values", same="lazy"
    ),
    scalars=words("string int uint int32 int64 double float cgfloat bool data url date"),
    comparing=words("sort sorted min max"),
    folding=words("reduce"),
    sequences=words("Sequence Collection"),
)

COMMON_MEMBERS = frozenset([*LIBRARY.methods, *LIBRARY.properties]) | words(
    """append cancel count data description encode error failure hash id index init insert isEmpty
    joined name none rawValue reduce resume size some start string success text title type url"""
)
