//===- Run.cpp - Row-wise ops that take their rows together ---------------===//

#include "Run.h"

#include "Memory.h"
#include "Target/CpuModel.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::rows;

/// Bounds the search, and the buffers that a task holds.
static constexpr size_t kMaxOps = 16;
/// Together they bound the memory for packed copies of B.
static constexpr int64_t kSmallBBytes = 4 << 20, kManyThreads = 64;

//===----------------------------------------------------------------------===//
// The same rows
//===----------------------------------------------------------------------===//

static int64_t countElements(const Use &use, ArrayRef<unsigned> dims) {
  auto count = SaturatedInteger::wrap(1);
  for (unsigned dim : dims)
    count = count * SaturatedInteger::wrap(use.getShape()[dim]);
  return count.asInteger();
}

/// The dimensions of `to` that count the rows which `dims` count in `from`. The
/// two are views of the same elements. Past a reshape, this is right only if
/// both then have as many rows.
static std::optional<Dims> carryOver(const Use &from, const Dims &dims,
                                     const Use &to) {
  if (withoutCasts(from.get()) == withoutCasts(to.get()))
    return dims;
  if (!from.startsWith(dims))
    return std::nullopt;
  Dims within = from.getOtherDims(dims), all = to.getOtherDims();
  int64_t rowSize = countElements(from, within);
  for (size_t count : llvm::seq(all.size())) {
    int64_t size = countElements(to, ArrayRef(all).take_back(count));
    if (ShapedType::isStatic(size) && ShapedType::isStatic(rowSize)
            ? size == rowSize
            : count == within.size())
      return Dims(ArrayRef(all).drop_back(count));
  }
  return std::nullopt;
}

/// Whether a row of either op touches only what the same row of the other does.
static bool haveSameRows(const RowOp &a, const Use &inA, const RowOp &b,
                         const Use &inB) {
  std::optional<Dims> ofA = inA.findDims(a.getRows());
  std::optional<Dims> ofB = inB.findDims(b.getRows());
  if (!ofA || !ofB || getWhole(inA.get()) != getWhole(inB.get()))
    return false;
  return (inA.startsWith(*ofA) && inB.startsWith(*ofB)) ||
         (withoutCasts(inA.get()) == withoutCasts(inB.get()) && ofA == ofB);
}

static bool agreeOnRows(const RowOp &a, const RowOp &b) {
  for (const Use &inA : a.getUses())
    for (const Use &inB : b.getUses())
      if ((inA.writes || inB.writes) && mayAlias(inA.get(), inB.get()) &&
          !haveSameRows(a, inA, b, inB))
        return false;
  return true;
}

//===----------------------------------------------------------------------===//
// The ops in between
//===----------------------------------------------------------------------===//

static bool onlyFrees(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return op->getNumResults() == 0 && effects &&
         llvm::all_of(*effects, [](const auto &effect) {
           return isa<MemoryEffects::Free>(effect.getEffect());
         });
}

/// Whether `earlier` cannot move past `op`. It cannot fail, so a check is no
/// obstacle.
static bool mustPrecede(ArrayRef<const RowOp *> earlier, Operation *op) {
  auto effects = getEffectsRecursively(op);
  if (!effects)
    return true;
  return llvm::any_of(*effects, [&](const auto &effect) {
    if (isa<MemoryEffects::Allocate>(effect.getEffect()) ||
        isa<CallStatus>(effect.getResource()))
      return false;
    auto conflicts = [&](const Use &use) {
      return (use.writes || !isa<MemoryEffects::Read>(effect.getEffect())) &&
             (!effect.getValue() || mayAlias(effect.getValue(), use.get()));
    };
    return llvm::any_of(earlier, [&](const RowOp *member) {
      return llvm::any_of(member->getUses(), conflicts);
    });
  });
}

/// The ops in the midst of `ops` that an earlier one of them cannot move past.
static SmallVector<Operation *> findBarriers(ArrayRef<RowOp> ops) {
  SmallVector<Operation *> barriers;
  SmallVector<const RowOp *> earlier;
  for (Operation *op = ops.front().getOp(); op != ops.back().getOp();
       op = op->getNextNode())
    if (op == ops[earlier.size()].getOp())
      earlier.push_back(&ops[earlier.size()]);
    else if (mustPrecede(earlier, op))
      barriers.push_back(op);
  return barriers;
}

SmallVector<Operation *> Run::findEarlyFrees() const {
  return findBarriers(ops);
}

//===----------------------------------------------------------------------===//
// Growing
//===----------------------------------------------------------------------===//

static void insertInOrder(SmallVectorImpl<RowOp> &ops, const RowOp &added) {
  auto isLater = [&](const RowOp &op) {
    return added.getOp()->isBeforeInBlock(op.getOp());
  };
  ops.insert(llvm::find_if(ops, isLater), added);
}

bool Run::contains(Operation *op) const {
  return llvm::any_of(
      ops, [&](const RowOp &member) { return member.getOp()->isAncestor(op); });
}

SmallVector<Run::Neighbour> Run::findNeighbours(const RowOp &member) const {
  SmallVector<Neighbour> neighbours;
  Block *block = member.getOp()->getBlock();
  for (const Use &ours : member.getUses()) {
    if (!ours.findDims(member.getRows()))
      continue;
    for (OpOperand *theirs : getUses(getWhole(ours.get()))) {
      Operation *owner = theirs->getOwner();
      Operation *op = block->findAncestorOpInBlock(*owner);
      if (op && !contains(op) &&
          (hasEffect<MemoryEffects::Write>(owner, theirs->get())
               ? ours.writes || op->isBeforeInBlock(member.getOp())
               : ours.writes && member.getOp()->isBeforeInBlock(op) &&
                     hasEffect<MemoryEffects::Read>(owner, theirs->get())))
        neighbours.push_back({&member, &ours, theirs, op});
    }
  }
  return neighbours;
}

Val Run::isLight(const RowOp &product, ArrayRef<Val> shape) const {
  auto [depth, columns] = product.getSidesOfB(shape);
  Val bytes = depth * columns * product.getResultElement().getBytes();
  if (!seed.hasLines())
    return bytes <= cpu.cachedBytes;
  // Each task packs its own B. If that is large, all the copies together must
  // take less memory than the product's other wide operand would.
  Val thin = min(depth, columns), rows = thin.getEmitter().index(1);
  for (unsigned loop : product.getRows())
    rows = rows * shape[loop];
  return (thin <= cpu.rowThinProduct) &
         ((bytes <= kSmallBBytes) | (thin * kManyThreads <= rows));
}

bool Run::mayBeLight(const RowOp &product) const {
  // The B of any other contraction would be packed again for each block.
  if (!product.isProduct())
    return false;
  Block unused;
  Emitter e(product.getOp());
  e.setInsertionPointToEnd(&unused);
  return !isLight(product, product.getShape(e)).is(false);
}

std::variant<RowOp, StringRef> Run::tryJoin(const Neighbour &neighbour) const {
  std::optional<RowOp> op = RowOp::match(neighbour.op);
  if (!op)
    return "it is not a softmax, a scan, a gather or a linalg op that runs on "
           "vectors";
  const Use *theirs = llvm::find_if(op->getUses(), [&](const Use &use) {
    return use.operand == neighbour.theirs;
  });
  const Use &ours = *neighbour.ours;
  std::optional<Dims> dims =
      carryOver(ours, *ours.findDims(neighbour.member->getRows()), *theirs);
  if (!dims)
    return "a reshape between them mixes up the rows";
  Dims loops;
  for (unsigned dim : *dims)
    if (theirs->loops[dim])
      loops.push_back(*theirs->loops[dim]);
  if (loops.size() != dims->size() || failed(op->setRows(loops)))
    return "it works across the rows";
  if (op->contracts() && !mayBeLight(*op))
    return op->isProduct() ? "it is a product with too large a B"
                           : "it is a product with more than two inputs";
  if (ops.size() == kMaxOps)
    return "the run would be too long";

  SmallVector<RowOp, 0> joined = ops;
  insertInOrder(joined, *op);
  if (!llvm::all_of(joined,
                    [&](const RowOp &each) { return agreeOnRows(*op, each); }))
    return "it shares a buffer with the run, other than row by row";
  if (!llvm::all_of(findBarriers(joined), onlyFrees))
    return "an op between them uses or changes what the run does";
  return *op;
}

bool Run::isIntermediate(Value whole) const {
  auto alloc = whole.getDefiningOp<memref::AllocOp>();
  return alloc && alloc->getBlock() == seed.getOp()->getBlock() &&
         alloc.getType().getLayout().isIdentity() &&
         llvm::all_of(getUses(whole), [&](OpOperand *use) {
           return contains(use->getOwner()) || ignoresContents(*use);
         });
}

Run::Run(const RowOp &seed, const CpuModel &cpu)
    : cpu(cpu), seed(seed), ops({seed}) {
  if (!agreeOnRows(seed, seed) || (seed.contracts() && !mayBeLight(seed)))
    return;
  // Nearer ops go first. One that joins may clear the way for another.
  SmallVector<RowOp, 0> byDistance = ops;
  for (size_t before = 0; std::exchange(before, ops.size()) != ops.size();)
    for (size_t i = 0; i < byDistance.size(); ++i) {
      RowOp member = byDistance[i];
      for (const Neighbour &neighbour : findNeighbours(member)) {
        if (contains(neighbour.op))
          continue;
        auto outcome = tryJoin(neighbour);
        if (auto *joiner = std::get_if<RowOp>(&outcome)) {
          insertInOrder(ops, *joiner);
          byDistance.push_back(*joiner);
        }
      }
    }

  for (const RowOp &op : ops)
    for (const Use &use : op.getUses())
      if (Value whole = getWhole(use.get());
          use.writes && !llvm::is_contained(intermediates, whole) &&
          isIntermediate(whole))
        intermediates.push_back(whole);
}

//===----------------------------------------------------------------------===//
// Questions
//===----------------------------------------------------------------------===//

std::pair<const RowOp &, const Use &>
Run::getFirstUse(Value intermediate) const {
  for (const RowOp &op : ops)
    for (const Use &use : op.getUses())
      if (getWhole(use.get()) == intermediate)
        return {op, use};
  llvm_unreachable("an intermediate is written");
}

bool Run::hasWideIntermediate() const {
  return ops.size() > 1 && llvm::any_of(intermediates, [&](Value whole) {
           auto [op, use] = getFirstUse(whole);
           return op.isWide(use);
         });
}

bool Run::hasProduct() const {
  return llvm::any_of(ops, std::mem_fn(&RowOp::isProduct));
}

bool Run::hasRowsSideBySide() const {
  return llvm::any_of(ops, [](const RowOp &op) {
    return llvm::any_of(op.getUses(), [&](const Use &use) {
      return op.isWide(use) &&
             use.loops[use.getOtherDims().back()] == op.getRows().back();
    });
  });
}

bool Run::writes(Value view) const {
  return llvm::any_of(ops, [&](const RowOp &op) {
    return llvm::any_of(op.getUses(), [&](const Use &use) {
      return use.writes && mayAlias(use.get(), view);
    });
  });
}

void Run::explain() const {
  SmallPtrSet<Operation *, 8> explained;
  for (const Neighbour &neighbour : findNeighbours(seed)) {
    auto outcome = tryJoin(neighbour);
    if (auto *obstacle = std::get_if<StringRef>(&outcome);
        obstacle && explained.insert(neighbour.op).second)
      emitRemark(neighbour.op->getLoc())
          << "not fused by rows with " << seed.getName() << ": " << *obstacle;
  }
  if (ops.size() > 1 && !hasWideIntermediate())
    emitRemark(seed.getOp()->getLoc())
        << seed.getName()
        << " is not fused by rows: what lies between the ops is needed in full";
}
