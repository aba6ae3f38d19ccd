"""The cases, who takes part in each, and what tk aims at. It imports no framework."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..cpu.cases import Shape
from ..cpu.graphs import FileGraph, RandomGraph
from ..cpu.peers import Call

PUBMED_SIZED = RandomGraph("uniform", 19717, 88648)
FEATURES, CLASSES = 500, 3
# Batch, time and features.
SEQUENCES: Shape = 4, 2048, 256
LEARNING_RATE = 0.005

# The contestants that use tk, and how.
TK_FORMS = {
    "tk": "back end",
    "tk-op": "single op",
    "tk-op-compiled": "single op, back end",
    "tk-jax": "single op",
}
_PYTORCH = "eager", "Inductor"
_JAX = "scan", "associative_scan"


@dataclass(frozen=True)
class Case:
    name: str
    # The module here whose `make(name, contestant, data)` gives a `Step`.
    module: str
    # Each of tk's contestants, with the speed-up that it aims at.
    targets: dict[str, float | None] = field(default_factory=lambda: {"tk": None})
    # tk's results must be those of the first.
    rivals: tuple[str, ...] = _PYTORCH
    # tk's peak over the least of the rivals'.
    memory_target: float | None = None

    @property
    def contestants(self) -> list[str]:
        return [*self.rivals, *self.targets]


CASES = [
    Case("GAT", "graph_networks", {"tk": 2}, memory_target=0.5),
    Case("GCN", "graph_networks", {"tk": 1.4}),
    Case("GraphSAGE", "graph_networks", {"tk": 1.4}),
    Case("GAT with dropout", "graph_networks"),
    Case("GraphSAGE by max", "graph_networks"),
    Case("GATv2", "graph_networks"),
    Case("TransformerConv", "graph_networks"),
    Case("GIN", "graph_networks"),
    Case("EdgeConv", "graph_networks"),
    Case("APPNP", "graph_networks"),
    Case("minGRU", "min_gru", {"tk-op": 3, "tk-op-compiled": 3, "tk": None}),
    Case("minGRU in JAX", "min_gru_jax", {"tk-jax": 1.5}, _JAX),
    Case("recurrence alone in JAX", "recurrence_jax", {"tk-jax": None}, _JAX),
    Case("softmax after a matmul", "softmax", {"tk-op": 1.3}),
    Case("GPT-2 forward", "gpt2", {"tk": 1}, ("eager",)),
]


@dataclass(frozen=True)
class Data:
    graph: FileGraph | RandomGraph
    # Multiplies the sizes of the other inputs.
    scale: float


@dataclass(frozen=True)
class Step:
    """The work that is timed. Every contestant starts from the same state."""

    # Gives the loss, or the result of a step that has no gradients.
    run: Call
    # Those of the last run, as arrays.
    gradients: Callable[[], list[Any]] | None = None
    # Runs right before each timed run.
    before: Call = lambda: None
