"""Calls programs in another process, host.c, which watches what they do to memory.

A crash, a hang or a sanitizer's report there is an AssertionError here.
"""

import enum
import hashlib
import os
import select
import struct
import subprocess
import tempfile
from dataclasses import dataclass

import numpy as np
from tk_mlir._types import dlpack_dtype, numpy_dtype


class Trial(enum.IntEnum):
    """How a call gets its memory. No trial may change a bit of the results."""

    PLAIN = 0
    """From malloc and the default allocator."""
    GUARD_AFTER = 1
    """Arguments, outputs and temporaries end at a guard page."""
    GUARD_BEFORE = 2
    """They begin at one."""
    STARVED = 3
    """First, each allocation fails in turn."""


@dataclass(frozen=True)
class Empty:
    """A tensor of no elements, whose other sizes may be too large for NumPy."""

    shape: tuple
    dtype: np.dtype

    def tobytes(self):
        return b""


@dataclass
class Outcome:
    status: int
    message: str
    results: list
    in_place: list
    """Whether each result is a donated argument."""
    largest_allocation: int = 0
    """In bytes. A plain trial does not watch."""

    def agrees_with(self, other):
        """Whether the two have the same message, or the same bits."""
        return self.message == other.message and all(
            x.tobytes() == y.tobytes()
            for x, y in zip(self.results, other.results, strict=True)
        )


def compile_once(text, platform, folder, *options):
    library = (
        folder / f"{hashlib.sha256(repr((text, options)).encode()).hexdigest()}.so"
    )
    if not library.exists():
        folder.mkdir(parents=True, exist_ok=True)
        platform.compile_library(text, library, options)
    return library


def pack(*numbers):
    return struct.pack(f"{len(numbers)}q", *numbers)


class Host:
    def __init__(self, platform, threads=None, hang_seconds=300):
        self.command, self.hang_seconds = platform.build_host(), hang_seconds
        # On the simulator, hosts differ in the order of their blocks instead.
        names = ("TK_NUM_THREADS", "TK_SIM_SEED") if threads else ()
        self.environment = os.environ | dict.fromkeys(names, str(threads))
        # glibc fills fresh memory with junk, so an element never written shows.
        self.environment["MALLOC_PERTURB_"] = "165"
        # Or a sanitizer would take a refused allocation for a fault.
        for name in "ASAN_OPTIONS", "TSAN_OPTIONS":
            self.environment[name] = "allocator_may_return_null=1:halt_on_error=1"
        self.process = None

    def call(self, library, arguments, trial, *, is_atomic=False):
        """Calls the library's first function.

        If it `is_atomic`, a failure must not change the donated arguments.
        """
        if not self.process:
            self.start()
        try:
            self.send(library, arguments, trial, is_atomic)
            if select.select([self.process.stdout], [], [], self.hang_seconds)[0]:
                return self.receive()
            self.process.kill()
            self.log.write(b"it hung\n")
        except (BrokenPipeError, EOFError):
            pass
        raise AssertionError(f"{trial.name}: {self.stop()}")

    def close(self):
        """LeakSanitizer reports only now."""
        if self.process:
            fault = self.stop()
            assert not fault, fault

    def start(self):
        self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=self.environment,
        )

    def stop(self):
        process, self.process = self.process, None
        process.communicate()
        with self.log:
            self.log.seek(0)
            log = self.log.read().decode(errors="replace")
        return process.returncode and f"status {process.returncode}\n{log}"

    def send(self, library, arguments, trial, is_atomic):
        write, path = self.process.stdin.write, os.fsencode(library)
        write(pack(trial, is_atomic, len(path)) + path + pack(len(arguments)))
        for x in arguments:
            dtype, data = dlpack_dtype(x.dtype), x.tobytes()
            write(pack(*dtype, len(x.shape), *x.shape, len(data)))
            write(data)
        self.process.stdin.flush()

    def read(self, count):
        data = self.process.stdout.read(count)
        if len(data) < count:
            raise EOFError
        return data

    def read_number(self):
        return struct.unpack("q", self.read(8))[0]

    def read_bytes(self):
        return self.read(self.read_number())

    def read_tensor(self):
        dtype = numpy_dtype(self.read_number(), self.read_number())
        shape = tuple(np.frombuffer(self.read_bytes(), np.int64).tolist())
        elements = np.frombuffer(self.read_bytes(), dtype)
        try:
            return elements.reshape(shape)
        except ValueError:
            return Empty(shape, dtype)

    def receive(self):
        outcome = Outcome(self.read_number(), "", [], [])
        if outcome.status:
            outcome.message = self.read_bytes().decode()
        for _ in range(0 if outcome.status else self.read_number()):
            outcome.in_place.append(bool(self.read_number()))
            outcome.results.append(self.read_tensor())
        outcome.largest_allocation = self.read_number()
        return outcome
