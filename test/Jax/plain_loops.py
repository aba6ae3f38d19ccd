"""What StableHLO's legaliser leaves or gets wrong runs, and agrees with JAX."""

# RUN: %{pytest}

import jax
import jax.numpy as jnp
import numpy as np
import tk_mlir
from from_jax import TARGETS, check, compare, export, integers, normal
from jax import lax
from tk_mlir.stablehlo import to_tk

SPECIAL = np.float32([1.5, -0.0, np.nan, 0, -np.inf, 3e9, -300, np.inf, -1.5, 0, -3e9])


def test_sorts():
    def sorts(x, keys):
        return (
            jnp.argsort(x),
            lax.top_k(x, 4),
            lax.approx_min_k(x[4:9], 3),
            jnp.argsort(keys, 0, descending=True),
            lax.sort((keys % 3, keys), 0, num_keys=2),
        )

    check(sorts, SPECIAL, integers(0, 256, 777, 2, dtype=np.uint8))


def test_control_flow():
    def flow(x, choices):
        def step(state, choice):
            state = lax.switch(choice, [jnp.sin, jnp.abs, lambda v: v + x], state)
            return state, lax.cond(choice > 0, jnp.max, jnp.min, state)

        grown = lax.while_loop(lambda v: v.sum() < 99, lambda v: 2 * v + 1, abs(x))
        return lax.scan(step, x, choices), lax.optimization_barrier(grown)

    check(flow, normal(5), np.int32([2, 0, 1, -1, 7]))


def test_narrow_sums_round_once():
    def sums(x):
        return (
            x @ x.T,
            lax.reduce_sum(x, (1,)),
            lax.conv(x[None], x[None], (1,), "VALID"),
            lax.reduce_window(x, x.dtype.type(0), lax.add, (1, 1000), (1, 8), "VALID"),
        )

    def exact(x):
        return [y.astype(x.dtype) for y in sums(x.astype(np.float32))]

    ones = np.ones((2, 1024), jnp.bfloat16)
    compare(to_tk(export(sums, ones)), exact, ones)


def test_integers_and_booleans():
    def function(x, a):
        return (
            [x.astype(t) for t in (np.int8, np.uint8, np.int32, np.uint32, bool)],
            lax.dot(a, a.T, preferred_element_type=np.int32),
            (a > 99) @ (a > 99).T,
            (a > 99).at[a[0] % 4].max(a < 150),
            a.argmax(1),
            jnp.unique(a[0] % 3, size=3),
        )

    check(function, SPECIAL, integers(0, 256, 4, 4, dtype=np.uint8))


def test_pooling_and_its_gradient():
    def pool(x):
        return lax.reduce_window(x, -np.inf, lax.max, (2, 3), (2, 2), "SAME")

    def function(x):
        padding = [(1, 2), (-1, 1)]
        return (
            jax.value_and_grad(lambda x: (pool(x) ** 2).sum())(x),
            lax.reduce_window(x, 0.0, lax.add, (2, 3), (1, 2), padding, (2, 1), (1, 2)),
        )

    check(function, normal(5, 8))


def test_combiners_without_a_kind():
    def function(x, z, rows):
        return x.at[rows].apply(jnp.cos), z.at[rows].max(z[::-1])

    rows = np.int32([1, 1, 7, -1])
    assert check(function, normal(4, 3), normal(4, dtype=np.complex64), rows) == []


def test_regions_that_call_functions_with_control_flow():
    @jax.jit
    def collatz(n):
        return lax.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1)

    def function(x, rows):
        zero = np.int32(0)
        return (
            lax.reduce(x, zero, jnp.gcd, [0]),
            lax.reduce_window(x, zero, jnp.gcd, (4,), (1,), [(3, 0)]),
            x.at[rows].apply(collatz),
        )

    # XLA's CPU backend aborts on such reductions.
    arguments = np.int32([12, 18, 9, 30]), np.int32([1, 2, 1])
    text = to_tk(export(function, *arguments))
    for target in TARGETS:
        results = tk_mlir.compile(text, target).main(*arguments)
        assert [r.tolist() for r in results] == [3, [12, 6, 3, 3], [12, 28, 28, 30]]


def test_unsigned_starts_clamp_to_the_end():
    def function(x, start):
        part = lax.dynamic_slice(x, [start], [2])
        return part, lax.dynamic_update_slice(x, -part, [start])

    with jax.enable_x64():
        check(function, normal(5), np.uint64(2**63 + 1))


def test_empty_tensors():
    def function(x, rows):
        return x.sum(0), x.T @ x, jnp.sort(x, 0), x.cumsum(0), x.T.at[rows].set(1)

    check(function, normal(0, 3), np.int32([1]))


def test_slices_and_pads_that_keep_nothing():
    def function(x):
        return (
            lax.associative_scan(jnp.add, x),
            lax.pad(x, x[0], [(2, -5, 0)]),
            lax.pad(x, x[0], [(-1, 3, 2)]),
            lax.pad(x[:0], x[0], [(1, 1, 1)]),
        )

    check(function, normal(4))


def test_fourier_transforms():
    def function(z):
        fft = jnp.fft
        return (
            fft.fft2(z),
            fft.ifft(z),
            fft.rfft(z.real),
            fft.irfft2(z),
            fft.irfft(z, 7),
        )

    check(function, normal(2, 3, 4, dtype=np.complex64))


def test_batch_norms():
    x, v = "tensor<2x3x4xf32>", "tensor<3xf32>"
    where = "{epsilon = 0.125 : f32, feature_index = 1 : i64}"
    text = f"""func.func @main(%x: {x}, %s: {v}, %o: {v}, %g: {x})
        -> ({x}, {x}, {x}, {v}, {v}) {{
      %y, %mean, %var = "stablehlo.batch_norm_training"(%x, %s, %o) {where}
        : ({x}, {v}, {v}) -> ({x}, {v}, {v})
      %z = "stablehlo.batch_norm_inference"(%x, %s, %o, %mean, %var) {where}
        : ({x}, {v}, {v}, {v}, {v}) -> {x}
      %d:3 = "stablehlo.batch_norm_grad"(%x, %s, %mean, %var, %g) {where}
        : ({x}, {v}, {v}, {v}, {x}) -> ({x}, {v}, {v})
      return %y, %z, %d#0, %d#1, %d#2 : {x}, {x}, {x}, {v}, {v} }}"""

    def normalize(x, scale, offset):
        standard = jax.nn.standardize(x, (0, 2), epsilon=0.125)
        return standard * scale[:, None] + offset[:, None]

    def function(x, scale, offset, grad):
        y, pull_back = jax.vjp(normalize, x, scale, offset)
        return y, y, pull_back(grad)

    arguments = normal(2, 3, 4), normal(3), normal(3), normal(2, 3, 4)
    compare(to_tk(text), function, *arguments)


def test_triangular_matrices():
    def function(a, b):
        a = a @ a.conj().mT + 3 * jnp.eye(3)
        solve = lax.linalg.triangular_solve
        return (
            jnp.linalg.cholesky(a),
            solve(a, b, left_side=True, lower=True),
            solve(a, b, left_side=True, transpose_a=True, conjugate_a=True),
            solve(a.real, b.real.mT, lower=True, unit_diagonal=True),
        )

    # For a CPU, JAX writes calls to LAPACK instead.
    a, b = normal(2, 3, 3, dtype=np.complex64), normal(2, 3, 2, dtype=np.complex64)
    check(function, a, b, platform="tpu")
