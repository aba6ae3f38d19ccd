# RUN: %{pytest}
"""A sparse matrix that a traced function closes over is laid out, and stays right."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tk_mlir.jax as tk
from jax.experimental import sparse
from numpy.testing import assert_allclose

rng = np.random.default_rng(0)
DENSE = np.float32(rng.standard_normal((90, 70)) * (rng.random((90, 70)) < 0.4))


def assert_close(actual, expected):
    assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize("form", [sparse.BCOO, sparse.BCSR])
def test_transformations(form):
    a = form.fromdense(DENSE, nse=3000)
    b, c = (np.float32(rng.standard_normal((n, 5))) for n in (70, 90))

    def f(x):
        return tk.sparse_matmul(a, x)

    assert "tk.prepared_matmul" in jax.jit(f).lower(b).as_text()
    assert_close(jax.jit(f)(b), DENSE @ b)
    assert_close(jax.jit(jax.vmap(f, 1, 1))(b), DENSE @ b)
    assert_close(jax.jvp(f, (b,), (b,))[1], DENSE @ b)
    assert_close(jax.jit(jax.grad(lambda x: jnp.vdot(f(x), c)))(b), DENSE.T @ c)
    adjoint = jax.jit(lambda x: tk.sparse_matmul(a, x, adjoint_a=True))
    assert_close(adjoint(c), DENSE.T @ c)

    def choose(x):
        return jax.lax.cond(x[0] > 0, f, lambda x: jnp.zeros(90), x)

    assert_close(jax.jit(jax.vmap(choose, 1, 1))(b), DENSE @ b * (b[0] > 0))
