# RUN: %python %s %t --target=cpu
"""Each schedule of the CPU is reached and is right, whatever the fields."""

import numpy as np
import oracle
from schedules import Example, run

F32 = {"dtype": np.float32}
LINES = F32 | {"rank_and_axis": (3, 1)}
SUM = LINES | {"kind": "add"}
SLICES = {"kind": "add", "ranks": (1, 1, 1), "unique": False}
CSR = F32 | {"form": "csr", "adjoint_a": False}
COO = F32 | {"form": "coo", "adjoint_a": False}


def softmax(schedules, regime):
    return Example(schedules, "softmax", regime, LINES)


def scan(schedules, regime, **variant):
    return Example(schedules, "scan", regime, SUM | variant)


def scatter(schedules, regime, dtype=np.float32, **data):
    return Example(schedules, "scatter_nd", regime, SLICES | {"dtype": dtype}, data)


def gather(schedules, regime, **variant):
    return Example(schedules, "gather_nd", regime, F32 | variant)


def lookups(schedules, chain):
    return Example(
        schedules, "lookups", "vector tails", {"chain": chain}, by_force=True
    )


def sparse(schedules, regime, variant, **how):
    return Example(schedules, "sparse_matmul", regime, variant, **how)


def linalg(schedules, op, regime, **how):
    return Example(schedules, "linalg", regime, {"op": op}, **how)


COPIES = "scatter_nd=private-copies,scatter_nd.copies"
OWNERS = "scatter_nd=owners,scatter_nd.hot-row"
PANELS = "sparse_matmul=panels,sparse_matmul.panels"

run(
    [
        softmax("softmax=transposed", "many short planes"),
        softmax("softmax=rows,softmax.rows=overlapped", "rows on threads"),
        softmax("softmax=rows,softmax.rows=whole", "rows of one chunk"),
        softmax("softmax=rows,softmax.rows=blocks", "rows in blocks"),
        softmax("softmax=interleaved", "long interleaved"),
        softmax("softmax=short-columns", "column tiles"),
        softmax("softmax=columns", "few long columns"),
        scan("scan=segments", "short rows on threads"),
        scan("scan=scalars", "many narrow planes", dtype=np.float64),
        scan("scan=transposed", "many short planes"),
        scan("scan=rows,scan.rows=whole,scan.overflow=recheck", "rows on threads"),
        scan("scan=rows,scan.rows=shared", "shared rows"),
        scan("scan=interleaved", "long interleaved"),
        scan("scan=columns", "few long columns"),
        Example("scan.overflow=serial", "trapping_scan", "batches of rows"),
        Example(
            f"{COPIES}=slots",
            "scatter_nd",
            "private scalars",
            SLICES | F32,
            {"spread": "hot"},
            by_data=True,
        ),
        scatter(f"{COPIES}=plain", "private slices"),
        Example("scatter_nd=planes", "scatter_nd_axis", "many planes", F32),
        scatter(f"{OWNERS}=shared", "owned slices", spread="hot"),
        scatter(f"{OWNERS}=owned", "hashed chains"),
        scatter("scatter_nd=chains", "hashed chains", oracle.bfloat16),
        gather("gather_nd=rows", "many slices", axes=(0, 0)),
        gather("gather_nd=scalars", "many scalars", axes=(1, 1)),
        Example("gather_nd=vectors", "lookups", "few long rows", {"chain": "rows"}),
        sparse("sparse_matmul=vector", "batches on threads", CSR),
        sparse(f"{PANELS}=whole", "wide on threads", CSR),
        sparse(f"{PANELS}=blocks", "blocks of B", CSR, by_data=True),
        sparse("sparse_matmul=in-place", "few entries", COO),
        sparse("sparse_matmul=sorted", "prefetched panels", COO),
        sparse("sparse_matmul=private-copies", "a vector on threads", COO),
        Example("prepared_matmul=vector", "prepared_matmul", "a vector on threads"),
        Example("prepared_matmul=panels", "prepared_matmul", "blocks of B"),
        Example(
            "segments=entries",
            "sampled_matmul",
            "one head on threads",
            F32 | {"form": "coo"},
        ),
        Example(
            "segments=blocks",
            "segment_softmax",
            "heads on threads",
            F32 | {"form": "offsets", "rank": 2},
        ),
        Example(
            "segments=private-copies",
            "segment_softmax",
            "one head on threads",
            F32 | {"form": "ids", "rank": 1},
        ),
        Example("segments=sorted", "sparse_matmul_heads", "heads on threads", COO),
        Example("rows=blocks", "row_runs", "blocks within a head", {"run": "scan"}),
        Example("rows=whole", "row_runs", "one block", {"run": "scan"}),
        linalg("linalg.elementwise=lanes-across", "add", "tiles"),
        linalg("linalg.transpose=squares", "transpose", "tiles"),
        linalg("linalg.transpose=lanes-across", "transpose", "few rows"),
        linalg("linalg.reduction=lanes-along", "row sums", "deep"),
        linalg("linalg.reduction=lanes-across", "column sums", "deep"),
        lookups("linalg.reduction=lanes-along", "sums of rows"),
        lookups("linalg.reduction=lanes-across", "dot products"),
        linalg("linalg.matmul=packed", "matmul", "tiles"),
        linalg("linalg.matmul=dots", "matmul by a transpose", "thin A"),
        linalg("linalg.matmul=dots", "matmul", "thin B"),
        linalg("linalg.matmul=streams", "matmul", "thin A"),
        # With a static single row, a product is just a reduction.
        linalg(
            "linalg.matmul=lanes-along", "matmul by a transpose", "tiles", by_force=True
        ),
        linalg("linalg.matmul=lanes-across", "matmul", "tiles", by_force=True),
        linalg("linalg.other=scalar", "convolution", "tiles"),
    ]
)
