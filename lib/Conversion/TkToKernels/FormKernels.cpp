//===- FormKernels.cpp - From tensor ops to kernel ops --------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "tk/Conversion/Common/Checks.h"
#include "tk/Conversion/TkToKernels/Passes.h"
#include "tk/Dialect/Tk/IR/KernelOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tk {
#define GEN_PASS_DEF_FORMKERNELSPASS
#include "tk/Conversion/TkToKernels/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

/// An uninitialized tensor, with as many static sizes as are known.
static Value makeEmpty(Emitter &e, ArrayRef<Val> shape, Type elementType) {
  return tensor::EmptyOp::create(
      e, getAsOpFoldResult(ValueRange(toValues(shape))), elementType);
}

static void makeBody(Emitter &e, Region &region, Type elementType,
                     bool conjugates = false) {
  OpBuilder::InsertionGuard guard(e);
  Value element =
      e.createBlock(&region, {}, elementType, e.getLoc())->getArgument(0);
  if (conjugates && isa<ComplexType>(elementType))
    element = complex::ConjOp::create(e, element);
  KernelYieldOp::create(e, element);
}

/// Builds a kernel op that reads `input` as it is, or its adjoint, and writes
/// `init`. `arguments` are the op's own.
template <typename Op, typename... Arguments>
static Value makeKernel(Emitter &e, Value input, bool readsAdjoint, Value init,
                        Arguments... arguments) {
  auto type = cast<RankedTensorType>(input.getType());
  AffineMap map = e.getMultiDimIdentityMap(type.getRank());
  if (readsAdjoint)
    map = map.getSubMap({1, 0});
  auto op = Op::create(e, init.getType(), arguments..., input,
                       e.getAffineMapArrayAttr(map), ValueRange(),
                       e.getArrayAttr({}), init);
  makeBody(e, op.getReader(), type.getElementType(), readsAdjoint);
  makeBody(e, op.getWriter(), type.getElementType());
  return op.getResult();
}

template <typename Op, typename... Arguments>
static Value makeLineKernel(Emitter &e, Value input, Arguments... arguments) {
  Value init = makeEmpty(e, e.shapeOf(input), getElementTypeOrSelf(input));
  return makeKernel<Op>(e, input, /*readsAdjoint=*/false, init, arguments...);
}

static Value form(Emitter &e, SoftmaxOp op) {
  return makeLineKernel<SoftmaxKernelOp>(e, op.getInput(),
                                         op.getNormalizedAxis(), op.getLog(),
                                         op.getZeroIfMasked());
}

static Value reshape(Emitter &e, Value tensor, ArrayRef<Val> shape) {
  auto type = RankedTensorType::get(
      SmallVector<int64_t>(shape.size(), ShapedType::kDynamic),
      getElementTypeOrSelf(tensor));
  return tensor::ReshapeOp::create(
      e, type, tensor, tensor::FromElementsOp::create(e, toValues(shape)));
}

/// A run-time axis becomes axis 1 of [outer, length, inner].
static Value form(Emitter &e, ScanOp op) {
  auto scan = [&](Value input, int64_t axis) {
    return makeLineKernel<ScanKernelOp>(e, input, op.getKind(), axis,
                                        op.getExclusive(), op.getReverse(),
                                        op.getDeterministic());
  };
  Val axis = resolveAxis(e, op);
  Vals shape = e.shapeOf(op.getInput());
  if (op.getNormalizedAxis() || shape.size() == 1)
    return scan(op.getInput(), op.getNormalizedAxis().value_or(0));

  Vals view(3, e.index(1));
  for (auto [dim, size] : llvm::enumerate(shape)) {
    view[0] = view[0] * select(axis > dim, size, 1);
    view[1] = view[1] * select(axis == dim, size, 1);
    view[2] = view[2] * select(axis < dim, size, 1);
  }
  return reshape(e, scan(reshape(e, op.getInput(), view), 1), shape);
}

static Value form(Emitter &e, ScatterNdOp op) {
  checkShapes(e, op);
  return makeKernel<ScatterKernelOp>(
      e, op.getUpdates(), /*readsAdjoint=*/false, op.getDest(), op.getKind(),
      op.getIndices(), op.getOutOfBounds(), op.getWrapNegative(),
      op.getUnique(), op.getDeterministic());
}

static Value form(Emitter &e, SparseMatmulOp op) {
  Vals shape = checkShapes(e, op);
  for (auto [size, declared] : llvm::zip_equal(shape, op.getType().getShape()))
    // A negative size has failed its check, but must still give valid IR.
    size = ShapedType::isStatic(declared) ? e.index(declared) : max(size, 0);
  Value inner = e.materialize(op.getMixedShape()[op.getAdjointA() ? 0 : 1]);
  return makeKernel<SparseMatmulKernelOp>(
      e, op.getDense(), op.getAdjointB(),
      makeEmpty(e, shape, op.getType().getElementType()), op.getFormat(),
      op.getStructure(), op.getValues(), inner, op.getAdjointA(),
      op.getOutOfBounds(), op.getDeterministic());
}

void tk::formKernels(Operation *root) {
  root->walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<SoftmaxOp, ScanOp, ScatterNdOp, SparseMatmulOp>([](auto op) {
          Emitter e(op);
          op.replaceAllUsesWith(
              e.createOrFold<tensor::CastOp>(op.getType(), form(e, op)));
          op.erase();
        });
  });
}

namespace {
struct FormKernelsPass : tk::impl::FormKernelsPassBase<FormKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    formKernels(getOperation());
    if (fuse)
      fuseIntoKernels(getOperation(), explain);
  }
};
} // namespace
