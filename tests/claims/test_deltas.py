from hypothesis import given
from hypothesis import strategies as st

from lain_server.changes.deltas import Delta, lines_of

files = st.lists(st.sampled_from(["a", "b", "c", "d", "}"]), max_size=8)


@given(files, files)
def test_writing_the_old_version_back_always_loses_a_change(before, after):
    assert Delta(before, after).is_lost(after, before) == (before != after)


@given(files, files)
def test_adding_new_lines_never_loses_a_change(before, after):
    assert not Delta(before, after).is_lost(after, ["first", *after, "last"])


def test_a_change_that_was_already_overwritten_cannot_be_lost_again():
    assert not Delta(["a"], ["a", "b"]).is_lost(["a", "c"], ["a"])


def test_bringing_back_a_deleted_line_loses_the_deletion():
    assert Delta(["a", "b"], ["a"]).is_lost(["a"], ["a", "b", "c"])


def test_putting_moved_lines_back_loses_the_move():
    assert Delta(["a", "b", "c"], ["b", "a", "c"]).is_lost(["b", "a", "c"], ["a", "b", "c"])


def test_line_endings_are_no_change():
    assert lines_of("a.py", b"\xef\xbb\xbfa\r\nb\r\n") == lines_of("a.py", b"a\nb")
