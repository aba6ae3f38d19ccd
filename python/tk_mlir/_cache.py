"""Keeps compiled libraries on disk, for any number of processes and machines.

An entry is a library followed by a digest of its key and contents. It is only
ever read whole, replaced whole or deleted, and never mapped, so nothing is locked.
"""

import hashlib
import os
import re
import stat
import warnings
from contextlib import suppress
from pathlib import Path

from ._error import Error

_DEFAULT_MEBIBYTES = 512
_DIGEST_SIZE = hashlib.sha256().digest_size
# An entry, or one that is being written. The folder may hold other files too.
_OWN_NAME = re.compile(r"[0-9a-f]{64}\.(so|[0-9a-f]{16}\.part)")


def fetch(key: bytes) -> bytes | None:
    """The library stored under `key`, unless it is absent or damaged."""
    path = _path_of(key)
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    library = entry[:-_DIGEST_SIZE]
    if entry[-_DIGEST_SIZE:] != _digest(key, library):
        return None
    with suppress(OSError):  # A read-only cache still serves.
        os.utime(path)
    return library


def store(key: bytes, library: bytes) -> None:
    """Adds an entry, and deletes the least recently used to make room for it."""
    path, capacity = _path_of(key), _read_capacity()
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if len(library) + _DIGEST_SIZE <= capacity:
            _write(path, library + _digest(key, library))
        # Afterwards, so that the last of several writers sees all that they added.
        _evict(path.parent, capacity)
    except OSError as error:
        if capacity:
            message = f"cannot write to the cache: {error}; set TK_CACHE_DIR"
            warnings.warn(message, stacklevel=3)


def _digest(key: bytes, library: bytes) -> bytes:
    return hashlib.sha256(key + library).digest()


def _path_of(key: bytes) -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = os.environ.get("TK_CACHE_DIR") or Path(caches, "tk_mlir")
    return Path(folder, f"{hashlib.sha256(key).hexdigest()}.so").expanduser()


def _read_capacity() -> int:
    setting = os.environ.get("TK_CACHE_MIB") or str(_DEFAULT_MEBIBYTES)
    if not setting.isdecimal():
        raise Error(f"TK_CACHE_MIB must be a whole number, but is '{setting}'")
    return int(setting) * 2**20


def _write(path: Path, entry: bytes) -> None:
    part = path.with_suffix(f".{os.urandom(8).hex()}.part")
    try:
        with suppress(FileNotFoundError):  # Another process has evicted it.
            part.write_bytes(entry)
            part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _evict(folder: Path, capacity: int) -> None:
    files = []
    for path in folder.iterdir():
        # Others delete files meanwhile, and may own some.
        with suppress(OSError):
            if _OWN_NAME.fullmatch(path.name):
                status = path.lstat()
                if stat.S_ISREG(status.st_mode):
                    files.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(files, reverse=True):
        capacity -= size
        if capacity < 0:
            with suppress(OSError):
                path.unlink()
