# DEFINE: %{flags} = --target=cuda-sim --racy --threads=1 --other-keys=softmax,scan
# RUN: %python %s %t %{flags} --chip=sm_80 --steps=reach,force
# RUN: %python %s %t %{flags} --chip=sm_90 --steps=reach,fields
"""The GPU's schedules of the indexed ops and of linalg."""

import numpy as np
from oracle import bfloat16
from schedules import Example, run

DOTS = {"chain": "dot products"}


def scatter(schedules, regime, **variant):
    return Example(schedules, "scatter_nd", regime, variant, {"spread": "skewed"})


def gather(schedules, regime, **how):
    return Example(schedules, "lookups", regime, {"chain": "rows"}, **how)


def sparse(schedules, regime, **variant):
    return Example(schedules, "sparse_matmul", regime, variant, {"spread": "skewed"})


def segments(schedules, suite, regime, **variant):
    variant |= {"dtype": np.float32}
    return Example(schedules, suite, regime, variant, {"spread": "skewed"})


def linalg(schedules, regime, op):
    return Example(schedules, "linalg", regime, {"op": op})


run(
    [
        scatter("scatter_nd=direct", "few scalars", kind="sub", unique=True),
        scatter("scatter_nd=winners", "long segments", kind="assign"),
        scatter("scatter_nd=atomic", "rows of vectors", kind="max", dtype=np.float32),
        scatter("scatter_nd=sorted,sort=radix", "spans", dtype=bfloat16),
        scatter("scatter_nd=sorted,sort=pairs", "long segments", dtype=bfloat16),
        # Addresses decide between these two.
        gather("gather_nd=chunks", "rows on threads", by_data=True),
        gather("gather_nd=scalars", "vector tails"),
        sparse("sparse_matmul=rows", "few long rows", form="csr", adjoint_a=False),
        sparse(
            "sparse_matmul=atomic", "few long rows", form="coo", deterministic=False
        ),
        sparse("sparse_matmul=sorted", "few long rows", form="coo", deterministic=True),
        segments("segments=teams", "segment_softmax", "hubs among many", form="ids"),
        segments("segments=stages", "segment_softmax", "hubs", form="offsets", rank=2),
        linalg("linalg=by-kind", "odd", "add"),
        linalg("linalg=loops", "few rows", "convolution"),
        Example("linalg=loops", "lookups", "vector tails", DOTS, by_force=True),
        linalg("linalg.matmul=tiles", "small tiles", "matmul"),
        linalg("linalg.matmul=reduction,linalg.reduction=teams", "few rows", "matmul"),
        linalg("linalg.reduction=split", "deep", "row sums"),
    ]
)
