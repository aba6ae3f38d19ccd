"""Products with a prepared matrix, against dense ones."""

# RUN: %{pytest}

import jax
import jax.numpy as jnp
import jax_cases  # noqa: F401 (it makes XLA compile sooner)
import numpy as np
import pytest
import scipy.sparse
import tk_mlir
import tk_mlir.jax as tk
from jax.sharding import NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose

jax.config.update("jax_num_cpu_devices", 2)

rng = np.random.default_rng(0)
# With rows and columns this long, and a b this wide, every product has a layout.
M, K, N = 60, 64, 64


def draw(*shape, dtype=np.float32):
    x = rng.standard_normal(shape)
    return dtype(x + 1j * rng.standard_normal(shape) if dtype == np.complex64 else x)


def draw_matrix(format="csr", shape=(M, K), dtype=np.float32):
    a = scipy.sparse.random_array(shape, density=0.5, format=format, rng=rng)
    a.data = draw(a.nnz, dtype=dtype)
    return a


def densify(a, values):
    return jnp.zeros(a.shape, values.dtype).at[a.tocoo().coords].add(values)


def assert_close(actual, expected):
    jax.tree.map(lambda x, y: assert_allclose(x, y, 1e-4, 1e-3), actual, expected)


def with_gradients(function):
    def both(*arguments):
        y, pull_back = jax.vjp(function, *arguments)
        return y, pull_back(y / 8)

    return jax.jit(both)


def count_products(function, *arguments):
    """Those by a layout, and the others."""
    text = function.lower(*arguments).as_text()
    return text.count("tk.prepared_matmul"), text.count("tk.sparse_matmul")


@pytest.mark.parametrize(
    ("format", "dtype", "adjoint_a"),
    [
        ("csr", np.float32, False),
        ("csc", np.complex64, True),
    ],
)
def test_both_directions_are_laid_out(format, dtype, adjoint_a):
    a = draw_matrix(format, dtype=dtype)
    m, b = tk_mlir.prepare(a), draw(a.shape[not adjoint_a], N, dtype=dtype)

    def multiply(b, values=None):
        return tk.sparse_matmul(m, b, values=values, adjoint_a=adjoint_a)

    def expected(b, values=a.data):
        return (densify(a, values).conj().T if adjoint_a else densify(a, values)) @ b

    for arguments in [b], [b, draw(a.nnz, dtype=dtype)]:
        function = with_gradients(multiply)
        assert count_products(function, *arguments) == (2, 0)
        assert_close(function(*arguments), with_gradients(expected)(*arguments))


def test_a_batched_cond_keeps_its_branches_apart():
    matrices = draw_matrix(), draw_matrix()

    def gradients(multiply, first, second):
        def loss(x, values):
            branches = [
                lambda: multiply(first, x, None),
                lambda: multiply(second, x, values),
            ]
            return (jax.lax.cond(x[0] > 0, *branches) ** 2).sum()

        return jax.jit(jax.vmap(jax.grad(loss, (0, 1)), (0, None)))

    xs, values = draw(4, K), draw(matrices[1].nnz)
    xs[:, 0] = 1, -1, -1, 1
    actual = gradients(
        lambda m, x, values: tk.sparse_matmul(m, x, values=values),
        *map(tk_mlir.prepare, matrices),
    )
    expected = gradients(
        lambda a, x, values: densify(a, a.data if values is None else values) @ x,
        *matrices,
    )
    assert_close(actual(xs, values), expected(xs, values))


def test_second_derivatives_through_a_scan():
    a, x = draw_matrix(shape=(K, K)) / 8, draw(K)
    m = tk_mlir.prepare(a)

    def curvature(multiply):
        def loss(values):
            y, _ = jax.lax.scan(lambda x, _: (multiply(values, x), None), x, length=2)
            return jnp.sin(y).sum()

        return jax.jit(lambda v: jax.jvp(jax.grad(loss), [v], [v]))(a.data)

    assert_close(
        curvature(lambda values, x: tk.sparse_matmul(m.T, x, values=values)),
        curvature(lambda values, x: densify(a, values).T @ x),
    )


def test_values_in_numpys_memory_are_read_in_each_call():
    a, b = draw_matrix(), draw(K, N)
    m, values, expected = tk_mlir.prepare(a), a.data, a @ b
    for factor in 1, 2:
        values *= factor
        assert_close(tk.sparse_matmul(m, b, values=values), factor * expected)
    a.indices[:] = 0
    assert_close(tk.sparse_matmul(m, b), expected)


def test_devices_share_the_columns():
    a, b = draw_matrix(), draw(K, N)
    m, mesh, split = tk_mlir.prepare(a), jax.make_mesh((2,), ("x",)), P(None, "x")
    placed = jax.device_put(b, NamedSharding(mesh, split))

    def multiply(b):
        return tk.sparse_matmul(m, b)

    for function in multiply, jax.shard_map(multiply, mesh=mesh, out_specs=split):
        y = jax.jit(function)(placed)
        assert y.sharding.spec == split
        assert_close(y, a @ b)


def test_an_export_holds_no_layout():
    a, b = draw_matrix(), draw(K, N)
    m = tk_mlir.prepare(a)
    function = jax.jit(lambda b: tk.sparse_matmul(m, b))
    checks = [jax.export.DisabledSafetyCheck.custom_call("tk")]
    (n,) = jax.export.symbolic_shape("n")
    exported = jax.export.export(function, disabled_checks=checks)(
        jax.ShapeDtypeStruct((K, n), b.dtype)
    )
    assert "tk.prepared_matmul" not in exported.mlir_module()
    assert_close(exported.call(b), a @ b)


def test_sampled_matmul_takes_its_pattern():
    a, left, right = draw_matrix("csc"), draw(M, 3), draw(K, 3)
    y = tk.sampled_matmul(tk_mlir.prepare(a), left, right)
    assert_close(y, (left @ right.T)[a.tocoo().coords])


def test_errors():
    m = tk_mlir.prepare(draw_matrix())
    with pytest.raises(tk_mlir.Error, match=rf"multiply a, of shape \({M}, {K}\)"):
        tk.sparse_matmul(m, draw(M))
    with pytest.raises(tk_mlir.Error, match=rf"values must have the shape \({m.nnz},"):
        tk.sparse_matmul(m, draw(K), values=draw(3))
