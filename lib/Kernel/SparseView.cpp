//===- SparseView.cpp - A sparse product, as lists of entries -------------===//

#include "SparseView.h"

using namespace mlir;
using namespace mlir::tk;

static SparseView getSparseView(Emitter &e, SparseMatmulKernelOp op,
                                const Vals &result) {
  Val innerSize = e.wrap(op.getInnerSize());
  Val numEntries = e.wrap(op.getNumEntries());
  Val numOffsets = (op.getAdjoint() ? innerSize : result[0]) + 1;
  auto getList = [&](unsigned body, Val size) {
    return getReader(e, KernelBody(op, body), size);
  };
  return {
      ProductView(e, op, innerSize, result),
      getList(SparseMatmulKernelOp::kRowsOrOffsets,
              op.getFormat() == SparseFormat::Csr ? numOffsets : numEntries),
      getList(SparseMatmulKernelOp::kColumns, numEntries),
      getList(SparseMatmulKernelOp::kValues, numEntries),
      Axis(numEntries, 0),
      op};
}

SparseView SparseView::get(Emitter &e, SparseMatmulKernelOp op) {
  return getSparseView(e, op, e.shapeOf(op.getInit()));
}

SparseView SparseView::asVector() const {
  Emitter &e = rows.getSize().getEmitter();
  return getSparseView(e, op, {rows.getSize(), e.index(1)});
}

bool SparseView::isCsr() const {
  return SparseMatmulKernelOp(op).getFormat() == SparseFormat::Csr;
}

bool SparseView::isAdjoint() const {
  return SparseMatmulKernelOp(op).getAdjoint();
}

bool SparseView::skipsBadEntries() const {
  return SparseMatmulKernelOp(op).getOutOfBounds() == OutOfBounds::Skip;
}

Vals SparseView::getSparseShape() const {
  return isAdjoint() ? Vals{inner.getSize(), rows.getSize()}
                     : Vals{rows.getSize(), inner.getSize()};
}

static Val loadAsIndex(const Reader &list, const Axis &axis, Term position,
                       Lanes lanes) {
  Val value = list.read(axis, position, lanes).front();
  return value.to(value.getEmitter().getIndexType());
}

Val SparseView::getRow(Term entry, Lanes lanes) const {
  return loadAsIndex(rowsOrOffsets, entries, entry, lanes);
}

Val SparseView::getColumn(Term entry, Lanes lanes) const {
  return loadAsIndex(entryColumns, entries, entry, lanes);
}

Val SparseView::getOffset(Term row, Lanes lanes) const {
  return loadAsIndex(rowsOrOffsets, rows, row, lanes);
}

Val SparseView::getResultRow(Term entry, Lanes lanes) const {
  return isAdjoint() ? getColumn(entry, lanes) : getRow(entry, lanes);
}

Val SparseView::getDenseRow(Term entry) const {
  return isAdjoint() ? getRow(entry) : getColumn(entry);
}

std::pair<Val, Val> SparseView::getRange(Val row, Lanes lanes) const {
  Val begin = getOffset(row, lanes), end = getOffset(row + 1, lanes);
  if (!skipsBadEntries())
    return {begin, end};
  begin = clamp(begin, 0, entries.getSize());
  return {begin, clamp(end, begin, entries.getSize())};
}

Vals SparseView::getValue(Term entry, Lanes lanes) const {
  Vals value = values.read(entries, entry, lanes);
  return isAdjoint() ? conjugate(value) : value;
}

CsrOffset SparseView::getOffsetInContext(Val position, Lanes lanes) const {
  Emitter &e = position.getEmitter();
  return {position + e.iota(e.getIndexType(), lanes.getWidth()),
          getOffset(position, lanes), getOffset(max(position - 1, 0), lanes),
          getSparseShape().front(), entries.getSize()};
}

Val SparseView::isInBounds(Val entry, Lanes lanes) const {
  Vals shape = getSparseShape();
  Val hasColumn = unsignedLess(getColumn(entry, lanes), shape[1]);
  return isCsr() ? hasColumn
                 : hasColumn & unsignedLess(getRow(entry, lanes), shape[0]);
}

void SparseView::checkEntry(Val entry) const {
  Val column = getColumn(entry);
  if (isCsr())
    checkCsrColumn("sparse_matmul", entry, column, getSparseShape());
  else
    checkCooEntry("sparse_matmul", entry, getRow(entry), column,
                  getSparseShape());
}
