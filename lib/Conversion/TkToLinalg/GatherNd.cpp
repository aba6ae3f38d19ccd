//===- GatherNd.cpp - The definition of tk.gather_nd ----------------------===//
//
// The result starts as zeros, and each slice that is not skipped is copied in.
//
//===----------------------------------------------------------------------===//

#include "Definitions.h"
#include "Slices.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

template <>
Vals reference::define(Emitter &e, GatherNdOp op, const Vals &shape) {
  Slices slices(e, op, op.getSource());
  slices.check();
  auto copySlice = [&](const Slice &slice, const Vals &start) {
    auto copyElement = [&](const Vals &within, const Vals &result) -> Vals {
      Val element = extract(e, op.getSource(), slices.inTable(slice, within));
      return {insert(element, result[0], slices.inList(slice, within))};
    };
    return forEachPosition(e, slices.getShape(), start, copyElement);
  };
  Val zeros = createZeros(e, shape, ElementType::of(op.getResult()));
  return slices.forEach({zeros}, copySlice);
}
