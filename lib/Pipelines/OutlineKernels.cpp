//===- OutlineKernels.cpp - A function for each kernel --------------------===//
//
// LLVM's time grows with the square of the loops in a function: its analyses of
// each loop visit all the branches before it. So a long function keeps only its
// checks, its memory and calls. Equal kernels, such as those of a model's
// layers, share a function and are compiled once.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tk/Conversion/Common/Isolate.h"
#include "tk/Dialect/Tk/IR/KernelOps.h"
#include "tk/Pipelines/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "tk/Pipelines/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

/// Up to this many kernels stay together, and do not pay for calls.
static constexpr size_t kMaxKernelsTogether = 16;

/// Appends the outermost ops in or at `op` that deserve a function, and returns
/// how many innermost loops and kernel ops there are.
static size_t findKernels(Operation *op, bool copies,
                          SmallVectorImpl<Operation *> &found) {
  size_t before = found.size(), count = 0;
  bool isKernel = isa<KernelOpInterface, linalg::LinalgOp>(op) ||
                  (copies && isa<memref::CopyOp>(op));
  if (!isKernel)
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        count += findKernels(&nested, copies, found);
  if (!isKernel &&
      (!isa<LoopLikeOpInterface>(op) || count > kMaxKernelsTogether))
    return count;
  found.truncate(before);
  found.push_back(op);
  return std::max<size_t>(count, 1);
}

namespace {
class Outliner {
public:
  Outliner(ModuleOp module, bool shares) : symbols(module), shares(shares) {}

  void outline(Operation *kernel);

private:
  /// A function with `body`, which it may take.
  func::FuncOp getFunction(Region &body, TypeRange results);

  SymbolTable symbols;
  bool shares;
  unsigned numFunctions = 0;
  DenseMap<size_t, SmallVector<func::FuncOp, 1>> functionsByHash;
};
} // namespace

static size_t hashStructure(Region &region) {
  using Equivalence = OperationEquivalence;
  llvm::hash_code hash = 0;
  region.walk([&](Operation *op) {
    hash = llvm::hash_combine(
        hash, Equivalence::computeHash(op, Equivalence::ignoreHashValue,
                                       Equivalence::ignoreHashValue,
                                       Equivalence::IgnoreLocations));
  });
  return llvm::hash_combine(hash, TypeRange(region.getArgumentTypes()));
}

func::FuncOp Outliner::getFunction(Region &body, TypeRange results) {
  SmallVectorImpl<func::FuncOp> &alike = functionsByHash[hashStructure(body)];
  for (func::FuncOp function : alike)
    if (OperationEquivalence::isRegionEquivalentTo(
            &function.getBody(), &body, OperationEquivalence::IgnoreLocations))
      return function;

  auto function = func::FuncOp::create(
      body.getLoc(), "tk.kernel" + std::to_string(numFunctions++),
      FunctionType::get(body.getContext(), body.getArgumentTypes(), results));
  function.setPrivate();
  function.getBody().takeBody(body);
  symbols.insert(function);
  if (shares)
    alike.push_back(function);
  return function;
}

void Outliner::outline(Operation *kernel) {
  ImplicitLocOpBuilder b(kernel->getLoc(), kernel);
  // The body stays in scope of what it uses until that has been captured.
  auto holder = scf::ExecuteRegionOp::create(b, kernel->getResultTypes());
  kernel->replaceAllUsesWith(holder);
  Region &body = holder.getRegion();
  b.createBlock(&body);
  kernel->moveBefore(func::ReturnOp::create(b, kernel->getResults()));

  SmallVector<Value> operands = isolate(body);
  b.setInsertionPoint(holder);
  holder.replaceAllUsesWith(func::CallOp::create(
      b, getFunction(body, holder.getResultTypes()), operands));
  holder.erase();
}

namespace {
struct OutlineKernelsPass
    : tk::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Outliner outliner(module, share);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      SmallVector<Operation *> kernels;
      if (findKernels(function, copies, kernels) > kMaxKernelsTogether)
        for (Operation *kernel : kernels)
          outliner.outline(kernel);
    }
  }
};
} // namespace
