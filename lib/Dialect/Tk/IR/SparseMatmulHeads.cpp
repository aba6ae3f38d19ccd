//===- SparseMatmulHeads.cpp - sparse_matmul as a stage -------------------===//
//
// With heads, the product is a `segment` stage of tk.kernel.segments, over
// [entries, heads, columns]. Its reader gives the value and looks up B.
//
//===----------------------------------------------------------------------===//

#include "SparseMatmulHeads.h"

#include "Emit/Access.h"
#include "Emit/Element.h"
#include "IndexChecks.h"
#include "OpSupport.h"
#include "SparsePattern.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

Val tk::detail::conjugateElement(Val element) {
  return isa<ComplexType>(element.getType())
             ? element.getEmitter().emit<complex::ConjOp>(element.getValue())
             : element;
}

Vals tk::detail::buildFactors(Val value, Value dense, bool adjointB, Val row,
                              Val exists) {
  Emitter &e = value.getEmitter();
  unsigned rank = cast<ShapedType>(dense.getType()).getRank();
  SmallVector<unsigned> dims = getDims(1, rank);
  if (adjointB)
    std::reverse(dims.begin(), dims.end());
  Val b = buildLookup(e, dense, adjointB ? rank - 1 : 0, row, dims, exists);
  if (!exists.is(true)) {
    ElementType element(value.getType());
    Value zero = element.pack(element.getZero(e));
    value = e.emit<arith::SelectOp>(exists.getValue(), value.getValue(), zero);
  }
  return {value, adjointB ? conjugateElement(b) : b};
}

/// The row of each entry of a CSR matrix whose offsets have been checked.
static Value expandOffsets(Emitter &e, const SparsePattern &pattern,
                           Val numRows, Val numEntries) {
  auto stage =
      StageAttr::get(e.getContext(), "sparse_matmul", StageKind::Entry,
                     CombinerKind::Add, 1, 1, /*stored=*/true, false, false);
  BodyPlan reader = {{},
                     [&](const Vals &) { return Vals{buildPosition(e, 1)}; }};
  return SegmentsPlan{Grouping::Offsets, pattern.readRowsOrOffsets(), numRows}
      .makeKernel(e, stage, numEntries, reader,
                  makeEmpty(e, numEntries.getValue(), e.getIndexType()));
}

/// One product after another, for rows that may share entries.
static Value multiplyEachHead(Emitter &e, SparseMatmulOp op, Value init) {
  // Upstream's verifier refuses any slice of a static size of 0.
  auto isEmpty = [](Value tensor) {
    return surelyEmpty(cast<ShapedType>(tensor.getType()).getShape());
  };
  if (isEmpty(init))
    return init;
  struct Head {
    SmallVector<OpFoldResult> offsets, sizes, strides;
    RankedTensorType type;
  };
  auto getHead = [&](Value tensor, Val head) {
    auto type = cast<RankedTensorType>(tensor.getType());
    Head part = {SmallVector<OpFoldResult>(type.getRank(), e.getIndexAttr(0)),
                 tensor::getMixedSizes(e, e.getLoc(), tensor),
                 SmallVector<OpFoldResult>(type.getRank(), e.getIndexAttr(1)),
                 RankedTensorType::Builder(type).dropDim(1)};
    part.offsets[1] = head.getValue();
    part.sizes[1] = e.getIndexAttr(1);
    return part;
  };
  auto multiply = [&](Val head, const Vals &result) -> Vals {
    auto slice = [&](Value tensor) -> Value {
      if (isEmpty(tensor)) {
        SmallVector<Value> shape = toValues(e.shapeOf(tensor));
        shape.erase(shape.begin() + 1);
        return makeEmpty(e, shape, getElementTypeOrSelf(tensor));
      }
      Head part = getHead(tensor, head);
      return tensor::ExtractSliceOp::create(e, part.type, tensor, part.offsets,
                                            part.sizes, part.strides);
    };
    Value values = slice(op.getValues()), dense = slice(op.getDense());
    Head part = getHead(result[0], head);
    auto one = cast<SparseMatmulOp>(e.clone(*op));
    one.getValuesMutable().set(values);
    one.getDenseMutable().set(dense);
    Vals shape = e.shapeOf(init);
    Value product =
        one.buildKernel(e, toValues({shape.front(), shape.back()})).front();
    one.erase();
    product = e.emit<tensor::CastOp>(part.type, product);
    return {e.wrap(tensor::InsertSliceOp::create(
        e, product, result[0], part.offsets, part.sizes, part.strides))};
  };
  return e.loop(0, e.shapeOf(init)[1], 1, {e.wrap(init)}, multiply)[0];
}

Value tk::detail::buildHeadsKernel(Emitter &e, SparseMatmulOp op, Value init) {
  SparsePattern pattern = SparsePattern::of(op);
  bool isAdjoint = op.getAdjointA();
  if (pattern.isCsr() && isAdjoint && pattern.skips())
    return multiplyEachHead(e, op, init);

  SmallVector<OpFoldResult> mixed = op.getMixedShape();
  Vals shape = {e.materialize(mixed[0]), e.materialize(mixed[1])};
  Vals space = e.shapeOf(init);
  Val count = space.front();
  space.front() = e.shapeOf(op.getValues()).front();
  pattern.makeChecks(shape, space.front());

  SmallVector<Value> coo;
  if (pattern.isCsr() && isAdjoint) {
    coo = {expandOffsets(e, pattern, shape[0], space.front()),
           pattern.structure[1]};
    pattern.format = SparseFormat::Coo;
    pattern.structure = coo;
  }
  unsigned rank = space.size();
  auto getFactors = [&](const Vals &entry) {
    Val value = isAdjoint ? conjugateElement(entry[0]) : entry[0];
    Val exists =
        pattern.skips()
            ? resolveIndex(e, entry[1], shape[isAdjoint ? 0 : 1]).isInBounds
            : e.boolean(true);
    return buildFactors(value, op.getDense(), op.getAdjointB(), entry[1],
                        exists);
  };
  BodyPlan reader = {
      {readLeading(op.getValues(), rank),
       isAdjoint ? pattern.readRowsOrOffsets(rank) : pattern.readColumns(rank)},
      getFactors};
  SegmentsPlan segments = {pattern.isCsr() ? Grouping::Offsets : Grouping::Ids,
                           isAdjoint ? pattern.readColumns()
                                     : pattern.readRowsOrOffsets(),
                           count, op.getOutOfBounds()};
  auto stage = StageAttr::get(e.getContext(), "sparse_matmul",
                              StageKind::Segment, CombinerKind::Add, rank, rank,
                              /*stored=*/true, false, false);
  return segments.makeKernel(e, stage, space, reader, init);
}
