"""The senders that are worth reading for a key."""

import re
from collections.abc import Collection
from functools import partial

from lain_server.impact.dispatch.sites import Site, files_that_may_have, sites_in, through_wrappers
from lain_server.impact.dispatch.source import source_of
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Detector
from lain_server.languages.registry import is_test_file

_MANY_TESTS = 40
_TO_WORDS = bytes(byte if chr(byte).isalnum() or byte > 127 else 32 for byte in range(256))


def files_sending(graph: Graph, detector: Detector, keys: Collection[str]) -> list[str]:
    """Of a large test suite, only the files that hold every word of one of these keys."""

    def split() -> tuple[list[str], list[str]]:
        paths = files_that_may_have(graph, "sends", detector)
        tests = list(filter(is_test_file, paths))
        if len(tests) <= _MANY_TESTS:
            return paths, []
        return [path for path in paths if not is_test_file(path)], tests

    def vocabularies() -> list[bytes]:
        return [
            graph.remember(("dispatch.words", path, in_urls), partial(_words, graph, path, in_urls))
            for path in tests
        ]

    in_urls = detector == "route"
    always, tests = graph.remember(("dispatch.sending", detector), split)
    wanted = [
        [f" {word} ".encode(errors="replace").lower() for word in re.findall(r"[^\W_]+", key)]
        for key in keys
    ]
    known = graph.remember(("dispatch.vocabularies", detector), vocabularies) if keys else []
    return always + [
        path
        for path, vocabulary in zip(tests, known, strict=False)
        if any(words and all(word in vocabulary for word in words) for words in wanted)
    ]


def senders(graph: Graph, detector: Detector, keys: Collection[str]) -> list[Site]:
    def read(path: str) -> list[Site]:
        sites = sites_in(graph, path, "sends", detector)
        return [each for site in sites for each in through_wrappers(graph, site)]

    return [
        site
        for path in files_sending(graph, detector, keys)
        for site in graph.remember(("dispatch.senders", path, detector), partial(read, path))
    ]


def _words(graph: Graph, path: str, in_urls: bool) -> bytes:
    source = source_of(graph, path)
    if in_urls:
        source = b" ".join(piece for piece in source.split() if b"/" in piece)
    words = set(source.translate(_TO_WORDS).lower().split())
    return b" " + b" ".join(words) + b" "
