"""The tools that come with the package, and the commands that start them."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ._error import Error


def find_tool(name: str) -> Path:
    path = Path(__file__).parent / "bin" / name
    if not path.is_file():
        raise Error(f"this copy of tk_mlir can only load libraries: it has no {path}")
    return path.resolve()


def _run(name: str) -> NoReturn:
    # Python ignores SIGPIPE, and exec would pass that on.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(find_tool(name), [name, *sys.argv[1:]])


def tk_compile() -> NoReturn:
    _run("tk-compile")


def tk_opt() -> NoReturn:
    _run("tk-opt")


def tk_run() -> NoReturn:
    _run("tk-run")
