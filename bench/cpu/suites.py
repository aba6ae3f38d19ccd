"""The cases."""

from collections.abc import Sequence
from dataclasses import replace

from .cases import Case, Recurrence, Scan, Scatter, Softmax, Sparse
from .graph_cases import (
    Attention,
    GraphCase,
    HeadsMatmul,
    Indexing,
    Messages,
    SampledMatmul,
    SegmentSoftmax,
)
from .graphs import Blocks, Graph, RandomGraph, Window
from .row_cases import CrossEntropy, DenseAttention, RowCase, SoftmaxScan


def _sparsity(m: int, k: int, zeros: float) -> tuple[tuple[int, int], int]:
    return (m, k), round(m * k * (1 - zeros))


MAIN: list[Case] = [
    Softmax((1024, 512)),
    Softmax((16384, 1024)),
    Softmax((32, 128256)),
    Softmax((1, 2**21)),
    Softmax((131072, 10)),
    Softmax((8, 21, 16384), axis=1),
    Softmax((2048, 1024), type="bf16"),
    Softmax((512, 4096), log=True),
    Softmax((2, 12, 512, 512), masked=True),
    Scan("add", (2**24,)),
    Scan("add", (2**18,), type="i32", exclusive=True),
    Scan("add", (1024, 1024)),
    Scan("add", (1024, 1024), axis=0),
    Scan("mul", (8192, 192), reverse=True),
    Scan("logaddexp", (256, 2048)),
    Scatter("add", 32768, (50000, 128), spread="skewed"),
    Scatter("add", 2**21, (65536,)),
    Scatter("add", 2**20, (128, 128, 128), depth=3),
    Scatter("add", 4, (16, 524288)),
    Scatter("assign", 8192, (32, 2048, 128), depth=2, spread="distinct"),
    Scatter("max", 2**18, (20000, 32), spread="skewed"),
    Sparse("CSR", *_sparsity(2048, 512, 0.9), n=256),
    Sparse("CSR", *_sparsity(1024, 1024, 0.98), n=1024),
    Sparse("CSR", (100_000, 100_000), 1_000_000, n=64, spread="skewed"),
    Sparse("CSR", (100_000, 100_000), 2_000_000, n=1),
    Sparse("COO sorted", *_sparsity(4096, 4096, 0.99), n=32),
    Sparse("COO shuffled", *_sparsity(4096, 4096, 0.99), n=32),
    Sparse("COO sorted", *_sparsity(4096, 4096, 0.99), n=128, adjoint=True),
]

# Awkward sizes, other types and lopsided indices.
NEIGHBOURS: list[Case] = [
    Softmax((1021, 509)),
    Softmax((7, 50257)),
    Softmax((300_007, 3)),
    Softmax((50021, 20)),
    Softmax((12007, 77), log=True),
    Softmax((2048, 1000), type="f16"),
    Softmax((1024, 511), type="f64"),
    Softmax((257, 1021, 3), axis=1),
    Softmax((2**20, 2), axis=0),
    Softmax((1009, 1013), axis=0),
    Softmax((3, 7, 197, 197), masked=True),
    Scan("add", (2**21,)),
    Scan("add", (2**20, 2), axis=0),
    Scan("add", (257, 1021, 3), axis=1),
    Scan("add", (61, 1009, 11), axis=1),
    Scan("add", (300_007, 3)),
    Scan("add", (60013, 17)),
    Scan("add", (1021, 1031), type="f16"),
    Scan("add", (1_000_003,), type="f64"),
    Scan("add", (509, 1021), type="i64"),
    Scan("max", (1021, 1031)),
    Scan("logaddexp", (509, 521), axis=0),
    Scatter("add", 500_009, (100_003, 3)),
    Scatter("add", 100_003, (20011, 8)),
    Scatter("add", 50021, (10007, 77)),
    Scatter("add", 65536, (20000, 64), spread="hot"),
    Scatter("add", 2**20, (65536,), spread="hot"),
    Scatter("add", 32768, (50000, 128), type="f16", spread="skewed"),
    Scatter("add", 65536, (20011, 31), type="f64"),
    Scatter("add", 1_000_003, (1009,), type="i64"),
    Scatter("assign", 250_007, (1021, 1031), depth=2, spread="distinct"),
    Sparse("CSR", (20011, 20011), 200_003, n=1),
    Sparse("CSR", (20011, 20011), 200_003, n=1, adjoint=True),
    Sparse("CSR", *_sparsity(4099, 4093, 0.99), n=7),
    Sparse("CSR", *_sparsity(1021, 1031, 0.95), n=500),
    Sparse("CSR", (4096, 100_000), 100_000, n=64, spread="hub"),
    Sparse("CSR", *_sparsity(4096, 4096, 0.99), n=64, adjoint=True),
    Sparse("CSR", *_sparsity(2048, 512, 0.9), n=128, type="f16"),
    Sparse("CSR", *_sparsity(2048, 512, 0.9), n=100, type="f64"),
    Sparse("CSR", *_sparsity(2048, 512, 0.9), n=32, type="i64"),
    Sparse("COO shuffled", (50021, 50021), 500_009, n=7),
    Sparse("CSR", (20000, 20000), 200_000, n=128, relu=True),
]

# A transformer's pruned weights, and graphs with the widths of a GCN on PubMed.
SPARSE: list[Sparse] = [
    *(Sparse("CSR", *_sparsity(768, 3072, z), n=256) for z in (0.7, 0.8, 0.9, 0.95)),
    Sparse("CSR", *_sparsity(3072, 768, 0.8), n=512),
    Sparse("CSR", *_sparsity(3072, 768, 0.95), n=128),
    Sparse("CSR", *_sparsity(4096, 1024, 0.9), n=1),
    Sparse("CSR", (40_000, 40_000), 300_000, n=7, spread="skewed"),
    Sparse("CSR", (10_000, 10_000), 80_000, n=500, spread="skewed"),
]

PREPARED: list[Case] = [
    replace(case, prepared=True)
    for case in (*SPARSE, *MAIN, *NEIGHBOURS)
    if isinstance(case, Sparse) and case.is_csr and not (case.adjoint or case.relu)
]

# tk.associative_scan, which only JAX has a counterpart of.
RECURRENCES: list[Case] = [
    Recurrence((2**22,)),
    Recurrence((256, 4096)),
    Recurrence((8191, 127)),
    Recurrence((4, 2048, 256), axis=1),
    Recurrence((1, 16384, 64), axis=1),
    Recurrence((16, 1021, 16), axis=1),
    Recurrence((8, 1024, 64), axis=1, type="complex<f32>"),
]

# Each is followed by itself with ten times the data. Only tk and the copy run them.
_SCALED: list[Case] = [
    Softmax((4096, 512)),
    Softmax((1, 2**21)),
    Scan("add", (2**21,)),
    Scan("add", (2048, 1024), axis=0),
    Scatter("add", 16384, (20000, 128), spread="skewed"),
    Scatter("add", 2**20, (2**18,)),
    Sparse("CSR", (20000, 20000), 200_000, n=64),
    Sparse("COO shuffled", (20000, 20000), 200_000, n=32),
]

SUITES: dict[str, list[Case]] = {
    "main": MAIN,
    "neighbours": NEIGHBOURS,
    "sparse": [*SPARSE],
    "prepared": PREPARED,
    "recurrences": RECURRENCES,
    "scaling": [case.scaled(factor) for case in _SCALED for factor in (1, 10)],
}

# Runs of ops that tk fuses by blocks of rows. Only the frameworks run them.
ROWS = "rows"
ROW_CASES: list[RowCase] = [
    DenseAttention(12, 1024, 1024, 64, "mask"),
    DenseAttention(12, 1024, 1024, 64, "boolean mask"),
    DenseAttention(12, 1024, 1024, 64, "causal"),
    DenseAttention(12, 1024, 1024, 64, "ALiBi"),
    DenseAttention(12, 1024, 1024, 64, "soft-cap"),
    DenseAttention(96, 197, 197, 64, "mask"),
    DenseAttention(1, 4096, 4096, 128, "mask"),
    DenseAttention(32, 1, 4096, 128, "mask"),
    SoftmaxScan((64, 50257)),
    SoftmaxScan((16384, 512)),
    CrossEntropy((256, 32000)),
    CrossEntropy((8192, 1000)),
]

# It is not in SUITES, since it has peers, groups and a table of its own.
GRAPHS = "graphs"

_UNIFORM = RandomGraph("uniform", 40_000, 300_000)
_SKEWED = RandomGraph("skewed", 40_000, 300_000)
# For the cases in which a peer gathers the features at both ends of an edge.
_SMALL_UNIFORM = RandomGraph("uniform", 20_000, 150_000)
_SMALL_SKEWED = RandomGraph("skewed", 20_000, 150_000)


def graph_groups(real: Sequence[Graph] = ()) -> dict[str, list[GraphCase]]:
    """The graphs suite, with cases for each of the `real` graphs."""
    return {
        "graph attention": [
            *(Attention(graph, "edge list", "GAT", 8, 8) for graph in real),
            *(Attention(graph, "CSR", "GAT", 4, 32) for graph in real),
            Attention(_UNIFORM, "edge list", "GAT", 1, 64),
            Attention(_UNIFORM, "CSR", "GAT", 8, 8),
            Attention(_SKEWED, "edge list", "GAT", 4, 16),
            Attention(_SKEWED, "CSR", "GAT", 3, 24),
            Attention(_SMALL_SKEWED, "edge list", "GATv2", 4, 16),
            Attention(_SMALL_UNIFORM, "edge list", "dot", 2, 32),
        ],
        "sparse attention": [
            Attention(Window(2048, 32), "CSR", "dot", 4, 64),
            Attention(Window(4096, 16), "CSR", "dot", 8, 32),
            Attention(Blocks(64, 32, 2), "CSR", "dot", 4, 64),
            Attention(Blocks(256, 16, 3), "CSR", "dot", 6, 16),
        ],
        "message passing": [
            *(Messages(graph, "edge list", "mean", 64) for graph in real),
            Messages(_UNIFORM, "edge list", "sum", 64),
            Messages(_SKEWED, "edge list", "sum", 16),
            Messages(_UNIFORM, "edge list", "max", 32),
            Messages(_SKEWED, "edge list", "max", 64),
        ],
        "segment_softmax": [
            SegmentSoftmax(_SKEWED, "edge list", 8),
            SegmentSoftmax(_UNIFORM, "edge list", 1),
            SegmentSoftmax(_UNIFORM, "CSR", 8),
            SegmentSoftmax(_SKEWED, "CSR", 1),
        ],
        "sampled_matmul": [
            SampledMatmul(_UNIFORM, "CSR", 1, 64),
            SampledMatmul(_SMALL_SKEWED, "edge list", 4, 16),
        ],
        "sparse_matmul with heads": [
            HeadsMatmul(_SKEWED, "CSR", 8, 8),
            HeadsMatmul(_SMALL_UNIFORM, "edge list", 4, 32),
        ],
        "scatter_nd along an axis": [
            Indexing("scatter add", 1024, (256, 1024), axis=1, batched=True),
            Indexing("scatter add", 8192, (16, 4096, 32), axis=1),
        ],
        "gather_nd": [
            Indexing("gather", 1024, (20_000, 768)),
            Indexing("gather", 300_000, (40_000, 16)),
            Indexing("gather", 1024, (256, 1024), axis=1, batched=True),
        ],
    }


GRAPH_GROUPS = list(graph_groups())
