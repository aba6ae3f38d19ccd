"""Random valid programs: chains of ops, in loops, branches and calls."""

import re
from collections import Counter
from dataclasses import dataclass

import indexed
import ops
from builder import ANY, Builder, Value, names, require, typed, types


@dataclass
class Program:
    text: str
    inputs: list
    results: list[Value]
    may_fail: bool
    """Whether it is one chain over a graph with bad indices, which some ops check."""


def extend(b, count, weights=None):
    """Adds `count` ops."""
    weights = weights or ops.WEIGHTS | indexed.WEIGHTS | (CONTROL if count > 1 else {})
    while count:
        (op,) = b.random.choices(list(weights), list(weights.values()))
        if (value := b.attempt(op)) is not None:
            b.pool.append(value)
            count -= 1


def braced(lines, terminator):
    return "\n".join(["{", *lines, terminator, "}"])


def loop(b):
    starts = [b.pick(ANY) for _ in range(b.random.randint(1, 2))]
    carried = [b.placeholder(start) for start in starts]
    with b.region(*carried) as body:
        extend(b, b.random.randint(1, 3))
        ends = [b.like(start, reuse=1) for start in starts]
    # The bounds within the body are those of the first round.
    pairs = list(zip(starts, ends, strict=True))
    repeats = all(
        new.bound <= old.bound and new.error <= old.error for old, new in pairs
    )
    rounds = b.index(b.choose([0, 2, 3, 3] if repeats else [0, 1, 1, 1]))
    likes = [ops.either(old, old, new) for old, new in pairs]
    zero, one = b.index(0), b.index(1)
    bound = names(
        f"{now} = {start}" for now, start in zip(carried, starts, strict=True)
    )
    i = b.name("index")
    if b.chance(0.7):
        return b.define(
            f"scf.for {i} = {zero} to {rounds} step {one} iter_args({bound})"
            f" -> ({types(starts)}) {braced(body, f'scf.yield {typed(ends)}')}",
            likes,
        )
    goes_on, following = b.name("i1"), b.name("index")
    state = f"{types(starts)}, index"
    test = f"{goes_on} = arith.cmpi slt, {i}, {rounds} : index"
    arguments = names(f"{now}: {now.type}" for now in carried)
    body = [
        f"^bb0({arguments}, {i}: index):",
        *body,
        f"{following} = arith.addi {i}, {one} : index",
    ]
    return b.define(
        f"scf.while ({bound}, {i} = {zero})"
        f" : ({state}) -> ({state}) "
        + braced([test], f"scf.condition({goes_on}) {names(carried)}, {i} : {state}")
        + " do "
        + braced(body, f"scf.yield {names(ends)}, {following} : {state}"),
        likes,
        ignored=f", {b.name('index')}",
    )


def branch(b):
    sides = b.index(b.choose([0, 2])), b.index(1)
    condition = b.emit(f"arith.cmpi slt, {names(sides)} : index", "i1")
    with b.region() as then:
        extend(b, b.random.randint(1, 2))
        first = b.pool[-1]
    with b.region() as otherwise:
        extend(b, b.random.randint(0, 1))
        second = b.like(first, reuse=1)
    return b.op(
        f"scf.if {condition} -> ({first.type}) "
        + braced(then, f"scf.yield {typed([first])}")
        + " else "
        + braced(otherwise, f"scf.yield {typed([second])}"),
        ops.either(first, first, second),
    )


def forall(b):
    """Replaces each slice along the first dimension."""
    x = b.pick(ANY, range(2, 5))
    require(x.shape[0] < 20 and x.is_sliceable)
    shared, i = b.name(x.type), b.name("index")
    row = x.take(range(1, x.rank))
    sizes = row.sizes(b.index)
    where = f"[{i}{', 0' * row.rank}] [1, {names(sizes)}] {[1] * x.rank}"
    with b.region() as body:
        text = f"tensor.extract_slice {shared}{where} : {x.type} to {row.type}"
        b.pool.append(b.op(text, row))
        extend(b, b.random.randint(1, 2))
        new = b.like(row, reuse=1)
    store = f"tensor.parallel_insert_slice {new} into {shared}{where}"
    return b.op(
        f"scf.forall ({i}) in ({b.index(x.shape[0])}) shared_outs({shared} = {x})"
        f" -> ({x.type}) "
        + braced(
            body, f"scf.forall.in_parallel {{ {store} : {new.type} into {x.type} }}"
        ),
        ops.either(x, x, new),
    )


def call(b):
    earlier = set(b.types)
    with b.region() as body:
        extend(b, b.random.randint(1, 3))
        results = [b.choose(b.pool) for _ in range(b.chance(0.3))] + b.pool[-1:]
    return b.define(b.function(body, results, earlier), results)


CONTROL = {loop: 5, branch: 2, forall: 1, call: 3}


def generate(seed):
    b = Builder(seed)
    if b.may_fail or b.chance(0.15):
        extend(b, 1, {indexed.chain: 1})
    else:
        extend(b, b.choose([2, 3, 4, 6, 6, 8, 12] + [30] * (b.dynamic_share == 0)))
    # Values that nothing uses, so that no op is dead, and a few that are used.
    mentions = Counter(re.findall(r"%v\d+", " ".join(b.parameters + b.lines)))
    unused = [value for value in b.pool if mentions[value.name] == 1]
    results = [b.choose(b.pool) for _ in range(b.random.randint(0, 2))] + unused
    return Program(b.text(results), b.inputs, results, b.may_fail)
