//===- PlainLookups.cpp - Lookups that no schedule has taken --------------===//

#include "PlainLookups.h"

#include "Emit/Element.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

using namespace mlir;
using namespace mlir::tk;

void tk::lowerLookups(Operation *root) {
  root->walk([](KernelLookupOp op) {
    Emitter e(op);
    auto load = [&]() -> Vals {
      if (isa<TensorType>(op.getTable().getType()))
        return {e.emit<tensor::ExtractOp>(op.getTable(), op.getIndices())};
      return {e.emit<memref::LoadOp>(op.getTable(), op.getIndices())};
    };
    ElementType element(op.getType());
    Val exists = op.getMask() ? e.wrap(op.getMask()) : e.boolean(true);
    Vals found = e.choose(exists, load, [&]() -> Vals {
      return {element.pack(element.getZero(e))};
    });
    op.replaceAllUsesWith(found.front().getValue());
    op.erase();
  });
}
