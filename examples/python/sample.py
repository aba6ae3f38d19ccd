"""Picks the likeliest tokens of each row, up to 90% of the probability."""

from pathlib import Path

import numpy as np
import tk_mlir

module = tk_mlir.compile(Path(__file__).with_name("sample.mlir"))

# Sorted logits. The program has dynamic sizes, so any batch will do.
logits = np.array([[4, 2, 1, 0], [1, 1, 1, 1]], np.float32)
probabilities, before = module.rank(logits)
print("probabilities:", probabilities.astype(float).round(3).tolist())

# `counts` is donated, so the scatter updates it in place.
counts = np.zeros(4, np.int32)
_, tokens = np.nonzero(before < 0.9)
module.count(counts, tokens[:, None], np.ones(len(tokens), np.int32))
print("rows that keep each token:", counts.tolist())

# A single op needs no program.
print("running total:", tk_mlir.cumsum(counts).tolist())
