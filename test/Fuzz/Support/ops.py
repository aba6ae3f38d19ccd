"""The ops of random programs. Each takes a Builder, and returns a new Value."""

import math
from dataclasses import replace

import numpy as np
from builder import (
    ANY,
    ARITHMETIC,
    COMPLEXES,
    DTYPES,
    FLOATS,
    NUMBERS,
    SIGNLESS,
    SIZES,
    UNSIGNED,
    eps,
    is_rounded,
    names,
    require,
    typed,
    types,
)

RANKED = range(1, 5)


def inexact(like, bound, error, terms=1):
    """The result of about `terms` roundings in f32 or wider, and a last one."""
    if not is_rounded(like.element):
        return like
    last = eps(like.element)
    spread = 2 * last + 2 * terms * min(last, eps("f32"))
    return replace(like, bound=bound, error=error + spread * bound)


def either(like, *values):
    """Holds elements of `values`."""
    bound, error = max(v.bound for v in values), max(v.error for v in values)
    return replace(like, bound=bound, error=error)


def combined(kind, like, x, y):
    """One rounding, which every target makes alike."""
    if kind in ("min", "max") or not is_rounded(x.element):
        return either(like, x, y)
    bound, error = x.bound + y.bound, x.error + y.error
    if kind == "mul":
        bound, error = x.bound * y.bound, x.error * y.bound + y.error * x.bound
    if error or x.element in COMPLEXES:
        return inexact(like, bound, error)
    return replace(like, bound=bound, error=0)


def folded(kind, like, x, terms):
    """Up to `terms` elements of `x`, combined in any order."""
    terms = max(terms, 1)
    if kind in ("assign", "min", "max"):
        return either(like, x)
    if kind == "mul":
        require(x.bound <= 1)
        return inexact(like, 1, terms * x.error, 2 * terms)
    if kind == "logaddexp":
        return inexact(like, x.bound + math.log(terms) + 1, x.error, 100)
    return inexact(like, terms * x.bound, terms * x.error, terms)


def kinds_for(element):
    if element == "i1":
        return []
    return ["add", "add", "mul"] + ["min", "max"] * (element not in COMPLEXES)


def constant(b, number, element):
    number = float(number) if element in FLOATS else number
    return b.emit(f"arith.constant {number} : {element}", element)


# tk


def normalized(x, length, keywords):
    bound = 2 * x.bound + math.log(length + 3) if "log" in keywords else 1
    return inexact(x, bound, 2 * x.error, 100)


def softmax(b):
    x = b.pick(FLOATS, RANKED)
    axis = b.random.randrange(-x.rank, x.rank)
    keywords = b.some("log", "zero_if_masked")
    like = normalized(x, x.shape[axis], keywords)
    if keywords or b.chance(0.7):
        return b.op(f"tk.softmax {x} axis({axis}) {keywords} : {x.type}", like)
    return b.op(
        f"linalg.softmax dimension({axis % x.rank}) ins({typed([x])})"
        f" outs({typed([destination(b, x)])}) -> {x.type}",
        like,
    )


def scan(b):
    x = b.pick(NUMBERS, RANKED)
    kind = b.choose(kinds_for(x.element) + ["logaddexp"] * (x.element in FLOATS))
    axis = b.random.randrange(-x.rank, x.rank)
    written = f"{b.index(axis)} : index" if b.chance(0.2) else axis
    keywords = b.some("reverse", "deterministic")
    # An infinite identity would make the bounds void.
    if kind in ("add", "mul") or x.element not in FLOATS:
        keywords += " " + b.some("exclusive")
    like = folded(kind, x, replace(x, bound=max(x.bound, 1)), x.shape[axis])
    return b.op(f"tk.scan {kind} {x} axis({written}) {keywords} : {x.type}", like)


def associative_scan(b):
    """h = a * h + x, which does not commute."""
    x = b.pick(("f32", "f64", *SIGNLESS), RANKED)
    a, axis, element = b.like(x), b.random.randrange(x.rank), x.element
    require(a.bound <= 1)
    one, zero = constant(b, 1, element), constant(b, 0, element)
    start = b.like(x.take([dim for dim in range(x.rank) if dim != axis]))
    keywords = b.some("exclusive", "reverse", "deterministic")
    if b.chance(0.4):
        keywords += f" initial({one}, {start} : {element}, {start.type})"
    length = x.shape[axis] + 1
    product = folded("mul", x, a, length)
    term = combined("mul", x, product, either(x, x, start))
    mul, add = scalar_op("mul", element), scalar_op("add", element)
    return b.define(
        f"tk.associative_scan ins({typed([a, x])})"
        f" identity({one}, {zero} : {element}, {element}) axis({axis}) {keywords}"
        f" ({names(f'%x{i}: {element}' for i in range(4))}) {{\n"
        f"%a = {mul} %x0, %x2 : {element}\n%ah = {mul} %x1, %x2 : {element}\n"
        f"%h = {add} %ah, %x3 : {element}\ntk.yield %a, %h : {element}, {element}\n}}",
        [product, folded("add", x, term, length)],
    )


# linalg and arith


def destination(b, like):
    """An `outs` operand whose elements are not read."""
    return b.empty(like) if b.chance(0.7) else b.like(like)


def scalar_op(kind, element):
    if element in COMPLEXES:
        return f"complex.{kind}"
    if element in FLOATS:
        return f"arith.{kind}{'imum' * (kind in ('min', 'max'))}f"
    return f"arith.{kind}{'s' * (kind in ('min', 'max'))}i"


def generic(b, inputs, maps, init, body, like):
    """`body` has the elements %x0, %x1, ..., the last of `init`, and gives %y."""
    loops = names(f"d{dim}" for dim in range(like.rank))
    listed = names(
        f"affine_map<({loops}) -> ({names(f'd{dim}' for dim in dims)})>"
        for dims in [*maps, range(like.rank)]
    )
    iterators = names(['"parallel"'] * like.rank)
    elements = names(f"%x{i}: {x.element}" for i, x in enumerate([*inputs, init]))
    return b.op(
        f"linalg.generic {{indexing_maps = [{listed}], iterator_types ="
        f" [{iterators}]}}"
        f" ins({typed(inputs)}) outs({typed([init])}) {{\n^bb0({elements}):\n"
        f"{body}\nlinalg.yield %y : {like.element}\n}} -> {like.type}",
        like,
    )


def binary(b, x=None):
    x = x or b.pick(ARITHMETIC)
    y, kind = b.like(x), b.choose(["sub", *kinds_for(x.element)])
    like = combined(kind, x, x, y)
    if b.chance(0.5):
        return b.op(f"{scalar_op(kind, x.element)} {x}, {y} : {x.type}", like)
    operands = f"ins({typed([x, y])}) outs({typed([destination(b, x)])})"
    if b.chance(0.5):
        return b.op(f"linalg.map {{ {scalar_op(kind, x.element)} }} {operands}", like)
    return b.op(f"linalg.{kind} {operands} -> {x.type}", like)


def mapped(b, x=None):
    """Its second operand is broadcast or transposed, or is the old result."""
    x = x or b.pick(ARITHMETIC + COMPLEXES)
    dims = b.random.sample(range(x.rank), b.random.randint(0, x.rank))
    if b.chance(0.6):
        dims.sort()
    y, kind = b.like(x.take(dims)), b.choose(kinds_for(x.element))
    body = f"%y = {scalar_op(kind, x.element)} %x0, %x1 : {x.element}"
    like = combined(kind, x, x, y)
    if b.chance(0.3):
        return generic(b, [y], [dims], x, body, like)
    return generic(b, [x, y], [range(x.rank), dims], destination(b, x), body, like)


def function(b, x=None):
    x = x or b.pick(FLOATS)
    name = b.choose(["math.tanh", "math.erf", "math.exp", "math.absf", "arith.negf"])
    like = x
    if name == "math.exp":
        require(x.bound < 4)
        like = inexact(x, math.exp(x.bound), math.exp(x.bound) * x.error, 4)
    elif name in ("math.tanh", "math.erf"):
        like = inexact(x, 1, 1.2 * x.error, 4)
    return b.op(f"{name} {x} : {x.type}", like)


def convert(b, x=None):
    x = x or b.pick(ARITHMETIC + UNSIGNED)
    like = replace(x, element=b.choose(FLOATS if x.element in FLOATS else SIGNLESS))
    old, new = (np.dtype(DTYPES[v.element]).itemsize for v in (x, like))
    if x.element in UNSIGNED:
        name, like = "tensor.bitcast", replace(x, element=x.element[1:])
    elif x.element == "i8" and b.chance(0.7):
        name, like = "arith.sitofp", replace(x, element=b.choose(FLOATS), bound=128)
    elif x.element in FLOATS:
        require(old != new)
        name = "arith.extf" if new > old else "arith.truncf"
        like = inexact(like, x.bound, x.error) if x.error else like
    elif old == new:
        name, like = "tensor.bitcast", replace(x, element="u" + x.element)
    else:
        name = "arith.extsi" if new > old else "arith.trunci"
    return b.op(f"{name} {x} : {x.type} to {like.type}", like)


def select(b, x=None):
    x = x or b.pick(ANY, RANKED)
    y = b.like(x)
    if b.chance(0.5):
        mask = b.like(replace(x, element="i1"))
        text = f"arith.select {mask}, {x}, {y} : {mask.type}, {x.type}"
        return b.op(text, either(x, x, y))
    body = (
        f"%i = linalg.index {b.random.randrange(x.rank)} : index\n"
        f"%j = linalg.index {x.rank - 1} : index\n"
        "%below = arith.cmpi ult, %j, %i : index\n"
        f"%y = arith.select %below, %x0, %x1 : {x.element}"
    )
    maps = [range(x.rank)] * 2
    return generic(b, [x, y], maps, destination(b, x), body, either(x, x, y))


def compare(b):
    x = b.pick(ARITHMETIC)
    y = b.like(x)
    require(x.error == y.error == 0)
    name = "cmpf olt" if x.element in FLOATS else "cmpi slt"
    return b.op(f"arith.{name}, {x}, {y} : {x.type}", replace(x, element="i1"))


def fill(b, x=None):
    x = x or b.pick(ARITHMETIC)
    value = constant(b, b.choose([0, -1]), x.element)
    init = typed([destination(b, x)])
    text = f"linalg.fill ins({value} : {x.element}) outs({init}) -> {x.type}"
    return b.op(text, replace(x, bound=1, error=0))


def accumulated(kind, init, term, terms):
    """Unlike tk's ops, linalg rounds each partial result to the element type."""
    require(init.element not in ("f16", "bf16") or kind in ("min", "max") or terms < 4)
    like = folded(kind, init, either(init, init, term), terms + 1)
    return replace(like, error=like.error * (2 if terms < 4 else 1))


def reduce(b):
    x = b.pick(ARITHMETIC + COMPLEXES, RANKED)
    dims = sorted(b.random.sample(range(x.rank), b.random.randint(1, min(x.rank, 2))))
    init = b.like(x.take([dim for dim in range(x.rank) if dim not in dims]))
    kind = b.choose(kinds_for(x.element))
    return b.op(
        f"linalg.reduce {{ {scalar_op(kind, x.element)} }} ins({typed([x])})"
        f" outs({typed([init])}) dimensions = {dims}",
        accumulated(kind, init, x, math.prod(x.take(dims).shape)),
    )


def matmul(b):
    x = b.pick(ARITHMETIC + COMPLEXES, [2, 3])
    *batch, rows, depth = x.shape
    columns = [b.choose(SIZES[:-1])] if b.chance(0.8) else []
    y = b.like(b.shaped(x.element, (*batch, depth, *columns)))
    init = b.like(b.shaped(x.element, (*batch, rows, *columns)))
    return b.op(
        f"linalg.{'batch_' * len(batch)}{'matmul' if columns else 'matvec'}"
        f" ins({typed([x, y])}) outs({typed([init])}) -> {init.type}",
        accumulated("add", init, combined("mul", x, x, y), depth),
    )


def transpose(b):
    x = b.pick(ANY, RANKED)
    order = b.random.sample(range(x.rank), x.rank)
    init = typed([destination(b, x.take(order))])
    text = f"linalg.transpose ins({typed([x])}) outs({init}) permutation = {order}"
    return b.op(text, x.take(order))


def broadcast(b):
    x = b.pick(ANY, range(4))
    dim = b.random.randint(0, x.rank)
    shape = (*x.shape[:dim], b.choose(SIZES), *x.shape[dim:])
    like = replace(x, shape=shape, dynamic=(*x.dynamic[:dim], False, *x.dynamic[dim:]))
    init = typed([destination(b, like)])
    text = f"linalg.broadcast ins({typed([x])}) outs({init}) dimensions = [{dim}]"
    return b.op(text, like)


# tensor


def window(b, x):
    """The offsets, sizes and strides of a slice of `x`, and its type."""
    require(x.is_sliceable)
    offsets, counts, strides = [], [], []
    for size in x.shape:
        is_whole = size == 0 or b.chance(0.5)
        offsets.append(0 if is_whole else b.random.randrange(size))
        strides.append(1 if is_whole else b.choose([1, 1, 2, 3]))
        most = math.ceil((size - offsets[-1]) / strides[-1])
        counts.append(size if is_whole else b.random.randint(1, most))
    like = either(b.shaped(x.element, counts), x)
    sizes = like.sizes(b.index)
    offsets = [b.index(n) if b.chance(0.3) else n for n in offsets]
    return f"[{names(offsets)}] [{names(sizes)}] {strides}", like


def extract_slice(b):
    x = b.pick(ANY, RANKED)
    where, like = window(b, x)
    return b.op(f"tensor.extract_slice {x}{where} : {x.type} to {like.type}", like)


def insert_slice(b):
    x = b.pick(ANY, RANKED)
    where, like = window(b, x)
    part = b.like(like)
    text = f"tensor.insert_slice {part} into {x}{where} : {part.type} into {x.type}"
    return b.op(text, either(x, x, part))


def reshape(b):
    x = b.pick(ANY, RANKED)
    dim = b.random.randrange(x.rank)

    def regroup(count, shape, dynamic):
        return replace(
            x,
            shape=(*x.shape[:dim], *shape, *x.shape[dim + count :]),
            dynamic=(*x.dynamic[:dim], *dynamic, *x.dynamic[dim + count :]),
        )

    def groups(rank):
        rest = [[i] for i in range(dim + 2, rank)]
        return [*([i] for i in range(dim)), [dim, dim + 1], *rest]

    if dim + 1 < x.rank and b.chance(0.6):
        pair = x.take([dim, dim + 1])
        like = regroup(2, [math.prod(pair.shape)], [any(pair.dynamic)])
        text = f"tensor.collapse_shape {x} {groups(x.rank)}"
    else:
        size = x.shape[dim]
        inner = b.choose([n for n in (1, 2, 3, 4, 8) if size % n == 0])
        like = regroup(1, [size // inner, inner], [x.dynamic[dim], False])
        listed = names(like.sizes(b.index))
        text = f"tensor.expand_shape {x} {groups(like.rank)} output_shape [{listed}]"
    return b.op(f"{text} : {x.type} into {like.type}", like)


def lengthened(x, dim, extra):
    return replace(
        x, shape=tuple(n + extra * (i == dim) for i, n in enumerate(x.shape))
    )


def concat(b):
    x = b.pick(ANY, RANKED)
    y, dim = b.like(x), b.random.randrange(x.rank)
    like = either(lengthened(x, dim, x.shape[dim]), x, y)
    text = f"tensor.concat dim({dim}) {x}, {y} : ({types([x, y])}) -> {like.type}"
    return b.op(text, like)


def pad(b):
    x = b.pick(ARITHMETIC, RANKED)
    dim = b.random.randrange(x.rank)
    low, high = ([n * (i == dim) for i in range(x.rank)] for n in (b.choose([0, 1]), 2))
    like = lengthened(x, dim, low[dim] + high[dim])
    zero = constant(b, 0, x.element)
    return b.op(
        f"tensor.pad {x} low{low} high{high} {{\n"
        f"^bb0({names(f'%i{i}: index' for i in range(x.rank))}):\n"
        f"tensor.yield {zero} : {x.element}\n}} : {x.type} to {like.type}",
        like,
    )


WEIGHTS = {
    softmax: 4,
    scan: 4,
    associative_scan: 3,
    binary: 5,
    mapped: 5,
    function: 2,
    convert: 2,
    select: 2,
    compare: 1,
    fill: 1,
    reduce: 2,
    matmul: 2,
    transpose: 2,
    broadcast: 1,
    extract_slice: 3,
    insert_slice: 2,
    reshape: 3,
    concat: 1,
    pad: 1,
}
