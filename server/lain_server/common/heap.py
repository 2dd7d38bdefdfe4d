"""Keeps glibc from holding on to memory that is free. With another C library it does nothing."""

import ctypes

_ARENA_MAX = -8
_libc = ctypes.CDLL(None)
_is_glibc = hasattr(_libc, "gnu_get_libc_version")


def share_one_heap() -> None:
    """Call it before threads start. Otherwise each grows a heap of its own to its own peak."""
    if _is_glibc:
        _libc.mallopt(_ARENA_MAX, 1)


def give_back_free_memory() -> None:
    if _is_glibc:
        _libc.malloc_trim(0)
