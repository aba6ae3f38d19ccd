"""Runs tk-compile, and keeps what it writes."""

import hashlib
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from . import _cache
from ._error import Error
from ._module import Module, open_copy
from ._tools import find_tool


def compile(
    program: str | bytes | os.PathLike[str],
    target: str = "cpu",
    *,
    chip: str | None = None,
    tune: Mapping[str, int | str] | None = None,
) -> Module:
    """Compiles MLIR text or bytecode, or the file that a pathlib.Path names.

    `target`, `chip` and `tune` are tk-compile's; the chip is this machine's by
    default.
    The library is cached on disk, in $TK_CACHE_DIR or ~/.cache/tk_mlir.
    """
    name, source = _read(program)
    compiler = find_tool("tk-compile")
    options = [f"--target={target}", *([f"--chip={chip}"] if chip else [])]
    options += [_spell_setting(*setting) for setting in (tune or {}).items()]
    digest = hashlib.sha256(source).hexdigest()
    key = repr((digest, options, _describe_processor(), _describe_build(compiler)))
    library = _cache.fetch(key.encode())
    if library is None:
        library = _run_compiler(compiler, name, source, options)
        _cache.store(key.encode(), library)
    return open_copy(library)


def _spell_setting(key: str, value: int | str) -> str:
    setting = f"{key}={int(value) if isinstance(value, bool) else value}"
    if "," in setting:
        raise Error(f"cannot tune {setting!r}: give each setting a key of its own")
    return f"--tune={setting}"


def _read(program: str | bytes | os.PathLike[str]) -> tuple[str, bytes]:
    """The name for diagnostics, and the source."""
    if isinstance(program, str):
        if program.endswith(".mlir") and "\n" not in program:
            raise Error(f"a str is MLIR text; for a file, pass Path({program!r})")
        return "<string>", program.encode()
    if isinstance(program, bytes):
        return "<bytes>", program
    if not isinstance(program, os.PathLike):
        is_module = hasattr(program, "operation")
        raise Error(
            f"expected MLIR text or a pathlib.Path, but got {type(program).__name__}"
            + ("; for an MLIR module, pass str(module)" if is_module else "")
        )
    try:
        return os.fspath(program), Path(program).read_bytes()
    except OSError as error:
        raise Error(f"cannot read '{os.fspath(program)}': {error.strerror}") from None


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
    compiler: Path, name: str, source: bytes, options: list[str]
) -> bytes:
    command = [str(compiler), *options, "--name=tk_mlir", "--no-header"]
    try:
        with tempfile.TemporaryDirectory() as folder:
            # These are the bytes that were hashed: the user's file may have changed.
            copy, output = Path(folder, "program"), Path(folder, "tk_mlir.so")
            copy.write_bytes(source)
            process = subprocess.run(
                [*command, copy, "-o", output], capture_output=True
            )
            library = b"" if process.returncode else output.read_bytes()
    except OSError as error:
        raise Error(f"cannot run tk-compile: {error}") from None
    messages = process.stderr.decode(errors="replace").strip().replace(str(copy), name)
    if process.returncode:
        raise Error(messages or f"tk-compile ended with status {process.returncode}")
    if messages:
        warnings.warn(messages, stacklevel=3)
    return library
