//===- FlatView.cpp - A kernel op that combines nothing -------------------===//

#include "FlatView.h"

using namespace mlir;
using namespace mlir::tk;

CheckView CheckView::get(Emitter &e, CheckKernelOp op) {
  Vals shape = e.wrapAll(op.getSizes());
  Reader reader = getReader(e, op, shape);
  return {reader, Axis(e, shape, getDims(0, shape.size()),
                       [&](unsigned outer, unsigned inner) {
                         return reader.merges(outer, inner);
                       })};
}

GatherView GatherView::get(Emitter &e, GatherKernelOp op) {
  Vals shape = e.shapeOf(op.getInit());
  Reader reader = getReader(e, op, shape);
  Writer writer = getWriter(e, op, shape);
  Axis all(e, shape, getDims(0, shape.size()),
           [&](unsigned outer, unsigned inner) {
             return reader.merges(outer, inner) && writer.merges(outer, inner);
           });
  return {reader, writer, all.withoutLinearTail(), all.getLinearTail()};
}

GatherView GatherView::at(const Axis &axis, Term steps) const {
  return {reader.at(axis, steps), writer.at(axis, steps), strips, columns};
}

GatherView GatherView::alongColumns() const {
  return {reader.along(columns), writer.along(columns), strips, columns};
}
