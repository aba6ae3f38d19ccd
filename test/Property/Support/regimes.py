"""Ranges of sizes that reach each schedule, and the paths within it.

A range starts just past a threshold of the machine model, where Hypothesis starts
too, or has it as a power of two inside. test/Schedules shows that each schedule is
reached. Paths within a schedule have no names, so the sizes that reach them are
computed from the fields. Only a few variants run the "large" regimes.
"""

from collections import namedtuple

from tuning import read_model

Tables = namedtuple("Tables", "lines scatter sparse planes segments layouts")

FIELDS, XEON = read_model("avx2"), read_model("xeon")

# Sizes are for f32.
BYTES = 4
STREAMED = FIELDS["streaming-bytes"] // BYTES
SLOW_TO_READ = XEON["private-cache-bytes"] // BYTES
TWO_TASKS = 2 * FIELDS["task-work"]


def span(low, extent):
    return low, low + extent


def past(threshold, extent):
    return span(threshold + 1, extent - 1)


WHOLE_ROW, SHARED_ROW = FIELDS["softmax-whole-row"], FIELDS["scan-shared-row"]
LONGEST_ROW = FIELDS["scan-whole-row"]

# (outer, length, inner)
LINES = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3)),
    "short rows": ((1, 300), (1, 33), (1, 1)),
    "short planes": ((1, 40), (1, 33), (2, 9)),
    "many short planes": ((301, 400), (5, 15), (3, 3)),
    "many narrow planes": ((4000, 6000), (2, 17), (2, 3)),
    "short rows on threads": ((4000, 6000), (2, 24), (1, 3)),
    "batches of rows": ((2, 300), (16, 140), (1, 1)),
    "rows of one chunk": ((2, 9), (250, 260), (1, 1)),
    "vector tails": ((1, 5), (16, 2100), (1, 1)),
    "rows on threads": ((40, 70), (500, 1100), (1, 1)),
    "long rows": ((1, 3), (4000, WHOLE_ROW), (1, 1)),
    "rows in blocks": ((1, 3), past(WHOLE_ROW, 23616), (1, 1)),
    "shared rows": ((1, 2), past(SHARED_ROW, 24464), (1, 1)),
    "interleaved": ((1, 4), (9, 600), (2, 17)),
    "long interleaved": ((1, 1), (9000, 22000), (2, 7)),
    "columns": ((1, 3), (1, 70), (8, 140)),
    "column tiles": ((1, 2), (2, 70), (500, 1100)),
    "few long columns": ((1, 1), span(TWO_TASKS // 16 + 4, 1900), (16, 24)),
    "large rows": (
        span(-(-STREAMED // LONGEST_ROW), 0),
        past(LONGEST_ROW, 7856),
        (1, 1),
    ),
    "large count of rows": (span(STREAMED // 1024 + 16, 0), (1024, 1040), (1, 1)),
    "many short columns": (
        (2, 2),
        (64, 70),
        span(FIELDS["scan-many-cached-columns"] // 2, 6),
    ),
    "large column tiles": ((1, 1), span(SLOW_TO_READ // 510 + 2, 10), (510, 520)),
    "large columns": ((1, 1), span(STREAMED // 256 + 64, 0), (256, 260)),
    "large row": ((1, 1), span(STREAMED, 9984), (1, 1)),
}

FEW_BLOCKS, PRODUCT_ROWS = FIELDS["row-few-blocks"], FIELDS["row-product-rows"]
BLOCK = FIELDS["row-block-bytes"] // BYTES

# (heads, rows, length, depth), for runs of row-wise ops.
ROW_RUNS = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3), (0, 3)),
    "one block": ((2, 3), (2, 20), (2, 70), (1, 20)),
    "blocks within a head": (
        span(FEW_BLOCKS, 1),
        past(BLOCK // 300, 60),
        (300, 340),
        (1, 40),
    ),
    "blocks of heads": (
        past(FEW_BLOCKS * BLOCK // 600, 30),
        (6, 13),
        (100, 130),
        (5, 20),
    ),
    "one query": (past(FEW_BLOCKS * BLOCK // 500, 40), (1, 1), (500, 530), (3, 9)),
    "deep products": (
        (1, 1),
        span(FEW_BLOCKS * PRODUCT_ROWS, 50),
        (700, 800),
        (257, 270),
    ),
}

# An update costs 4 beside its slice.
THREADED_SCALARS = TWO_TASKS // 5 + 1
CACHED_COPY = 2 * FIELDS["cached-bytes"] // BYTES
UNCACHED_ROWS = CACHED_COPY // 9 + 46
SLOTS = FIELDS["scatter-slots-per-update"]

# (rows of the destination, updates, elements of a slice)
SCATTER = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3)),
    "few scalars": ((1, 100), (1, 300), (1, 1)),
    "small slices": ((1, 40), (1, 70), (2, 17)),
    "vector tails": ((1, 10), (1, 20), (15, 300)),
    "few updates of many rows": ((4000, 9000), (1, 50), (1, 20)),
    "private scalars": ((1, THREADED_SCALARS), (THREADED_SCALARS, 100000), (1, 1)),
    "private short slices": ((1, 680), (11000, 12000), (2, 9)),
    "private slices": ((1, 68), (1100, 1500), (56, 70)),
    "owned scalars": ((40001, 100000), (THREADED_SCALARS, 40000), (1, 1)),
    "owned tiny slices": ((14001, 28000), (11000, 14000), (2, 5)),
    "owned slices": ((1300, 1500), (1100, 2100), (56, 70)),
    "direct chains": ((100, SLOTS * 128), (128, 190), (62, 70)),
    "hashed chains": (past(SLOTS * 512, 904), (400, 512), (5, 34)),
    "slices in pieces": ((1, 9), (2, 20), (1000, 9000)),
    "few long slices": ((1, 4), (1, 4), (16000, 40000)),
    "large private scalars": (past(CACHED_COPY, 5712), (17000, 20000), (1, 1)),
    "large private short slices": (
        span(UNCACHED_ROWS, 100),
        span(FIELDS["scatter-uncached-updates"] * (UNCACHED_ROWS + 100), 400),
        (9, 10),
    ),
    "large private slices": (
        past(CACHED_COPY // 64, 8),
        span(FIELDS["scatter-enough-updates"] * (CACHED_COPY // 64 + 8), 800),
        (64, 65),
    ),
}

WINDOW, SEGMENT = FIELDS["sparse-window-entries"], FIELDS["fragment-entries"]
PANEL_BYTES = FIELDS["sparse-panel-row-bytes"]
UNFETCHED_BYTES = max(FIELDS["cached-bytes"], XEON["sparse-unfetched-bytes"])
# Rows of B.
CHEAP_PANEL = FIELDS["sparse-cheap-panel-bytes"] // PANEL_BYTES
CACHED_PANEL = FIELDS["private-cache-bytes"] // 2 // PANEL_BYTES

# (rows of op(A), columns of op(A), entries, columns of the result)
SPARSE = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3), (0, 3)),
    "a vector": ((1, 70), (1, 100), (1, 2100), (1, 1)),
    "a vector in batches": ((64, 300), (1, 100), (100, WINDOW), (1, 1)),
    "a vector past the window": ((64, 130), (1, 100), past(WINDOW, 2664), (1, 1)),
    "narrow": ((1, 40), (1, 40), (1, 200), (2, 17)),
    "column tails": ((1, 12), (1, 20), (1, 60), (15, 300)),
    "a vector on threads": ((100, 1300), (100, 9000), (33000, 50000), (1, 1)),
    "batches on threads": ((2200, 9000), (100, 9000), (33000, 50000), (1, 1)),
    "order tested on threads": (
        (100, 9000),
        (100, 9000),
        span(TWO_TASKS, 4464),
        (2, 2),
    ),
    "narrow on threads": ((100, 3000), (100, 3000), (16400, 34000), (2, 7)),
    "wide on threads": ((10, 300), (10, 300), (1100, 2000), (60, 140)),
    "few long rows": ((1, 3), (10, 3000), span(2 * SEGMENT - 192, 9000), (1, 12)),
    "long wide rows": ((1, 3), (10, 300), past(SEGMENT, 4904), (33, 70)),
    "long rows among many": (
        (65, 200),
        (10, 300),
        span(2 * SEGMENT + 808, 8000),
        (1, 9),
    ),
    "mostly empty rows": ((4000, 9000), (1, 9000), (1, 300), (1, 17)),
    "prefetched": ((10, 100), past(UNFETCHED_BYTES // 128, 8), (100, 2000), (33, 36)),
    "prefetched panels": (
        (5, 40),
        past(UNFETCHED_BYTES // PANEL_BYTES, 4),
        (1024, 1100),
        (256, 260),
    ),
    "oversize panels": ((20, 60), past(CHEAP_PANEL, 6), (17000, 18000), (65, 70)),
    "half panels": (
        (20, 60),
        past(CACHED_PANEL, 6),
        span(FIELDS["sparse-ample-reuse"] // 2 * (CACHED_PANEL + 6) + 40, 1000),
        (65, 110),
    ),
    "blocks of B": ((20, 70), (300, 500), (7000, 8000), (33, 140)),
    "few entries": ((2200, 9000), (1, 9000), (1000, 4000), (1, 16)),
    "few entries on threads": (span(TWO_TASKS, 9000), (1, 90000), (1, 9000), (1, 2)),
    "few entries past the cache": (
        (4200, 9000),
        past(CACHED_COPY // 16, 90),
        (1000, 4000),
        (16, 16),
    ),
    "large narrow panel": (
        (10, 100),
        past(FIELDS["shared-cache-bytes"] // 64, 96),
        (1000, 2000),
        (16, 16),
    ),
    "large result": (
        span(STREAMED // 128 + 328, 0),
        (1, 50),
        (30000, 31000),
        (128, 136),
    ),
    "large staged rows": (
        span(STREAMED // 513 + 1, 0),
        (900, 1000),
        (9000, 9900),
        (513, 527),
    ),
}

# The same sizes, for prepared_matmul.
LAYOUTS = {
    name: SPARSE[name]
    for name in (
        "empty or tiny",
        "a vector",
        "narrow",
        "column tails",
        "a vector on threads",
        "narrow on threads",
        "long rows among many",
        "mostly empty rows",
        "prefetched",
        "blocks of B",
        "large result",
        "large staged rows",
    )
} | {"many bands in blocks": ((1100, 2100), (100, 200), (40000, 50000), (1, 70))}

# For gathers, and scatters with an axis.
# (places before the axis, rows to choose from, indices, elements after them)
PLANES = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3), (0, 3)),
    "scalars": ((1, 9), (1, 100), (1, 300), (1, 1)),
    "small slices": ((1, 6), (1, 40), (1, 70), (2, 17)),
    "vector tails": ((1, 4), (1, 10), (1, 20), (15, 300)),
    "few indices of many rows": ((1, 3), (4000, 9000), (1, 50), (1, 20)),
    "many planes": ((200, 400), (2, 70), (170, 300), (1, 3)),
    "many scalars": ((1, 3), (1, 50000), span(TWO_TASKS, 4000), (1, 1)),
    "many slices": ((1, 3), (1, 1500), (1100, 2100), (56, 70)),
    "few long slices": ((1, 2), (1, 4), (1, 4), (16000, 40000)),
    "large list": ((1, 1), (3000, 4000), span(STREAMED // 128, 70), (128, 136)),
}

# Entries of one head.
BUFFERED = FIELDS["segment-buffer-bytes"] // BYTES
BLOCK = FIELDS["segment-block-entries"]

# (segments or rows, entries, heads, columns or terms of a product)
SEGMENTS = {
    "empty or tiny": ((0, 3), (0, 3), (0, 3), (0, 3)),
    "one head": ((1, 70), (1, 3 * BLOCK), (1, 1), (1, 20)),
    "heads": ((1, 40), (1, 2 * BLOCK), (2, 20), (1, 17)),
    "column tails": ((1, 12), (1, 60), (1, 4), (15, 300)),
    "mostly empty": ((4000, 9000), (1, 300), (1, 5), (1, 9)),
    "one head on threads": ((100, 9000), span(TWO_TASKS, 4000), (1, 1), (1, 3)),
    "heads on threads": ((300, 900), (8200, 9000), (8, 9), (4, 17)),
    "hubs of one head": ((1, 3), span(BUFFERED - 9, 3 * BUFFERED), (1, 1), (1, 5)),
    "hubs": ((1, 3), span(BUFFERED // 2, BUFFERED // 2), (4, 20), (1, 5)),
    "hubs among many": ((65, 200), span(BUFFERED, BUFFERED // 2), (2, 5), (1, 9)),
    "more heads than a block": ((1, 4), (1, 20), span(BUFFERED // 8, 9), (1, 2)),
    "large heads": ((1, 3), (1, 9), past(BUFFERED, 9), (1, 2)),
}

CPU = Tables(LINES, SCATTER, SPARSE, PLANES, SEGMENTS, LAYOUTS)

GPU = Tables(
    layouts={name: LAYOUTS[name] for name in ("empty or tiny", "narrow")},
    lines={
        "empty or tiny": LINES["empty or tiny"],
        "parts of a warp": ((1, 70), (1, 130), (1, 1)),
        "warps": ((1, 5), (256, 2048), (1, 1)),
        "rows in blocks": ((1, 2), (4096, 9000), (1, 1)),
        "rows in several blocks": ((1, 2), (8193, 32768), (1, 1)),
        "rows in pieces": ((1, 2), (32769, 40000), (1, 1)),
        "short columns": ((1, 3), (1, 70), (2, 140)),
        "few long columns": ((1, 2), (4097, 6000), (2, 9)),
        "columns in pieces": ((1, 1), (513, 1030), (32, 72)),
        # More pieces than one window of a look-back.
        "large rows": ((1, 1), (280000, 300000), (1, 1)),
    },
    scatter={
        "empty or tiny": SCATTER["empty or tiny"],
        "few scalars": SCATTER["few scalars"],
        "small slices": SCATTER["small slices"],
        "vector tails": SCATTER["vector tails"],
        "few updates of many rows": SCATTER["few updates of many rows"],
        "spans": ((700, 3000), (900, 2500), (8, 24)),
        "rows of vectors": ((7, 9), (21, 40), (36, 68)),
        "sorted scalars": ((1, 5000), (1025, 5000), (1, 1)),
        "long segments": ((1, 4), (256, 1100), (2, 32)),
    },
    sparse={
        "empty or tiny": SPARSE["empty or tiny"],
        "a vector": SPARSE["a vector"],
        "narrow": SPARSE["narrow"],
        "column tails": SPARSE["column tails"],
        "mostly empty rows": ((1000, 2000), (1, 2000), (1, 300), (1, 8)),
        "few long rows": ((1, 3), (1, 300), (1025, 4200), (1, 32)),
    },
    planes={
        "empty or tiny": PLANES["empty or tiny"],
        "scalars": PLANES["scalars"],
        "small slices": PLANES["small slices"],
        "vector tails": PLANES["vector tails"],
        "many planes": ((60, 140), (2, 40), (2, 40), (1, 3)),
        "many scalars": ((1, 3), (1, 5000), (1025, 3000), (1, 1)),
    },
    segments={
        "empty or tiny": SEGMENTS["empty or tiny"],
        "one head": SEGMENTS["one head"],
        "heads": ((1, 20), (1, 130), (2, 20), (1, 9)),
        "column tails": SEGMENTS["column tails"],
        "mostly empty": ((1000, 2000), (1, 300), (1, 3), (1, 4)),
        "many heads": ((1, 4), (1, 20), (31, 300), (1, 2)),
        "hubs": ((1, 3), (1025, 4200), (1, 5), (1, 5)),
        "hubs among many": ((65, 200), (2100, 4200), (1, 3), (1, 5)),
    },
)


def select(regimes, *exists):
    """The regimes in which each size that does not exist may be 1."""
    return {
        name: ranges
        for name, ranges in regimes.items()
        if all(has or low <= 1 for has, (low, _) in zip(exists, ranges, strict=True))
    }


def of_lines(tables, rank, axis):
    return select(tables.lines, axis % rank > 0, True, axis % rank < rank - 1)


def of_scatter(tables, depth, slice_rank, batch_rank):
    return select(tables.scatter, depth, batch_rank, slice_rank)


def of_planes(tables, variant):
    (axis, _), (depth, slice_rank, batch_rank) = variant.axes, variant.ranks
    return select(tables.planes, axis, depth, batch_rank, slice_rank)


def of_segments(tables, has_heads):
    return select(tables.segments, True, True, has_heads, True)
