"""The cases of gathers, of scatters along an axis, and of ops on a graph."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from .ops import (
    Call,
    Case,
    Exact,
    Random,
    Shape,
    Tensor,
    describe_data,
    make_function,
    tensor_type,
)


def _index_type(shape: Shape, is_static: bool) -> str:
    return tensor_type(shape, "1xi64", is_static)


@dataclass(frozen=True)
class Gather(Case):
    """Rows of a matrix."""

    is_indexed = True

    count: int
    shape: tuple[int, int]

    def describe(self) -> str:
        return f"gather {self.count} of {describe_data(self.shape, 'f32')}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        source = tensor_type(self.shape, "f32", is_static)
        rows = _index_type((self.count,), is_static)
        result = tensor_type((self.count, self.shape[1]), "f32", is_static)
        op = f"tk.gather_nd %0, %1 {more_flags} : ({source}, {rows}) -> {result}"
        return make_function([source, rows], f"%y = {op}", result)

    def operands(self, random: Random) -> list[Tensor]:
        rows = random.indices(self.shape[0], self.count, "uniform")
        return [random.normal(self.shape), rows[:, None]]

    def exact(self, operands: list[Tensor]) -> Exact:
        return Exact(operands[0].double()[operands[1][:, 0]], 0)

    def pytorch(self, operands: list[Tensor]) -> Call:
        source, rows = operands[0], operands[1][:, 0]
        return lambda: source.index_select(0, rows)

    def result_type(self, operands: list[Tensor]) -> Any:
        return operands[0].dtype

    def least_bytes(self, operands: list[Tensor], result: Tensor) -> int:
        read = len(operands[1].unique()) * result[0].nbytes
        return int(operands[1].nbytes + read + result.nbytes)


@dataclass(frozen=True)
class ScatterAlong(Case):
    """Adds along the rows of a donated matrix, with indices for each row or for all."""

    is_donated = True
    is_indexed = True

    count: int
    shape: tuple[int, int]
    is_batched: bool = False

    @property
    def _keywords(self) -> str:
        return "axis(1)" + " batch_dims(1)" * self.is_batched

    @property
    def _positions(self) -> Shape:
        return (self.shape[0], self.count) if self.is_batched else (self.count,)

    def describe(self) -> str:
        dest = describe_data(self.shape, "f32")
        return f"scatter add {self._keywords} {self.count} to {dest}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        dest = tensor_type(self.shape, "f32", is_static)
        indices = _index_type(self._positions, is_static)
        updates = tensor_type((self.shape[0], self.count), "f32", is_static)
        body = f"""%y = tk.scatter_nd add %0, %1, %2 {self._keywords} {more_flags}
            : ({dest}, {indices}, {updates}) -> {dest}"""
        return make_function([dest + " {tk.donated}", indices, updates], body, dest)

    def operands(self, random: Random) -> list[Tensor]:
        rows, columns = self.shape
        count = self.count * (rows if self.is_batched else 1)
        return [
            random.normal(self.shape),
            random.indices(columns, count, "uniform").view(*self._positions, 1),
            random.normal((rows, self.count)),
        ]

    def exact(self, operands: list[Tensor]) -> Exact:
        y, updates = operands[0].double(), operands[2].double()
        places = operands[1][..., 0].expand_as(updates)
        magnitude = y.abs().scatter_add_(1, places, updates.abs())
        return Exact(y.scatter_add_(1, places, updates), magnitude)

    def pytorch(self, operands: list[Tensor]) -> Call:
        dest, places, updates = operands[0], operands[1][..., 0], operands[2]
        if self.is_batched:
            return lambda: dest.scatter_add_(1, places, updates)
        return lambda: dest.index_add_(1, places, updates)

    def least_bytes(self, operands: list[Tensor], result: Tensor) -> int:
        # Nearly every sector of the destination is touched.
        return int(operands[1].nbytes + operands[2].nbytes + 2 * result.nbytes)


@dataclass(frozen=True)
class OnGraph(Case):
    """An op on a graph with hubs, which is "CSR" or a shuffled list of "edges".

    The operands are the offsets or the rows, the columns, and then dense ones.
    PyTorch gets the rows in either case, as its users have to give them.
    """

    is_indexed = True

    format: str
    size: int
    entries: int
    heads: int
    width: int = 1

    @abstractmethod
    def _shapes(self) -> list[Shape]:
        """Those of the dense operands, and then that of the result."""

    @abstractmethod
    def _body(self, types: list[str], flags: str) -> str:
        """`types` are those of all operands and the result."""

    @abstractmethod
    def _compute(
        self, rows: Tensor, columns: Tensor, dense: list[Tensor]
    ) -> Tensor: ...

    def _bound(self, rows: Tensor, columns: Tensor, dense: list[Tensor]) -> Tensor:
        return self._compute(rows, columns, [x.abs() for x in dense])

    @property
    def _is_csr(self) -> bool:
        return self.format == "CSR"

    @property
    def _by_edge(self) -> Shape:
        return self.entries, self.heads

    @property
    def _by_node(self) -> Shape:
        return self.size, self.heads, self.width

    def _describe(self, op: str) -> str:
        features = f"{self.heads}" + f"x{self.width}" * (self.width > 1)
        return f"{op} {features}, {self.format} {self.size}^2, {self.entries}"

    def program(self, is_static: bool, more_flags: str = "") -> str:
        index = "i32" if self._is_csr else "i64"
        lists = self.size + 1 if self._is_csr else self.entries, self.entries
        types = [tensor_type((size,), index, is_static) for size in lists]
        types += [tensor_type(shape, "f32", is_static) for shape in self._shapes()]
        body = f"%c0 = arith.constant 0 : index\n{self._body(types, more_flags)}"
        return make_function(types[:-1], body, types[-1])

    def operands(self, random: Random) -> list[Tensor]:
        import torch

        rows = random.indices(self.size, self.entries, "skewed")
        columns = random.indices(self.size, self.entries, "uniform")
        if self._is_csr:
            bounds = torch.arange(self.size + 1, device=rows.device)
            rows = torch.searchsorted(rows.sort().values, bounds).int()
            columns = columns.int()
        return [rows, columns, *map(random.normal, self._shapes()[:-1])]

    def _list_edges(self, operands: list[Tensor]) -> tuple[Tensor, Tensor]:
        import torch

        rows, columns = operands[0].long(), operands[1].long()
        return torch.repeat_interleave(rows.diff()) if self._is_csr else rows, columns

    def exact(self, operands: list[Tensor]) -> Exact:
        edges, dense = self._list_edges(operands), [x.double() for x in operands[2:]]
        return Exact(self._compute(*edges, dense), self._bound(*edges, dense))

    def pytorch(self, operands: list[Tensor]) -> Call:
        rows, columns = self._list_edges(operands)
        return lambda: self._compute(rows, columns, operands[2:])

    def _spell_pattern(self, values: str = "") -> str:
        return f"{'csr' if self._is_csr else 'coo'}(%0, %1{values})"

    def _spell_softmax(self, x: str, types: list[str], type: str, flags: str) -> str:
        segments = "offsets(%0)" if self._is_csr else "ids(%0) count(%size)"
        signature = f"({types[0]}, {type}) -> {type}"
        return f"tk.segment_softmax {segments}, {x} {flags} : {signature}"

    def _spell_product(self, values: str, types: list[str], flags: str) -> str:
        """By the last operand, of %size rows. %2 has the type of `values`."""
        pattern, b = self._spell_pattern(f", {values}"), f"%{len(types) - 2}"
        return f"""tk.sparse_matmul {pattern} shape[%size, %size], {b} {flags}
            : ({", ".join(types[:3])}, {types[-2]}) -> {types[-1]}"""

    def _softmax(self, rows: Tensor, x: Tensor) -> Tensor:
        zeros = x.new_zeros(self.size, self.heads)
        places = rows[:, None].expand_as(x)
        largest = zeros.scatter_reduce(0, places, x, "amax", include_self=False)
        terms = (x - largest[rows]).exp()
        return terms / zeros.index_add(0, rows, terms)[rows]

    def _multiply(self, rows: Tensor, columns: Tensor, x: Tensor, b: Tensor) -> Tensor:
        return b.new_zeros(b.shape).index_add_(0, rows, x[..., None] * b[columns])


@dataclass(frozen=True)
class SegmentSoftmax(OnGraph):
    def describe(self) -> str:
        return self._describe("segment_softmax")

    def _shapes(self) -> list[Shape]:
        return [self._by_edge, self._by_edge]

    def _body(self, types: list[str], flags: str) -> str:
        return f"""%size = arith.constant {self.size} : index
          %y = {self._spell_softmax("%2", types, types[2], flags)}"""

    def _compute(self, rows: Tensor, columns: Tensor, dense: list[Tensor]) -> Tensor:
        return self._softmax(rows, dense[0])

    def _bound(self, rows: Tensor, columns: Tensor, dense: list[Tensor]) -> Tensor:
        return self._compute(rows, columns, dense)

    def least_bytes(self, operands: list[Tensor], result: Tensor) -> int:
        """The columns play no part."""
        return int(operands[0].nbytes + 2 * result.nbytes)


@dataclass(frozen=True)
class SampledMatmul(OnGraph):
    def describe(self) -> str:
        return self._describe("sampled_matmul")

    def _shapes(self) -> list[Shape]:
        return [self._by_node, self._by_node, self._by_edge]

    def _body(self, types: list[str], flags: str) -> str:
        return f"""%y = tk.sampled_matmul {self._spell_pattern()}, %2, %3 {flags}
            : ({", ".join(types[:-1])}) -> {types[-1]}"""

    def _compute(self, rows: Tensor, columns: Tensor, dense: list[Tensor]) -> Tensor:
        return (dense[0][rows] * dense[1][columns]).sum(-1)


@dataclass(frozen=True)
class HeadsProduct(OnGraph):
    def describe(self) -> str:
        return self._describe("sparse_matmul")

    def _shapes(self) -> list[Shape]:
        return [self._by_edge, self._by_node, self._by_node]

    def _body(self, types: list[str], flags: str) -> str:
        return f"""%size = tensor.dim %3, %c0 : {types[3]}
          %y = {self._spell_product("%2", types, flags)}"""

    def _compute(self, rows: Tensor, columns: Tensor, dense: list[Tensor]) -> Tensor:
        return self._multiply(rows, columns, *dense)


@dataclass(frozen=True)
class Attention(OnGraph):
    """Graph attention. An edge's score is a leaky ReLU of its own plus its column's."""

    def describe(self) -> str:
        return self._describe("attention")

    def _shapes(self) -> list[Shape]:
        return [self._by_edge, (self.size, self.heads), self._by_node, self._by_node]

    def _body(self, types: list[str], flags: str) -> str:
        columns, scores = types[1], types[2]
        indices = columns.replace("xi", "x1xi")
        count = "%count" if "?" in columns else self.entries
        return f"""%size = tensor.dim %4, %c0 : {types[4]}
          %count = tensor.dim %1, %c0 : {columns}
          %at = tensor.expand_shape %1 [[0, 1]] output_shape [{count}, 1]
            : {columns} into {indices}
          %keys = tk.gather_nd %3, %at {flags} : ({types[3]}, {indices}) -> {scores}
          %scores = linalg.map ins(%keys, %2 : {scores}, {scores}) outs(%2 : {scores})
            (%key: f32, %own: f32, %unused: f32) {{
              %slope = arith.constant 0.25 : f32
              %sum = arith.addf %key, %own : f32
              %leak = arith.mulf %sum, %slope : f32
              %score = arith.maximumf %sum, %leak : f32
              linalg.yield %score : f32
            }}
          %weights = {self._spell_softmax("%scores", types, scores, flags)}
          %y = {self._spell_product("%weights", types, flags)}"""

    def _compute(self, rows: Tensor, columns: Tensor, dense: list[Tensor]) -> Tensor:
        own, keys, x = dense
        scores = own + keys[columns]
        weights = self._softmax(rows, scores.maximum(scores / 4))
        return self._multiply(rows, columns, weights, x)

    def _bound(self, rows: Tensor, columns: Tensor, dense: list[Tensor]) -> Tensor:
        """The weights and the sums each have their bound."""
        return 2 * self._compute(rows, columns, [*dense[:2], dense[2].abs()])
