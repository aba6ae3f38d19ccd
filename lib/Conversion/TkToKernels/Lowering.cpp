//===- Lowering.cpp - The steps around a target's schedules ---------------===//

#include "Lowering.h"

#include "Dialect/Tk/IR/KernelBody.h"
#include "Dialect/Tk/Transforms/SupportLowering.h"
#include "FormKernels.h"
#include "Kernel/PlainLookups.h"
#include "Transforms/Fusion/Fuse.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace mlir::tk;

static Value readAsBuffer(ImplicitLocOpBuilder &b, Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type)
    return value;
  return bufferization::ToBufferOp::create(
      b, MemRefType::get(type.getShape(), type.getElementType()), value,
      /*read_only=*/true);
}

Operation *tk::bufferizeAlone(DestinationStyleOpInterface op, bool readsInit) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!op.isDpsInit(&operand)) {
      operands.push_back(readAsBuffer(b, operand.get()));
      continue;
    }
    auto type = cast<RankedTensorType>(operand.get().getType());
    operands.push_back(memref::AllocOp::create(
        b, MemRefType::get(type.getShape(), type.getElementType()),
        tensor::createDynamicDimValues(b, b.getLoc(), operand.get())));
    if (readsInit)
      memref::CopyOp::create(b, readAsBuffer(b, operand.get()),
                             operands.back());
  }
  op->walk([&](KernelLookupOp lookup) {
    lookup.getTableMutable().set(readAsBuffer(b, lookup.getTable()));
  });
  auto bufferized = clone(b, op, TypeRange(), operands);
  for (auto [result, buffer] :
       llvm::zip_equal(op->getResults(), bufferized.getDpsInits()))
    result.replaceAllUsesWith(bufferization::ToTensorOp::create(
        b, result.getType(), buffer,
        /*restrict=*/true, /*writable=*/true));
  op.erase();
  return bufferized;
}

LogicalResult tk::replaceBufferKernels(
    Operation *root, function_ref<LogicalResult(KernelOpInterface)> replace) {
  WalkResult result = root->walk([&](KernelOpInterface op) -> WalkResult {
    return isOnTensors(op) ? success() : replace(op);
  });
  return failure(result.wasInterrupted());
}

LogicalResult tk::verifyBufferized(Operation *root) {
  WalkResult result =
      root->walk<WalkOrder::PreOrder>([](Operation *op) -> WalkResult {
        if (isa_and_present<TkDialect>(op->getDialect()) &&
            llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
          return op->emitOpError(
              "is on tensors; run --tk-form-kernels and bufferize first");
        return success();
      });
  return failure(result.wasInterrupted());
}

LogicalResult
tk::lowerForHost(Operation *root, unsigned threads, bool explain,
                 function_ref<LogicalResult(Deallocation)> schedule) {
  if (failed(schedule(Deallocation::IsDone)))
    return failure();
  formKernels(root, explain);
  fuseIntoKernels(root, explain);
  root->walk([](KernelOpInterface op) {
    bufferizeAlone(cast<DestinationStyleOpInterface>(*op), op.readsInit());
  });
  if (failed(schedule(Deallocation::Follows)))
    return failure();
  lowerLookups(root);
  lowerSupportOps(root, std::max(threads, 1U));
  return success();
}
