"""Loads a compiled library."""

import hashlib
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _native
from ._error import Error
from ._function import Function

# The magic number, the kind of processor, and the table of sections.
_ELF_HEADER = struct.Struct("<4s14xH20xQ10xHH")


class Module:
    """A compiled program: `module.main` or `module["main"]` is a Function.

    Iterating gives the functions' names. A pickle holds the machine code.
    """

    __module__ = "tk_mlir"
    # The functions are the instance's dictionary, so every name is theirs to use.
    __slots__ = ("__contents", "__dict__", "__library")

    def __init__(self, library: _native.Library, contents: bytes) -> None:
        self.__library, self.__contents = library, contents
        for index, signature in enumerate(library.signatures):
            function = Function(self, library, index, *signature)
            vars(self)[function.name] = function

    def __getitem__(self, name: str) -> Function:
        function: Function = vars(self)[name]
        return function

    def __getattr__(self, name: str) -> Function:
        raise AttributeError(
            f"the program has no public function '{name}'; it has {', '.join(self)}"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __repr__(self) -> str:
        target, chip = self.__library.target, self.__library.chip
        return f"<tk_mlir.Module for {target} ({chip}): {', '.join(self)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (self.__contents,)


def _check_header(contents: bytes) -> None:
    """dlopen dies of a file that is cut short, and calls a foreign one missing."""
    padded = contents[: _ELF_HEADER.size].ljust(_ELF_HEADER.size, b"\xff")
    magic, machine, table, entry_size, entries = _ELF_HEADER.unpack(padded)
    if magic != b"\x7fELF" or table + entry_size * entries > len(contents):
        raise Error("it is not a shared library, or is cut short")
    with Path(_native.__file__).open("rb") as own:
        if machine != _ELF_HEADER.unpack(own.read(_ELF_HEADER.size))[1]:
            raise Error(
                "it was compiled for another architecture than this machine's, "
                + os.uname().machine
            )


def open_library(path: str | Path) -> Module:
    """The loader knows a library by its path: never reuse one for other code."""
    return Module(_native.Library(path), Path(path).read_bytes())


_loaded: dict[str, Module] = {}


def open_copy(contents: bytes) -> Module:
    """Runs a library from this process's memory, which no one else can change."""
    digest = hashlib.sha256(contents).hexdigest()
    if digest not in _loaded:
        try:
            with os.fdopen(_native.create_memory_file(), "wb") as file:
                file.write(contents)
                file.flush()
                # The descriptor will be used again, so its path must not be. It
                # spells the digest, in steps that lead nowhere.
                steps = f"{int(digest[:16], 16):b}".replace("0", "/").replace("1", "/.")
                _loaded[digest] = open_library(f"/proc/self/fd{steps}/{file.fileno()}")
        except OSError as error:
            raise Error(f"cannot copy the library: {error}") from None
    return _loaded[digest]


def unpickle(contents: bytes) -> Module:
    """Stored pickles name this function, so it must stay where it is."""
    try:
        _check_header(contents)
        return open_copy(contents)
    except Error as error:
        raise Error(f"cannot load the pickled module: {error}") from None


def load(path: str | os.PathLike[str]) -> Module:
    """Loads a library that tk-compile wrote. Needs no compiler.

    A private copy is loaded, so the file may be rebuilt and loaded again.
    """
    if not isinstance(path, str | os.PathLike):
        raise Error(f"expected the path of a library, but got {type(path).__name__}")
    try:
        contents = Path(path).read_bytes()
        _check_header(contents)
        return open_copy(contents)
    except (Error, OSError) as error:
        raise Error(f"cannot load '{os.fspath(path)}': {error}") from None
