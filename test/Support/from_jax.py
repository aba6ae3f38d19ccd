"""Exports a JAX function, runs it with tk, and compares with JAX."""

import re

import jax
import numpy as np
import tk_mlir
from tk_mlir.stablehlo import to_tk

TARGETS = ["cpu", "cuda-sim"]

_rng = np.random.default_rng(0)


def normal(*shape, dtype=np.float32):
    values = _rng.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * _rng.standard_normal(shape)
    return values.astype(dtype)


def integers(low, high, *shape, dtype=np.int32):
    return _rng.integers(low, high, shape, dtype)


def export(function, *arguments, platform="cpu"):
    traced = jax.jit(function, keep_unused=True).trace(*arguments)
    return traced.lower(lowering_platforms=(platform,)).as_text()


def list_tk_ops(text):
    """In order, each with its kind, axis and batch_dims: "scan add axis(1)"."""
    return [
        " ".join([name, *re.findall(r"\b(?:axis|batch_dims)\(\d+\)|\breverse\b", rest)])
        for name, rest in re.findall(r"= tk\.(\w+(?: [a-z]+(?= %))?)(.*)", text)
    ]


def compare(text, function, *arguments):
    leaves = jax.tree.leaves_with_path(jax.jit(function)(*arguments))
    for target in TARGETS:
        results = tk_mlir.compile(text, target).main(*arguments)
        results = results if len(leaves) > 1 else [results]
        for result, (path, expected) in zip(results, leaves, strict=True):
            result, expected = np.asarray(result), np.asarray(expected)
            where = f"result{jax.tree_util.keystr(path)} on {target}"
            assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
            if expected.dtype.kind in "biu":
                np.testing.assert_array_equal(result, expected, where)
                continue
            bound = 1e-2 if expected.itemsize == 2 else 3e-5
            wide = complex if expected.dtype.kind == "c" else float
            np.testing.assert_allclose(
                result.astype(wide), expected.astype(wide), bound, bound, err_msg=where
            )


def check(function, *arguments, platform="cpu"):
    """Gives the tk ops that came out."""
    text = to_tk(export(function, *arguments, platform=platform))
    compare(text, function, *arguments)
    return list_tk_ops(text)
