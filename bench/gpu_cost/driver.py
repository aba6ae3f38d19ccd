"""Calls a library for the cuda target, and interprets the machine code it launches."""

import ctypes
import mmap
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tk_mlir
from tk_mlir._module import open_library

from .grid import Grid, Launch
from .listing import Kernel, assemble, run
from .threads import Array

_MEMORY_BYTES = 1 << 30
_RunKernel = ctypes.CFUNCTYPE(
    ctypes.c_uint,
    ctypes.POINTER(ctypes.c_char_p),
    *[ctypes.c_uint] * 4,
    ctypes.POINTER(ctypes.c_void_p),
)


@dataclass(frozen=True)
class Trace:
    """What the warps of a launch have done."""

    launch: Launch
    executed: Counter[int]
    batches: float
    batch_bytes: float
    """The means of a warp's number of batches, and of its largest: see flight.py."""


def _build_stand_in(folder: Path) -> Path:
    here = Path(__file__).parent
    runtime, library = here.parents[1] / "runtime", folder / "libcuda.so.1"
    source = here / "libcuda.c"
    symbols = re.findall(r", (cu\w+),", (runtime / "cuda/Driver.def").read_text())
    defined = re.findall(r"\bcu\w+", source.read_text())
    options = [f"-I{runtime}", f"-Wl,-soname,{library.name}"]
    options += [
        f"-Wl,--defsym={name}=succeed" for name in symbols if name not in defined
    ]
    run("cc", "-shared", "-fPIC", source, *options, "-o", library)
    return library


class Driver:
    """A process can have only one, since libraries find it by its name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stand_in = ctypes.CDLL(str(_build_stand_in(folder)))
        self._memory = np.frombuffer(mmap.mmap(-1, _MEMORY_BYTES), np.uint8)
        self._libraries: dict[Path, tuple[tk_mlir.Module, dict[str, Kernel]]] = {}
        self._set("memory", self._memory.ctypes.data)
        self._set("memoryBytes", _MEMORY_BYTES)

    def _set(self, variable: str, value: int) -> None:
        ctypes.c_size_t.in_dll(self._stand_in, variable).value = value

    def _call(
        self, library: Path, operands: list[Array], launch: Callable[..., bool]
    ) -> Array:
        if library not in self._libraries:
            self._libraries[library] = open_library(library), {}
        module, self._kernels = self._libraries[library]
        callback = _RunKernel(launch)
        self._set("runKernel", ctypes.cast(callback, ctypes.c_void_p).value or 0)
        self._set("usedBytes", 0)
        result: Array = module.main(*operands)
        return result

    def count_launches(self, library: Path, operands: list[Array]) -> int:
        """Runs only the host code, which never looks at the operands' elements."""
        launches = []

        def note(function: object, *_: object) -> bool:
            launches.append(function)
            return False

        self._set("isDry", True)
        self._call(library, operands, note)
        return len(launches)

    def trace(
        self, library: Path, chip: str, operands: list[Array]
    ) -> tuple[Array, list[Trace]]:
        self._chip = chip
        self._traces: list[Trace] = []
        self._error: Exception | None = None
        self._set("isDry", False)
        try:
            copies = [operand.copy() for operand in operands]
            return self._call(library, copies, self._run_kernel), self._traces
        except tk_mlir.Error as error:
            raise self._error or error from None

    def _run_kernel(
        self,
        function: "ctypes._Pointer[ctypes.c_char_p]",
        blocks: int,
        block_size: int,
        cluster_size: int,
        shared_bytes: int,
        pointers: "ctypes._Pointer[ctypes.c_void_p]",
    ) -> bool:
        """Returns whether it failed, since an exception cannot pass through C."""
        try:
            kernel = self._find_kernel(*(text.decode() for text in function[:2]))
            sizes = enumerate(kernel.parameter_bytes)
            parameters = [ctypes.string_at(pointers[i], size) for i, size in sizes]
            shape = blocks, block_size, cluster_size, shared_bytes
            self._interpret(Launch(kernel, *shape, parameters))
        except Exception as error:
            self._error = error
        return self._error is not None

    def _find_kernel(self, ptx: str, name: str) -> Kernel:
        if not self._kernels:
            self._kernels.update(assemble(ptx, self._chip, self._folder))
        return self._kernels[name]

    def _interpret(self, launch: Launch) -> None:
        grid = Grid(launch, self._chip, self._memory)
        grid.run()
        means = grid.flight.batches.mean(), grid.flight.largest_batch.mean()
        self._traces.append(Trace(launch, grid.executed, *map(float, means)))
