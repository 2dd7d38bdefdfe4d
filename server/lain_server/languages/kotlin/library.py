"""Kotlin's collections and scope functions, on top of Java's library."""

from dataclasses import replace

from lain_server.languages.java import library as java
from lain_server.languages.nominal.library import roles, words

PASSING_IT = words("let also takeIf takeUnless use")
PASSING_THIS = words("apply run")
RETURNING_RECEIVER = words("apply also takeIf takeUnless")

LIBRARY = replace(
    java.LIBRARY,
    methods={
        **java.LIBRARY.methods,
        **roles(
            element="""find findLast firstOrNull lastOrNull single singleOrNull random minBy maxBy
                minByOrNull maxByOrNull removeAt""",
            stored="getOrNull getOrElse getOrPut getOrThrow await",
            same="""filterIndexed filterNot filterNotNull
                sortedBy sortedByDescending sortedWith distinctBy take
                drop takeLast dropLast onEach toSet toMutableList toMutableSet toMutableMap
                toTypedArray asSequence asIterable asReversed orEmpty plus minus asStateFlow""",
            numbered="withIndex",
            mapped="mapIndexed runCatching mapNotNull async",
            visited="""any all none count sumOf groupBy associate associateBy associateWith
                forEachIndexed fold
                joinToString indexOfFirst partition collect mapValues mapKeys removeAll""",
            result="let run with use lazy remember withContext runBlocking synchronized",
            argument="requireNotNull spyk",
            of_arguments="""listOf mutableListOf arrayListOf setOf mutableSetOf hashSetOf arrayOf
                sequenceOf listOfNotNull emptyList WeakReference MutableStateFlow""",
            of_pairs="mapOf mutableMapOf hashMapOf linkedMapOf emptyMap",
            type="findAnnotation mockk inject viewModels activityViewModels findViewById assertIs",
            of_type="filterIsInstance buildList",
        ),
    },
    properties=roles(
        stored="value second",
        key="key first",
        keys="keys",
        values="values",
        entries="entries",
        same="java",
    ),
    folding=words("forEachIndexed mapIndexed filterIndexed fold"),
)

COMMON_MEMBERS = java.COMMON_MEMBERS | {*LIBRARY.methods, *LIBRARY.properties, "invoke", "copy"}
