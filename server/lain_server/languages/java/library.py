"""Java's collections, streams and callback types."""

from lain_server.languages.nominal.library import Library, roles, words

LIBRARY = Library(
    string="String",
    methods=roles(
        element="""next previous peek poll pop take element first last getFirst getLast peekFirst
            peekLast pollFirst pollLast removeFirst removeLast nextElement firstElement lastElement
            firstEntry lastEntry floorEntry ceilingEntry""",
        stored="""get remove set put getOrDefault putIfAbsent computeIfAbsent getValue elementAt
            orElse orElseGet orElseThrow join getNow getAndSet call cast newInstance valueOf""",
        key="getKey firstKey lastKey",
        same="""iterator listIterator descendingIterator stream parallelStream filter sorted
            distinct limit skip findFirst findAny min max toList subList toArray clone reversed
            takeWhile dropWhile headMap tailMap subMap""",
        keys="keySet navigableKeySet keys",
        values="values elements",
        entries="entrySet",
        mapped="map thenApply",
        flattened="flatMap thenCompose",
        visited="""forEach forEachRemaining ifPresent ifPresentOrElse anyMatch allMatch noneMatch
            removeIf sort mapToInt mapToLong mapToDouble thenAccept""",
        argument="""requireNonNull checkNotNull unmodifiableList unmodifiableSet unmodifiableMap
            unmodifiableCollection copyOf Arrays.stream spy verify""",
        of_arguments="""List.of Set.of Stream.of Optional.of ofNullable asList singleton
            singletonList completedFuture ImmutableList.of ImmutableSet.of""",
        type="mock getBean getAnnotation fromJson readValue assertThrows assertInstanceOf",
    ),
    properties={},
    scalars=words("""string int integer long short byte char character boolean float double"""),
    sequences=words("Iterable Collection"),
    comparing=words("sort sorted min max"),
    functions=words("Function BiFunction Supplier Callable UnaryOperator BinaryOperator"),
    actions=words("Consumer BiConsumer Predicate BiPredicate ToIntFunction Runnable"),
)

COMMON_MEMBERS = frozenset(LIBRARY.methods) | words(
    """add addAll append apply accept build charAt clear close collect compareTo contains
    containsKey endsWith equals flush format getClass getMessage getName hashCode hasNext indexOf
    isEmpty isPresent length matches name ordinal print println read replace run size split start
    startsWith substring test toString trim write"""
)
