""".NET's collections, LINQ, tasks and delegates."""

from lain_server.languages.nominal.library import Library, roles, words

LIBRARY = Library(
    string="string",
    methods=roles(
        element="""First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt
            ElementAtOrDefault Find FindLast Peek Pop Dequeue MinBy MaxBy
            FirstAsync FirstOrDefaultAsync SingleAsync SingleOrDefaultAsync FindAsync""",
        stored="GetValueOrDefault GetOrAdd GetResult",
        storing="Add TryAdd TryGetValue TryRemove TryDequeue TryPeek TryPop Enqueue Push",
        same="""Where OrderBy OrderByDescending ThenBy ThenByDescending Distinct DistinctBy Skip
            Take SkipWhile TakeWhile Reverse Concat Union Except Intersect Append Prepend ToList
            ToArray ToHashSet ToImmutableArray ToImmutableList AsEnumerable AsQueryable AsReadOnly
            AsSpan AsNoTracking Include FindAll GetRange GetEnumerator ConfigureAwait GetAwaiter""",
        mapped="Select ConvertAll Task.Run",
        flattened="SelectMany",
        visited="""ForEach Any All Count Sum Min Max Average GroupBy ToDictionary ToLookup Exists
            RemoveAll FindIndex TrueForAll Sort Aggregate Setup Verify""",
        of_arguments="FromResult",
        type="""GetService GetRequiredService GetComponent AddComponent Deserialize
            DeserializeObject CreateInstance GetCustomAttribute Mock.Of Substitute.For Throws
            IsType""",
        of_type="OfType Cast GetServices GetComponents GetCustomAttributes Empty",
    ),
    properties=roles(stored="Value Result Current Object", key="Key", keys="Keys", values="Values"),
    scalars=words(
        """string bool byte sbyte char short ushort int uint long ulong float double decimal
        datetime timespan guid"""
    ),
    sequences=words("IEnumerable"),
    comparing=words("Sort"),
    folding=words("Aggregate"),
    functions=words("Func Converter"),
    actions=words("Action Predicate"),
)

COMMON_MEMBERS = frozenset([*LIBRARY.methods, *LIBRARY.properties]) | words(
    """Add AddRange Clear Close CompareTo Contains ContainsKey CopyTo Create Dispose Equals Flush
    Format GetHashCode GetType IndexOf Insert Invoke Length Message MoveNext Name Parse Read Remove
    Replace Split StartsWith ToString Trim TryGetValue TryParse Type Write WriteLine"""
)
