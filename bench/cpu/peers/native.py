"""Calls a C library that a package put in the environment's lib folder."""

import ctypes
import sys
from collections.abc import Callable
from pathlib import Path

FOLDER = Path(sys.prefix, "lib")


class Library:
    """Its functions return a status, which is 0 on success."""

    def __init__(self, file: str, prefix: str) -> None:
        self.raw = ctypes.CDLL(str(FOLDER / file))
        self._prefix = prefix

    def __getattr__(self, name: str) -> Callable[..., None]:
        function = getattr(self.raw, self._prefix + name)

        def call(*arguments: object) -> None:
            if status := function(*arguments):
                raise RuntimeError(f"{self._prefix}{name} gave status {status}")

        return call

    def create(self, name: str, *arguments: object) -> ctypes.c_void_p:
        """For a function whose first parameter receives a handle."""
        handle = ctypes.c_void_p()
        getattr(self, name)(ctypes.byref(handle), *arguments)
        return handle
