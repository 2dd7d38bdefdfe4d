"""What holds of a weave after any edits, among lines that repeat."""

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lain_server.changes import losses, stale_writes, views
from lain_server.changes.authorship import Hand, Lost, revised
from lain_server.changes.contents import Content
from lain_server.changes.histories import History, weave_of, with_weave
from lain_server.changes.lines import content_of, lines_of
from lain_server.changes.rewrites import rewrite_of
from lain_server.changes.selection import authors_of, head_plus, on_head, recovered, without
from lain_server.changes.weave import Viewer, committed_weave
from lain_server.repo.locations import Location

PATH, AGENTS = "notes.txt", ["ann", "bo", "cy"]
LINES = st.lists(
    st.sampled_from([b"\n", b"}\n", b"}\r\n", b"  return x\n", b"x = 'a'\n", b'x = "a"\n'])
    | st.integers(0, 30).map(lambda number: b"step(%d)\n" % number),
    max_size=8,
)
EDITS = st.lists(
    st.tuples(st.sampled_from(AGENTS), st.integers(0, 12), st.integers(0, 3), LINES), max_size=6
)
quick = settings(max_examples=150, suppress_health_check=[HealthCheck.too_slow])


def viewer(name):
    return Viewer(name, 0, 0.5)


def as_lines(text):
    return lines_of(PATH, Content(b"".join(text)))


def written(weave, author, lines, at, lost=None):
    hand = Hand(author, at, "typed", viewer(author), revision=at)
    rewrite = lost[0] if lost else rewrite_of(PATH, weave, lines, author)
    return revised(weave, rewrite, hand, losses.completed(weave, *lost) if lost else Lost())


def woven(head, edits):
    """The weave after the edits, and the file as a plain list would have it."""
    weave, text = committed_weave(as_lines(head)), list(head)
    for at, (author, start, count, new) in enumerate(edits, 1):
        text[start : start + count] = new
        weave = written(weave, author, as_lines(text), at)
    return weave, as_lines(text)


def picked(weave, pick):
    return weave.lines_at(weave.positions(pick))


@quick
@given(st.binary(max_size=40) | LINES.map(b"".join), st.sampled_from(["", "executable", "link"]))
def test_any_content_comes_back_from_its_lines(data, mode):
    content = Content(data, mode)
    assert content_of(PATH, lines_of(PATH, content), lambda _: data) == content


@quick
@given(LINES, EDITS)
def test_the_file_and_head_are_both_filters(head, edits):
    weave, lines = woven(head, edits)
    assert weave.live_lines == picked(weave, head_plus(weave, AGENTS)) == lines
    assert picked(weave, head_plus(weave, ())) == as_lines(head)
    assert authors_of(weave) <= {author for author, *_ in edits}


@quick
@given(LINES, EDITS)
def test_without_everyones_changes_the_file_is_head(head, edits):
    weave, lines = woven(head, edits)
    assert picked(weave, without(lambda author, _: author in AGENTS, 0)) == as_lines(head)
    assert picked(weave, without(lambda *_: False, 0)) == lines


@quick
@given(LINES, EDITS, st.permutations(AGENTS))
def test_commits_in_any_order_change_no_line_and_end_at_the_file(head, edits, order):
    weave, lines = woven(head, edits)
    for count in range(1, len(order) + 1):
        commit = picked(weave, head_plus(weave, order[:count]))
        weave = on_head(weave, commit)
        assert (weave.live_lines, picked(weave, lambda tag: tag.in_head)) == (lines, commit)
    assert commit == lines and not authors_of(weave)


@quick
@given(LINES, EDITS)
def test_a_stored_weave_is_read_back_the_same(head, edits):
    weave, lines = woven(head, edits)
    stored = msgspec.json.encode(with_weave(History(Location("", "", PATH, PATH), "", 0), weave))
    assert weave_of(msgspec.json.decode(stored, type=History), lines) == weave


@quick
@given(LINES, EDITS, LINES)
def test_one_who_has_seen_it_all_can_lose_nothing(head, edits, new):
    weave = views.shown_whole(woven(head, edits)[0], viewer("dee"))
    _, lost = stale_writes.lost_from_view(PATH, weave, as_lines(new), viewer("dee"))
    assert not lost.positions and not lost.news


@quick
@given(LINES, st.integers(0, 8), EDITS)
def test_a_stale_copy_loses_an_unseen_line_and_the_way_back_has_it(head, start, edits):
    unique = b"launch_rocket(now)\n"
    weave, _ = woven(head, [*edits, ("bo", start, 0, [unique])])
    lost = stale_writes.lost_from_view(PATH, weave, as_lines(head), viewer("dee"))
    assert unique in weave.lines_at(losses.lost_by_victim(weave, lost[1])["bo"])
    after = written(weave, "dee", as_lines(head), 99, lost)
    assert after.live_lines == as_lines(head)
    assert picked(after, recovered(after, {99})).count(unique) == 1


@pytest.mark.parametrize(
    "stale",
    [
        [b"first()\n", b"send(old_name, now)\n", b"last()\n"],
        [b"first()\n", b"last()\n", b"send(old_name, now)\n"],
    ],
)
def test_the_way_back_from_a_stale_write_in_another_layout_leaves_whole_statements(stale):
    head = [b"first()\n", b"send(\n", b"    old_name,\n", b"    now,\n", b")\n", b"last()\n"]
    weave, lines = woven(head, [("bo", 2, 1, [b"    other,\n"])])
    lost = stale_writes.lost_from_view(PATH, weave, as_lines(stale), viewer("dee"))
    after = written(weave, "dee", as_lines(stale), 99, lost)
    assert picked(after, recovered(after, {99})) == lines
