"""The custom call: its threads, its buffers, its errors, and other processes."""

# RUN: %{pytest}

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tk_mlir
import tk_mlir.jax as tk
from jax.experimental.sparse import BCOO, BCSR
from jax_cases import assert_close

# XLA's pool has at least a thread for each device, even on one core.
jax.config.update("jax_num_cpu_devices", 2)

ONES = np.ones((4, 2), np.float32)
MAY_EXPORT = [jax.export.DisabledSafetyCheck.custom_call("tk")]


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def list_threads():
    """The name of each, and the nanoseconds for which it has run."""
    return {
        task.name: (
            (task / "comm").read_text(),
            int((task / "schedstat").read_text().split()[0]),
        )
        for task in Path("/proc/self/task").iterdir()
    }


def test_work_is_shared_with_xlas_threads_and_none_is_started():
    x = jax.random.normal(jax.random.key(0), (2048, 1024))
    softmax = jax.jit(tk.softmax)
    assert_close(softmax(x)[::99], jax.nn.softmax(x[::99]))
    before = list_threads()
    for _ in range(20):
        softmax(x).block_until_ready()
    after = list_threads()
    assert not any("tk-worker" in name for name, _ in after.values())
    worked = [name for id, (name, time) in after.items() if time > before[id][1]]
    assert any("XLAEigen" in name for name in worked), worked


def test_many_calls_at_once_leave_no_thread_to_help():
    """XLA runs independent calls on the threads of its pool."""
    xs = list(jax.random.normal(jax.random.key(0), (12, 256, 512)))
    run = jax.jit(lambda xs: list(map(tk.softmax, xs)))
    expected = [np.asarray(tk.softmax(x)) for x in xs]

    def agrees(_):
        return all(map(np.array_equal, run(xs), expected))

    with ThreadPoolExecutor(4) as callers:
        assert all(callers.map(agrees, range(16)))


def test_scatter_is_in_place_only_where_that_cannot_show():
    rows, add = jnp.array([[1], [0], [1], [3]]), partial(tk.scatter_nd, kind="add")
    dest = jnp.arange(8.0).reshape(4, 2)
    expected = np.asarray(dest.at[rows[:, 0]].add(dest))
    assert_close(add(dest, rows, dest), expected)
    assert_close(jax.jit(lambda x: add(x + 0, rows, x + 0) - x)(dest), expected - dest)

    address, updates = dest.unsafe_buffer_pointer(), dest.copy()
    compiled = jax.jit(add, donate_argnums=0).lower(dest, rows, updates).compile()
    assert " copy(" not in compiled.as_text()
    y = compiled(dest, rows, updates)
    assert y.unsafe_buffer_pointer() == address
    assert_close(y, expected)
    y = jax.jit(lambda x: add(x, rows, x), donate_argnums=0)(updates)
    assert_close(y, expected)
    assert_close(add(ONES, (np.array([2, 2]),), 2)[:, 0], np.float32([1, 1, 5, 1]))


@pytest.mark.parametrize("index", [4, -1, 2**32])
def test_bad_data_is_an_error_of_jaxs(index):
    scatter = partial(tk.scatter_nd, indices=np.array([[0], [index]]), kind="add")
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=r"indices\[1\]"):
        jax.jit(scatter)(ONES, updates=1).block_until_ready()


@pytest.mark.parametrize(
    "second", [[1, 2, 4], [0, 2, 3], [0, 2, 5], [0, 5, 4], [-1, 2, 4]], ids=str
)
def test_bad_offsets_in_a_batch(second):
    batched = jax.vmap(lambda x, offsets: tk.segment_softmax(x, offsets=offsets))
    x, good = jnp.stack([ONES] * 3), [0, 2, 4]
    assert_close(batched(x, jnp.array([good] * 3)), x / 2)
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="offsets"):
        batched(x, jnp.array([good, second, good])).block_until_ready()


MATRIX = BCOO((ONES[:, 0], np.zeros((4, 2), np.int32)), shape=(3, 5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tk.softmax(ONES, 2), "axis 2 is out of range"),
        (lambda: tk.softmax(np.int8([1])), "softmax: .*int8"),
        (lambda: tk.softmax("text"), "x: "),
        (lambda: tk.scan(ONES, "mean"), "kind must be one of"),
        (lambda: tk.cumsum(ONES.astype(jnp.float8_e4m3fn)), "float8_e4m3fn"),
        (lambda: tk.linear_recurrence(ONES, ONES.T), "disagree"),
        (lambda: tk.gather_nd(ONES, [[0.5]]), "indices must be integers"),
        (lambda: tk.scatter_nd(ONES, [[0]], ONES), "updates must have the shape"),
        (lambda: tk.scatter_nd(np.int8([1]), [[0]], 0.5), "dest holds int8"),
        (lambda: tk.scatter_nd(np.int8([1]), [[0]], [300]), "updates: .*300"),
        (lambda: tk.segment_softmax(ONES, [0]), "4 entries, but ids has 1"),
        (lambda: jax.jit(tk.segment_softmax)(ONES, np.arange(4)), "need a count"),
        (lambda: tk.sparse_matmul(ONES, ONES), "must be a BCOO or a BCSR"),
        (lambda: tk.sparse_matmul(MATRIX, ONES), "cannot multiply"),
        (lambda: tk.sampled_matmul(MATRIX, ONES, ONES), "shape of a @ b.T"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(call, message):
    with pytest.raises(tk_mlir.Error, match=message):
        call()


@pytest.mark.parametrize("format", [BCOO, BCSR])
def test_padding_as_jax_makes_it(format):
    dense = np.float32([[0, 2, 0, 1], [0, 0, 0, 0], [3, 0, 0, 0]])
    a = format.fromdense(dense, nse=6)
    assert_close(jax.jit(tk.sparse_matmul)(a, ONES), dense @ ONES)


def test_one_program_serves_every_shape():
    def find_program(*shape):
        text = jax.jit(tk.softmax).lower(jnp.zeros(shape)).as_text()
        assert "callback" not in text
        return re.search(r'program = "(.*?)"', text)[1]

    assert find_program(3, 4) == find_program(1, 99)


RUN_EXPORTED = """
import sys, jax, tk_mlir.jax
exported = jax.export.deserialize(bytearray(open(sys.argv[1], "rb").read()))
print(exported.call(jax.numpy.zeros((1, 4))))
"""


def test_another_process_runs_an_export_of_any_shape(tmp_path):
    type = jax.ShapeDtypeStruct(jax.export.symbolic_shape("m, n"), np.float32)
    exported = jax.export.export(jax.jit(tk.softmax), disabled_checks=MAY_EXPORT)(type)
    assert_close(exported.call(ONES), ONES / 2)
    (tmp_path / "exported").write_bytes(exported.serialize())
    process = python(RUN_EXPORTED, tmp_path / "exported")
    assert process.stdout == "[[0.25 0.25 0.25 0.25]]\n", process.stderr


RUN_CACHED = """
import sys, jax, numpy, tk_mlir.jax as tk
jax.config.update("jax_num_cpu_devices", 2)
jax.config.update("jax_compilation_cache_dir", sys.argv[1])
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.monitoring.register_event_listener(lambda event, **_: print(event))
mesh = jax.make_mesh((2,), ("x",))
x = jax.device_put(numpy.zeros((2, 4), "f"), jax.NamedSharding(mesh, jax.P("x")))
print(numpy.asarray(jax.jit(tk.softmax)(x)).tolist())
"""


def test_another_process_finds_a_sharded_call_in_jaxs_cache(tmp_path):
    first, second = (python(RUN_CACHED, tmp_path) for _ in range(2))
    for process, event in (first, "cache_misses"), (second, "cache_hits"):
        assert process.stdout.endswith(f"{event}\n{[[0.25] * 4] * 2}\n"), process.stderr


@pytest.mark.parametrize(
    ("attributes", "message"),
    [({}, "has no program"), ({"program": "func.func @f("}, "error: expected")],
)
def test_a_damaged_call_is_refused(attributes, message):
    call = partial(jax.ffi.ffi_call("tk", ONES), **attributes)
    with pytest.raises(jax.errors.JaxRuntimeError, match=message):
        jax.jit(call).lower(ONES).compile()


def test_jax_is_optional():
    process = python(
        "import sys, tk_mlir; assert 'jax' not in sys.modules;"
        "sys.modules['jax'] = None; import tk_mlir.jax"
    )
    assert "ImportError: tk_mlir.jax needs JAX" in process.stderr
