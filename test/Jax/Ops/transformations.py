"""Each transformation does to tk's ops what it does to the same function in JAX."""

# RUN: %{pytest}

from functools import partial
from itertools import product

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tk_mlir
import tk_mlir.jax as tk
from jax import lax
from jax_cases import (
    CASES,
    SWEEPS,
    assert_close,
    cases,
    draw_batch,
    gradient,
    of_floats,
    with_gradient,
)

# For what treats all ops alike: one that is linear, one that is not, and a product.
FEW = ["scatter_assign", "ids_skip", "coo"]
COMPLEX = [
    *("cumsum", "mul", "recurrence_from_state", "gather", "scatter_mul"),
    *("coo_heads", "csr_adjoint_of_vector", "sampled"),
]


def compare(case, transform, arguments, tolerance=2e-4):
    actual, expected = (
        jax.jit(transform(f))(*arguments) for f in (case.function, case.expected)
    )
    assert_close(actual, expected, tolerance)


def tangent(function):
    def of(*arguments):
        closed, floats = of_floats(function, arguments)
        return jax.jvp(closed, floats, jax.tree.map(jnp.cos, floats))[1]

    return of


@cases("softmax", "max", "recurrence", "gather", "scatter_add", "ids_skip", "csr")
def test_value_and_gradient(case):
    compare(case, with_gradient, case.draw())


@cases("softmax", among=FEW)
def test_eager(case):
    arguments = case.draw()
    expected = jax.jit(with_gradient(case.expected))(*arguments)
    assert_close(with_gradient(case.function)(*arguments), expected)


@cases("softmax", "csr")
def test_forward_mode(case):
    compare(case, tangent, case.draw())


@cases("softmax", "recurrence")
def test_higher_orders(case):
    def second_derivatives(function):
        def total(*arguments):
            return sum(x.sum() for x in gradient(function)(*arguments))

        orders = gradient(total), tangent(total), gradient(tangent(function))
        return lambda *x: [f(*x) for f in orders]

    compare(case, second_derivatives, case.draw(), 2e-3)


@cases("softmax", among=FEW)
def test_jacobians(case):
    def jacobians(function):
        def loss(*x):
            return jnp.sin(function(*x)).sum()

        forms = jax.jacfwd(function), jax.jacrev(function), jax.hessian(loss)
        return lambda *x: [f(*x) for f in forms]

    compare(case, jacobians, case.draw(), 2e-3)


@cases("recurrence", among=FEW)
def test_checkpoint_within_scan(case):
    def loop(function):
        def run(*arguments):
            closed, floats = of_floats(function, arguments)

            @jax.checkpoint
            def step(total, scale):
                return total + closed(*(x * scale for x in floats)).sum(), None

            return lax.scan(step, 0.0, jnp.array([0.5, 0.25]))[0]

        return with_gradient(run)

    compare(case, loop, case.draw(), 2e-3)


def list_batches():
    """In a sweep, each operand alone and then all."""
    if not SWEEPS:
        return [("gather", (None, 1)), ("ids_skip", (1, None)), ("csr", (0, 0, 0, 1))]
    return [
        (name, axes)
        for name, case in CASES.items()
        for axes in product([None, -1], repeat=len(case.makers))
        if axes.count(-1) in (1, len(axes))
    ]


@pytest.mark.parametrize(("name", "axes"), list_batches(), ids=str)
def test_vmap(name, axes):
    def batched(function):
        return jax.vmap(with_gradient(function), axes)

    case = CASES[name]
    arguments = draw_batch(case, axes)
    compare(case, batched, arguments)
    assert "while" not in jax.jit(batched(case.function)).lower(*arguments).as_text()


@cases("offsets_skip")
def test_nested_vmap(case):
    """The inner one takes the first argument, and the outer one all the others."""
    count = len(case.makers)
    inner, outer = (0, *[None] * (count - 1)), (0,) * count
    arguments = draw_batch(case, outer, 2)
    arguments[0] = jnp.stack([arguments[0] / i for i in (1, 2, 3)], 1)

    def nest(function):
        nested = jax.vmap(jax.vmap(function, inner), outer)
        return with_gradient(nested) if SWEEPS else nested

    compare(case, nest, arguments)


@cases("offsets_error", "csr")
def test_batch_of_no_items(case):
    arguments = [x[None][:0] for x in case.draw()]
    shape = jax.eval_shape(case.expected, *case.draw()).shape
    assert jax.vmap(case.function)(*arguments).shape == (0, *shape)


@cases("softmax")
def test_bfloat16(case):
    narrow = case.draw(dtype=jnp.bfloat16)
    wide = [x.astype(np.float32) if x.dtype == jnp.bfloat16 else x for x in narrow]
    expected = jax.jit(with_gradient(case.expected))(*wide)
    expected = jax.tree.map(lambda x: x.astype(jnp.bfloat16), expected)
    assert_close(jax.jit(with_gradient(case.function))(*narrow), expected, 0.1)


@cases("gather", among=FEW)
def test_x64(case):
    with jax.enable_x64():
        arguments = case.draw(dtype=np.float64)
        arguments = [
            x.astype(np.int64) if x.dtype == np.int32 else x for x in arguments
        ]
        compare(case, with_gradient, arguments, 1e-10)


@cases("cumsum", among=COMPLEX)
def test_complex(case):
    def derivatives(function):
        def scaled(*x):
            return function(*x) * (0.01 + 0.02j)

        return lambda *x: (with_gradient(scaled)(*x), tangent(scaled)(*x))

    compare(case, derivatives, case.draw(dtype=np.complex64), 2e-3)


def test_linear_transpose():
    case = CASES["csr"]
    *matrix, b = case.draw()
    dy = case.expected(*matrix, b)
    actual, expected = (
        jax.linear_transpose(partial(f, *matrix), b)(dy)
        for f in (case.function, case.expected)
    )
    assert_close(actual, expected)
    with pytest.raises(tk_mlir.Error, match="softmax, which is not linear"):
        jax.linear_transpose(tk.softmax, b)(b)


def test_gradient_is_one_call_and_keeps_only_what_it_reads():
    case = CASES["recurrence"]
    a, b = case.draw()
    h, pullback = jax.vjp(case.function, a, b)
    kept = [x for x in jax.tree.leaves(pullback) if x.size]
    assert_close(kept, [a, h], 0)
    assert jax.jit(pullback).lower(h).as_text().count("custom_call") == 1


@pytest.mark.parametrize("derivative", [jax.grad, jax.jacfwd])
def test_products_beyond_the_range_of_float32(derivative):
    x = jnp.array([1e-30, 1e-30, 1e30, 1e30, 1e30])
    dx = derivative(lambda x: tk.scan(x, "mul")[3])(x)
    np.testing.assert_allclose(dx, [1e30, 1e30, 1e-30, 1e-30, 0], 1e-6)
    dx = derivative(lambda x: tk.scatter_nd(jnp.ones(1), [[0], [0]], x, "mul")[0])(
        x[:2]
    )
    np.testing.assert_allclose(dx, x[:2], 1e-6)


def test_numbers():
    h = tk.linear_recurrence(0.999, jnp.ones(2000, jnp.bfloat16))
    assert (h.dtype, h[-1]) == (jnp.bfloat16, 864)
    assert tk.cumsum(2.0).tolist() == jnp.cumsum(2.0).tolist()
