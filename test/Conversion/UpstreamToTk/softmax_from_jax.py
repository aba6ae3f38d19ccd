# RUN: %python %s
"""Softmax and segment softmax, as JAX and its users spell them."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, nn
from jax.ops import segment_max, segment_sum
from raising import compile_for_both, find_ops, find_remarks, rng, with_special_rows
from tk_mlir import stablehlo


def lower(function, *inputs):
    return stablehlo.to_tk(jax.jit(function).lower(*inputs).as_text())


def check(function, inputs, ops, tolerance=2e-5, shapes=None):
    if shapes:
        specs = export.symbolic_args_specs(inputs, shapes)
        text = stablehlo.to_tk(export.export(jax.jit(function))(*specs).mlir_module())
    else:
        text = lower(function, *inputs)
    assert find_ops(text) == ops, find_ops(text)
    agrees = compile_for_both(text)
    agrees(inputs, jax.tree.leaves(function(*inputs)), tolerance)
    return agrees


x = with_special_rows(6, 5)
mask = rng.random(x.shape) < 0.7
mask[4], mask[1] = False, True
cube = rng.standard_normal((2, 3, 4), np.float32)
ROWS, LOG_ROWS = "tk.softmax axis(1)", "tk.softmax axis(1) log"


def spellings(x, mask, cube):
    return (
        nn.softmax(x),
        nn.log_softmax(x),
        nn.softmax(x, where=mask),
        nn.log_softmax(x, where=mask),
        nn.softmax(jnp.where(mask, x, -jnp.inf), axis=0),
        nn.softmax(cube, axis=(1, 2)),
    )


check(spellings, (x, mask, cube), [ROWS, LOG_ROWS] * 2 + ["tk.softmax axis(0)", ROWS])
check(
    lambda x, mask: (nn.softmax(x, where=mask), nn.log_softmax(x)),
    (x, mask),
    [ROWS, LOG_ROWS],
    shapes=("a, b", "a, b"),
)
check(
    lambda x, y: (nn.softmax(x), nn.log_softmax(y)),
    (x.astype(jnp.bfloat16), x.astype(jnp.float16)),
    [ROWS, LOG_ROWS],
    tolerance=2**-6,
)

COUNT = 7


def segment_softmax(x, ids, others=None, epsilon=0, take=lambda a, ids: a[ids]):
    exp = jnp.exp(x - take(segment_max(x, ids, COUNT), ids))
    total = segment_sum(exp, ids if others is None else others, COUNT)
    return exp / take(total + epsilon if epsilon else total, ids)


def attend(x, ids):
    return segment_sum(segment_softmax(x, ids)[..., None] * cube[0], ids, COUNT)


scores = with_special_rows(20, 3)
good = np.int32([0, 1, 2, 3, *rng.choice([0, 2, 3, 4, 6], 16)])
bad = np.int32([*good[:-4], -1, -3, COUNT, -99])
SKIPS = "tk.segment_softmax skip"
STEPS = ["tk.scatter_nd", "tk.gather_nd", "math.exp", "tk.scatter_nd", "tk.gather_nd"]

for function, ops, shapes in [
    (attend, [SKIPS, "tk.scatter_nd"], ("e, _", "e")),
    (segment_softmax, ["scf.if", SKIPS, *STEPS], ("e, _", "e")),
    (
        lambda x, ids: segment_softmax(
            x, ids, epsilon=1e-9, take=lambda a, ids: jnp.take(a, ids, axis=0)
        ),
        ["scf.if", SKIPS, *STEPS],
        None,
    ),
]:
    agrees = check(function, (scores, good), ops, shapes=shapes)
    agrees((scores, bad), [function(scores, bad)])


def normalize(x, change_sum=lambda total: total, change_terms=lambda exp: exp):
    exp = change_terms(jnp.exp(x - jnp.max(x, 1, keepdims=True)))
    return exp / change_sum(exp.sum(1, keepdims=True))


check(lambda x: normalize(x, lambda total: jnp.maximum(total, 1e-9)), (x,), [ROWS])


def over_positive_terms(x, *_):
    exp = jnp.exp(x - jnp.max(x, 1, keepdims=True))
    return exp / exp.sum(1, where=x > 0, keepdims=True)


NEAR_MISSES = {
    "no maximum is subtracted": lambda x, *_: jnp.exp(x) / jnp.exp(x).sum(1)[:, None],
    "the maximum may be replaced": lambda x, *_: x - nn.logsumexp(x, 1, keepdims=True),
    "not neighbours": lambda x, *_: nn.softmax(cube * x[5, 0], axis=(0, 2)),
    "not masked by -inf": over_positive_terms,
    "a constant that changes it": lambda x, ids, _: segment_softmax(x, ids, epsilon=1),
    "raised to more than 1": lambda x, *_: normalize(
        x + 1, lambda s: jnp.maximum(s, 2)
    ),
    "sum may be replaced": lambda x, *_: normalize(
        x + 2, lambda s: jnp.where(s > 2, s, 1)
    ),
    "are multiplied": lambda x, *_: normalize(
        x + 3, change_terms=lambda e: e * (x > 0)
    ),
    "different ids": segment_softmax,
}


def near_misses(*inputs):
    return [function(*inputs) for function in NEAR_MISSES.values()]


inputs = scores, good, good[::-1].copy()
text = lower(near_misses, *inputs)
for cause, remark in zip(NEAR_MISSES, find_remarks(text), strict=True):
    assert cause in remark, remark
assert not any("softmax" in op for op in find_ops(text))
compile_for_both(text)(inputs, near_misses(*inputs))
