//===- OutlineParallelLoops.cpp - Parallel loops as task functions --------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tk/Conversion/Common/Emitter.h"
#include "tk/Conversion/TkToLLVM/Passes.h"

namespace mlir::tk {
#define GEN_PASS_DEF_OUTLINEPARALLELLOOPSPASS
#include "tk/Conversion/TkToLLVM/Passes.h.inc"
} // namespace mlir::tk

using namespace mlir;
using namespace mlir::tk;

/// What a task computes again rather than captures, so that constants, static
/// sizes and static strides stay visible in it.
static bool isRecomputed(Operation *op) {
  return isPure(op) &&
         (op->hasTrait<OpTrait::ConstantLike>() ||
          isa<ViewLikeOpInterface, UnrealizedConversionCastOp, memref::DimOp,
              memref::ExtractStridedMetadataOp, memref::GetGlobalOp>(op));
}

/// Gives `region` its own copy or argument for each value that it uses from
/// above, and returns the values of the new arguments. Upstream's
/// `makeRegionIsolatedFromAbove` misses uses in nested regions.
static SmallVector<Value> isolate(Region &region) {
  SmallVector<Value> captures;
  IRMapping inside;
  auto builder = OpBuilder::atBlockBegin(&region.front());
  auto import = [&](auto &import, Value value) -> void {
    if (inside.contains(value))
      return;
    if (Operation *op = value.getDefiningOp(); op && isRecomputed(op)) {
      for (Value operand : op->getOperands())
        import(import, operand);
      builder.clone(*op, inside);
      return;
    }
    captures.push_back(value);
    inside.map(value, region.addArgument(value.getType(), value.getLoc()));
  };
  SetVector<Value> used;
  getUsedValuesDefinedAbove(region, used);
  for (Value value : used) {
    import(import, value);
    replaceAllUsesInRegionWith(value, inside.lookup(value), region);
  }
  return captures;
}

/// Moves the body of `loop` into `block`, as a loop over the iterations from
/// the block's first argument to its second.
static void buildTaskBody(RewriterBase &rewriter, scf::ParallelOp loop,
                          ValueRange tripCounts, Block *block) {
  Emitter e(loop.getLoc(), OpBuilder::atBlockEnd(block));
  auto range = scf::ForOp::create(e, block->getArgument(0),
                                  block->getArgument(1), e.index(1));
  func::ReturnOp::create(e);

  e.setInsertionPointToStart(range.getBody());
  Vals position =
      e.delinearize(e.wrap(range.getInductionVar()), e.wrapAll(tripCounts));
  for (auto [index, begin, step] :
       llvm::zip_equal(position, loop.getLowerBound(), loop.getStep()))
    index = e.wrap(begin) + index * e.wrap(step);
  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), range.getBody()->getTerminator(),
                             toValues(position));
}

static void outline(scf::ParallelOp loop, SymbolTable &symbols) {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  Emitter e(loop);
  Vals tripCounts;
  for (auto [begin, end, step] : llvm::zip_equal(
           loop.getLowerBound(), loop.getUpperBound(), loop.getStep()))
    tripCounts.push_back(
        ceilDiv(max(e.wrap(end) - e.wrap(begin), 0), e.wrap(step)));
  SmallVector<Value> operands = {e.index(0), e.product(tripCounts)};

  // The body stays in scope of what it uses until that has been captured.
  auto holder = scf::ExecuteRegionOp::create(e, TypeRange());
  Region &body = holder.getRegion();
  Type index = e.getIndexType();
  buildTaskBody(rewriter, loop, toValues(tripCounts),
                rewriter.createBlock(&body, {}, {index, index}, {loc, loc}));
  operands.append(isolate(body));

  auto task = func::FuncOp::create(
      loc, "tk.task", e.getFunctionType(body.getArgumentTypes(), {}));
  task.setPrivate();
  task->setAttr(kTaskAttrName, e.getUnitAttr());
  task.getBody().takeBody(body);
  symbols.insert(task);
  func::CallOp::create(e, task, operands);
  holder.erase();
  loop.erase();
}

namespace {
struct OutlineParallelLoopsPass
    : tk::impl::OutlineParallelLoopsPassBase<OutlineParallelLoopsPass> {
  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
      if (loop.getNumReductions() > 0)
        return WalkResult::advance();
      loops.push_back(loop);
      return WalkResult::skip();
    });
    SymbolTable symbols(getOperation());
    for (scf::ParallelOp loop : loops)
      outline(loop, symbols);
  }
};
} // namespace
