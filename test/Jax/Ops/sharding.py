"""An operand that is split along an independent dimension is never gathered."""

# RUN: %{pytest}

import re
from functools import partial

import jax
import jax.numpy as jnp
import pytest
import tk_mlir.jax as tk
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from jax_cases import (
    CASES,
    SWEEPS,
    assert_close,
    draw_batch,
    gradient,
    in_sweep,
    with_gradient,
)

jax.config.update("jax_num_cpu_devices", 4)


def make_mesh(type=AxisType.Auto):
    return jax.make_mesh((2,), ("x",), (type,), devices=jax.devices()[:2])


def split_at(axis):
    return P() if axis is None else P(*[None] * axis, "x")


def place(mesh, arguments, specs):
    return jax.device_put(arguments, [NamedSharding(mesh, spec) for spec in specs])


def run(function, arguments):
    """The results, and the collectives that gave them."""
    compiled = jax.jit(function).lower(*arguments).compile()
    text = compiled.as_text()
    assert 'custom_call_target="tk"' in text
    pattern = r" (all-gather|all-reduce|all-to-all|collective-\w+)(?:-start)?\("
    return compiled(*arguments), set(re.findall(pattern, text))


def check(function, case, arguments, placed, axes):
    """Only a sum over the split dimension may cross devices."""
    is_summed = case is CASES["coo"] and axes[0] == 0
    is_summed |= case is CASES["sampled"] and axes[0] == 2
    shares_floats = any(
        axis is None and x.dtype == jnp.float32
        for x, axis in zip(arguments, axes, strict=True)
    )
    y, dx = jax.jit(with_gradient(case.expected))(*arguments)
    actual, collectives = run(function, placed)
    assert collectives == ({"all-reduce"} if is_summed else set())
    assert_close(actual, y)
    actual, collectives = run(gradient(function), placed)
    assert collectives == ({"all-reduce"} if is_summed or shares_floats else set())
    assert_close(actual, dx)


def list_splits():
    usual = [("recurrence", (2, 2)), ("gather", (None, 0))]
    every = [(name, axes) for name, x in CASES.items() for axes in x.independent]
    return pytest.mark.parametrize(
        ("name", "axes"), every if SWEEPS else usual, ids=str
    )


@list_splits()
@pytest.mark.parametrize("type", [AxisType.Auto, AxisType.Explicit], ids=str)
def test_jit(name, axes, type):
    case, mesh = CASES[name], make_mesh(type)
    arguments = case.draw()
    placed = place(mesh, arguments, map(split_at, axes))
    check(case.function, case, arguments, placed, axes)


@pytest.mark.parametrize(
    ("name", "axes", "result_axis"),
    [
        ("recurrence", (0, 0), 0),
        ("gather", (None, 0), 0),
        *in_sweep(
            ("softmax", (0,), 0),
            ("mul", (0,), 0),
            ("max", (0,), 0),
            ("recurrence_from_state", (None, 0, 0), 0),
            ("scatter_assign", (1, None, 1), 1),
            ("scatter_min", (1, None, 1), 1),
            ("ids_skip", (1, None), 1),
            ("csr", (None, None, None, 1), 1),
            ("sampled", (None, None, 0, 0), 0),
        ),
    ],
    ids=str,
)
def test_shard_map(name, axes, result_axis):
    case, mesh, specs = CASES[name], make_mesh(), tuple(map(split_at, axes))
    mapped = jax.shard_map(
        case.function, mesh=mesh, in_specs=specs, out_specs=split_at(result_axis)
    )
    arguments = case.draw()
    placed = place(mesh, arguments, specs)
    check(mapped, case, arguments, placed, axes)

    def second(function):
        return gradient(lambda *x: gradient(function)(*x)[-1])

    expected = jax.jit(second(case.expected))(*arguments)
    assert_close(jax.jit(second(mapped))(*placed), expected, 2e-3)


@pytest.mark.parametrize("name", ["ids_skip", *in_sweep("offsets_error", "coo", "csr")])
@pytest.mark.parametrize("type", [AxisType.Auto, AxisType.Explicit], ids=str)
def test_batch_of_patterns(name, type):
    case = CASES[name]
    axes = (0,) * len(case.makers)
    arguments = draw_batch(case, axes, 4)
    placed = place(make_mesh(type), arguments, map(split_at, axes))
    actual, collectives = run(with_gradient(jax.vmap(case.function)), placed)
    assert not collectives
    assert_close(actual, jax.jit(with_gradient(jax.vmap(case.expected)))(*arguments))


@pytest.mark.parametrize("type", [AxisType.Auto, AxisType.Explicit], ids=str)
def test_operand_that_a_batch_shares(type):
    case, axes = CASES["recurrence"], (None, 0)
    a, b = case.draw()
    arguments = [a[0], b]
    placed = place(make_mesh(type), arguments, map(split_at, axes))
    batched = jax.vmap(partial(tk.linear_recurrence, axis=0), axes)
    for function in case.function, batched:
        check(function, case, arguments, placed, axes)


@pytest.mark.parametrize("type", [AxisType.Auto, AxisType.Explicit], ids=str)
def test_the_axis_itself_is_gathered(type):
    case, mesh = CASES["recurrence"], make_mesh(type)
    arguments = [x[:, :4] for x in case.draw()]
    placed = place(mesh, arguments, [P(None, "x"), P("x")])
    with jax.set_mesh(mesh):
        actual, _ = run(with_gradient(case.function), placed)
    assert_close(actual, jax.jit(with_gradient(case.expected))(*arguments))


def test_without_shardy():
    case, axes = CASES["recurrence"], (2, 2)
    placed = place(make_mesh(), case.draw(), map(split_at, axes))
    jax.config.update("jax_use_shardy_partitioner", False)
    try:
        check(case.function, case, case.draw(), placed, axes)
    finally:
        jax.config.update("jax_use_shardy_partitioner", True)


def test_eager_call_on_arrays_of_which_one_is_split():
    case = CASES["recurrence"]
    a, b = case.draw()
    (split,) = place(make_mesh(AxisType.Explicit), [b], [P("x")])
    h = case.function(a, split)
    assert h.sharding.is_equivalent_to(split.sharding, h.ndim)
    assert_close(h, case.expected(a, b))


@pytest.mark.parametrize("is_manual", [False, True])
def test_mesh_of_two_axes(is_manual):
    """The gradient is a sum over one axis, which a shard_map leaves to XLA."""
    case = CASES["gather"]
    mesh = jax.make_mesh((2, 2), ("x", "y"), (AxisType.Auto,) * 2)
    function = case.function
    if is_manual:
        function = jax.shard_map(
            function,
            mesh=mesh,
            in_specs=(P(None, "x"), P()),
            out_specs=P(None, "x"),
            axis_names={"x"},
        )
    arguments = case.draw()
    placed = place(mesh, arguments, [P(None, "x"), P("y")])
    actual, collectives = run(with_gradient(function), placed)
    assert collectives == {"all-gather" if is_manual else "all-reduce"}
    assert_close(actual, jax.jit(with_gradient(case.expected))(*arguments))


def test_scatter_updates_each_share_in_place():
    dest, rows, updates = CASES["scatter_add"].draw()
    expected = dest.at[rows[:, 0]].add(updates)
    placed = place(make_mesh(), [dest, rows, updates], map(split_at, (1, None, 1)))
    addresses = [x.data.unsafe_buffer_pointer() for x in placed[0].addressable_shards]
    y = jax.jit(partial(tk.scatter_nd, kind="add"), donate_argnums=0)(*placed)
    assert [x.data.unsafe_buffer_pointer() for x in y.addressable_shards] == addresses
    assert_close(y, expected)


def test_uneven_shares():
    split = partial(
        jax.lax.with_sharding_constraint, shardings=NamedSharding(make_mesh(), P("x"))
    )
    x = jnp.sin(jnp.arange(20.0)).reshape(5, 4)

    def total(softmax):
        return jax.value_and_grad(lambda w: (split(softmax(split(x * w))) ** 2).sum())

    actual, collectives = run(total(tk.softmax), [x[0]])
    assert collectives == {"all-reduce"}
    assert_close(actual, jax.jit(total(jax.nn.softmax))(x[0]))
    # The padding of indices would be out of bounds.
    ids = jnp.array([[3], [0], [1], [4], [2]])
    actual, _ = run(lambda ids: split(tk.gather_nd(x, split(ids))), [ids])
    assert_close(actual, x[ids[:, 0]])
