"""One module for each library. Only that library's worker imports it.

A module has `VERSION`, and `forms(case, operands)`, which yields a name and a call
for each way to write the case, or nothing if the library lacks the op. A scatter
works in place on its own copy of the destination. `to_numpy(result)` is optional,
and so is `drop_cached_memory()`, for a library that does not give malloc all that it
frees.

Wrapping the operands in a library's own types is not timed. Work that tk has to do
too is: sorting entries, changing COO to CSR, transposing, flattening indices.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Call = Callable[[], Any]
Forms = Iterator[tuple[str, Call]]

# The usual winners come first, so that the others' slow forms are dropped early.
_PEER_MODULES = {
    "PyTorch": "pytorch",
    "ONNX Runtime": "onnx_runtime",
    "oneDNN": "onednn",
    "NumPy/SciPy": "numpy_scipy",
    "MKL": "mkl",
    "JAX": "xla",
    "torch.compile": "torch_compile",
    "PyG": "pyg",
    "TensorFlow": "tf",
    "IREE": "iree_cpu",
    "MLIR": "upstream_mlir",
}
PEERS = list(_PEER_MODULES)
FRAMEWORKS = ["PyTorch", "JAX", "torch.compile"]
# The graphs suite has these alone. All but PyG run the other suites.
GRAPH_PEERS = [*FRAMEWORKS, "PyG"]
OP_PEERS = [peer for peer in PEERS if peer != "PyG"]
MODULES = {"tk": "tk", "copy": "memory_copy", **_PEER_MODULES}

# These keep compiled code on disk, so an untimed pass comes first: the module's
# `precompile(case, operands)`, or else one call of each form.
COMPILED_AHEAD = {"tk", "JAX", "torch.compile", "IREE", "MLIR"}


def threads() -> int:
    return int(os.environ["TK_NUM_THREADS"])


def cache_folder(name: str) -> Path:
    """It outlasts the run."""
    folder = Path(os.environ["TK_BENCH_CACHE"], name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def compile_once(compile: Callable[[str, Path], None], text: str, *key: object) -> Path:
    """The file that `compile` makes of `text`. `key` is all else that affects it."""
    name = hashlib.sha256(repr((text, key)).encode()).hexdigest()
    file = cache_folder("compiled") / name
    if not file.exists():
        compile(text, file.with_suffix(".part"))
        file.with_suffix(".part").rename(file)
    return file
