//===- View.cpp - What the views of all ops share -------------------------===//

#include "View.h"

using namespace mlir;
using namespace mlir::tk;

Reader tk::getReader(Emitter &e, KernelBody body, ArrayRef<Val> shape) {
  return {e, body.getBlock(), body.getValues(), body.getMaps(), shape};
}

std::optional<Reader> tk::getEpilogue(Emitter &e, KernelBody writer,
                                      ArrayRef<Val> shape) {
  if (llvm::equal(writer.getYielded(), writer.getGiven()))
    return std::nullopt;
  return getReader(e, writer, shape);
}

Reader tk::getReader(Emitter &e, KernelOpInterface op, ArrayRef<Val> shape) {
  return getReader(e, KernelBody(op, 0), shape);
}

Writer tk::getWriter(Emitter &e, KernelOpInterface op, ArrayRef<Val> shape) {
  SmallVector<Access, 1> destinations;
  for (OpOperand &init : op.getDpsInitsMutable())
    destinations.emplace_back(e, init.get(),
                              e.getMultiDimIdentityMap(shape.size()), shape);
  return {destinations, getEpilogue(e, KernelBody(op, 1), shape)};
}
