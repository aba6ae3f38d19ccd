//===- ScatterNd.cpp - The structure of a flat scatter --------------------===//
//
// Each dimension of the destination has a coordinate, which is a quantity on
// the grid of the updates. One that is only a position needs no index:
//
//   dest[b, r, index[b, p], f] += updates[b, r, p, f]
//
// Before the first index it joins `axis`, and `batch_dims` too if an index
// depends on it. After the last it joins the slice, unless one does.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Dialect/Tk/IR/EmitCheck.h"
#include "Grid.h"
#include "Scatter.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

/// The matrices of one column each that `indices` is made of, if it is.
static std::optional<SmallVector<Value>> findColumns(Value indices) {
  int64_t depth = typeOf(indices).getDimSize(1);
  auto isColumn = [](Value tensor) {
    return rankOf(tensor) == 2 && typeOf(tensor).getDimSize(1) == 1;
  };
  if (depth == 1)
    return {{indices}};
  if (auto concat = indices.getDefiningOp<tensor::ConcatOp>();
      concat && concat.getDim() == 1 &&
      llvm::all_of(concat.getInputs(), isColumn))
    return concat.getInputs();

  SmallVector<Value> columns(depth);
  Size length = Size::of(indices, 0);
  while (auto insert = indices.getDefiningOp<tensor::InsertSliceOp>()) {
    int64_t column = insert.getStaticOffsets()[1];
    if (!isColumn(insert.getSource()) || !insert.hasUnitStride() ||
        insert.getStaticOffsets()[0] != 0 || column < 0 || column >= depth ||
        Size::of(insert.getMixedSizes()[0]) != length)
      break;
    if (!columns[column])
      columns[column] = insert.getSource();
    indices = insert.getDest();
  }
  return llvm::is_contained(columns, Value()) ? std::nullopt
                                              : std::optional(columns);
}

static Value sliceColumn(Emitter &e, Value indices, int64_t column) {
  OpFoldResult zero = e.getIndexAttr(0), one = e.getIndexAttr(1);
  return tensor::ExtractSliceOp::create(
      e, indices, ArrayRef<OpFoldResult>{zero, e.getIndexAttr(column)},
      {tensor::getMixedSize(e, e.getLoc(), indices, 0), one}, {one, one});
}

namespace {
/// A scatter as quantities on one grid.
struct Unflattened {
  Grid grid;
  /// One for each dimension of the destination.
  SmallVector<Quantity> coordinates;
  Quantity updates;
};
} // namespace

/// `updates` with a dimension for each of the grid.
static Quantity reshapeToGrid(Emitter &e, Value updates, const Grid &grid) {
  Dims dims;
  for (int64_t dim : llvm::seq<int64_t>(grid.getRank()))
    if (!grid.getSize(dim).isOne())
      dims.push_back(dim);
  Vals shape = buildSizes(e, grid.getSizes(dims));
  return {reshape(e.wrap(updates), shape).getValue(), dims};
}

/// Tries a grid whose first `sizes` list the updates.
static std::optional<Unflattened>
unflatten(Emitter &e, const Scatter &scatter, ArrayRef<Value> columns,
          const Sizes &sizes, OpFoldResult uniform, Equalities &equalities) {
  Unflattened found{Grid(sizes, equalities), {}, {uniform, {}}};
  Grid &grid = found.grid;
  found.coordinates.resize(rankOf(scatter.dest));
  for (auto [column, dim] : llvm::zip(columns, scatter.indexed)) {
    std::optional<Quantity> quantity = grid.locate(column);
    if (!quantity)
      return std::nullopt;
    found.coordinates[dim] = *quantity;
  }

  for (int64_t dim : llvm::seq(rankOf(scatter.dest)))
    if (!llvm::is_contained(scatter.indexed, dim)) {
      Size window = Size::of(scatter.updates, *scatter.getWindowDim(dim));
      found.coordinates[dim] = {nullptr, {grid.addDim(window)}};
    }
  std::optional<Quantity> updates =
      uniform ? found.updates : grid.locate(scatter.updates);

  bool countsPositions = false;
  for (int64_t dim : scatter.indexed.take_front(columns.size())) {
    found.coordinates[dim] = grid.trace(found.coordinates[dim]);
    countsPositions |= found.coordinates[dim].isPosition();
  }
  // A reshape of the updates would keep their producer from fusing, so it must
  // buy something.
  if (!updates && (!countsPositions || sizes.size() < 2))
    return std::nullopt;
  found.updates =
      updates ? grid.trace(*updates) : reshapeToGrid(e, scatter.updates, grid);
  return found;
}

/// The grid that the columns were flattened from, or else the flat one.
static std::optional<Unflattened> unflatten(Emitter &e, const Scatter &scatter,
                                            ArrayRef<Value> columns,
                                            OpFoldResult uniform,
                                            Equalities &equalities) {
  for (Value column : columns)
    if (Sizes sizes = Grid::findSizes(column); sizes.size() > 1)
      if (std::optional<Unflattened> found =
              unflatten(e, scatter, columns, sizes, uniform, equalities))
        return found;

  Size count = Size::of(scatter.updates, 0);
  for (Value indices : columns.empty() ? ArrayRef(scatter.indices) : columns) {
    Size length = Size::of(indices, 0);
    if (equalities.holds(length, count))
      continue;
    Val given = length.build(e), expected = count.build(e);
    emitCheck(given == expected,
              "tm_tensor.scatter: there are {} indices for {} updates",
              {given, expected});
    equalities.add(length, count);
  }
  return unflatten(e, scatter, columns, {count}, uniform, equalities);
}

namespace {
/// The dimensions of the grid, by their parts in tk.scatter_nd.
struct Layout {
  /// Those that are the first and the last dimensions of the destination.
  Dims outer, slice;
  Dims positions;
  size_t batchDims = 0;
  /// The coordinates between `outer` and `slice`.
  ArrayRef<Quantity> indices;
};
} // namespace

static Layout arrange(Unflattened &scatter, ArrayRef<Size> destShape) {
  Grid &grid = scatter.grid;
  // A loop of one step leaves a constant in place of its position.
  for (Quantity &coordinate : scatter.coordinates)
    if (isa_and_present<Attribute>(coordinate.source) &&
        isZeroInteger(coordinate.source))
      coordinate = {nullptr, {grid.addDim(Size(1))}};

  Layout layout;
  layout.indices = scatter.coordinates;
  auto isNeeded = [&](int64_t dim, ArrayRef<Quantity> indices) {
    return llvm::any_of(indices, [&](const Quantity &quantity) {
      return quantity.dependsOn(dim);
    });
  };
  // A position past the end of the destination is left to fail as an index.
  auto isFree = [&](const Quantity &quantity, Size limit) {
    return layout.indices.size() > 1 && quantity.isPosition() &&
           !llvm::is_contained(layout.outer, quantity.dims[0]) &&
           !limit.isBelow(grid.getSize(quantity.dims[0]));
  };
  while (isFree(layout.indices.front(), destShape[layout.outer.size()]))
    layout.outer.push_back(layout.indices.consume_front().dims[0]);
  while (isFree(layout.indices.back(), destShape.consume_back()) &&
         !isNeeded(layout.indices.back().dims[0], layout.indices.drop_back()))
    layout.slice.insert(layout.slice.begin(),
                        layout.indices.consume_back().dims[0]);

  for (auto [i, dim] : llvm::enumerate(layout.outer))
    if (isNeeded(dim, layout.indices))
      layout.batchDims = i + 1;
  for (int64_t dim : llvm::seq<int64_t>(grid.getRank()))
    if (!llvm::is_contained(layout.outer, dim) &&
        !llvm::is_contained(layout.slice, dim))
      layout.positions.push_back(dim);
  return layout;
}

/// tm_tensor reads indices of any width as signed.
static Value widenIndices(Emitter &e, Value indices) {
  if (isIndex(elementTypeOf(indices)))
    return indices;
  return convertAsSigned(e.wrap(indices), e.getI64Type());
}

static Value stackIndices(Emitter &e, const Grid &grid, const Layout &layout,
                          Type type) {
  Dims dims(ArrayRef(layout.outer).take_front(layout.batchDims));
  dims.append(layout.positions);
  dims.push_back(kFirst);
  // A window may be longer than narrow indices can count.
  Type wide = isIndex(type) ? type : e.getI64Type();
  SmallVector<Value> columns;
  for (const Quantity &quantity : layout.indices)
    columns.push_back(widenIndices(e, grid.build(e, quantity, dims, wide)));
  return columns.size() == 1
             ? columns.front()
             : tensor::ConcatOp::create(e, dims.size() - 1, columns);
}

Value tm_tensor::buildScatterNd(Emitter &e, const Scatter &scatter,
                                const Update &update) {
  auto depth = static_cast<int64_t>(scatter.indexed.size());
  SmallVector<Value> columns =
      findColumns(scatter.indices).value_or(SmallVector<Value>());
  // Indices into the leading dimensions can stay as they are.
  bool staysWhole =
      columns.empty() && llvm::equal(scatter.indexed, llvm::seq(depth));
  if (columns.empty() && !staysWhole)
    for (int64_t column : llvm::seq(depth))
      columns.push_back(sliceColumn(e, scatter.indices, column));

  Equalities equalities(*e.getInsertionBlock());
  std::optional<Unflattened> quantities =
      unflatten(e, scatter, columns, update.uniform, equalities);
  if (!quantities)
    return nullptr;
  if (staysWhole)
    llvm::fill(MutableArrayRef(quantities->coordinates).take_front(depth),
               Quantity{scatter.indices, {0}});
  Sizes destShape = getSizes(scatter.dest);
  Layout layout = arrange(*quantities, destShape);
  const Grid &grid = quantities->grid;

  Type indexType = elementTypeOf(scatter.indices);
  Value indices = staysWhole ? widenIndices(e, scatter.indices)
                             : stackIndices(e, grid, layout, indexType);
  Value updates = grid.build(e, quantities->updates,
                             llvm::to_vector(llvm::concat<int64_t>(
                                 layout.outer, layout.positions, layout.slice)),
                             elementTypeOf(scatter.dest));

  // The positions may cover only a corner of the destination.
  Sizes corner = destShape;
  llvm::copy(grid.getSizes(layout.outer), corner.begin());
  llvm::copy(grid.getSizes(layout.slice), corner.end() - layout.slice.size());
  bool isWhole = llvm::equal(corner, destShape, [&](Size a, Size b) {
    return equalities.holds(a, b);
  });
  Val whole = e.wrap(scatter.dest);
  Vals cornerShape = isWhole ? Vals() : buildSizes(e, corner);
  Value dest = isWhole ? whole : extractCorner(whole, cornerShape);

  auto result = ScatterNdOp::create(e, dest.getType(), update.kind, dest,
                                    indices, updates);
  result.setAxis(layout.outer.size());
  result.setBatchDims(layout.batchDims);
  result.setWrapNegative(scatter.wrapsNegative());
  result.setUnique(update.unique);
  return isWhole ? e.wrap(result)
                 : insertCorner(e.wrap(result), whole, cornerShape);
}
