//===- BlockLoops.cpp - The loops that take the place of a run ------------===//
//
//   parallel for each task:
//     allocate a block of each intermediate, and room for each packed B
//     for each of the task's blocks:
//       call @tk.rows(block, ...)
//
// The function holds the ops of the run, on views of their operands. Their own
// parallel loops are its outermost ones, so they get all threads if the run has
// a single task, and are serial if it has more.
//
//===----------------------------------------------------------------------===//

#include "BlockLoops.h"

#include "Blocks.h"
#include "Conversion/LinalgToVector/Schedules.h"
#include "Emit/Views.h"
#include "Kernel/Lanewise.h"
#include "Kernel/Schedule.h"
#include "Memory.h"
#include "Transforms/Math/ExpandMath.h"
#include "Transforms/Utils/Outline.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::rows;

/// The dimensions of `use` that row loops walk, in the order of those loops.
static Dims getCutDims(const RowOp &op, const Use &use) {
  Dims dims;
  for (unsigned row : op.getRows())
    for (auto [dim, loop] : llvm::enumerate(use.loops))
      if (loop == row)
        dims.push_back(dim);
  return dims;
}

/// Whether the part of `use` that a block touches has no gaps.
static bool isContiguous(const RowOp &op, const Use &use) {
  Dims dims = getCutDims(op, use);
  auto isDiagonal = [&](unsigned dim) {
    return llvm::count(use.loops, use.loops[dim]) > 1;
  };
  return cast<MemRefType>(use.get().getType()).getLayout().isIdentity() &&
         !use.isTable() && use.startsWith(dims) &&
         llvm::none_of(dims, isDiagonal);
}

/// Makes the bodies of `op` count positions from `origin`, apart from those by
/// which a lookup finds its row in a part of its table.
static void shiftPositions(const RowOp &op, ArrayRef<Val> origin) {
  op.getOp()->walk([&](Operation *position) {
    std::optional<unsigned> loop = getIndexedDim(*position);
    if (!loop || !llvm::is_contained(op.getRows(), *loop))
      return;
    Value local = position->getResult(0);
    for (auto lookup : position->getBlock()->getOps<KernelLookupOp>())
      for (OpOperand &index : lookup.getIndicesMutable())
        if (position->isBeforeInBlock(lookup) &&
            findLoopOf(index.get()) == loop)
          index.set(local);

    auto wantsGlobal = [&](OpOperand &use) {
      return !isa<KernelLookupOp>(use.getOwner());
    };
    if (llvm::none_of(local.getUses(), wantsGlobal))
      return;
    OpBuilder b(position->getNextNode());
    auto global =
        arith::AddIOp::create(b, position->getLoc(), local, origin[*loop]);
    local.replaceUsesWithIf(global, [&](OpOperand &use) {
      return use.getOwner() != global && wantsGlobal(use);
    });
  });
}

namespace {
class BlockLoops {
public:
  BlockLoops(Emitter &e, const Run &run, const Blocks &blocks)
      : e(e), run(run), blocks(blocks) {}

  /// Moves the ops of the run into loops, and returns the region that holds the
  /// code for one block.
  scf::ExecuteRegionOp emit();
  /// Replaces the products that have a B to keep by their schedules.
  LogicalResult scheduleProducts() const;

private:
  void allocate();
  void emitBlock(Val block);
  /// The part of `use` that the iterations in `box` touch.
  Box getPart(const RowOp &op, const Use &use, const Box &box) const;
  Value viewPart(const RowOp &op, const Use &use, const Box &box) const;

  Emitter &e;
  const Run &run;
  const Blocks &blocks;
  /// The memory of a task, by intermediate and by product.
  llvm::MapVector<Value, Value> buffers;
  llvm::MapVector<Operation *, KeptB> kept;
};
} // namespace

Box BlockLoops::getPart(const RowOp &op, const Use &use, const Box &box) const {
  Box part = {Vals(use.loops.size(), e.index(0)), getShape(e, use.get())};
  for (unsigned dim : getCutDims(op, use)) {
    part.origin[dim] = box.origin[*use.loops[dim]];
    part.shape[dim] =
        select(blocks.areCut(), box.shape[*use.loops[dim]], part.shape[dim]);
  }
  // A table need not have the sizes of the loops.
  for (auto [size, loop] : llvm::zip_equal(part.shape, use.loops))
    if (loop && !use.isTable())
      size = box.shape[*loop];
  return part;
}

Value BlockLoops::viewPart(const RowOp &op, const Use &use,
                           const Box &box) const {
  Box part = getPart(op, use, box);
  if (Value buffer = buffers.lookup(getWhole(use.get())))
    return viewRowMajor(e, buffer, {}, part.shape);
  if (getCutDims(op, use).empty())
    return use.get();
  return (isContiguous(op, use) ? viewRowMajor : viewBox)(
      e, use.get(), part.origin, part.shape);
}

void BlockLoops::allocate() {
  for (Value intermediate : run.getIntermediates()) {
    auto [op, use] = run.getFirstUse(intermediate);
    Vals shape = getPart(op, use, blocks.getBox(op, e.index(0))).shape;
    auto buffer = memref::AllocOp::create(e, getAsOpFoldResult(toValues(shape)),
                                          getElementTypeOrSelf(intermediate));
    buffer.setAlignment(kCacheLineBytes);
    buffers[intermediate] = buffer;
  }
  for (const RowOp &op : run.getOps()) {
    const Use *b = op.isProduct() ? op.findB() : nullptr;
    if (!b || run.writes(b->get()))
      continue;
    auto [depth, columns] = op.getSidesOfB(op.getShape(e));
    kept[op.getOp()] = KeptB::allocate(
        op.getResultElement(), select(blocks.areCut(), depth, 0), columns);
  }
}

void BlockLoops::emitBlock(Val block) {
  for (const RowOp &op : run.getOps()) {
    Box box = blocks.getBox(op, block);
    auto views = llvm::map_to_vector(
        op.getUses(), [&](const Use &use) { return viewPart(op, use, box); });
    for (auto [use, view] : llvm::zip_equal(op.getUses(), views))
      use.operand->set(view);
    op.getOp()->moveBefore(e.getInsertionBlock(), e.getInsertionPoint());
    shiftPositions(op, box.origin);
  }
}

scf::ExecuteRegionOp BlockLoops::emit() {
  scf::ExecuteRegionOp code;
  Val count = blocks.getCount(), numTasks = blocks.countTasks();
  e.parallel(numTasks, [&](Val task) {
    allocate();
    Val begin = count * task / numTasks, end = count * (task + 1) / numTasks;
    e.loop(begin, end, 1, [&](Val block) {
      code = scf::ExecuteRegionOp::create(e, TypeRange());
      OpBuilder::InsertionGuard guard(e);
      e.createBlock(&code.getRegion());
      e.setInsertionPoint(scf::YieldOp::create(e));
      emitBlock(block);
    });
    for (Value buffer : llvm::make_second_range(buffers))
      memref::DeallocOp::create(e, buffer);
    for (const KeptB &b : llvm::make_second_range(kept))
      b.free(e);
  });
  return code;
}

LogicalResult BlockLoops::scheduleProducts() const {
  for (const auto &entry : kept) {
    auto product = cast<linalg::LinalgOp>(entry.first);
    auto code =
        replaceBySchedule(product, e.getTuning(), [&](Emitter &inBlock) {
          if (!llvm::is_contained(product.getStaticLoopRanges(), 0))
            emitLinalgSchedule(inBlock, product, &entry.second);
        });
    if (failed(code))
      return failure();
    expandMath(*code);
  }
  return success();
}

LogicalResult rows::replaceByBlockLoops(
    const Run &run, const Tuning &tuning,
    function_ref<void(OwningOpRef<func::FuncOp>, func::CallOp)> define) {
  SmallVector<Operation *> frees = run.findEarlyFrees();
  Operation *last = run.getOps().back().getOp(), *next = last->getNextNode();
  Emitter e(next, tuning);
  e.setLoc(run.getSeed().getOp()->getLoc());
  Blocks blocks(e, run);
  if (blocks.areCut().is(false)) {
    while (next->getPrevNode() != last)
      next->getPrevNode()->erase();
    return failure(e.hasRefused());
  }

  BlockLoops loops(e, run, blocks);
  scf::ExecuteRegionOp code = loops.emit();
  for (Operation *free : frees)
    free->moveBefore(next);
  llvm::for_each(run.getIntermediates(), eraseAllocation);
  if (failed(loops.scheduleProducts()))
    return failure();

  Block &body = code.getRegion().front();
  auto [call, function] =
      outline(&body.front(), body.back().getPrevNode(), "tk.rows");
  call->moveBefore(code);
  code.erase();
  define(std::move(function), call);
  return success();
}
