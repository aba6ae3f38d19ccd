"""Reads heap.c, which the process must have preloaded."""

import ctypes

from .peers import Call


def peak_bytes(call: Call) -> int:
    """The most bytes that the call holds at once, beyond those held before it."""
    heap = ctypes.CDLL(None)
    heap.heap_stop.restype = ctypes.c_long
    heap.heap_start()
    call()
    return int(heap.heap_stop())
