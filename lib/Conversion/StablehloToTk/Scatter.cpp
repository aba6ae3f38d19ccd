//===- Scatter.cpp - stablehlo.scatter ------------------------------------===//

#include "Scatter.h"

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Indexing.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

static constexpr DimensionNames kNames = {
    "scatter_dimension_numbers",   "scatter",
    "update_window_dims",          "inserted_window_dims",
    "input_batching_dims",         "scatter_indices_batching_dims",
    "scatter_dims_to_operand_dims"};

static Val buildOp(const Scatter &scatter, CombinerKind kind, Val dest,
                   Val updates) {
  Emitter &e = dest.getEmitter();
  if (kind != CombinerKind::Assign && elementTypeOf(dest).isInteger(1)) {
    dest = convertElements(dest, e.getI8Type());
    updates = convertElements(updates, e.getI8Type());
    return convertElements(buildOp(scatter, kind, dest, updates),
                           e.getI1Type());
  }
  return e.wrap(ScatterNdOp::create(
      e, dest.getType(), kind, dest, scatter.indices, updates,
      OutOfBounds::Skip, /*wrap_negative=*/false, scatter.unique,
      /*deterministic=*/false, scatter.axis, scatter.batchDims));
}

static Vals buildLoops(const Scatter &scatter, const Body &body) {
  Emitter &e = scatter.indices.getEmitter();
  Vals sizes = e.shapeOf(scatter.dests.front());
  int64_t depth = typeOf(scatter.indices).getShape().back();
  int64_t numTrailing = llvm::size(sizes) - scatter.axis - depth;
  auto update = [&](ArrayRef<Val> from, const Vals &dests) {
    Vals row = concat({from.take_front(scatter.batchDims),
                       from.drop_front(scatter.axis).drop_back(numTrailing)});
    Vals to(from.take_front(scatter.axis));
    Val isInside = e.boolean(true);
    for (int64_t offset : llvm::seq(depth)) {
      to.push_back(extract(e, scatter.indices, concat({row, e.index(offset)}))
                       .to(e.getIndexType()));
      isInside = isInside & unsignedLess(to.back(), sizes[to.size() - 1]);
    }
    llvm::append_range(to, from.take_back(numTrailing));
    auto combine = [&] {
      Vals arguments, updated;
      for (Val dest : dests)
        arguments.push_back(extract(e, dest, to));
      for (Val updates : scatter.updates)
        arguments.push_back(extract(e, updates, from));
      for (auto [element, dest] :
           llvm::zip_equal(body.build(e, arguments), dests))
        updated.push_back(insert(element, dest, to));
      return updated;
    };
    return e.choose(isInside, combine, [&] { return dests; });
  };
  return forEachPosition(e, e.shapeOf(scatter.updates.front()), scatter.dests,
                         update);
}

Vals Scatter::build(const Body &body) const {
  SmallVector<CombinerKind> kinds;
  for (auto [number, type] : llvm::enumerate(body.getTypes())) {
    std::optional<CombinerKind> kind = body.findKind(number);
    if (!kind || kind == CombinerKind::LogAddExp || !isAssignable(type) ||
        type.isIndex())
      return buildLoops(*this, body);
    kinds.push_back(*kind);
  }
  Vals results;
  for (auto [kind, dest, slices] : llvm::zip_equal(kinds, dests, updates))
    results.push_back(buildOp(*this, kind, dest, slices));
  return results;
}

void hlo::convertScatter(Import &op) {
  unsigned count = std::max(op->getNumResults(), 1U);
  if (!op.expectTensors(2 * count + 1, count, /*numRegions=*/1))
    return;
  Vals inputs = op.getOperands(0, count);
  Vals updates = op.getOperands(count + 1, count);
  Scatter scatter;
  scatter.unique = op.readInteger("unique_indices", 0) != 0;
  std::optional<Body> body = Body::readCombiner(op, op->getRegion(0), count);
  std::optional<Indexing> indexing = Indexing::read(
      op, kNames, inputs[0], op.getOperand(count), rankOf(updates[0]));
  if (!body || !indexing ||
      !indexing->setWindow(op, indexing->getWindowOf(updates[0]),
                           op.options.clipWindows ? Bounds::Clip
                                                  : Bounds::Drop))
    return;
  for (auto [input, slices] : llvm::zip_equal(inputs, updates)) {
    if (input.getValue() != inputs[0].getValue())
      op.expectShape(input, op.e.shapeOf(inputs[0]), "an input");
    op.expectShape(slices, indexing->getSlicesShape(), "updates");
    op.expect(elementTypeOf(input) == elementTypeOf(slices),
              "needs updates with the element type of their input");
  }
  if (op.isRefused())
    return;

  // The region may compute in wider types, which the results then have.
  Vals reach = indexing->getReach();
  for (auto [input, slices, type] :
       llvm::zip_equal(inputs, updates, body->getTypes())) {
    input = convertElements(input, type);
    scatter.dests.push_back(extractCorner(input, reach));
    scatter.updates.push_back(
        transpose(convertElements(slices, type), indexing->getOrder()));
  }
  scatter.indices = indexing->buildIndices();
  scatter.axis = indexing->getAxis();
  scatter.batchDims = indexing->getBatchDims();
  Vals results = scatter.build(*body);
  for (auto [result, input] : llvm::zip_equal(results, inputs))
    result = insertCorner(result, input, reach);
  op.replace(results);
}
