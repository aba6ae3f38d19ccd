"""Starts a worker for each library, all with the same threads and allocator."""

import contextlib
import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .peers import MODULES
from .peers.native import FOLDER

# malloc keeps freed memory mapped, in huge pages, so nobody pays for page faults.
_MALLOC = {"mmap_max": 0, "trim_threshold": 2**40, "arena_max": 1, "hugetlb": 1}
# These could hold NumPy to an older kernel, or keep idle threads spinning for ever.
_NOT_INHERITED = re.compile("OPENBLAS|G?OMP_|KMP_")


class DiedError(Exception):
    """A worker's process ended. The message is the cause."""


def _build_heap_counter(folder: Path) -> str:
    source, name = Path(__file__).with_name("heap.c"), "libheap.so"
    flags = "-O2", "-fPIC", "-shared"
    subprocess.run(["gcc", *flags, source, "-o", folder / name], check=True)
    return name


def make_environment(threads: int, scratch: Path, **more: object) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not _NOT_INHERITED.match(k)}
    return inherited | {
        "GLIBC_TUNABLES": ":".join(
            f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()
        ),
        **{f"{x}_NUM_THREADS": str(threads) for x in ("TK", "OMP", "MKL")},
        # By its name alone, since a path here could not hold a space.
        "LD_PRELOAD": _build_heap_counter(scratch),
        # Intel's packages put their libraries in FOLDER.
        "LD_LIBRARY_PATH": f"{FOLDER}:{scratch}",
        **{name: str(value) for name, value in more.items()},
    }


def enter_environment(threads: int, scratch: Path, **more: object) -> None:
    """For the processes that this one starts: malloc reads its settings only once."""
    environment = make_environment(threads, scratch, **more)
    os.environ.clear()
    os.environ.update(environment)


class Worker:
    """A library's process. If it dies, the next request starts another."""

    def __init__(
        self, library: str, environment: dict[str, str], logs: Path, wrapper: list[str]
    ) -> None:
        self.library = library
        program = f"from {__package__}.worker import main; main()"
        self._command = [*wrapper, sys.executable, "-c", program, library]
        self._environment = environment
        self._log = logs / f"{MODULES[library]}.txt"
        logs.mkdir(exist_ok=True)
        self.version = self._start()

    def ask(self, method: Callable[..., object], *arguments: object) -> Any:
        """Calls a method of `Timer` there."""
        if self._process.returncode is not None:
            self._start()
        assert self._process.stdin
        # A worker that is gone shows in the answer.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps((method, arguments)))
        return self._read()

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()

    def _start(self) -> str:
        with self._log.open("w") as errors:
            self._process = subprocess.Popen(
                self._command,
                bufsize=0,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        return str(self._read())

    def _read(self) -> Any:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return json.loads(line)
        self.close()
        if (status := self._process.returncode) < 0:
            raise DiedError(f"killed by signal {-status}")
        log = self._log.read_text(errors="replace")
        raise DiedError(log.strip().rpartition("\n")[2])
