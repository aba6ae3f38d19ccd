//===- LineView.cpp - softmax and scans, as lines -------------------------===//

#include "LineView.h"
#include "Lanewise.h"

using namespace mlir;
using namespace mlir::tk;

static std::optional<Reader> getInitial(Emitter &e, ValueRange values,
                                        unsigned axis, const Vals &shape) {
  if (values.empty())
    return std::nullopt;
  SmallVector<AffineMap> maps(
      values.size(), e.getMultiDimIdentityMap(shape.size()).dropResult(axis));
  return Reader(e, values, maps, shape);
}

static LineView getLineView(Emitter &e, KernelOpInterface op, unsigned axis,
                            ValueRange initialValues, const Vals &shape) {
  Reader reader = getReader(e, op, shape);
  Writer writer = getWriter(e, op, shape);
  std::optional<Reader> initial = getInitial(e, initialValues, axis, shape);
  auto merges = [&](unsigned outer, unsigned inner) {
    return reader.merges(outer, inner) && writer.merges(outer, inner) &&
           (!initial || initial->merges(outer, inner));
  };
  Axis before(e, shape, getDims(0, axis), merges);
  Axis after(e, shape, getDims(axis + 1, shape.size()), merges);
  // Lines are independent, so what is not linear can count as outer.
  return {reader,
          writer,
          initial,
          before.followedBy(after.withoutLinearTail()),
          Axis(shape[axis], axis),
          after.getLinearTail(),
          op,
          axis,
          initialValues,
          shape};
}

LineView LineView::get(Emitter &e, KernelOpInterface op, unsigned axis,
                       ValueRange initialValues) {
  return getLineView(e, op, axis, initialValues,
                     e.shapeOf(op.getDpsInitsMutable()[0].get()));
}

Val LineView::getNumElements() const {
  return outer.getSize() * length.getSize() * inner.getSize();
}

Val LineView::areLinesRows() const {
  Val unit = shape[axis].getEmitter().boolean(true);
  for (Val size : ArrayRef(shape).drop_front(axis + 1))
    unit = unit & (size == 1);
  return unit;
}

LineView LineView::asRows() const {
  Emitter &e = shape[axis].getEmitter();
  Vals rows = shape;
  std::fill(rows.begin() + axis + 1, rows.end(), e.index(1));
  return getLineView(e, op, axis, initialValues, rows);
}

std::optional<Axis> LineView::getPlane() const {
  if (inner.getRuns().empty())
    return length;
  Axis plane(shape[axis].getEmitter(), shape, getDims(axis, shape.size()),
             [&](unsigned a, unsigned b) {
               return reader.merges(a, b) && writer.merges(a, b) &&
                      (!initial || a == axis || initial->merges(a, b));
             });
  return plane.isLinear() ? std::optional(plane) : std::nullopt;
}

bool LineView::mayOverwrite() const {
  Region &body = KernelOpInterface(op).getWriter();
  // No lookup's index comes from what the writer is given.
  return llvm::all_of(body.front().without_terminator(), [](Operation &op) {
    return isa<KernelLookupOp>(op) || cannotTrap(op);
  });
}

LineView LineView::at(const Axis &along, Term steps) const {
  LineView moved = *this;
  moved.reader = reader.at(along, steps);
  moved.writer = writer.at(along, steps);
  if (initial)
    moved.initial = initial->at(along, steps);
  return moved;
}
