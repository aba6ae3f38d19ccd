//===- IndexChecks.cpp - An index from the user's data --------------------===//

#include "IndexChecks.h"

#include "EmitCheck.h"

using namespace mlir;
using namespace mlir::tk;

ResolvedIndex tk::resolveIndex(Emitter &e, ArrayRef<Val> index,
                               ArrayRef<Val> shape, bool wrapNegative) {
  ResolvedIndex resolved = {{}, e.boolean(true)};
  for (auto [given, size] : llvm::zip_first(index, shape)) {
    Val component = given.to(e.getIndexType());
    if (wrapNegative)
      component = select(component < 0, component + size, component);
    resolved.components.push_back(component);
    resolved.isInBounds = resolved.isInBounds & unsignedLess(component, size);
  }
  return resolved;
}

void tk::checkIndex(StringRef op, Val isInBounds, ArrayRef<Val> position,
                    ArrayRef<Val> index, ArrayRef<Val> shape, int64_t axis) {
  emitCheck(isInBounds,
            op + ": indices" +
                (position.empty() ? "" : placeholders(position)) + " = " +
                placeholders(index) + " is out of bounds for shape " +
                placeholders(shape) +
                (axis == 0 ? "" : " on axis " + std::to_string(axis)),
            concat({position, index, shape}));
}

void tk::checkSegmentId(Val position, Val id, Val count) {
  emitCheck(resolveIndex(id.getEmitter(), id, count).isInBounds,
            "segment_softmax: ids[{}] = {} is out of bounds for {} segments",
            {position, id, count});
}
