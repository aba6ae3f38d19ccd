"""What JAX users write comes out as tk's ops, and agrees with JAX."""

# RUN: %{pytest}

import jax
import jax.numpy as jnp
import numpy as np
from from_jax import check, compare, integers, list_tk_ops, normal
from jax import lax
from jax.experimental import sparse
from tk_mlir.stablehlo import to_tk

# In range, from the end, and beyond either end.
ROWS = np.array([2, -1, 0, 2, 6, -7, 99, -6, 2**31 - 1, -(2**31)], np.int32)


def test_scans():
    def scans(x, counts):
        return (
            x.cumsum(1),
            lax.cumprod(x, 0, reverse=True),
            lax.cummax(x, 1),
            lax.cummin(counts, 1),
            lax.cumlogsumexp(x, 1),
        )

    assert check(scans, normal(3, 37), integers(0, 256, 3, 37, dtype=np.uint8)) == [
        "scan add axis(1)",
        "scan mul axis(0) reverse",
        "scan max axis(1)",
        "scan min axis(1)",
        "scan logaddexp axis(1)",
    ]


def test_scans_with_a_body_of_their_own():
    def then(f, g):
        return f[0] * g[0], f[1] * g[0] + g[1]

    def scans(a, b):
        one, zero = np.int32(1), np.int32(0)
        return [
            lax.reduce_window((a, b), (one, zero), then, (9,), (1,), [padding])
            for padding in [(8, 0), (0, 8)]
        ], lax.reduce_window(a > 0, False, lax.bitwise_xor, (9,), (1,), [(8, 0)])

    assert check(scans, integers(-3, 4, 9), integers(-9, 9, 9)) == [
        "associative_scan axis(0)",
        "associative_scan axis(0) reverse",
        "associative_scan axis(0)",
    ]


def test_windows_that_are_nearly_scans():
    def windows(x):
        def slide(combine, init, size, stride, padding):
            return lax.reduce_window(
                x, np.int32(init), combine, (size,), (stride,), [padding]
            )

        return (
            slide(lax.add, 0, 5, 1, (4, 0)),
            slide(lax.add, 0, 6, 2, (5, 0)),
            slide(lax.add, 0, 6, 1, (5, 1)),
            slide(lax.max, 3, 6, 1, (5, 0)),
            slide(lambda a, b: 2 * a + b, 0, 6, 1, (5, 0)),
            slide(lambda a, b: lax.min(a + b, np.int32(4)), 0, 6, 1, (5, 0)),
            slide(lambda a, b: lax.rem(a + b, np.int32(7)), 0, 6, 1, (5, 0)),
            slide(lambda a, b: a + b + a * b * (a >> 1), 0, 6, 1, (5, 0)),
        )

    assert check(windows, integers(-9, 9, 6)) == []


def test_scatters_keep_the_rules_for_bad_indices():
    def scatters(x, rows, updates):
        return (
            x.at[rows].add(updates),
            x.at[rows].set(updates),
            x.at[rows].min(updates, mode="clip"),
            x.T.at[:, rows].multiply(updates.T),
            jax.ops.segment_sum(updates, rows, 6),
            x.at[rows, 1:3].subtract(updates[:, :2]),
        )

    assert check(scatters, normal(6, 5), ROWS, normal(10, 5)) == [
        "scatter_nd add",
        "scatter_nd assign",
        "scatter_nd min",
        "scatter_nd mul axis(1)",
        "scatter_nd add",
        "scatter_nd sub",
    ]


def test_gathers_keep_the_rules_for_bad_indices():
    def gathers(x, rows):
        return (
            x[rows],
            x.T[:, rows],
            x.at[rows].get(mode="fill", fill_value=7),
            jnp.take_along_axis(x, jnp.tile(rows, (6, 1)), 1),
        )

    assert check(gathers, normal(6, 5), ROWS) == [
        "gather_nd",
        "gather_nd axis(1)",
        "gather_nd",
        "gather_nd axis(1) batch_dims(1)",
    ]


def test_a_batch_that_is_written_as_indices():
    def along(x, columns, updates):
        rows = jnp.arange(len(x))[:, None]
        return (
            x.at[rows, columns].max(updates),
            x[rows, columns],
            jax.vmap(lambda x, i, u: x.at[i].add(u))(x, columns, updates),
            x.at[rows[::-1], columns].add(updates),
            x.at[rows[:3], columns[:3]].add(updates[:3]),
        )

    assert check(along, normal(4, 6), integers(-8, 8, 4, 9), normal(4, 9)) == [
        "scatter_nd max axis(1) batch_dims(1)",
        "gather_nd axis(1) batch_dims(1)",
        "scatter_nd add axis(1) batch_dims(1)",
        "scatter_nd add",
        "scatter_nd add",
    ]


def test_graphs():
    def layers(x, w, edges, weights):
        messages = (x @ w)[edges[:, 1]] * weights[:, None]
        matrix = sparse.BCOO((weights, edges), shape=(9, 9))
        return jax.nn.relu(jax.ops.segment_sum(messages, edges[:, 0], 9)), matrix @ x

    ops = check(layers, normal(9, 8), normal(8, 8), integers(0, 9, 30, 2), normal(30))
    assert ops.count("scatter_nd add") == 2 and ops.count("gather_nd") == 2


def test_compressed_rows():
    def products(values, columns, offsets, x):
        matrix = sparse.BCSR((values, columns, offsets), shape=(3, 4))
        return matrix @ x, matrix @ x[:, 0]

    columns, offsets = np.int32([0, 3, 1, 2, 4]), np.int32([0, 2, 2, 4])
    ops = check(products, normal(5), columns, offsets, normal(4, 6))
    assert ops == ["sparse_matmul"] * 2


def test_attention_and_its_loss():
    def loss(x, w, labels):
        q, k, v = jnp.split(jax.nn.standardize(x) @ w, 3, -1)
        is_seen = jnp.tril(jnp.ones((7, 7), bool))
        y = jax.nn.gelu(jax.nn.softmax(jnp.where(is_seen, q @ k.T, -jnp.inf)) @ v)
        return -jnp.take_along_axis(jax.nn.log_softmax(y), labels[:, None], 1).mean()

    ops = check(loss, normal(7, 4), normal(4, 12), integers(0, 4, 7))
    assert ops.count("softmax axis(1)") == 2
    assert ops[-1] == "gather_nd axis(1) batch_dims(1)"


def test_nucleus_sampling():
    def sample(logits, u):
        order = jnp.argsort(-logits)
        p = jax.nn.softmax(jnp.take_along_axis(logits, order, -1))
        total = jnp.where(p.cumsum(-1) - p < 0.9, p, 0).cumsum(-1)
        chosen = (total < u * total[:, -1:]).sum(-1, keepdims=True)
        return jnp.take_along_axis(order, chosen, -1)

    ops = check(sample, 3 * normal(3, 600), np.float32([[0.1], [0.5], [0.95]]))
    assert ops.count("softmax axis(1)") == 1
    assert ops.count("scan add axis(1)") == 2


def test_symbolic_shapes():
    def function(x, rows):
        return (
            x.cumsum(0),
            x.at[rows].add(x[rows]),
            x.reshape(-1)[1:] / x.shape[0],
            lax.top_k(x, 1),
        )

    n, m, k = jax.export.symbolic_shape("n, m, k")
    types = jax.ShapeDtypeStruct((n, m), "float32"), jax.ShapeDtypeStruct((k,), "int32")
    text = to_tk(jax.export.export(jax.jit(function))(*types).mlir_module())
    assert {"scan add axis(0)", "scatter_nd add", "gather_nd"} <= {*list_tk_ops(text)}
    for shape in [(6, 5), (1, 1)]:
        compare(text, function, normal(*shape), ROWS)
