# RUN: mkdir -p %t.lib
# RUN: cc -shared -fPIC -I%{source}/runtime %{source}/test/GPU/Inputs/libcuda.c \
# RUN:   -o %t.lib/libcuda.so.1
# RUN: env LD_LIBRARY_PATH=%t.lib %{pytest}
"""The handler for CUDA, between stand-ins for XLA and for NVIDIA's driver."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import jax
import numpy as np
import tk_mlir.jax as tk
from jax.extend.mlir import ir
from stand_ins import driver, take_calls
from tk_mlir.jax._custom_call import HANDLERS

HERE, FOLDER = Path(__file__).parent, Path(os.environ["LD_LIBRARY_PATH"])


def build_xla():
    folders = jax.ffi.include_dir(), HERE.parents[2] / "python/native"
    options = ["-shared", "-fPIC", *(f"-I{folder}" for folder in folders)]
    library = FOLDER / "xla.so"
    subprocess.run(["cc", *options, HERE / "Inputs/xla.c", "-o", library], check=True)
    return ctypes.CDLL(library)


def test_kernels_run_on_xlas_stream_and_device_into_its_buffer():
    traced = jax.jit(tk.softmax).trace(np.zeros(16, np.float32))
    text = traced.lower(lowering_platforms=("cuda",)).as_text()
    with ir.Context():
        program = ir.Attribute.parse(re.search(r'program = (".*?")', text)[1]).value
    get_pointer = ctypes.pythonapi.PyCapsule_GetPointer
    execute = build_xla().execute
    get_pointer.restype, execute.restype = ctypes.c_void_p, ctypes.c_char_p
    handler = ctypes.c_void_p(get_pointer(ctypes.py_object(HANDLERS["cuda"]), None))

    assert execute(handler, program.encode()) is None
    calls = take_calls()
    assert "cuLaunchKernel@5700" in calls
    assert driver.last_device == 1
    assert not [x for x in calls if re.search("Synchronize|Memcpy|Alloc", x)]

    driver.countdown, driver.failure = 2, 700
    assert execute(handler, program.encode()).startswith(b"13: cannot ")
