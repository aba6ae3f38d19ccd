"""The ops of random programs that take indices, alone and in chains over a graph."""

import math
from dataclasses import replace

import numpy as np
import ops
from builder import (
    ANY,
    ARITHMETIC,
    COMPLEXES,
    DTYPES,
    FLOATS,
    SIZES,
    names,
    require,
    typed,
    types,
)
from ops import RANKED, combined, either, folded

SKIP = "out_of_bounds(skip)"
INDEX_TYPES = ("i32", "i64", "index")
FACTORS = (*FLOATS, *COMPLEXES, "i32", "i64")


def positions(b, shape, sizes, keywords="", element=None):
    """Indices into `sizes`, which broadcast along the last dimension."""
    sizes = np.array(sizes, np.int64)
    slack = 2 * ("skip" in keywords)
    require(slack or sizes.all() or not math.prod(shape))
    low = -sizes * ("wrap_negative" in keywords) - slack
    array = b.numbers.integers(low, np.maximum(sizes + slack, 1), shape)
    like = b.shaped(element or b.choose(INDEX_TYPES), shape)
    if sizes.ndim:
        like = replace(like, dynamic=(*like.dynamic[:-1], False))
    return computed(b, array, like)


def computed(b, array, like):
    """Indices that are given, or now and then a sum of two tensors that are."""
    dtype = DTYPES[like.element]
    if b.chance(0.8):
        return b.given(array.astype(dtype), like)
    shift = b.numbers.integers(-9, 9, array.shape)
    # The sum could take a donated part's memory, and spoil a repeated call.
    parts = [
        b.given(part.astype(dtype), like, may_donate=False)
        for part in (array - shift, shift)
    ]
    return b.op(f"arith.addi {names(parts)} : {like.type}", like)


def draw_slices(b, table):
    """Returns indices into `table`, their keywords, and the shape of the slices."""
    axis = b.random.randint(0, max(table.rank - 1, 0)) * b.chance(0.5)
    batch_dims, most = b.random.randint(0, axis), table.rank - axis
    depth = b.random.randint(b.chance(0.9) and most > 0, most)
    sizes = table.shape[axis : axis + depth]
    places = [b.choose(SIZES) for _ in range(b.choose([0, 1, 1, 1, 2]))]
    if b.chance(0.3):
        places = sizes
    keywords = f"axis({axis}) batch_dims({batch_dims}) {b.some(SKIP, 'wrap_negative')}"
    indices = positions(b, (*table.shape[:batch_dims], *places, depth), sizes, keywords)
    shape = (*table.shape[:axis], *places, *table.shape[axis + depth :])
    return indices, keywords, shape


def emit_scatter(b, dest, indices, updates, keywords):
    kinds = ["assign", *ops.kinds_for(dest.element), *["sub"] * (dest.element != "i1")]
    kind, operands = b.choose(kinds), [dest, indices, updates]
    terms = math.prod(indices.shape[:-1]) + 1
    return b.op(
        f"tk.scatter_nd {kind} {names(operands)} {keywords} {b.some('deterministic')}"
        f" : ({types(operands)}) -> {dest.type}",
        folded(kind, dest, either(dest, dest, updates), terms),
    )


def emit_gather(b, source, indices, keywords, shape):
    like = either(b.shaped(source.element, shape), source)
    return b.op(
        f"tk.gather_nd {source}, {indices} {keywords}"
        f" : ({types([source, indices])}) -> {like.type}",
        like,
    )


def scatter_nd(b):
    dest = b.pick(ANY)
    indices, keywords, shape = draw_slices(b, dest)
    updates = b.like(b.shaped(dest.element, shape))
    return emit_scatter(b, dest, indices, updates, keywords)


def gather_nd(b):
    source = b.pick(ANY)
    return emit_gather(b, source, *draw_slices(b, source))


def gather(b):
    x = b.pick(ANY, RANKED)
    dim, count = b.random.randrange(x.rank), b.choose(SIZES)
    indices = positions(b, [count, 1], [x.shape[dim]])
    rest = x.take([i for i in range(x.rank) if i != dim])
    like = replace(
        x, shape=(count, *rest.shape), dynamic=(indices.dynamic[0], *rest.dynamic)
    )
    return b.op(
        f"tensor.gather {x}[{indices}] gather_dims([{dim}])"
        f" : ({types([x, indices])}) -> {like.type}",
        like,
    )


class Graph:
    """A sparse pattern. All ops on it share its tensors, so that they can fuse."""

    def __init__(self, b, shape, count):
        self.b, self.shape, self.count = b, shape, count
        self.is_bad = b.may_fail or b.chance(0.25) or (count > 0 and 0 in shape)
        self.is_csr, has_pairs = b.chance(0.5), b.chance(0.3)
        slack = 2 * self.is_bad
        sizes = np.maximum(np.array(shape) + slack, 1)
        entries = b.numbers.integers(-slack, sizes, (count, 2))
        if b.chance(0.3):
            entries[b.numbers.random(count) < 0.8, 0] = shape[0] // 2
        if self.is_csr or b.chance(0.3):
            entries[:, 0].sort()
        offsets = np.searchsorted(entries[:, 0], np.arange(shape[0] + 1))
        if self.is_bad and b.chance(0.5):
            offsets[b.random.randint(0, shape[0])] = b.random.randint(-2, count + 2)
        self.rows, self.columns = map(self.given, entries.T)

        if self.is_csr:
            self.structure = [self.given(offsets), self.columns]
        elif has_pairs:
            self.structure = [self.given(entries)]
        else:
            self.structure = [self.rows, self.columns]

    def given(self, array):
        like = self.b.shaped(self.b.choose(INDEX_TYPES), array.shape)
        return computed(self.b, array, like)

    def keywords(self, *others):
        skips = self.b.chance(0.5 if self.b.may_fail else 1 if self.is_bad else 0.1)
        return self.b.some(*others) + f" {SKIP}" * skips

    def spell(self, *values):
        return f"{'csr' if self.is_csr else 'coo'}({names([*self.structure, *values])})"

    def size(self, n):
        return self.b.index(n) if self.b.chance(self.b.dynamic_share) else n

    def nodes(self, side, element, features):
        return self.b.like(self.b.shaped(element, (self.shape[side], *features)))

    def as_indices(self, side):
        ends = self.columns if side else self.rows
        like = replace(ends, shape=(self.count, 1), dynamic=(*ends.dynamic, False))
        return self.b.op(
            f"tensor.expand_shape {ends} [[0, 1]] output_shape"
            f" [{names(like.sizes(self.b.index))}] : {ends.type} into {like.type}",
            like,
        )

    def gather(self, element, features):
        side = self.b.choose([0, 1])
        source, indices = self.nodes(side, element, features), self.as_indices(side)
        keywords = self.keywords("wrap_negative")
        return emit_gather(self.b, source, indices, keywords, (self.count, *features))

    def scatter(self, x):
        side = self.b.choose([0, 0, 0, 1])
        dest = self.nodes(side, x.element, x.shape[1:])
        if x.element in ARITHMETIC and self.b.chance(0.5):
            dest = ops.fill(self.b, dest)
        keywords = self.keywords("wrap_negative")
        return emit_scatter(self.b, dest, self.as_indices(side), x, keywords)

    def sample(self, lhs):
        rhs = self.nodes(1, lhs.element, lhs.shape[1:])
        like = self.b.shaped(lhs.element, (self.count, *lhs.shape[1:-1]))
        return self.b.op(
            f"tk.sampled_matmul {self.spell()}, {lhs}, {rhs}"
            f" {self.keywords('deterministic')}"
            f" : ({types([*self.structure, lhs, rhs])}) -> {like.type}",
            folded("add", like, combined("mul", like, lhs, rhs), lhs.shape[-1]),
        )

    def normalize(self, x):
        require(x.element in FLOATS)
        if self.is_csr and self.b.chance(0.9):
            segments, grouping = self.structure[0], f"offsets({self.structure[0]})"
        else:
            side = self.b.chance(0.1)
            segments = self.columns if side else self.rows
            grouping = f"ids({segments}) count({self.size(self.shape[side])})"
        # The -inf of an entry in no segment would make the bounds void.
        keywords = self.keywords("zero_if_masked", "deterministic")
        keywords += " log" * (not self.is_bad and self.b.chance(0.2))
        return self.b.op(
            f"tk.segment_softmax {grouping}, {x} {keywords}"
            f" : ({types([segments, x])}) -> {x.type}",
            ops.normalized(x, self.count, keywords),
        )

    def multiply(self, values, dense, adjoints):
        width = dense.shape[0 if "adjoint_b" in adjoints else -1]
        rows = self.shape["adjoint_a" in adjoints]
        like = self.b.shaped(dense.element, (rows, *values.shape[1:], width))
        return self.b.op(
            f"tk.sparse_matmul {self.spell(values)}"
            f" shape[{names(map(self.size, self.shape))}], {dense} {adjoints}"
            f" {self.keywords('deterministic')}"
            f" : ({types([*self.structure, values, dense])}) -> {like.type}",
            folded("add", like, combined("mul", like, values, dense), self.count),
        )


def sparse_matmul(b):
    dense, adjoints = b.pick(FACTORS, [2, 2, 3]), b.some("adjoint_a", "adjoint_b")
    depth, *heads, _ = dense.shape[:: -1 if "adjoint_b" in adjoints else 1]
    shape = (b.choose(SIZES), depth)[:: -1 if "adjoint_a" in adjoints else 1]
    graph = Graph(b, shape, b.choose(SIZES))
    values = b.like(b.shaped(dense.element, (graph.count, *heads)))
    return graph.multiply(values, dense, adjoints)


def sampled_matmul(b):
    lhs = b.pick(FACTORS, [2, 3])
    return Graph(b, (lhs.shape[0], b.choose(SIZES)), b.choose(SIZES)).sample(lhs)


def segment_softmax(b):
    x = b.pick(FLOATS, RANKED)
    return Graph(b, (b.choose(SIZES), b.choose(SIZES)), x.shape[0]).normalize(x)


def sum_features(b, x):
    require(x.rank > 1 and x.element in ARITHMETIC)
    init = ops.fill(b, x.take(range(x.rank - 1)))
    return b.op(
        f"linalg.reduce {{ {ops.scalar_op('add', x.element)} }} ins({typed([x])})"
        f" outs({typed([init])}) dimensions = [{x.rank - 1}]",
        ops.accumulated("add", init, x, x.shape[-1]),
    )


def chain(b):
    """From nodes to edges, some work on the edges, and mostly back to nodes."""
    shape = [b.choose(SIZES[:-1])] * 2
    if b.chance(0.4):
        shape[1] = b.choose(SIZES)
    graph = Graph(b, shape, b.choose([*SIZES, 130, 300, 1100, 5000]))
    element = b.choose([*FLOATS, "f32", "f32", "f32", "i32", "complex<f32>"])

    def some_features(count):
        return [b.choose(SIZES[:-3]) for _ in range(count)]

    def with_a_gather(b, x):
        b.pool.append(graph.gather(x.element, x.shape[1:]))
        return ops.binary(b, x)

    def aggregate(b, x):
        if x.rank > 2 or b.chance(0.4):
            return graph.scatter(x)
        adjoints = b.some("adjoint_a", "adjoint_b") * b.chance(0.4)
        shape = (graph.shape["adjoint_a" not in adjoints], *x.shape[1:])
        shape = (*shape, *some_features(1))[:: -1 if "adjoint_b" in adjoints else 1]
        return graph.multiply(x, b.like(b.shaped(x.element, shape)), adjoints)

    def there_and_back(b, x):
        b.pool.append(aggregate(b, x))
        return graph.gather(x.element, b.pool[-1].shape[1:])

    def normalize(_, x):
        return graph.normalize(x)

    steps = [normalize] * 4 + [sum_features] * 2 + [there_and_back]
    if element not in COMPLEXES:
        steps += [with_a_gather] * 3 + [ops.binary, ops.select]
    steps += [ops.mapped] * 2 + [ops.function, ops.convert] * (element in FLOATS)
    if b.chance(0.4):
        x = graph.sample(graph.nodes(0, element, some_features(b.choose([1, 2]))))
    else:
        x = graph.gather(element, some_features(b.choose([0, 1, 1, 2])))
    route = b.random.choices(steps, k=b.random.randint(1, 5))
    for step in route + [aggregate] * b.chance(0.85):
        if (following := b.attempt(step, x)) is not None:
            b.pool.append(x)
            x = following
    return x


WEIGHTS = {
    scatter_nd: 6,
    gather_nd: 4,
    gather: 1,
    sparse_matmul: 3,
    sampled_matmul: 1,
    segment_softmax: 1,
    chain: 6,
}
