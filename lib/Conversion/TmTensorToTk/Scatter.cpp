//===- Scatter.cpp - tm_tensor.scatter ------------------------------------===//

#include "Scatter.h"

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Dialect/Tk/IR/EmitCheck.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

static LogicalResult verifyDimensions(ForeignOp op, const Scatter &scatter) {
  RankedTensorType dest = typeOf(scatter.dest);
  for (int64_t dim : scatter.indexed)
    if (dim < 0 || dim >= dest.getRank() ||
        llvm::count(scatter.indexed, dim) > 1)
      return op->emitOpError("expected 'dimension_map' to name distinct "
                             "dimensions below ")
             << dest.getRank() << ", but got [" << scatter.indexed << "]";
  for (int64_t dim : llvm::seq(dest.getRank())) {
    std::optional<int64_t> window = scatter.getWindowDim(dim);
    if (llvm::is_contained(scatter.indexed, dim))
      continue;
    if (!window)
      return op->emitOpError("has neither an index nor a window for dimension ")
             << dim << " of its output";
    if (int64_t size = typeOf(scatter.updates).getDimSize(*window);
        !dest.isDynamicDim(dim) && size > dest.getDimSize(dim))
      return op->emitOpError("has a window of size ")
             << size << " for dimension " << dim << " of " << dest;
  }
  return success();
}

static FailureOr<Scatter> read(ForeignOp op) {
  ValueRange inputs = op.getInputs(), outputs = op.getOutputs();
  if (failed(op.expectOperands(inputs.size() == 2 && outputs.size() == 1,
                               "two inputs and one output")))
    return failure();
  auto indexed = op->getAttrOfType<DenseI64ArrayAttr>("dimension_map");
  if (!indexed)
    return op->emitOpError("expected 'dimension_map' to be an array of i64");
  Scatter scatter{outputs[0], inputs[1], inputs[0], indexed};

  RankedTensorType updates = typeOf(scatter.updates);
  RankedTensorType indices = typeOf(scatter.indices);
  int64_t rank = rankOf(scatter.dest);
  if (updates.getRank() < 1 || updates.getRank() > rank + 1)
    return op->emitOpError("expected updates of rank 1 to ")
           << rank + 1 << ", but got " << updates;
  if (!indices.getElementType().isSignlessIntOrIndex() ||
      indices.getElementType().isInteger(1) || indices.getRank() != 2 ||
      indices.isDynamicDim(1))
    return op->emitOpError("expected a matrix of integer indices with a static "
                           "width, but got ")
           << indices;
  Type element = elementTypeOf(scatter.dest);
  if (failed(op.expectShape("the indices", scatter.indices,
                            {updates.getDimSize(0), indexed.size()})) ||
      failed(op.expectType("the updates", scatter.updates, updates.getShape(),
                           element)) ||
      failed(verifyDimensions(op, scatter)) ||
      failed(op.expectRegion({element, element}, element)))
    return failure();
  return scatter;
}

/// The region takes the update, then the old value.
static std::optional<Update> findUpdate(ForeignOp op) {
  Block &body = op.getBody();
  Value update = body.getArgument(0), old = body.getArgument(1);
  // torch-mlir calls the indices of any assignment unique. They need not be,
  // and PyTorch's CPU keeps the last.
  if (op.getYielded() == update && llvm::hasSingleElement(body))
    return isAssignable(old.getType())
               ? std::optional(Update{CombinerKind::Assign, nullptr, false})
               : std::nullopt;

  Operation *binary = op.getBinaryOp();
  std::optional<CombinerKind> kind =
      binary ? getCombinerKind(binary) : std::nullopt;
  if (!kind)
    return std::nullopt;
  Value lhs = binary->getOperand(0), rhs = binary->getOperand(1);
  if (rhs == old && kind != CombinerKind::Sub)
    std::swap(lhs, rhs);
  if (lhs != old || rhs == old)
    return std::nullopt;
  auto unique = op->getAttrOfType<BoolAttr>("unique_indices");
  return Update{*kind, rhs == update ? nullptr : getAsOpFoldResult(rhs),
                unique && unique.getValue()};
}

static bool movesWholeSlices(const Scatter &scatter) {
  return !scatter.indexed.empty() &&
         llvm::all_of(scatter.indexed, [&](int64_t dim) {
           std::optional<int64_t> window = scatter.getWindowDim(dim);
           return !window || typeOf(scatter.updates).getDimSize(*window) == 1;
         });
}

static Value buildLoops(Emitter &e, ForeignOp op, const Scatter &scatter) {
  Vals shape = e.shapeOf(scatter.dest), updates = e.shapeOf(scatter.updates);
  checkShape(e, "tm_tensor.scatter: the indices", e.shapeOf(scatter.indices),
             {updates.front(), e.index(scatter.indexed.size())});
  auto combine = [&](const Vals &source, const Vals &carried) -> Vals {
    Vals target;
    for (int64_t dim : llvm::seq<int64_t>(shape.size())) {
      std::optional<int64_t> window = scatter.getWindowDim(dim);
      target.push_back(window ? source[*window] : e.index(0));
    }
    for (auto [column, dim] : llvm::enumerate(scatter.indexed)) {
      Val index = extract(e, scatter.indices, {source.front(), e.index(column)})
                      .to(e.getIndexType());
      if (scatter.wrapsNegative())
        index = select(index < 0, index + shape[dim], index);
      target[dim] = target[dim] + index;
    }
    Val update = extract(e, scatter.updates, source);
    Val old = extract(e, carried.front(), target);
    return {
        insert(e.wrap(op.apply(e, {update, old})), carried.front(), target)};
  };
  return forEachPosition(e, updates, {e.wrap(scatter.dest)}, combine).front();
}

Results tm_tensor::convertScatter(Emitter &e, ForeignOp op) {
  FailureOr<Scatter> scatter = read(op);
  if (failed(scatter))
    return failure();
  std::optional<Update> update = findUpdate(op);
  if (update && movesWholeSlices(*scatter))
    if (Value result = buildScatterNd(e, *scatter, *update))
      return SmallVector<Value>{result};
  return SmallVector<Value>{buildLoops(e, op, *scatter)};
}
