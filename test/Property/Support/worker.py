"""Calls programs in another process, which has a number of threads of its own.

A crash or a hang there is then an ordinary failure, which Hypothesis can shrink.
"""

import ctypes
import mmap
import multiprocessing
import os
from functools import cache

import numpy as np
import tk_mlir

HANG_SECONDS = 300
JUNK = 0xA5

mprotect = ctypes.CDLL(None).mprotect
mprotect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


class Fence:
    """An array of junk that follows more junk, and ends where memory does."""

    def __init__(self, shape, dtype):
        size = int(np.prod(shape)) * dtype.itemsize
        end = (size // mmap.PAGESIZE + 2) * mmap.PAGESIZE
        memory = np.frombuffer(mmap.mmap(-1, end + mmap.PAGESIZE), np.uint8)
        memory[:end] = JUNK
        assert mprotect(memory.ctypes.data + end, mmap.PAGESIZE, 0) == 0
        self.before = memory[: end - size]
        self.array = memory[end - size : end].view(dtype).reshape(shape)

    def holding(self, array):
        self.array[...] = array
        return self

    def is_intact(self):
        return (self.before == JUNK).all()


@cache
def compile_main(text, target, chip):
    return tk_mlir.compile(text, target, chip=chip).main


def call(function, arguments, fenced):
    """Returns the result or the error, having checked what happened to memory."""
    donates = function.arguments[0].donated
    fences, out = [], None
    if fenced:
        fences = [Fence(x.shape, x.dtype).holding(x) for x in arguments]
        passed = [fence.array for fence in fences]
    else:
        passed = [x.copy() for x in arguments]
    try:
        if fenced and not donates:
            (shape,) = function.result_shapes(*passed)
            fences.append(Fence(shape, function.results[0].dtype))
            out = fences[-1].array
        outcome = function(*passed, out=out)
    except tk_mlir.Error as error:
        outcome = error

    assert all(fence.is_intact() for fence in fences), "wrote before a buffer"
    for n, (before, after) in enumerate(zip(arguments, passed, strict=True)):
        if n == 0 and donates and not isinstance(outcome, tk_mlir.Error):
            assert outcome is after, "the result is not the donated buffer"
        else:
            assert before.tobytes() == after.tobytes(), f"argument {n} has changed"
    return outcome


def serve(connection, threads, target, chip):
    # On the simulator, workers differ in the order of their blocks instead.
    os.environ["TK_NUM_THREADS"] = os.environ["TK_SIM_SEED"] = str(threads)
    while True:
        text, arguments, fenced = connection.recv()
        try:
            outcome = call(compile_main(text, target, chip), arguments, fenced)
        except (AssertionError, tk_mlir.Error) as fault:
            outcome = AssertionError(str(fault))
        connection.send(outcome)


class Worker:
    def __init__(self, threads, target, chip):
        self.settings = threads, target, chip
        self.start()

    def start(self):
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=serve, args=(theirs, *self.settings), daemon=True
        )
        self.process.start()
        theirs.close()

    def call(self, text, arguments, fenced):
        """Returns the result, or the tk_mlir.Error that the call raised."""
        self.connection.send((text, arguments, fenced))
        hangs = not self.connection.poll(HANG_SECONDS)
        if hangs:
            self.process.kill()
        try:
            outcome = self.connection.recv()
        except EOFError:
            self.process.join()
            ending = "hung" if hangs else f"ended with status {self.process.exitcode}"
            outcome = AssertionError(f"the process {ending}")
            self.start()
        if isinstance(outcome, AssertionError):
            raise AssertionError(f"TK_NUM_THREADS={self.settings[0]}: {outcome}")
        return outcome
