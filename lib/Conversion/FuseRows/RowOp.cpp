//===- RowOp.cpp - An op whose rows are independent -----------------------===//

#include "RowOp.h"

#include "Dialect/Tk/IR/KernelBody.h"
#include "Kernel/Lanewise.h"
#include "Kernel/Nest.h"
#include "Memory.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::rows;

//===----------------------------------------------------------------------===//
// Use
//===----------------------------------------------------------------------===//

std::optional<Dims> Use::findDims(ArrayRef<unsigned> rows) const {
  Dims dims;
  for (unsigned loop : rows) {
    if (llvm::count(loops, loop) != 1)
      return std::nullopt;
    dims.push_back(llvm::find(loops, loop) - loops.begin());
  }
  return dims;
}

Dims Use::getOtherDims(ArrayRef<unsigned> dims) const {
  return llvm::filter_to_vector<4>(getDims(0, loops.size()), [&](unsigned dim) {
    return getShape()[dim] != 1 && !llvm::is_contained(dims, dim);
  });
}

bool Use::startsWith(ArrayRef<unsigned> dims) const {
  Dims others = getOtherDims(dims);
  return llvm::is_sorted(dims) &&
         (dims.empty() || others.empty() || others.front() > dims.back());
}

std::optional<unsigned> rows::findLoopOf(Value index) {
  while (auto cast = index.getDefiningOp<arith::IndexCastOp>()) {
    if (!cast.getType().isIndex() &&
        cast.getType().getIntOrFloatBitWidth() < 32)
      return std::nullopt;
    index = cast.getIn();
  }
  Operation *source = index.getDefiningOp();
  return source ? getIndexedDim(*source) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// RowOp
//===----------------------------------------------------------------------===//

void RowOp::add(OpOperand &operand, AffineMap map, bool writes) {
  if (!isa<ShapedType>(operand.get().getType()))
    return;
  Use &use = uses.emplace_back(Use{&operand, {}, writes});
  for (AffineExpr index : map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    use.loops.push_back(loop ? std::optional(loop.getPosition())
                             : std::nullopt);
  }
}

void RowOp::addOperandsOf(KernelOpInterface kernel) {
  numLoops = KernelBody(kernel, 0).getRole().rank;
  auto identity = AffineMap::getMultiDimIdentityMap(numLoops, op->getContext());
  OpOperand *input = kernel.getInputsMutable().begin();
  for (KernelBody body : KernelBody::getAll(kernel))
    for (AffineMap map : body.getMaps())
      add(*input++, map, /*writes=*/false);
  for (OpOperand &init : kernel.getDpsInitsMutable())
    add(init, identity, /*writes=*/true);

  TypeSwitch<Operation *>(op)
      .Case<SoftmaxKernelOp, ScanKernelOp, AssociativeScanKernelOp>(
          [&](auto lines) { axis = lines.getAxis(); });
  if (axis)
    serialLoops.push_back(*axis);
  if (auto scan = dyn_cast<AssociativeScanKernelOp>(op))
    for (OpOperand &initial : scan.getInitialMutable())
      add(initial, identity.dropResult(*axis), /*writes=*/false);
}

std::optional<RowOp> RowOp::match(Operation *op) {
  auto isUnfit = [](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return memref ? !memref.isStrided() : isa<ShapedType>(type);
  };
  if (llvm::any_of(op->getOperandTypes(), isUnfit))
    return std::nullopt;

  RowOp found(op);
  if (isa<SoftmaxKernelOp, ScanKernelOp, AssociativeScanKernelOp,
          GatherKernelOp>(op)) {
    found.addOperandsOf(cast<KernelOpInterface>(op));
  } else if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    found.numLoops = copy.getSource().getType().getRank();
    auto map = Builder(op).getMultiDimIdentityMap(found.numLoops);
    found.add(copy.getSourceMutable(), map, /*writes=*/false);
    found.add(copy.getTargetMutable(), map, /*writes=*/true);
  } else if (auto nest = dyn_cast<linalg::LinalgOp>(op);
             nest && Nest::supports(nest)) {
    found.numLoops = nest.getNumLoops();
    nest.getReductionDims(found.serialLoops);
    for (OpOperand &operand : op->getOpOperands())
      found.add(operand, nest.getMatchingIndexingMap(&operand),
                nest.isDpsInit(&operand));
  } else {
    return std::nullopt;
  }
  op->walk([&](KernelLookupOp lookup) {
    found.uses.push_back(
        {&lookup.getTableMutable(),
         llvm::map_to_vector<4>(lookup.getIndices(), findLoopOf)});
  });
  return found;
}

StringRef RowOp::getName() const {
  auto kernel = dyn_cast<KernelOpInterface>(op);
  return kernel ? kernel.getTensorOpName() : op->getName().getStringRef();
}

Vals RowOp::getShape(Emitter &e) const {
  Vals shape(numLoops);
  for (const Use &use : uses) {
    if (use.isTable())
      continue;
    for (auto [loop, size] :
         llvm::zip_equal(use.loops, rows::getShape(e, use.get())))
      if (loop && (shape[*loop].isNull() || size.getConstant()))
        shape[*loop] = size;
  }
  return shape;
}

Dims RowOp::findOwnRows() const {
  auto countDims = [&](const Use &use) {
    return use.isTable() || use.writes != hasLines()
               ? 0
               : use.getOtherDims().size();
  };
  const Use &largest =
      *llvm::max_element(uses, [&](const Use &a, const Use &b) {
        return countDims(a) < countDims(b);
      });
  Dims loops;
  for (unsigned dim : largest.getOtherDims()) {
    std::optional<unsigned> loop = largest.loops[dim];
    if (!loop || llvm::is_contained(serialLoops, *loop))
      break;
    loops.push_back(*loop);
  }
  return loops;
}

LogicalResult RowOp::setRows(ArrayRef<unsigned> loops) {
  rows.assign(loops);
  auto isShared = [&](const Use &use) {
    return use.writes && !use.findDims(rows);
  };
  auto isUnfit = [&](unsigned loop) {
    return llvm::is_contained(serialLoops, loop) ||
           llvm::count(rows, loop) != 1;
  };
  return failure(rows.empty() || llvm::any_of(uses, isShared) ||
                 llvm::any_of(rows, isUnfit));
}

bool RowOp::isWide(const Use &use) const {
  std::optional<Dims> dims = use.findDims(rows);
  return dims && !use.getOtherDims(*dims).empty();
}

bool RowOp::contracts() const {
  if (!isa<linalg::LinalgOp>(op))
    return false;
  const Use &result = *llvm::find_if(uses, std::mem_fn(&Use::writes));
  auto factors = llvm::make_filter_range(uses, [&](const Use &use) {
    return llvm::any_of(serialLoops, [&](unsigned loop) {
      return llvm::is_contained(use.loops, loop);
    });
  });
  auto hasLoopOfItsOwn = [&](const Use &input, const Use &other) {
    return llvm::any_of(result.getOtherDims(), [&](unsigned dim) {
      return llvm::is_contained(input.loops, result.loops[dim]) &&
             !llvm::is_contained(other.loops, result.loops[dim]);
    });
  };
  for (const Use &a : factors)
    for (const Use &b : factors)
      if (hasLoopOfItsOwn(a, b) && hasLoopOfItsOwn(b, a))
        return true;
  return false;
}

bool RowOp::isProduct() const {
  return contracts() && op->getNumOperands() == 3 && uses.size() == 3 &&
         !uses[1].writes &&
         llvm::none_of(op->getRegion(0).front(), getIndexedDim);
}

const Use *RowOp::findB() const {
  const Use &result = uses[2];
  std::optional<unsigned> columns = result.loops[result.getOtherDims().back()];
  bool inFirst = llvm::is_contained(uses[0].loops, columns);
  if (!columns || llvm::is_contained(rows, *columns) ||
      inFirst == llvm::is_contained(uses[1].loops, columns))
    return nullptr;
  return &uses[inFirst ? 0 : 1];
}

std::pair<Val, Val> RowOp::getSidesOfB(ArrayRef<Val> shape) const {
  Val depth = shape.front().getEmitter().index(1), columns = depth;
  for (auto [loop, size] : llvm::enumerate(shape))
    if (llvm::is_contained(serialLoops, loop))
      depth = depth * size;
    else if (!llvm::is_contained(rows, loop))
      columns = columns * size;
  return {depth, columns};
}

ElementType RowOp::getResultElement() const {
  return ElementType::of(llvm::find_if(uses, std::mem_fn(&Use::writes))->get());
}
