//===- Lanewise.cpp - Scalar code, run on many lanes ----------------------===//

#include "Lanewise.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tk/Dialect/Tk/IR/TkOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;

// Upstream takes every remainder and floor division for harmless.
bool tk::cannotTrap(Operation &op) {
  // Upstream calls it pure, and lowers a negative power of 0 to a division.
  if (isa<math::IPowIOp>(op))
    return false;
  // Its indices are in bounds only for the elements that there are.
  if (isa<KernelLookupOp>(op))
    return false;
  if (isa<KernelStageOp>(op))
    return true;
  if (!isa<arith::FloorDivSIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return isPure(&op);
  std::optional<int64_t> divisor = getConstantIntValue(op.getOperand(1));
  return divisor && *divisor != 0 &&
         (*divisor != -1 || isa<arith::RemUIOp>(op));
}

std::optional<unsigned> tk::getIndexedDim(Operation &op) {
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return index.getDim();
  if (auto index = dyn_cast<KernelIndexOp>(op))
    return index.getDim();
  return std::nullopt;
}

/// Whether Element.h has a rule for `type`.
static bool isElement(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float32Type, Float64Type>(complex.getElementType());
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

/// Whether `op` only says that an integer is signed or unsigned.
static bool isSignCast(Operation &op) {
  if (!isa<UnrealizedConversionCastOp>(op) || op.getNumOperands() != 1 ||
      op.getNumResults() != 1)
    return false;
  auto from = dyn_cast<IntegerType>(op.getOperand(0).getType());
  auto to = dyn_cast<IntegerType>(op.getResult(0).getType());
  return from && to && from.getWidth() == to.getWidth();
}

bool tk::runsLanewise(Operation &op) {
  if (isa<KernelLookupOp, KernelStageOp>(op))
    return isElement(op.getResult(0).getType());
  if (!llvm::all_of(op.getOperandTypes(), isElement) ||
      !llvm::all_of(op.getResultTypes(), isElement))
    return false;
  if (isa<arith::ConstantOp, arith::SelectOp, complex::AddOp, complex::ConjOp,
          complex::CreateOp, complex::ImOp, complex::MulOp, complex::NegOp,
          complex::ReOp, complex::SubOp>(op))
    return true;
  return op.hasTrait<OpTrait::IsTerminator>() || getIndexedDim(op) ||
         isSignCast(op) ||
         (op.hasTrait<OpTrait::Vectorizable>() && isMemoryEffectFree(&op) &&
          llvm::none_of(op.getOperandTypes(), llvm::IsaPred<ComplexType>));
}

bool tk::runsLanewise(Block &body) {
  return llvm::all_of(body.getArgumentTypes(), isElement) &&
         llvm::all_of(body, [](Operation &op) { return runsLanewise(op); });
}

bool tk::fitInOneBody(Block &a, Block &b) {
  constexpr size_t kMaxOps = 64;
  auto [shorter, longer] =
      std::minmax({a.getOperations().size(), b.getOperations().size()});
  // A body that only yields adds nothing.
  return shorter == 1 || shorter + longer <= kMaxOps;
}

void tk::flatten(scf::IfOp branch) {
  auto isHarmless = [](Region &side) {
    return !side.empty() && llvm::all_of(side.front(), [](Operation &op) {
      return runsLanewise(op) && cannotTrap(op);
    });
  };
  if (!llvm::all_of(branch->getRegions(), isHarmless))
    return;
  IRRewriter rewriter(branch);
  for (Region &side : branch->getRegions())
    while (!llvm::hasSingleElement(side.front()))
      rewriter.moveOpBefore(&side.front().front(), branch);
  SmallVector<Value> results;
  for (auto [then, otherwise] : llvm::zip_equal(
           branch.thenYield().getResults(), branch.elseYield().getResults()))
    results.push_back(arith::SelectOp::create(
        rewriter, branch.getLoc(), branch.getCondition(), then, otherwise));
  rewriter.replaceOp(branch, results);
}

namespace {

/// Holds each value of a body as its parts. Narrow floats and i1 keep their
/// own type, since the body's ops expect it.
class LanewiseCopier {
public:
  LanewiseCopier(Emitter &e, Lanes lanes) : e(e), lanes(lanes) {}

  void bind(Value value, const Vals &parts) {
    ElementType element(value.getType());
    copies[value] = keepsType(element) ? Vals{element.pack(parts)} : parts;
  }

  Vals getParts(Value value) {
    ElementType element(value.getType());
    Vals copy = lookUp(value);
    return keepsType(element) ? element.unpack(copy.front()) : copy;
  }

  /// The copies of integers.
  Vals getIntegers(ValueRange values) {
    return llvm::map_to_vector<4>(
        values, [&](Value value) { return lookUp(value).front(); });
  }

  void copy(Operation &op) {
    SmallVector<Vals> operands;
    for (Value operand : op.getOperands())
      operands.push_back(lookUp(operand));
    if (std::optional<Vals> parts = copyOnParts(op, operands))
      copies[op.getResult(0)] = *parts;
    else
      copyWidened(op, operands);
  }

private:
  static bool keepsType(ElementType element) {
    return element.isNarrow() || element.getType().isInteger(1);
  }

  Vals lookUp(Value value) {
    if (auto found = copies.find(value); found != copies.end())
      return found->second;
    // Defined outside of the body.
    ElementType element(value.getType());
    Val outside = e.wrap(value);
    return keepsType(element) ? Vals{outside} : element.unpack(outside);
  }

  static Vals negate(const Vals &z) { return {-z[0], -z[1]}; }

  static std::optional<Vals> copyOnParts(Operation &op, ArrayRef<Vals> in) {
    if (isSignCast(op))
      return in[0];
    return TypeSwitch<Operation *, std::optional<Vals>>(&op)
        .Case([&](arith::SelectOp) {
          return selectParts(in[0][0], in[1], in[2]);
        })
        .Case([&](complex::AddOp) { return add(in[0], in[1]); })
        .Case([&](complex::SubOp) { return add(in[0], negate(in[1])); })
        .Case([&](complex::MulOp) { return multiply(in[0], in[1]); })
        .Case([&](complex::NegOp) { return negate(in[0]); })
        .Case([&](complex::ConjOp) { return conjugate(in[0]); })
        .Case([&](complex::CreateOp) { return Vals{in[0][0], in[1][0]}; })
        .Case([&](complex::ReOp) { return Vals{in[0][0]}; })
        .Case([&](complex::ImOp) { return Vals{in[0][1]}; })
        .Default(std::nullopt);
  }

  void copyWidened(Operation &op, ArrayRef<Vals> in) {
    int64_t width = 1;
    for (const Vals &operand : in)
      width = std::max(width, operand.front().getWidth());
    // A lane that is not in use must not divide by zero.
    bool canTrap = width > 1 && !cannotTrap(op);
    SmallVector<Value> operands;
    for (const Vals &operand : in) {
      Val wide = operand.front().splat(width);
      operands.push_back(canTrap ? lanes.fill(wide, 1) : wide);
    }
    Operation *clone = e.clone(op);
    clone->setOperands(operands);
    for (auto [from, to] : llvm::zip(op.getResults(), clone->getResults())) {
      to.setType(getLaneType(from.getType(), width));
      copies[from] = {e.wrap(to)};
    }
  }

  Emitter &e;
  Lanes lanes;
  DenseMap<Value, Vals> copies;
};

} // namespace

SmallVector<Vals> tk::emitLanewise(Emitter &e, Block &body,
                                   ArrayRef<Vals> arguments, Lanes lanes,
                                   const Environment &environment) {
  LanewiseCopier copier(e, lanes);
  for (auto [argument, parts] : llvm::zip_equal(body.getArguments(), arguments))
    if (!argument.use_empty())
      copier.bind(argument, parts);
  for (Operation &op : body.without_terminator()) {
    if (std::optional<unsigned> dim = getIndexedDim(op)) {
      copier.bind(op.getResult(0), {environment.getIndex(*dim)});
    } else if (isa<KernelLookupOp, KernelStageOp>(op)) {
      Vals operands = copier.getIntegers(
          op.getOperands().drop_front(isa<KernelLookupOp>(op)));
      copier.bind(op.getResult(0), environment.load(&op, operands));
    } else if (auto check = dyn_cast<CheckOp>(op)) {
      Vals operands = copier.getIntegers(op.getOperands());
      environment.check(check, operands.front(),
                        ArrayRef(operands).drop_front());
    } else {
      copier.copy(op);
    }
  }
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(), [&](Value yielded) {
        return splatParts(copier.getParts(yielded), lanes.getWidth());
      });
}
