# RUN: %python %s %t %{run}
"""tk.segment_softmax in both forms and every type; keywords and shapes take turns."""

import itertools

import numpy as np
from numpy import inf, nan
from oracle import FLOATS, Index, softmax
from patterns import SKIP
from program import Program, rng, sample

f32, i32, i64 = np.float32, np.int32, np.int64
KEYWORDS = ["", "log", f"zero_if_masked {SKIP}", "deterministic", f"log {SKIP}"]
features = itertools.cycle([(), (8,), (3,), (2, 9), (1,), (20,), (4,)])


def normalize(form, count, x, keywords="", **options):
    """The first and the last segment are empty, and the others are skewed."""
    ids = 1 + (rng.random(len(x)) ** 3 * (count - 2)).astype(i64)
    if "skip" in keywords:
        ids[:3] = -1, count, 2**32
    if form == "ids":
        p.segment_softmax(form, ids, count, x, keywords, **options)
    else:
        offsets = np.searchsorted(np.sort(ids), np.arange(count + 1)).astype(i32)
        p.segment_softmax(form, offsets, None, x, keywords, **options)


with Program() as p:
    for (dtype, form), keywords in zip(
        itertools.product(FLOATS, ["offsets", "ids"]), itertools.cycle(KEYWORDS)
    ):
        normalize(form, 13, 5 * sample((90, *next(features)), dtype), keywords)

    # Enough work for threads, and a hub.
    normalize("offsets", 700, sample((30000, 4), f32), dynamic=True)
    normalize("ids", 5, sample(60000, f32), dynamic=True)

    # Segments of one length are the lines of a softmax.
    x = 30 * sample((5, 7, 3), f32)
    y, error = (part.reshape(35, 3) for part in softmax(x, 0))
    ids = np.tile(np.arange(7), 5).view(Index)
    p.segment_softmax("ids", ids, 7, x.reshape(35, 3)).gives(y, within=error)

    # A special value spoils its own segment at its own position, and nothing else.
    x = f32([[1, nan], [1, 0], [inf, 2], [0, -inf], [-inf, nan], [-inf, -inf], [9, 9]])
    p.segment_softmax("offsets", i32([0, 2, 4, 6, 7]), None, x).gives(
        [[0.5, nan], [0.5, nan], [nan, 1], [nan, 0], [nan, nan], [nan, nan], [1, 1]],
        within=1e-5,
    )
    p.segment_softmax("ids", i32([3, 3, 1, 1, 0, 0, 2]), 4, x, "log zero_if_masked")
    p.segment_softmax("offsets", i32([0, 3, 4]), None, f32([3e38, -3e38, 3e38, -3e38]))

    # Offsets are clamped, a reversed range is empty, and the last range wins.
    zeros = np.zeros(8, f32)
    p.segment_softmax("offsets", i64([1, 5, 3, 5, -9, -5]), None, zeros, SKIP).gives(
        [0, 0.25, 0.25, 0.5, 0.5, 0, 0, 0], within=1e-6
    )
    offsets = i64([-5, 2, 1, 99, 3, 2**62])
    p.segment_softmax("offsets", offsets, None, sample((6, 5), f32), f"log {SKIP}")

    # No entries, no segments, and no features.
    p.segment_softmax("offsets", i32([0, 0, 0]), None, sample((0, 3), f32))
    p.segment_softmax("offsets", i32([0]), None, f32([nan, 2]), SKIP).gives([0, 0])
    p.segment_softmax("ids", i32([0, 1]), 0, f32([1, 2]), f"log {SKIP}").gives(
        [-inf, -inf]
    )
    p.segment_softmax("ids", i32([1, 0]), 2, sample((2, 0), f32), dynamic=True)
