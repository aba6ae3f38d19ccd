//===- LowerGlobals.cpp - The globals of ml_program -----------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "tk/Conversion/FrontEndsToCore/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_LOWERGLOBALSPASS
#include "tk/Conversion/FrontEndsToCore/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::ml_program;

static void makeConstant(ElementsAttr value, ArrayRef<Operation *> loads) {
  for (Operation *load : loads)
    IRRewriter(load).replaceOpWithNewOp<arith::ConstantOp>(load, value);
}

static void makeBuffer(GlobalOp global, RankedTensorType type,
                       ArrayRef<Operation *> accesses) {
  auto bufferType = MemRefType::get(type.getShape(), type.getElementType());
  IRRewriter rewriter(global);
  memref::GlobalOp::create(rewriter, global.getLoc(), global.getSymName(),
                           rewriter.getStringAttr("private"), bufferType,
                           global.getValue().value_or(rewriter.getUnitAttr()),
                           /*constant=*/false,
                           /*alignment=*/nullptr);

  for (Operation *access : accesses) {
    ImplicitLocOpBuilder b(access->getLoc(), access);
    Value buffer =
        memref::GetGlobalOp::create(b, bufferType, global.getSymName());
    if (auto store = dyn_cast<GlobalStoreOp>(access)) {
      bufferization::MaterializeInDestinationOp::create(
          b, TypeRange(), store.getValue(), buffer, /*restrict=*/false,
          /*writable=*/true);
    } else {
      // A later store must not change what was loaded.
      Value copy = memref::AllocOp::create(b, bufferType);
      memref::CopyOp::create(b, buffer, copy);
      access->replaceAllUsesWith(bufferization::ToTensorOp::create(
          b, type, copy, /*restrict=*/true, /*writable=*/true));
    }
    access->erase();
  }
}

static LogicalResult lower(GlobalOp global, ArrayRef<Operation *> users) {
  for (Operation *user : users)
    if (!isa<GlobalLoadConstOp, GlobalLoadOp, GlobalStoreOp>(user))
      return user->emitOpError("is not supported by tk; use a global through "
                               "global_load and global_store");
  auto type = dyn_cast<RankedTensorType>(global.getType());
  if (!type || !type.hasStaticShape() ||
      !MemRefType::isValidElementType(type.getElementType()))
    return global.emitOpError("must be a tensor of static shape, but has type ")
           << global.getType();

  auto value = dyn_cast_if_present<ElementsAttr>(global.getValueAttr());
  bool isStored = llvm::any_of(users, llvm::IsaPred<GlobalStoreOp>);
  if (value ? value.getType() != type : global.getValue() || !isStored)
    return global.emitOpError("needs its elements in the program, as a "
                              "constant of its own type");
  if (isStored)
    makeBuffer(global, type, users);
  else
    makeConstant(value, users);
  return success();
}

namespace {
struct LowerGlobalsPass : tk::impl::LowerGlobalsPassBase<LowerGlobalsPass> {
  void runOnOperation() override {
    ModuleOp program = getOperation();
    auto globals = llvm::to_vector(program.getOps<GlobalOp>());
    if (globals.empty())
      return markAllAnalysesPreserved();

    // Upstream's map of symbol users gives up at an unknown op with a region.
    DenseMap<StringAttr, SmallVector<Operation *>> users;
    program.walk([&](Operation *op) {
      if (isa_and_present<MLProgramDialect>(op->getDialect()) &&
          op->getParentOfType<ModuleOp>() == program)
        if (auto symbol = op->getAttrOfType<SymbolRefAttr>("global"))
          users[symbol.getRootReference()].push_back(op);
    });
    for (GlobalOp global : globals) {
      ArrayRef<Operation *> accesses = users[global.getSymNameAttr()];
      if (!accesses.empty() && failed(lower(global, accesses)))
        return signalPassFailure();
      global.erase();
    }
  }
};
} // namespace
