"""Registers an `Operator` with PyTorch's dispatcher."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from ..._error import Error
from ..._gradients import IR, Arrays
from .arguments import check_residuals, read_arguments
from .arrays import TORCH
from .kernel import Kernel, find_device
from .operator import PROGRAMS, Mapped, Operator, Run
from .sharding import register_splits

_LIBRARY = torch.library.Library("tk", "DEF")
_DEVICE_KEYS = (torch._C.DispatchKey.CPU, torch._C.DispatchKey.CUDA)


def register(operator: Operator) -> torch._ops.OpOverload:
    _register_forward(operator)
    if operator.operands:
        _register_backward(operator)
    if operator.autocast:
        _register_autocast(operator, operator.autocast)
    register_splits(operator)
    return operator.forward


def _register_forward(operator: Operator) -> None:
    _define(operator, operator.name, operator.arguments, "Tensor")
    op = operator.forward
    positions = [operator.names.index(name) for name in operator.operands]
    read = partial(read_arguments, operator)

    def program(*arguments: Any, **keywords: Any) -> Any:
        return operator.program(*read(*arguments), **keywords)

    descend = _implement(operator, op, program, operator.wrap_forward)
    function, single_level = _make_functions(operator, positions, descend)

    def fake(*arguments: Any, **keywords: Any) -> torch.Tensor:
        dtype = arguments[positions[0]].dtype if positions else torch.int64
        shape = operator.shape(*read(*arguments))
        return torch.empty(shape, dtype=dtype, device=find_device(arguments))

    def differentiate(keys: Any, *arguments: Any, **keywords: Any) -> Any:
        if not positions or not is_recorded(arguments):
            return descend(keys, arguments, keywords)
        arguments = read(*arguments)
        if not torch._C._are_functorch_transforms_active():
            return function.apply(*arguments, (keys, keywords, None))
        # Each transform of torch.func comes here in turn, as to ATen's operators.
        modes = torch.is_grad_enabled(), forward_ad._is_fwd_grad_enabled()
        with enable_single_level_autograd_function():
            return single_level.apply(*arguments, (keys, keywords, modes))

    def batch(info: Any, dims: Any, *arguments: Any, **keywords: Any) -> Any:
        mapped = (
            Mapped(x, dim, info.batch_size) if isinstance(x, torch.Tensor) else x
            for x, dim in zip(arguments, dims, strict=True)
        )
        return operator.batch(*read(*mapped), **keywords)

    torch.library.register_fake(op, fake, lib=_LIBRARY)
    torch.library.register_vmap(op, batch, lib=_LIBRARY)
    _add_kernel(op, "Autograd", differentiate, with_keyset=True)


def _register_autocast(operator: Operator, cast: Callable[..., Any]) -> None:
    keys = torch._C.DispatchKey.AutocastCPU, torch._C.DispatchKey.AutocastCUDA
    both = torch._C.DispatchKeySet(keys[0]).add(keys[1])

    def autocast(*arguments: Any, **keywords: Any) -> Any:
        given = dict(zip(operator.names, arguments, strict=True))
        if operator.is_autocast(given):
            names = [name for name in operator.operands if given[name] is not None]
            given.update(zip(names, cast([given[x] for x in names]), strict=True))
        with torch._C._ExcludeDispatchKeyGuard(both):
            return operator.forward(*given.values(), **keywords)

    for key in keys:
        _add_kernel(operator.forward, key.name, autocast)


def _register_backward(operator: Operator) -> None:
    parameters = f"bool[] wanted, Tensor dy, {operator.residuals}"
    _define(operator, f"{operator.name}_backward", parameters, "Tensor[]")
    op = operator.backward

    def compute(xp: Arrays, wanted: Any, *arguments: Any, **keywords: Any) -> Any:
        check_residuals(operator, wanted, *arguments)
        gradients = operator.gradients(xp, wanted, *arguments, **keywords)
        return list(compress(gradients, wanted))

    descend = _implement(operator, op, partial(compute, IR), operator.wrap_backward)
    decompose = partial(compute, TORCH)

    def fake(wanted: Any, dy: Any, *residuals: Any, **keywords: Any) -> Any:
        check_residuals(operator, wanted, dy, *residuals)
        shapes = operator.gradient_shapes(dy, *residuals)
        return [dy.new_empty(shape) for shape in compress(shapes, wanted)]

    def differentiate(keys: Any, *arguments: Any, **keywords: Any) -> Any:
        if is_recorded(arguments):
            return decompose(*arguments, **keywords)
        return descend(keys, arguments, keywords)

    torch.library.register_fake(op, fake, lib=_LIBRARY)
    _add_kernel(op, "Autograd", differentiate, with_keyset=True)
    # The second is the vmap of torch.autograd's vectorized gradients.
    for key in ("FuncTorchBatched", "Batched"):
        _add_kernel(op, key, decompose)


def _define(operator: Operator, name: str, arguments: str, result: str) -> None:
    keywords = f", *, {operator.keywords}" if operator.keywords else ""
    tags = [torch.Tag.pt2_compliant_tag]
    # A check of indices waits for the stream, which a graph's capture forbids.
    if operator.indices:
        tags.append(torch.Tag.cudagraph_unsafe)
    _LIBRARY.define(f"{name}({arguments}{keywords}) -> {result}", tags=tags)


def _add_kernel(op: Any, key: str, kernel: Any, with_keyset: bool = False) -> None:
    # After a graph break, torch.compile would otherwise trace the kernel itself.
    _LIBRARY.impl(op, torch.compiler.disable(kernel), key, with_keyset=with_keyset)


def _implement(
    operator: Operator, op: Any, program: Callable[..., Any], wrap: Callable[[Run], Run]
) -> Callable[..., Any]:
    """Gives a function that goes on with a call, below autograd."""
    if operator.may_be_inlined:
        PROGRAMS[op] = program
    run = wrap(Kernel(op, program, operator.reword).run)
    for key in _DEVICE_KEYS:
        _add_kernel(op, key.name, run)

    def descend(keys: Any, arguments: Any, keywords: Any) -> Any:
        keys &= torch._C._after_autograd_keyset
        # A second trip through the dispatcher would double the cost of a small call.
        if keys.highestPriorityTypeId() in _DEVICE_KEYS:
            return run(*arguments, **keywords)
        with torch._C._AutoDispatchBelowAutograd():
            return op.redispatch(keys, *arguments, **keywords)

    return descend


def is_recorded(arguments: tuple[Any, ...]) -> bool:
    """Whether autograd, in either mode, follows a call."""
    if torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments):
        return True
    return forward_ad._current_level >= 0 and any(
        isinstance(x, torch.Tensor) and forward_ad.unpack_dual(x).tangent is not None
        for x in arguments
    )


def _make_functions(
    operator: Operator, positions: list[int], descend: Callable[..., Any]
) -> Any:
    """For autograd, and for torch.func, under which register_autograd's fails."""

    def forward(ctx: Any, *inputs: Any) -> Any:
        *arguments, (keys, ctx.keywords, modes) = inputs
        if modes is None:
            y = descend(keys, arguments, ctx.keywords)
        else:  # Autograd has turned off what the outer transforms still need.
            with (
                torch.set_grad_enabled(modes[0]),
                forward_ad._set_fwd_grad_enabled(modes[1]),
            ):
                y = descend(keys, arguments, ctx.keywords)
        residuals = operator.save(y, *arguments)
        ctx.save_for_backward(*(x if torch.is_tensor(x) else None for x in residuals))
        ctx.constants = [None if torch.is_tensor(x) else x for x in residuals]
        ctx.set_materialize_grads(False)
        return y

    def backward(ctx: Any, dy: torch.Tensor | None) -> tuple[Any, ...]:
        if dy is None:
            return (None,) * len(ctx.needs_input_grad)
        saved = zip(ctx.saved_tensors, ctx.constants, strict=True)
        residuals = [constant if x is None else x for x, constant in saved]
        wanted = [ctx.needs_input_grad[i] for i in positions]
        gradients = operator.pull_back(wanted, dy, *residuals, **ctx.keywords)
        found = dict(zip(compress(positions, wanted), gradients, strict=True))
        return tuple(map(found.get, range(len(ctx.needs_input_grad))))

    def jvp(ctx: Any, *tangents: Any) -> None:
        raise Error(f"{operator.name} has no forward-mode gradient; use reverse mode")

    methods = {f.__name__: staticmethod(f) for f in (forward, backward, jvp)}
    bases = torch.autograd.Function, torch.autograd.function._SingleLevelFunction
    return [type(f"Tk{type(operator).__name__}", (base,), methods) for base in bases]
