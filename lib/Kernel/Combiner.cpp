//===- Combiner.cpp - The arithmetic of scans and scatters ----------------===//

#include "Combiner.h"

#include "Emit/Math.h"
#include "Lanewise.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tk;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The values in the combiner of `op` that its results depend on. In a linear
/// recurrence, the earlier product is often not among them.
static DenseSet<Value> findNeededValues(AssociativeScanKernelOp op) {
  Block &body = op.getCombiner().front();
  ValueRange yielded = body.getTerminator()->getOperands();
  SmallVector<Value> pending;
  for (unsigned i : llvm::seq(yielded.size()))
    if (!op.getWriter().getArgument(i).use_empty())
      pending.push_back(body.getArgument(i));
  DenseSet<Value> needed;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (value.getParentBlock() != &body || !needed.insert(value).second)
      continue;
    if (Operation *source = value.getDefiningOp())
      llvm::append_range(pending, source->getOperands());
    else if (unsigned i = cast<BlockArgument>(value).getArgNumber();
             i < yielded.size())
      pending.push_back(yielded[i]);
  }
  return needed;
}

Combiner::Combiner(Emitter &e, AssociativeScanKernelOp op)
    : element(Type()), body(&op.getCombiner().front()) {
  DenseSet<Value> needed = findNeededValues(op);
  for (auto [scalar, earlier] :
       llvm::zip_first(op.getIdentity(), body->getArguments()))
    for (Val part : ElementType::of(scalar).unpack(e.wrap(scalar))) {
      if (!needed.contains(earlier))
        unneededParts.push_back(givenIdentity.size());
      givenIdentity.push_back(part);
    }
}

bool Combiner::rounds() const {
  if (body)
    return true;
  return isa<FloatType>(element.getComputeType()) &&
         !llvm::is_contained(
             {CombinerKind::Assign, CombinerKind::Min, CombinerKind::Max},
             kind);
}

bool Combiner::commutes() const {
  return !body && kind != CombinerKind::Assign &&
         !(kind == CombinerKind::Mul && rounds());
}

bool Combiner::actsOnParts() const {
  return !element.isComplex() || kind != CombinerKind::Mul;
}

Vals Combiner::toCarry(ArrayRef<Val> state) const {
  return boundsError()
             ? convertParts(state, state.front().getEmitter().getF64Type())
             : Vals(state);
}

Vals Combiner::fromCarry(ArrayRef<Val> carry) const {
  return boundsError() ? convertParts(carry, element.getComputeType())
                       : Vals(carry);
}

Vals Combiner::dropUnneededParts(ArrayRef<Val> state) const {
  Vals kept(state);
  for (unsigned part : unneededParts)
    kept[part] = givenIdentity[part].splat(state[part].getWidth());
  return kept;
}

Val Combiner::extremeIdentity(Emitter &e) const {
  Type type = element.getComputeType();
  bool largest = kind == CombinerKind::Min;
  if (isa<FloatType>(type))
    return e.constant(type, largest ? kInfinity : -kInfinity);
  if (element.isUnsigned())
    return e.constant(type, largest ? -1 : 0);
  int64_t bits = getByteWidth(type) * 8;
  return e.constant(type, largest ? llvm::maxIntN(bits) : llvm::minIntN(bits));
}

Vals Combiner::identity(Emitter &e) const {
  if (body)
    return givenIdentity;
  Type type = element.getComputeType();
  Vals state = element.getZero(e);
  switch (kind) {
  case CombinerKind::Add:
  case CombinerKind::Sub:
    return rounds() ? Vals(state.size(), e.constant(type, -0.0)) : state;
  case CombinerKind::Mul:
    state.front() = e.constant(type, 1);
    return state;
  case CombinerKind::Min:
  case CombinerKind::Max:
    return {extremeIdentity(e)};
  case CombinerKind::LogAddExp:
    return {e.constant(type, -kInfinity), state.front()};
  case CombinerKind::Assign:
    break;
  }
  llvm_unreachable("assign has no identity");
}

Vals Combiner::neutralElement(Emitter &e) const {
  Vals parts = identity(e);
  if (!body)
    parts.truncate(element.getNumParts());
  return parts;
}

Vals Combiner::lift(ArrayRef<Val> parts) const {
  if (kind == CombinerKind::Sub)
    return llvm::map_to_vector<4>(parts, [](Val part) { return -part; });
  if (kind == CombinerKind::LogAddExp)
    return {parts[0], parts[0].getEmitter().constant(parts[0].getType(), 0)};
  return Vals(parts);
}

Val Combiner::extreme(Val earlier, Val later) const {
  bool smallest = kind == CombinerKind::Min;
  if (element.isUnsigned())
    return select(smallest ? unsignedLess(earlier, later)
                           : unsignedLess(later, earlier),
                  earlier, later);
  auto pick = [&](Val other) {
    return smallest ? min(earlier, other) : max(earlier, other);
  };
  if (!earlier.isFloat())
    return pick(later);
  // min and max already pass on a NaN in `later`.
  Val isNaN = earlier != earlier;
  // The first is the shorter chain, but LLVM makes a branch of it for scalars.
  return earlier.isVector() || later.isVector()
             ? select(isNaN, earlier, pick(later))
             : pick(select(isNaN, earlier, later));
}

/// Scales the sum that has the smaller maximum, and adds. A NaN in either
/// maximum reaches the sum and stays there.
static Vals logAddExp(ArrayRef<Val> earlier, ArrayRef<Val> later) {
  Emitter &e = earlier[0].getEmitter();
  Val rises = later[0] > earlier[0];
  Val high = select(rises, later[0], earlier[0]);
  Val low = select(rises, earlier[0], later[0]);
  // Equal infinities have no difference.
  Val scale = e.emit<math::ExpOp>(select(low == high, 0, low - high));
  return {high, fma(select(rises, earlier[1], later[1]) + 1, scale,
                    select(rises, later[1], earlier[1]))};
}

static Vals apply(Block &body, ArrayRef<Val> earlier, ArrayRef<Val> later) {
  Vals both(earlier);
  llvm::append_range(both, later);
  int64_t width = std::max(earlier[0].getWidth(), later[0].getWidth());
  return joinParts(emitLanewise(earlier[0].getEmitter(), body,
                                splitParts(both, body.getArgumentTypes()),
                                width));
}

Vals Combiner::combine(ArrayRef<Val> earlier, ArrayRef<Val> later) const {
  if (body)
    return apply(*body, earlier, later);
  switch (kind) {
  case CombinerKind::Assign:
    return Vals(later);
  case CombinerKind::Add:
  case CombinerKind::Sub:
    return add(earlier, later);
  case CombinerKind::Mul:
    return multiply(earlier, later);
  case CombinerKind::Min:
  case CombinerKind::Max:
    return {extreme(earlier[0], later[0])};
  case CombinerKind::LogAddExp:
    return logAddExp(earlier, later);
  }
  llvm_unreachable("unknown combiner");
}

Vals Combiner::finish(ArrayRef<Val> state, Val isEmpty) const {
  // s is never infinite, and the product only passes a NaN on.
  if (is(CombinerKind::LogAddExp))
    return {state[0] + fma(state[1], 0, log1pOfNormal(state[1]))};
  if (is(CombinerKind::Add) && rounds())
    return selectParts(isEmpty, element.getZero(isEmpty.getEmitter()), state);
  return Vals(state);
}
