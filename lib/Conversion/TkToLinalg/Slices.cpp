//===- Slices.cpp - Loops over the slices that indices name ---------------===//

#include "Slices.h"

#include "Kernel/Nest.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

void Slices::check() const {
  if (skips || indexing.getDepth() == 0)
    return;
  Vals places = e.shapeOf(indexing.indices);
  places.pop_back();
  forEachPosition(e, places, {}, [&](const Vals &place, const Vals &) {
    Vals index = readIndex(place);
    checkIndex(indexing.op->getName().stripDialect(), resolve(index).isInBounds,
               place, index, ofTable, indexing.axis);
    return Vals();
  });
}

Vals Slices::forEach(
    const Vals &initial,
    function_ref<Vals(const Slice &, const Vals &)> body) const {
  auto visit = [&](const Vals &place, const Vals &carried) {
    ResolvedIndex index = resolve(readIndex(place));
    Slice slice = {Vals(ArrayRef(place).take_front(indexing.batchDims)),
                   Vals(ArrayRef(place).drop_front(indexing.batchDims)),
                   index.components};
    return onlyIf(skips ? index.isInBounds : e.boolean(true), carried,
                  [&] { return body(slice, carried); });
  };
  return forEachPosition(e, getBounds(), initial, visit);
}

Vals Slices::getShape() const {
  ArrayRef<Val> sizes = ofTable;
  return concat({sizes.take_front(indexing.axis).drop_front(indexing.batchDims),
                 sizes.drop_front(indexing.axis + indexing.getDepth())});
}

Val Slices::getKey(const Slice &slice) const {
  Val key = e.index(0);
  auto append = [&](ArrayRef<Val> digits, ArrayRef<Val> sizes) {
    for (auto [digit, size] : llvm::zip_first(digits, sizes))
      key = key * size + digit;
  };
  append(slice.batch, ofTable);
  append(slice.index, ArrayRef(ofTable).drop_front(indexing.axis));
  return key;
}

Vals Slices::getBounds() const {
  Vals bounds = e.shapeOf(indexing.indices);
  bounds.pop_back();
  // Empty slices take no memory, so there can be any number of them.
  for (Val &size : bounds)
    size = select(isEmpty(e, getShape()), 0, size);
  return bounds;
}

Vals Slices::readIndex(ArrayRef<Val> place) const {
  Vals index;
  for (int64_t component : llvm::seq(indexing.getDepth()))
    index.push_back(
        extract(e, indexing.indices, concat({place, e.index(component)})));
  return index;
}

ResolvedIndex Slices::resolve(ArrayRef<Val> index) const {
  return resolveIndex(e, index, ArrayRef(ofTable).drop_front(indexing.axis),
                      wraps);
}

Vals Slices::locate(ArrayRef<Val> batch, ArrayRef<Val> atAxis,
                    ArrayRef<Val> within) const {
  size_t before = indexing.axis - indexing.batchDims;
  return concat(
      {batch, within.take_front(before), atAxis, within.drop_front(before)});
}
