//===- PreparedView.cpp - A sparse product, as a layout -------------------===//

#include "PreparedView.h"

using namespace mlir;
using namespace mlir::tk;

static ProductView getProduct(Emitter &e, PreparedMatmulKernelOp op,
                              Val numColumns) {
  return {e,
          op,
          e.wrap(op.getInnerSize()),
          {e.shapeOf(op.getInit()).front(), numColumns}};
}

static Reader getList(KernelBody body, const Axis &axis) {
  return getReader(axis.getSize().getEmitter(), body, axis.getSize());
}

PreparedView::PreparedView(PreparedMatmulKernelOp op, Val numColumns)
    : ProductView(getProduct(numColumns.getEmitter(), op, numColumns)),
      words(numColumns.getEmitter().wrap(op.getNumWords()), 0),
      slots(numColumns.getEmitter().wrap(op.getNumSlots()), 0),
      layout(getList({op, PreparedMatmulKernelOp::kLayout}, words)),
      values(getList({op, PreparedMatmulKernelOp::kValues}, slots)) {}

layout::Words PreparedView::readWords() const {
  return {words.getSize(), [this](Val position, int64_t width) {
            return layout.read(words, position, width).front();
          }};
}
