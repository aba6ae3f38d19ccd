//===- Library.cpp - Calls to the functions of tk/OneDNNABI.h -------------===//

#include "Library.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tk/Conversion/TkToLLVM/Passes.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::onednn;

Val Span::getAddress() const {
  Val base = buffer.getEmitter().emit<memref::ExtractAlignedPointerAsIndexOp>(
      buffer.getMemory());
  return base + start * getByteWidth(buffer.getElement().getStorageType());
}

bool onednn::isDense(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  return type.getLayout().isIdentity() ||
         type.areTrailingDimsContiguous(type.getRank());
}

Val onednn::isAddressable(Val count) {
  return (count > 0) & (count <= INT32_MAX / sizeof(float));
}

Val Library::emitCall(Emitter &e, StringRef name, ArrayRef<Val> arguments,
                      bool returnsFailure) {
  SmallVector<Value> operands = toValues(arguments);
  auto callee = symbols.lookup<func::FuncOp>(name);
  if (!callee) {
    callee = func::FuncOp::create(
        symbols.getOp()->getLoc(), name,
        e.getFunctionType(ValueRange(operands).getTypes(), e.getIndexType()));
    callee.setPrivate();
    if (returnsFailure)
      callee->setAttr(kReturnsFailureAttrName, e.getUnitAttr());
    symbols.insert(callee);
  }
  return e.wrap(func::CallOp::create(e, callee, operands).getResult(0));
}

Val Library::offers(Emitter &e, TkOneDNNKind kind) {
  return emitCall(e, "tkrt_onednn_offers", e.index(static_cast<int>(kind)),
                  /*returnsFailure=*/false) != 0;
}

void Library::call(Emitter &e, StringRef name, ArrayRef<Val> arguments) {
  Val failure = emitCall(e, name, arguments, /*returnsFailure=*/true);
  // For other compilers. tk's pipeline has by then passed on oneDNN's message.
  e.check(failure == 0, name + " failed");
}
