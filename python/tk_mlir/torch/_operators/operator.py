"""All that PyTorch must be told of an op."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import torch

from ..._gradients import Array

# What each operator computes. A function takes the operator's arguments, with an
# ir.Tensor for a tensor and an ir.Size for a SymInt, and gives one or a list of them.
PROGRAMS: dict[torch._ops.OpOverload, Callable[..., Any]] = {}

Shape = Sequence[Any]
Run = Callable[..., Any]
# A way to cut the work: the dimension in which each named tensor is cut. The result
# is "y", and is a sum of the parts' results if it has none.
Split = dict[str, int]
# Those that each named tensor may have.
Ranks = dict[str, Sequence[int]]


class Mapped(NamedTuple):
    """An argument under vmap. With a `dim` of None, the whole batch shares it."""

    tensor: torch.Tensor
    dim: int | None
    size: int

    @property
    def is_shared(self) -> bool:
        return self.dim is None

    @property
    def ndim(self) -> int:
        """That of an item."""
        return int(self.tensor.ndim) - (not self.is_shared)

    @property
    def dtype(self) -> torch.dtype:
        return self.tensor.dtype

    def at(self, dim: int) -> torch.Tensor:
        """With the batch as that dimension."""
        if self.dim is None:
            return self.tensor.expand(self.size, *self.tensor.shape).movedim(0, dim)
        return self.tensor.movedim(self.dim, dim)


class Operator:
    """Describes tk::NAME(arguments, *, keywords), and the operator for its gradients,
    tk::NAME_backward(wanted, dy, residuals, *, keywords), which lists the wanted ones.
    """

    name: ClassVar[str]
    arguments: ClassVar[str]
    keywords: ClassVar[str] = ""
    indices: ClassVar[tuple[str, ...]] = ()
    """The arguments that hold indices. All other tensors have one element type."""
    choices: ClassVar[dict[str, tuple[str, ...]]] = {}
    """What each string among the arguments may be."""
    may_have_no_axis: ClassVar[bool] = False
    """Whether the axis may be the first argument's rank."""
    operands: ClassVar[tuple[str, ...]] = ()
    """The arguments that have gradients. The result has the first one's type."""
    residuals: ClassVar[str]
    may_be_inlined: ClassVar[bool] = True
    """Whether it is in PROGRAMS, for the back end to fuse."""

    program: Callable[..., Array]
    """Takes the arguments and keywords, as in PROGRAMS."""
    save: Callable[..., tuple[Any, ...]]
    """The residuals. Takes the result and the arguments."""
    gradients: Callable[..., Sequence[Array | None]]
    """Takes `Arrays`, and then all that the backward operator does."""
    batch: Callable[..., tuple[torch.Tensor, int]]
    """The result under vmap, and its batch's dimension. Tensors come as `Mapped`."""
    splits: Callable[..., Iterable[Split]]
    """Takes the result's rank, and by name the arguments or else the residuals."""
    ranks: Callable[..., Ranks] = staticmethod(lambda **_: {})
    """Takes the arguments by name, and refuses what else it can tell from them."""
    autocast: Callable[..., list[torch.Tensor]] | None = None
    """Casts the list of the operands that are given."""

    @cached_property
    def forward(self) -> torch._ops.OpOverload:
        return getattr(torch.ops.tk, self.name).default

    @cached_property
    def backward(self) -> torch._ops.OpOverload:
        return getattr(torch.ops.tk, f"{self.name}_backward").default

    @cached_property
    def names(self) -> list[str]:
        return names_of(self.forward)

    @cached_property
    def backward_names(self) -> list[str]:
        return names_of(self.backward)

    @cached_property
    def tensors(self) -> list[str]:
        optional = torch.OptionalType.ofTensor()
        schema = self.forward._schema
        return [x.name for x in schema.arguments if x.type.isSubtypeOf(optional)]

    def shape(self, *arguments: Any, **_: Any) -> Shape:
        """That of the result."""
        return tuple(arguments[0].shape)

    def gradient_shapes(self, *arguments: Any, **_: Any) -> Sequence[Shape]:
        """Takes dy and the residuals."""
        return [arguments[0].shape]

    def pull_back(
        self, wanted: list[bool], *arguments: Any, **keywords: Any
    ) -> list[torch.Tensor]:
        """Calls the backward operator."""
        return list(self.backward(wanted, *arguments, **keywords))

    def is_autocast(self, arguments: dict[str, Any]) -> bool:
        """Whether `autocast` applies to a call."""
        return True

    def wrap_forward(self, run: Run) -> Run:
        """What runs on real tensors. `run` calls the compiled `program`."""
        return run

    def wrap_backward(self, run: Run) -> Run:
        """The same for the backward operator."""
        return run

    def reword(self, message: str, *arguments: Any) -> str:
        """That of a call that failed."""
        return message


def names_of(op: torch._ops.OpOverload) -> list[str]:
    """Those of the positional arguments."""
    return [x.name for x in op._schema.arguments if not x.kwarg_only]
