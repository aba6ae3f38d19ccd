"""Runs tk-compile, and keeps what it writes."""

import hashlib
import os
import re
import subprocess
import warnings
from functools import cache
from pathlib import Path

from . import _abi
from ._error import Error
from ._module import Module, is_whole_library, open_library
from ._tools import find_tool


def compile(
    program: str | bytes | os.PathLike[str],
    target: str = "cpu",
    *,
    chip: str | None = None,
) -> Module:
    """Compiles MLIR text or bytecode, or the file that a pathlib.Path names.

    `target` and `chip` are tk-compile's; the chip is this machine's by default.
    The library is cached on disk, in $TK_CACHE_DIR or ~/.cache/tk_mlir.
    """
    name, source = _read(program)
    compiler = find_tool("tk-compile")
    options = [f"--target={target}", *([f"--chip={chip}"] if chip else [])]
    key = repr((source, options, _describe_processor(), _describe_build(compiler)))
    library = _cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.so"
    try:
        is_cached = is_whole_library(library.read_bytes())
    except OSError:
        is_cached = False
    if not is_cached:
        _run_compiler(compiler, name, source, options, library)
    return open_library(library)


def _read(program: str | bytes | os.PathLike[str]) -> tuple[str, bytes]:
    """The name for diagnostics, and the source."""
    if isinstance(program, str):
        if program.endswith(".mlir") and "\n" not in program:
            raise Error(f"a str is MLIR text; for a file, pass Path({program!r})")
        return "<string>", program.encode()
    if isinstance(program, bytes):
        return "<bytes>", program
    if not isinstance(program, os.PathLike):
        raise Error(
            f"expected MLIR text or a pathlib.Path, but got {type(program).__name__}"
        )
    try:
        return os.fspath(program), Path(program).read_bytes()
    except OSError as error:
        raise Error(f"cannot read '{os.fspath(program)}': {error.strerror}") from None


def _cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = os.environ.get("TK_CACHE_DIR") or Path(caches, "tk_mlir")
    return Path(folder).expanduser().absolute()


@cache
def _describe_processor() -> list[str]:
    """Machines that share a home folder may differ in their processors."""
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    return re.findall(
        r"(?m)^(?:vendor_id|cpu family|model|flags|CPU|Features).*", first
    )


def _describe_build(compiler: Path) -> list[tuple[Path, int, int]]:
    """Finer than a version number: any rebuild changes it."""
    runtimes = sorted((compiler.parents[1] / "lib").glob("libTk*Runtime*"))
    files = {path: path.stat() for path in (compiler, *runtimes)}
    return [(path, file.st_size, file.st_mtime_ns) for path, file in files.items()]


def _run_compiler(
    compiler: Path, name: str, source: bytes, options: list[str], library: Path
) -> None:
    try:
        library.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"cannot make the cache: {error}; set TK_CACHE_DIR") from None
    # tk-compile renames its output into place, so processes may race. It reads
    # the bytes that were hashed, not the file, which may have changed since.
    process = subprocess.run(
        [compiler, "-", *options, "--name=tk_mlir", "--no-header", "-o", library],
        input=source,
        capture_output=True,
    )
    messages = _abi.decode(process.stderr).strip().replace("<stdin>", name)
    if process.returncode:
        raise Error(messages or f"tk-compile ended with status {process.returncode}")
    if messages:
        warnings.warn(messages, stacklevel=3)
